"""Draws on disk, a few dozen curves to a file, read only when they are asked for."""

import json
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.flags import flags_from_json
from hookfit.models import Model
from hookfit.settings import Settings
from hookfit.store.archive import DAMAGE, INDEX, pack, read_stored, unpack
from hookfit.store.files import write_atomically
from hookfit.store.keys import ANY_DIGEST, digest
from hookfit.store.models import model_from_json, model_to_json
from hookfit.store.precision import from_planes, rounded, to_planes
lazy from hookfit.fitting.diagnostics import Convergence
lazy from hookfit.fitting.fit import CurveFit
lazy from hookfit.models.base import Draws
lazy from hookfit.store import migration

Record = dict[str, Any]
"""What is kept of a fit beside its draws: its `row` of estimates, `findings` and `flags`."""

PATTERN = f"fits-{ANY_DIGEST}.npz"
LEARNT_PATTERN = f"learnt-{ANY_DIGEST}.json"


def pack_chunk(fits: Mapping[str, tuple[CurveFit, Record]]) -> bytes:
    """One file's content, from fits, whose estimates are `as_stored`, and their records by key.

    All estimates share one array (estimate, chain, draw), because ranking reads every one of them.
    """
    names = list(next(iter(fits.values()))[0].estimates)
    blocks, arrays, entries, start = [], {}, {}, 0
    for key, (fit, record) in fits.items():
        blocks.append(np.array([fit.estimates[name] for name in names], np.float32))
        stop = start + blocks[-1].shape[-1]
        entries[key] = record | {
            "draws": [start, stop],
            "model": model_to_json(fit.model),
            "parameters": {name: values.shape for name, values in fit.parameters.items()},
            "stats": list(fit.stats),
        }
        arrays[f"{key}/parameters"] = to_planes(rounded(_as_rows(fit.parameters)))
        arrays |= {f"{key}/stats/{name}": values for name, values in fit.stats.items()}
        start = stop
    arrays["estimates"] = to_planes(np.concatenate(blocks, axis=-1))
    return pack({"estimates": names, "fits": entries}, arrays)


def as_stored(draws: Draws) -> Draws:
    """Draws with the digits that are kept of them."""
    return _from_rows(rounded(_as_rows(draws)), {k: values.shape for k, values in draws.items()})


def chunk_name(keys: Iterable[str]) -> str:
    """The file that holds exactly these fits."""
    return f"fits-{digest(list(keys))}.npz"


def _as_rows(draws: Draws) -> Array:
    """A row of all chains' draws for each quantity, and for each element of a vector."""
    return np.concatenate(
        [
            values.reshape(prod(values.shape[:2]), prod(values.shape[2:])).T
            for values in draws.values()
        ],
        dtype=np.float32,
    )


def _from_rows(rows: Array, shapes: Mapping[str, Sequence[int]]) -> Draws:
    draws, start, rows = {}, 0, rows.astype(float)
    for name, shape in shapes.items():
        stop = start + prod(shape[2:])
        draws[name], start = rows[start:stop].T.reshape(shape), stop
    return draws


class FitStore:
    """The fits in one directory, or in a temporary one that lasts as long as this object.

    `files` names the file that holds each key: a chunk of fits, or a model that was learnt.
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

    def recover_model(self, key: str) -> Model | None:
        """What an earlier run learnt under this key, if it is here undamaged."""
        path = self.directory / f"learnt-{key}.json"
        try:
            model = model_from_json(json.loads(path.read_bytes()))
        except (FileNotFoundError, *DAMAGE):
            return None
        self.files[key] = path.name
        return model

    def add_model(self, key: str, model: Model) -> None:
        """Keep what has been learnt."""
        self.files[key] = name = f"learnt-{key}.json"
        write_atomically(self.directory / name, json.dumps(model_to_json(model), indent=1).encode())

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
        index, _ = _read_estimates(path)
        entry, (stored,) = index["fits"][key], read_stored(path, f"{key}/parameters")
        if migration.is_format_1(index):
            model, parameters, stats = migration.fit(stored, settings.model, path, key)
        else:
            model, parameters = entry["model"], _from_rows(from_planes(stored), entry["parameters"])
            members = read_stored(path, *(f"{key}/stats/{name}" for name in entry["stats"]))
            stats = dict(zip(entry["stats"], members, strict=True))
        row = entry["row"]
        return CurveFit(
            curve=curve,
            settings=settings,
            model=model_from_json(model),
            parameters=parameters,
            estimates=self.estimates(key),
            convergence=Convergence(row["r_hat"], row["ess"], row["divergences"]),
            iterations=row["iterations"],
            stats=stats,
            findings=flags_from_json(entry.get("findings", "[]")),
        )


@lru_cache(maxsize=8)
def _read_estimates(path: Path) -> tuple[dict[str, Any], Array]:
    index, stored = read_stored(path, INDEX, "estimates")
    return index, stored if migration.is_format_1(index) else from_planes(stored)
