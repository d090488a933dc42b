"""Draws on disk, a few dozen curves to a file, read only when they are asked for."""

import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hookfit.curves import Curve
from hookfit.errors import HookfitError
from hookfit.settings import Settings
from hookfit.store.archive import INDEX, pack, unpack
from hookfit.store.files import write_atomically
from hookfit.store.keys import ANY_DIGEST, digest
lazy from hookfit.fitting.diagnostics import Convergence
lazy from hookfit.fitting.fit import CurveFit
lazy from hookfit.models import get_model
lazy from hookfit.models.base import Draws

Record = dict[str, Any]
"""What is kept of a fit beside its draws: its `row` of estimates and its `flags`."""

PATTERN = f"fits-{ANY_DIGEST}.npz"
DAMAGE = (zipfile.BadZipFile, EOFError, KeyError, ValueError)


def pack_chunk(fits: Mapping[str, tuple[CurveFit, Record]]) -> bytes:
    """One file's content, from fits and their records by key.

    All estimates share one array (estimate, chain, draw), because ranking reads every one of them.
    """
    names = list(next(iter(fits.values()))[0].estimates)
    blocks, arrays, entries, start = [], {}, {}, 0
    for key, (fit, record) in fits.items():
        blocks.append(np.array([fit.estimates[name] for name in names], np.float32))
        stop = start + blocks[-1].shape[-1]
        entries[key], start = record | {"draws": [start, stop]}, stop
        arrays[f"{key}/parameters"] = _as_record(fit.parameters)
        arrays[f"{key}/stats"] = _as_record(fit.stats)
    arrays["estimates"] = np.concatenate(blocks, axis=-1)
    return pack({"estimates": names, "fits": entries}, arrays)


def chunk_name(keys: Iterable[str]) -> str:
    """The file that holds exactly these fits."""
    return f"fits-{digest(list(keys))}.npz"


def _as_record(draws: Draws) -> np.ndarray:
    fields = [
        (k, np.float32 if v.dtype.kind == "f" else v.dtype, v.shape) for k, v in draws.items()
    ]
    return np.array(tuple(draws.values()), fields)


def _from_record(record: np.ndarray) -> Draws:
    found = {name: record[name] for name in record.dtype.names or ()}
    return {k: v.astype(float if v.dtype.kind == "f" else v.dtype) for k, v in found.items()}


class FitStore:
    """The fits in one directory, or in a temporary one that lasts as long as this object.

    `files` names the chunk that holds each key.
    """

    def __init__(self, directory: Path | None = None, files: Mapping[str, str] | None = None):
        if directory is None:
            directory = Path(tempfile.mkdtemp(prefix="hookfit-"))
            weakref.finalize(self, shutil.rmtree, directory, ignore_errors=True)
        self.directory = directory
        self.files = {key: Path(name).name for key, name in (files or {}).items()}

    def recover(self, keys: Iterable[str]) -> dict[str, Record]:
        """The records of those fits that an earlier run left here, undamaged."""
        wanted = set(keys)
        records: dict[str, Record] = {}
        for path in sorted(self.directory.glob(PATTERN)):
            try:
                (index,) = unpack(path, INDEX)
                found = {key: record for key, record in index["fits"].items() if key in wanted}
                with zipfile.ZipFile(path) as members:
                    if not found or members.testzip():
                        continue
            except DAMAGE:
                continue
            records |= found
            self.files |= dict.fromkeys(found, path.name)
        return records

    def add(self, keys: list[str], chunk: bytes | None) -> None:
        """Keep what `pack_chunk` made; `None` where the worker has written it here itself."""
        name = chunk_name(keys)
        if chunk is not None:
            write_atomically(self.directory / name, chunk)
        self.files |= dict.fromkeys(keys, name)

    def copy_to(self, directory: Path) -> FitStore:
        """The same fits in another directory."""
        if directory != self.directory:
            for name in set(self.files.values()):
                write_atomically(directory / name, (self.directory / name).read_bytes())
        return FitStore(directory, self.files)

    def estimates(self, key: str) -> Draws:
        """One fit's estimates, with axes (chain, draw)."""
        index, estimates = _read_estimates(self.directory / self.files[key])
        block = estimates[..., slice(*index["fits"][key]["draws"])]
        return dict(zip(index["estimates"], block.astype(float), strict=True))

    def fit(self, key: str, curve: Curve, settings: Settings) -> CurveFit:
        """The whole of one fit."""
        path = self.directory / self.files[key]
        parameters, stats = read_stored(path, f"{key}/parameters", f"{key}/stats")
        row = _read_estimates(path)[0]["fits"][key]["row"]
        return CurveFit(
            curve=curve,
            settings=settings,
            model=get_model(settings.model),
            parameters=_from_record(parameters),
            estimates=self.estimates(key),
            convergence=Convergence(row["r_hat"], row["ess"], row["divergences"]),
            iterations=row["iterations"],
            stats=_from_record(stats),
        )


@lru_cache(maxsize=8)
def _read_estimates(path: Path) -> tuple[Any, ...]:
    return read_stored(path, INDEX, "estimates")


def read_stored(path: Path, *names: str) -> tuple[Any, ...]:
    """`unpack`, for a file that finished results depend on."""
    try:
        return unpack(path, *names)
    except (FileNotFoundError, *DAMAGE) as error:
        raise HookfitError(
            f"{path} is missing or damaged. If the results were replaced, load them again; "
            "otherwise repeat the command that made them, which refits only what is lost."
        ) from error
