"""How hookfit's numba functions are compiled and cached."""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial, singledispatch
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.config import _OptLevel
from numba.extending import overload
from platformdirs import user_cache_path

from hookfit.numerics.sources import source_with_imports


class _Compiling(event.Listener):
    """Has LLVM optimise hookfit's functions lightly, and leaves a caller's own as they are.

    The code is vectorised by hand, so the higher levels only double the time that compiling takes.
    """

    def __init__(self) -> None:
        self.levels: list[Any] = []
        self.announce: Callable[[], object] = lambda: None

    def on_start(self, compiling: event.Event) -> None:
        config: Any = numba.config
        self.levels.append(config.OPT)
        if compiling.data["dispatcher"].py_func.__module__.startswith("hookfit."):
            config.OPT = _OptLevel(1)
            self.announce()

    def on_end(self, compiling: event.Event) -> None:
        config: Any = numba.config
        config.OPT = self.levels.pop()


event.register("numba:compile", _compiling := _Compiling())


@contextmanager
def before_compiling(announce: Callable[[], object]) -> Iterator[None]:
    """Call `announce` whenever the block has to wait for the compiler."""
    earlier, _compiling.announce = _compiling.announce, announce
    try:
        yield
    finally:
        _compiling.announce = earlier


@cache
def _cache_folder(module: str) -> str:
    # numba watches only the file that a function is in, not the files of those it calls.
    digest = hashlib.sha256("".join(source_with_imports(module)).encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("hookfit") / "numba"
    return str(Path(root) / digest.hexdigest()[:16])


def cached(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that Python calls, once for each user and version of the source."""
    if function is None:
        return partial(cached, **options)
    options |= {"nogil": True, "error_model": "numpy"}
    config: Any = numba.config
    configured, config.CACHE_DIR = config.CACHE_DIR, _cache_folder(function.__module__)
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # nowhere to write: compile in each process
        return numba.njit(**options)(function)
    finally:
        config.CACHE_DIR = configured


_UNWRAPPED: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
INNER: Any = {"error_model": "numpy", "_nrt": False, "forceinline": True}

inner: Callable[[Callable[..., Any]], Any] = numba.njit(**_UNWRAPPED, **INNER)
"""Compile a function that only compiled code calls. It counts no references: no allocation."""
allocating: Callable[[Callable[..., Any]], Any] = numba.njit(**_UNWRAPPED)
"""As `inner`, for a function that makes an array."""


def by_type(default: Callable[..., Any]) -> Any:
    """An `inner` function that is a `singledispatch` on its first argument, a named tuple.

    Only the version for the type in hand is compiled.
    """
    generic = singledispatch(default)

    @overload(generic, jit_options=INNER, strict=False)
    def choose(*arguments: Any) -> Any:
        return inspect.unwrap(generic.dispatch(arguments[0].instance_class))

    return generic
