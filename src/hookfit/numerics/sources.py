"""The source that a module depends on, so that no cache needs a list of files kept by hand."""

import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The linter allows an indented import only for type checkers, and such an import runs no code.
_IMPORT = re.compile(r"^(?:lazy )?from (hookfit[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def source_with_imports(module: str) -> list[str]:
    """The text of a hookfit module and of all that it imports from hookfit, however indirectly."""
    found: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name in found or (text := _source(name)) is None:
            continue
        found[name] = text
        for parent, members in _IMPORT.findall(text):
            waiting += [_home(parent, member) for member in re.findall(r"\w+", members)]
    return [found[name] for name in sorted(found)]


def _home(parent: str, member: str) -> str:
    """What is imported from a package may be a module of its own."""
    return parent if _source(f"{parent}.{member}") is None else f"{parent}.{member}"


@cache
def _source(module: str) -> str | None:
    stem = PACKAGE.parent.joinpath(*module.split("."))
    for path in (stem.with_suffix(".py"), stem / "__init__.py"):
        # On Windows and macOS, the class Paper would otherwise find the file paper.py.
        if module.islower() and path.is_file():
            return path.read_text("utf-8")
    return None
