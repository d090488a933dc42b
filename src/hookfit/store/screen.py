"""All that is stored of a screen other than its draws: wells, curves, tables and settings."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hookfit.assay import Assay
from hookfit.curves import Curve
from hookfit.settings import Analysis, Settings
from hookfit.store.archive import INDEX, pack
from hookfit.store.chunks import read_stored

_WELLS = ("log10_conc", "response", "controls")
_LABELS = ("compound", "direction", "group", "run", "flags")


@dataclass(frozen=True, kw_only=True, eq=False)
class Screen:
    """`curves`, `keys` (of their fits) and the rows of `runs` are in the same order.

    `request` has a hash of each thing that decided the results, by its name in words.
    """

    request: dict[str, str]
    assay: Assay | None
    curves: list[Curve]
    keys: list[str]
    settings: Settings
    analysis: Analysis
    provenance: dict[str, Any]
    runs: pd.DataFrame
    summary: pd.DataFrame


def pack_screen(screen: Screen, files: dict[str, str]) -> bytes:
    """The content of the screen's file; `files` names the chunk of each fit."""
    arrays: dict[str, np.ndarray] = {}

    def plain(value: Any) -> Any:
        if not isinstance(value, pd.DataFrame):
            return value
        columns = []
        for name, column in value.items():
            member, labels = f"columns/{len(arrays)}", None
            arrays[member] = column.to_numpy()
            if arrays[member].dtype == object:
                codes, found = pd.factorize(column, use_na_sentinel=False)
                arrays[member], labels = codes.astype(np.int32), found.tolist()
            columns.append([name, member, labels])
        return {"columns of a table": columns}

    for name in _WELLS:
        parts = [getattr(curve, name) for curve in screen.curves]
        arrays[name], arrays[f"{name}_ends"] = np.concatenate(parts), np.cumsum([*map(len, parts)])
    assay = screen.assay
    index = {
        "assay": assay and {f.name: plain(getattr(assay, f.name)) for f in fields(assay)},
        "curves": [[getattr(curve, name) for name in _LABELS] for curve in screen.curves],
        "request": screen.request,
        "keys": screen.keys,
        "files": files,
        "settings": asdict(screen.settings),
        "analysis": asdict(screen.analysis),
        "provenance": screen.provenance,
        "runs": plain(screen.runs),
        "summary": plain(screen.summary),
    }
    return pack(index, arrays)


def unpack_screen(path: Path) -> tuple[Screen, dict[str, str]]:
    """What `pack_screen` was given."""
    (index,) = read_stored(path, INDEX)

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(restored, value))
        if not (isinstance(value, dict) and "columns of a table" in value):
            return value
        columns = value["columns of a table"]
        members = read_stored(path, *(member for _, member, _ in columns))
        return pd.DataFrame(
            {
                name: values if labels is None else np.array(labels, object)[values]
                for (name, _, labels), values in zip(columns, members, strict=True)
            }
        )

    wells = []
    for name in _WELLS:
        values, ends = read_stored(path, name, f"{name}_ends")
        wells.append(np.split(values, ends[:-1]))
    curves = [
        Curve(**dict(zip(_LABELS + _WELLS, (*restored(labels), *arrays), strict=True)))
        for labels, *arrays in zip(index["curves"], *wells, strict=True)
    ]
    screen = Screen(
        assay=index["assay"] and Assay(**{k: restored(v) for k, v in index["assay"].items()}),
        curves=curves,
        request=index["request"],
        keys=index["keys"],
        settings=Settings(**index["settings"]),
        analysis=Analysis(**index["analysis"]),
        provenance=index["provenance"],
        runs=restored(index["runs"]),
        summary=restored(index["summary"]),
    )
    return screen, index["files"]
