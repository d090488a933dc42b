"""How well runs agree: the minimum significant ratio, each run's shift, the reference's drift."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hookfit.curves import Array
from hookfit.fitting.calls import window_of
from hookfit.flags import Flag
from hookfit.pooling.runs import Pool, spaced
from hookfit.wording import ESTIMATES

Row = dict[str, Any]

DISAGREEING_FOLD = 3.0
DISAGREEING_POINTS = 20.0
"""In percent of the assay's window."""


def fold_interval(name: str, log10_fold: Array) -> Row:
    """The median and 95% interval of a ratio."""
    ends = 10 ** np.quantile(log10_fold, [0.5, 0.025, 0.975])
    return dict(zip((name, f"{name}_lo", f"{name}_hi"), ends.tolist(), strict=True))


def variation_row(pool: Pool) -> Row:
    """Between-run SDs (log10), and the least ratio of two DC50s that is not chance.

    MSR = 10^(2√2 × SD of one determination). Within a run, the run's own shift cancels.
    """
    found = pool.potency
    within = found.sd_compound**2 + found.noise
    row = {
        "sd_run": np.median(found.sd_run),
        "sd_compound": np.median(found.sd_compound),
        **fold_interval("msr", np.sqrt(8 * (within + found.sd_run**2))),
        "msr_within_run": 10 ** np.median(np.sqrt(8 * within)),
    }
    # With no compound measured twice these would only repeat the prior.
    measured = row if found.compounds else dict.fromkeys(row, np.nan)
    return {"runs": len(pool.runs), "compounds": found.compounds} | measured


def drift_rows(pool: Pool, reference: str | None) -> Iterator[Row]:
    """Each run's shift from the mean of all runs, and the reference's from its first run."""
    shifts = pool.potency.shifts - pool.potency.shifts.mean(axis=0)
    positions = {pool.curves[p].run: p for p in pool.positions.get(reference or "", ())}
    first = None
    for run, shift in zip(pool.runs, shifts, strict=True):
        row = {"run": run} | fold_interval("shift_fold", shift)
        if reference is not None and run in positions:
            own = pool.table.iloc[positions[run]]
            row |= {f"reference_{name}": own[name] for name in ESTIMATES["dc50"].columns}
            if own.status == "active" and own.dc50_qualifier == "=":
                log10_dc50 = spaced(pool.estimates(positions[run])["log10_dc50"])
                first = log10_dc50 if first is None else first
                row |= fold_interval("reference_fold", log10_dc50 - first)
        yield row


def disagreements(runs: Sequence[Mapping[str, Any]], direction: str) -> list[Flag]:
    """How one compound's runs differ by more than both chance and what matters."""
    active = [row for row in runs if row["status"] == "active"]
    found = []
    if active and (idle := [row["run"] for row in runs if row["status"] == "inactive"]):
        found.append(Flag("runs_disagree_on_activity", inactive=", ".join(idle)))
    gap = _widest_gap(active, "pdc50", "dc50_qualifier", at_least="<", at_most=">")
    if gap > np.log10(DISAGREEING_FOLD):
        found.append(Flag("runs_disagree_on_potency", direction=direction, fold=10**gap))
    gap = _widest_gap(active, "dmax", "dmax_qualifier", at_least=">", at_most="<")
    if gap > DISAGREEING_POINTS / 100 * window_of(max((row["dmax"] for row in active), default=0)):
        found.append(Flag("runs_disagree_on_depth", direction=direction, points=gap))
    return found


def _widest_gap(
    rows: Sequence[Mapping[str, Any]], name: str, qualifier: str, at_least: str, at_most: str
) -> float:
    """The largest difference between two runs whose intervals, open beyond a bound, are apart."""
    return max(
        (
            high[name] - low[name]
            for high in rows
            for low in rows
            if high[qualifier] != at_most
            and low[qualifier] != at_least
            and high[f"{name}_lo"] > low[f"{name}_hi"]
        ),
        default=0.0,
    )
