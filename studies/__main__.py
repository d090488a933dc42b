"""`python -m studies [NAME ...]` reruns the named studies, or all of them."""

import argparse
import pkgutil
from importlib import import_module

import studies


def main() -> None:
    modules = (
        import_module(f"studies.{found.name}")
        for found in pkgutil.iter_modules(studies.__path__)
        if not found.name.startswith("_")
    )
    available = {
        module.__name__.split(".")[1]: module for module in modules if hasattr(module, "main")
    }
    parser = argparse.ArgumentParser(prog="python -m studies", description=studies.__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(available))
    names = parser.parse_args().names or list(available)
    if unknown := [name for name in names if name not in available]:
        parser.error(f"there is no study {unknown[0]!r}; choose from {', '.join(available)}")
    for name in names:
        print(f"Running {name}", flush=True)
        available[name].main()


if __name__ == "__main__":
    main()
