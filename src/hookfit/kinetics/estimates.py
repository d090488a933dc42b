"""The columns and flags that a time course adds to each compound's row of the summary."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hookfit.assay import Assay
from hookfit.curves import Array
from hookfit.flags import Flag
from hookfit.kinetics.assays import rate_scales
from hookfit.kinetics.timing import TIMINGS, draw_timing, nearest_wells
from hookfit.wording import ENDS, TIME_COURSE, Row, format_dose, interval

BEST_DOSE = "best_dose_nm"
COLUMNS = (*(name for estimate in TIME_COURSE.values() for name in estimate.columns), BEST_DOSE)
_RECOVERS = 20.0
"""The percentage of its effect that a compound must surely give back to be flagged for it."""
_UNSEEN = 0.8
"""With this share of the effect done by the first read after dosing, the rate is only a bound."""
_UNFINISHED = 0.75
"""With Dmax reached later than this share of the course, a longer course would go further."""
_CUT_SHORT = 0.9
"""A plate whose reads stop before this share of its group's longest course was cut short."""
_LEAST_DOUBT = 0.015


def time_course_rows(
    assay: Assay, summary: pd.DataFrame, rates: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """COLUMNS and a list of `flags` for each row of `summary`.

    `rates` is the summary of the curves of `assay_of_rates`, for the compounds that have one.
    """
    wells = assay.wells[(assay.wells.role == "sample") & (assay.wells.left_out == "")]
    traces = assay.traces.set_index("trace")
    samples = wells.drop(columns=list(assay.by)).assign(
        scale=rate_scales(wells, assay.by),
        last_h=wells.trace.map(traces.time_h.groupby("trace").max()),
    )

    def by_group(table: pd.DataFrame) -> dict[tuple[Any, ...], pd.Index]:
        groups = table.groupby(list(assay.by)) if assay.by else [((), table)]
        return {group: members.index for group, members in groups}

    rows: dict[int, dict[str, Any]] = {}
    wells_of, rates_of = by_group(wells), by_group(rates)
    for group, members in by_group(summary).items():
        own_rates = rates.loc[rates_of.get(group, [])].to_dict("records")
        added = _group_rows(
            samples.loc[wells_of.get(group, [])],
            summary.loc[members].to_dict("records"),
            {row["compound"]: row for row in own_rates},
            traces,
            np.random.default_rng(seed),
            assay.direction,
        )
        rows |= dict(zip(members, added, strict=True))
    table = pd.DataFrame([rows[at] for at in summary.index], summary.index, [*COLUMNS, "flags"])
    qualifiers = [name for name in COLUMNS if name.endswith("_qualifier")]
    table[qualifiers] = table[qualifiers].astype(str).fillna("")
    return table


def _group_rows(
    samples: pd.DataFrame,
    summary: list[Row],
    rates: Mapping[str, Row],
    traces: pd.DataFrame,
    rng: np.random.Generator,
    direction: str,
) -> list[dict[str, Any]]:
    wells_of = dict(iter(samples.groupby("compound")))
    best = {
        name: nearest_wells(wells_of[name], np.log10(row["conc_at_dmax_nm"]) - 9).log10_conc.min()
        for row in summary
        if (name := row["compound"]) in rates and np.isfinite(row["conc_at_dmax_nm"])
    }
    # Recovery is by the last read, so a run that stopped early cannot be averaged with the rest.
    is_short = samples.last_h < _CUT_SHORT * samples.last_h.groupby(samples.compound).transform(
        "max"
    )
    draws = {name: draw_timing(samples[~is_short], best, name, rng) for name in TIMINGS}
    rows = []
    for name in (row["compound"] for row in summary):
        wells = wells_of.get(name, samples.iloc[:0])
        row: dict[str, Any] = {"flags": []}
        if wells.had_acted.any():
            row["flags"].append(Flag("acted_before_first_read"))
        if wells.last_h.min() < _CUT_SHORT * samples.last_h.max():
            row["flags"].append(Flag("cut_short", hours=float(wells.last_h.min())))
        if name in best:
            row |= _rates(rates[name], wells)
        if name in draws["recovery"]:
            row[BEST_DOSE] = float(f"{10 ** (best[name] + 9):.6g}")
            for column, drawn in draws.items():
                ends = np.quantile(drawn[name], [0.5, 0.025, 0.975])
                row |= {column + end: value for end, value in zip(ENDS, ends, strict=True)}
            _judge(row, traces.loc[nearest_wells(wells, best[name]).trace], direction)
        rows.append(row)
    return rows


def _rates(fit: Row, wells: pd.DataFrame) -> dict[str, Any]:
    """The top of the curve of rates is the greatest rate, and its midpoint the dose for half."""
    if not np.isfinite(fit["dc50_nm"]):
        return {}
    # Doubt about the shape between reads is much the same in every well, so no scatter shows it.
    fastest = wells[wells.rate_per_h >= wells.rate_per_h.quantile(0.7)]
    doubt = np.hypot((fastest.rate_sd / fastest.rate_per_h).median(), _LEAST_DOUBT)
    rate = _widened(wells.scale.max() * np.array(interval(fit, "dmax")), doubt)
    # Half of the top is reached at c / (c + K) = (1 + ε) / 2, so at c ≈ K · (1 + 2ε).
    half = _widened(np.array(interval(fit, "dc50")), 2 * doubt)
    columns = (*TIME_COURSE["rate"].columns, *TIME_COURSE["rate50"].columns)
    values = (fit["dmax_qualifier"], *rate, fit["dc50_qualifier"], *half)
    return dict(zip(columns, values, strict=True))


def _widened(estimate: Array, sd: float) -> Array:
    """A median and 95% interval, with a further independent error of this relative SD."""
    reach = np.log(estimate[1:].clip(estimate[0] / 1000) / estimate[0])
    return estimate[0] * np.exp([0, *np.hypot(reach, 1.96 * sd) * [-1, 1]])


def _judge(row: dict[str, Any], traces: pd.DataFrame, direction: str) -> None:
    """Add to a row what the reads of its best dose cannot show, and whether the effect lasts."""
    effect = traces[traces.time_h > 0].groupby("time_h").smoothed.mean().abs()
    first, last = float(effect.index[0]), float(effect.index[-1])
    row["time_to_dmax_qualifier"] = "="
    if effect.iloc[0] > _UNSEEN * effect.max():
        # Before that read the shape of a trace is a guess, and so is the dose for half its rate.
        row |= dict.fromkeys(TIME_COURSE["rate50"].columns, np.nan)
        row["rate_qualifier"] = ">" if "rate_per_h" in row else ""
        if row["time_to_dmax_h_lo"] < first:
            row["time_to_dmax_qualifier"] = "<"
            row["time_to_dmax_h"] = row["time_to_dmax_h_hi"] = max(row["time_to_dmax_h_hi"], first)
        row["flags"].append(Flag("faster_than_reads", hours=first))
    if row["recovery_lo"] >= _RECOVERS:
        dose = format_dose(row[BEST_DOSE])
        row["flags"].append(Flag("recovers", percent=float(row["recovery"]), dose=dose))
    if row["time_to_dmax_h"] > _UNFINISHED * last:
        row["flags"].append(Flag("unfinished_in_time", direction=direction))
