"""All that is stored of a screen other than its draws: wells, curves, tables and settings."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hookfit.assay import Assay
from hookfit.curves import Curve
from hookfit.flags import flags_from_json, flags_to_json
from hookfit.settings import Analysis, RunPriors, Settings
from hookfit.store import migration
from hookfit.store.archive import INDEX, pack, read_stored


@dataclass(frozen=True, kw_only=True, eq=False)
class ScreenRecord:
    """`curves`, `keys` (of their fits) and the rows of `runs` are in the same order.

    `request` has a hash of each thing that decided the results, by its name in words. `parts` are
    further sets of curves from the same wells, such as a viability read, and `tables` are further
    tables, both by name.
    """

    curves: list[Curve]
    keys: list[str]
    settings: Settings
    analysis: Analysis
    run_priors: RunPriors
    runs: pd.DataFrame
    summary: pd.DataFrame
    request: dict[str, str] = field(default_factory=dict)
    assay: Assay | None = None
    provenance: dict[str, Any] = field(default_factory=dict)
    parts: dict[str, ScreenRecord] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def pack_record(record: ScreenRecord, files: dict[str, str]) -> bytes:
    """The content of the record's file; `files` names the chunk of each fit."""
    return pack(_record_to_json(record) | {"files": files}, {})


def unpack_record(path: Path) -> tuple[ScreenRecord, dict[str, str]]:
    """What `pack_record` was given, in this format or an earlier one."""
    (index,) = read_stored(path, INDEX)
    if migration.is_format_1(index):
        index = migration.record(index, path)
    return _record_from_json(index), index["files"]


def _record_to_json(record: ScreenRecord) -> dict[str, Any]:
    assay = record.assay
    return {
        "curves": {f.name: _distinct(f.name, record.curves) for f in fields(Curve)},
        "keys": record.keys,
        "settings": asdict(record.settings),
        "analysis": asdict(record.analysis),
        "run_priors": asdict(record.run_priors),
        "runs": _plain(record.runs),
        "summary": _plain(record.summary),
        "request": record.request,
        "assay": assay and {f.name: _plain(getattr(assay, f.name)) for f in fields(assay)},
        "provenance": record.provenance,
        "parts": {name: _record_to_json(part) for name, part in record.parts.items()},
        "tables": {name: _plain(table) for name, table in record.tables.items()},
    }


def _record_from_json(stored: dict[str, Any]) -> ScreenRecord:
    assay = stored["assay"]
    return ScreenRecord(
        curves=_curves(stored["curves"]),
        keys=stored["keys"],
        settings=Settings(**stored["settings"]),
        analysis=Analysis(**{k: _restored(v) for k, v in stored["analysis"].items()}),
        run_priors=RunPriors(**stored["run_priors"]),
        runs=_restored(stored["runs"]),
        summary=_restored(stored["summary"]),
        request=stored["request"],
        assay=assay and Assay(**{name: _restored(value) for name, value in assay.items()}),
        provenance=stored["provenance"],
        parts={name: _record_from_json(part) for name, part in stored["parts"].items()},
        tables={name: _restored(table) for name, table in stored["tables"].items()},
    )


def _plain(value: Any) -> Any:
    if not isinstance(value, pd.DataFrame):
        return value
    columns = {name: column.tolist() for name, column in value.items()}
    return {"table": columns, "dtypes": value.dtypes.astype(str).to_dict()}


def _restored(value: Any) -> Any:
    match value:
        case list():
            return tuple(map(_restored, value))
        case {"table": dict(columns), "dtypes": dtypes}:
            return pd.DataFrame(columns).astype(dtypes)
    return value


def _distinct(name: str, curves: list[Curve]) -> dict[str, list[Any]]:
    """One field of every curve. Many share their doses and controls, so each value is kept once."""
    values, places, chosen = list[Any](), dict[Any, int](), []
    for curve in curves:
        value = flags_to_json(curve.flags) if name == "flags" else getattr(curve, name)
        identity = (value.dtype, value.tobytes()) if isinstance(value, np.ndarray) else value
        if identity not in places:
            places[identity] = len(values)
            values.append(value.tolist() if isinstance(value, np.ndarray) else value)
        chosen.append(places[identity])
    return {"values": values, "chosen": chosen}


def _curves(stored: dict[str, dict[str, list[Any]]]) -> list[Curve]:
    columns = []
    for name, column in stored.items():
        values = [*map(flags_from_json if name == "flags" else _restored, column["values"])]
        columns.append([values[place] for place in column["chosen"]])
    return [Curve(**dict(zip(stored, row, strict=True))) for row in zip(*columns, strict=True)]
