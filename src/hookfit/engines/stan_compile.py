"""Compile a Stan program once, into a cache that all of a user's processes share."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from copy import deepcopy
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
lazy import cmdstanpy
lazy from filelock import FileLock

from hookfit.errors import HookfitError

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel holds the programs inside the package; a checkout holds them at its top.
PROGRAMS = _PACKAGE / "stan" if (_PACKAGE / "stan").is_dir() else _PACKAGE.parents[1] / "stan"

_EXE = ".exe" if os.name == "nt" else ""
# STAN_NO_RANGE_CHECKS=true would also rebuild CmdStan's own main object, inside its installation.
_OPTIMISED = {
    "stanc_options": {"O1": True},
    "cpp_options": {"CXXFLAGS_NO_RANGE_CHECKS": "-DSTAN_NO_RANGE_CHECKS"},
}
_HOW_TO_GET = (
    "The Stan engine needs CmdStan and cmdstanpy, and one of them was not found. Install both with "
    "`conda install -c conda-forge cmdstanpy cmdstan` and activate that environment, or with "
    "`pip install cmdstanpy` and then `install_cmdstan` (which needs make and a C++ compiler). "
    "The models screen and paper also run without them, on --engine fast."
)


def find_cmdstan() -> Path:
    """CmdStan's folder, or a `HookfitError` that says how to get it."""
    try:
        return Path(cmdstanpy.cmdstan_path()).resolve()
    except (ImportError, ValueError) as error:
        raise HookfitError(_HOW_TO_GET) from error


def compile_program(program: str | Path, *, optimise: bool = True) -> Path:
    """The executable for a program: a path, or a name under `stan/` such as `paper`.

    It is compiled unless the cache holds one for the same code (includes and all, comments aside),
    options and CmdStan. `optimise` turns on stanc's --O1 and drops index checks.
    """
    cmdstan = find_cmdstan()
    path = program if isinstance(program, Path) else PROGRAMS / f"{program}.stan"
    code, options = _flatten(path.resolve(), cmdstan), _OPTIMISED if optimise else {}
    # An executable loads libraries from the CmdStan that built it, so its place matters too.
    identity = json.dumps([code, options, str(cmdstan), cmdstanpy.cmdstan_version()])
    folder = user_cache_path("hookfit") / "stan"
    digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
    executable = folder / f"{path.stem}-{digest}{_EXE}"
    if executable.exists():
        return executable
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f"{digest}.lock"):
            if not executable.exists():
                _build(path.name, code, options, executable)
    except OSError as error:
        raise HookfitError(
            f"Cannot keep compiled Stan programs in {folder}: {error}. "
            "Make that folder writable, or set XDG_CACHE_HOME to one that is."
        ) from error
    return executable


def _flatten(path: Path, cmdstan: Path) -> str:
    """The program with its includes in place and no comments."""
    result = subprocess.run(
        [
            cmdstan / "bin" / f"stanc{_EXE}",
            "--auto-format",
            "--canonicalize=includes,strip-comments",
            f"--include-paths={path.parent},{PROGRAMS}",
            path,
        ],
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if result.returncode:
        raise HookfitError(f"{path} is not a valid Stan program:\n{result.stderr}")
    return result.stdout


def _build(name: str, code: str, options: dict[str, Any], executable: Path) -> None:
    print(f"Compiling {name}, which takes about a minute and is done once.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder, cmdstanpy.disable_logging():
        source = Path(folder, name)
        source.write_text(code, encoding="utf-8")
        try:
            # cmdstanpy adds to the dictionaries that it is given.
            built = cmdstanpy.compile_stan_file(source, **deepcopy(options))
        except ValueError as error:
            last_lines = "\n".join(str(error).strip().splitlines()[-12:])
            raise HookfitError(
                f"CmdStan could not compile {name}. It needs make and a C++ compiler; "
                f"with conda, activate the environment first. It said:\n{last_lines}"
            ) from error
        # Others look for the executable without taking the lock, so it must appear whole.
        Path(shutil.copy2(built, executable.with_suffix(".partial"))).replace(executable)
