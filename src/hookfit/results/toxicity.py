"""Tell degradation from death, given the fits of signal for each cell, and of the cells."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hookfit.curves import Curve
from hookfit.flags import Flag, as_flag, flags_from_json, flags_to_json
from hookfit.results.summary import FLAG_DATA
from hookfit.store.record import ScreenRecord
from hookfit.wording import ESTIMATES, Row, describe, format_number, qualifier

VIABILITY = "viability"
"""The name of the part of the results that holds the fits of the viability read."""
CC50 = ("cc50_qualifier", "cc50_nm", "cc50_nm_lo", "cc50_nm_hi")
"""The dose that kills half of the cells, which is the viability curve's absolute DC50."""
COLUMNS = (*CC50, "margin_qualifier", "margin")
_HALF_GONE = ESTIMATES["abs_dc50"].columns
_CLEAR = 1.5
"""Times the threshold, for a loss that one dose can show without a fit."""
_SIDES = frozendict({"<": -1, "": 0, ">": 1})


def with_toxicity(record: ScreenRecord, cells: ScreenRecord) -> ScreenRecord:
    """The record with `cells` as a part, and with what they show in its tables."""
    keys = ["compound", *dict(record.curves[0].group)]
    tops = [10 ** (curve.doses[-1] + 9) if len(curve.doses) else np.nan for curve in cells.curves]
    died = [_only_died(curve, record.settings.threshold) for curve in record.curves]
    runs = cells.runs.assign(top_nm=tops, only_died=died)
    over_runs = runs.groupby(keys).agg({"top_nm": "max", "only_died": "all"})
    summary = cells.summary.join(over_runs, on=keys)
    judged = _judge(record.runs, runs, [*keys, "run"])
    # Pooling goes by each run's status, and reads `toxic` as it does `inactive`.
    judged["status"] = judged.status.where(record.runs.status == "inactive", record.runs.status)
    return replace(
        record,
        runs=judged,
        summary=_judge(record.summary, summary, keys),
        parts=record.parts | {VIABILITY: cells},
    )


def _only_died(curve: Curve, threshold: float) -> bool:
    """Whether cells ran out, with no clear loss of signal at the last dose that had enough."""
    ran_out = any(as_flag(flag).kind == "too_few_cells" for flag in curve.flags)
    loss = -curve.orientation * curve.dose_medians[-1] if len(curve.doses) else 0.0
    return ran_out and loss < _CLEAR * threshold


def _judge(table: pd.DataFrame, cells: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    partners = table[keys].merge(cells, how="left", on=keys).to_dict("records")
    rows = [_judged(*pair) for pair in zip(table.to_dict("records"), partners, strict=True)]
    after = list(table).index("emax_hi" if "emax_hi" in table else "dmax_hi") + 1
    return pd.DataFrame(rows, columns=[*table.columns[:after], *COLUMNS, *table.columns[after:]])


def _judged(row: dict[Any, Any], cells: dict[Any, Any]) -> dict[Any, Any]:
    row |= dict(zip(CC50, (cells[name] for name in _HALF_GONE), strict=True))
    if cells["status"] == "inactive":
        row |= {"cc50_qualifier": ">", "cc50_nm": cells["top_nm"]}
    kills = cells["status"] == "active"
    if kills and (cells["only_died"] if row["status"] == "failed" else row["p_active"] < 0.5):
        row["status"] = "toxic"
        for estimate in ESTIMATES.values():
            if estimate.needs_effect:
                row |= {c: "" if c.endswith("_qualifier") else np.nan for c in estimate.columns}
        row |= dict.fromkeys(("pdc50", "pdc50_lo", "pdc50_hi"), np.nan)
    row |= _margin(row)
    if kills:
        flags = (_kill_flag(row, cells), *flags_from_json(row[FLAG_DATA]))
        row |= {"flags": "; ".join(flags), FLAG_DATA: flags_to_json(flags)}
    return row


def _margin(row: Row) -> dict[str, Any]:
    """CC50 over DC50. Two bounds that point the same way say nothing of their ratio."""
    above, below = (_SIDES[qualifier(row, name)] for name in ("cc50", "dc50"))
    ratio = row["cc50_nm"] / row["dc50_nm"]
    if row["status"] != "active" or above == below != 0 or np.isnan(ratio):
        return {"margin_qualifier": "", "margin": np.nan}
    return {"margin_qualifier": ("<", "=", ">")[np.sign(above - below) + 1], "margin": ratio}


def _kill_flag(row: Row, cells: Row) -> Flag:
    dose, _, margin = describe_toxicity(row)
    loss = f"half by {dose}"
    if qualifier(row, "cc50") == ">":
        loss = f"{describe(cells, 'dmax')[0]} of them"
    elif margin:
        loss += f", margin {margin}"
    return Flag("toxic" if row["status"] == "toxic" else "kills", loss=loss)


def describe_toxicity(row: Row) -> tuple[str, str, str]:
    """A row's CC50, its interval and the margin: `2 µM`, `1.7 to 2.4 µM`, `200-fold`."""
    if "cc50_nm" not in row:
        return "", "", ""
    dose = describe(dict(zip(_HALF_GONE, (row[name] for name in CC50), strict=True)), "abs_dc50")
    margin = format_number(row["margin"])
    return *dose, f"{qualifier(row, 'margin')} {margin}-fold".lstrip() if margin else ""
