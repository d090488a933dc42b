"""The columns and flags that a time course adds to each compound's row of the summary."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hookfit.assay import Assay
from hookfit.flags import Flag
from hookfit.kinetics.assays import rate_scales
from hookfit.kinetics.timing import TIMINGS, draw_timing
from hookfit.wording import ENDS, TIME_COURSE, format_dose

COLUMNS = tuple(column for estimate in TIME_COURSE.values() for column in estimate.columns)
BEST_DOSE = "best_dose_nm"
_RECOVERS = 20.0
"""The percentage of its effect that a compound must surely give back to be flagged for it."""
_UNSEEN = 0.8
"""With this share of the effect done by the first read after dosing, the rate is only a bound."""
_UNFINISHED = 0.75
"""With Dmax reached later than this share of the course, a longer course would go further."""


def time_course_rows(
    assay: Assay, summary: pd.DataFrame, rates: pd.DataFrame | None, seed: int
) -> pd.DataFrame:
    """COLUMNS, BEST_DOSE and a list of `flags`, for each row of `summary`.

    `rates` is the summary of the curves of `assay_of_rates`, if there are any.
    """
    keys = [*assay.by, "compound"]
    samples = assay.wells.assign(scale=rate_scales(assay.wells, assay.by))
    samples = samples[(samples.role == "sample") & (samples.left_out == "")]
    wells_of = dict(iter(samples.groupby(keys)))
    fitted = (
        {} if rates is None else {tuple(r[k] for k in keys): r for r in rates.to_dict("records")}
    )
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    for row in summary.to_dict("records"):
        key = tuple(row[name] for name in keys)
        rows[key] = {"flags": []}
        if key in wells_of and wells_of[key].had_acted.any():
            rows[key]["flags"].append(Flag("acted_before_first_read"))
        if key in fitted and np.isfinite(row["conc_at_dmax_nm"]):
            wells = wells_of[key]
            nearest = (wells.log10_conc + 9 - np.log10(row["conc_at_dmax_nm"])).abs().idxmin()
            rows[key] |= _rates(fitted[key], wells.scale.max())
            rows[key][BEST_DOSE] = float(f"{10 ** (wells.log10_conc[nearest] + 9):.6g}")

    for group, members in _groups(samples, assay.by):
        best = {
            key[-1]: np.log10(row[BEST_DOSE]) - 9
            for key, row in rows.items()
            if key[:-1] == group and BEST_DOSE in row
        }
        for name in TIMINGS:
            for compound, draws in draw_timing(
                members, best, name, np.random.default_rng(seed)
            ).items():
                ends = np.quantile(draws, [0.5, 0.025, 0.975])
                rows[*group, compound] |= {name + end: v for end, v in zip(ENDS, ends, strict=True)}
    traces = assay.traces.set_index("trace")
    for key, row in rows.items():
        if "recovery" in row:
            _judge(row, wells_of[key], traces, assay.direction)
    table = pd.DataFrame(rows.values(), summary.index, [*COLUMNS, BEST_DOSE, "flags"])
    qualifiers = [name for name in COLUMNS if name.endswith("_qualifier")]
    table[qualifiers] = table[qualifiers].astype(str).fillna("")
    return table


def _groups(
    samples: pd.DataFrame, by: tuple[str, ...]
) -> Iterator[tuple[tuple[Any, ...], pd.DataFrame]]:
    return iter(samples.groupby(list(by))) if by else iter([((), samples)])


def _rates(fit: dict[str, Any], scale: float) -> dict[str, Any]:
    """The top of the curve of rates is the greatest rate, and its midpoint the dose for half."""
    row = {"rate_qualifier": fit["dmax_qualifier"], "rate50_qualifier": fit["dc50_qualifier"]}
    for end in ENDS:
        row |= {
            f"rate_per_h{end}": fit[f"dmax{end}"] * scale,
            f"rate50_nm{end}": fit[f"dc50_nm{end}"],
        }
    return row


def _judge(row: dict[str, Any], wells: pd.DataFrame, traces: pd.DataFrame, direction: str) -> None:
    """Add to a row what the reads cannot show, and whether the effect lasts."""
    dose = format_dose(row[BEST_DOSE])
    distance = (wells.log10_conc + 9 - np.log10(row[BEST_DOSE])).abs()
    own = traces.loc[wells.trace[distance == distance.min()]]
    effect = own[own.time_h > 0].groupby("time_h").smoothed.mean().abs()
    row["time_to_dmax_qualifier"] = "="
    if effect.iloc[0] > _UNSEEN * effect.max():
        row |= {"rate_qualifier": ">", "rate50_qualifier": ">", "time_to_dmax_qualifier": "<"}
        # Before the first read, the shape of a trace is a guess.
        row["time_to_dmax_h_hi"] = max(row["time_to_dmax_h_hi"], effect.index[0])
        row["time_to_dmax_h"] = max(row["time_to_dmax_h"], effect.index[0])
        row["flags"].append(Flag("faster_than_reads", hours=float(effect.index[0])))
    if row["recovery_lo"] >= _RECOVERS:
        row["flags"].append(Flag("recovers", percent=float(row["recovery"]), dose=dose))
    if row["time_to_dmax_h"] > _UNFINISHED * effect.index[-1]:
        row["flags"].append(Flag("unfinished_in_time", direction=direction))
