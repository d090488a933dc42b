"""Are a time course's estimates right, and what does it gain over the best end point?

Each plate holds 16 compounds from `hookfit.simulate.time_courses`, which shares nothing with the
fit, and goes through `hookfit.fit` as a table of raw reads. It is then analysed twice more: by a
masked 4PL on the same reduced wells, and as end points from single reads.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import hookfit
from hookfit.fitting.calls import HOOK_POINTS
from hookfit.models.least_squares import fit_least_squares
from hookfit.simulate.scoring import LEAST_DMAX, covers
from hookfit.simulate.time_courses import (
    DOSES_NM,
    Degrader,
    LiveCells,
    TrueCourse,
    simulate_plate,
)
from hookfit.wording import interval
from studies.record import write_table

SEED = 7301
AT_H = 6.0
END_POINTS_H = (2, 4, 6, 12, 18, 24)
SCENARIOS = frozendict(
    {
        "first read at dosing": LiveCells(),
        "first read after 10 min": LiveCells(first_read_h=1 / 6),
        "the same, labelled 0 h": LiveCells(first_read_h=1 / 6, clock_starts_at_dosing=False),
        "a read each hour": LiveCells(reads=25, interval_h=1),
        "serial dilution, 3.5% a step": LiveCells(dilution=0.035),
    }
)
_IN_LOGS = frozenset(["dc50", "rate", "rate50", "time_to_dmax"])
Score = dict[str, Any]


def score(row: dict[str, Any], name: str, truth: float) -> Score:
    """The error (log10, or points) of an estimate, and whether its interval holds the truth."""
    value, low, high = interval(row, name)
    covered = covers(row.get(f"{name}_qualifier", "="), low, high, truth)
    if name in ("dc50", "rate50"):
        # No method gains or loses by extrapolating, and a missing dose counts as the top one.
        within = np.nan_to_num([value, truth], nan=np.inf).clip(DOSES_NM.min(), DOSES_NM.max())
        value, truth = within
    error = np.log10(value / truth) if name in _IN_LOGS else value - truth
    return {"estimate": name, "error": error, "covered": covered, "truth": truth}


def _score_curves(
    results: hookfit.Results, truths: dict[str, tuple[float, float]], when: str, method: str
) -> Iterator[Score]:
    """DC50 and Dmax, as hookfit gives them and as a masked 4PL does from the same wells."""
    rows = {row["compound"]: row for row in results.summary.to_dict("records")}
    for curve in results.curves:
        dc50, dmax = truths[curve.compound]
        if dmax >= LEAST_DMAX:
            usual = fit_least_squares(curve, mask=True).summary()
            for fit, row in (("hookfit", rows[curve.compound]), ("masked 4PL", usual)):
                labels = {"compound": curve.compound, "when": when, "method": f"{method}, {fit}"}
                yield labels | score(row, "dc50", dc50)
                yield labels | score(row, "dmax", dmax)


def score_plate(cells: LiveCells, rng: np.random.Generator) -> Iterator[Score]:
    degraders = {f"SIM-{number}": Degrader.draw(rng) for number in range(16)}
    truths = {name: TrueCourse(one, cells.hours[-1]) for name, one in degraders.items()}
    for found in _score_reads(simulate_plate(degraders, rng, cells), cells, truths):
        yield found | {"hooked": truths[found["compound"]].hook() >= HOOK_POINTS}


def _score_reads(
    reads: pd.DataFrame, cells: LiveCells, truths: dict[str, TrueCourse]
) -> Iterator[Score]:
    late = 0 if cells.clock_starts_at_dosing else cells.first_read_h
    deepest = {name: truth.deepest() for name, truth in truths.items()}
    at = {name: truth.at(AT_H + late) for name, truth in truths.items()}

    results = hookfit.fit(reads, at=AT_H, jobs=1)
    yield from _score_curves(results, deepest, "deepest", "time course")
    yield from _score_curves(results.part(f"{AT_H:g} h"), at, "6 h", "time course")
    for row in results.summary.to_dict("records"):
        truth = truths[row["compound"]]
        if deepest[row["compound"]][1] >= LEAST_DMAX:
            values = (*truth.rate(), *truth.timing(row["best_dose_nm"]))
            labels = {"compound": row["compound"], "when": "", "method": "time course, hookfit"}
            for name, value in zip(
                ("rate50", "rate", "time_to_dmax", "recovery"), values, strict=True
            ):
                # A rate that is too fast for the reads is given with no dose for half of it.
                if name != "rate50" or np.isfinite(row["rate50_nm"]):
                    yield labels | score(row, name, value)
    for hours in END_POINTS_H if cells == LiveCells() else ():
        end_point = hookfit.fit(reads[reads.time_h == hours].drop(columns="time_h"), jobs=1)
        yield from _score_curves(end_point, deepest, "deepest", f"{hours} h alone")
        if hours == AT_H:
            yield from _score_curves(end_point, at, "6 h", f"{hours} h alone")


def score_plates(plates: int, seed: int) -> pd.DataFrame:
    """A row for each scenario, plate, compound, method and estimate."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {"scenario": scenario, "plate": plate} | found
        for scenario, cells in SCENARIOS.items()
        for plate in range(plates)
        for found in score_plate(cells, rng)
    )


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Mean absolute error, bias and coverage: in each scenario, in all, and for hooks in all."""
    ours = scores[scores.method.str.startswith("time course")]
    pooled = [ours.assign(scenario="all"), ours[ours.hooked].assign(scenario="all, hooked")]
    keys = ["scenario", "when", "estimate", "method"]
    groups = pd.concat([scores, *pooled]).groupby(keys, sort=False)
    return groups.agg(
        compounds=("error", "size"),
        error=("error", lambda errors: errors.abs().mean()),
        bias=("error", "mean"),
        coverage=("covered", lambda covered: 100 * covered.mean()),
    ).reset_index()


def main(plates: int = 12) -> None:
    table = summarise(score_plates(plates, SEED)).round(4)
    write_table("time_courses", table, seed=SEED, plates=plates)
