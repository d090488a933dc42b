"""Do real replicate series, fitted apart, give the same answer, and agree within their intervals?

Each series is fitted in a run with only its own kind, such as every first replicate of one cell
line, so that nothing learnt from one replicate reaches another. Only totals are saved, never the
wells or any one curve's estimates.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from hookfit import datasets
from hookfit.curves import Array, Curve
from hookfit.fitting import CurveFit
from studies.methods import METHODS, as_row, drc_rows
from studies.record import write_table

SEED = 5150
CELL_LINES = 4
FRET_HOURS = (0.25, 0.5, 1.0, 1.5, 2.0)
LEAST_DMAX = 25.0
DRC = "drc, masked"

Experiment = list[list[Curve]]
"""The same compounds in each of several runs, which are its replicates."""
Rows = dict[Curve, dict[str, Any]]


def _as_runs(wells: pd.DataFrame, names: list[str]) -> Experiment:
    """From a table with `replicate`, `concentration_nM` and a fractional `response`."""
    return [
        [
            Curve(
                " ".join(map(str, name)),
                np.log10(series.concentration_nM.to_numpy()) - 9,
                100 * series.response.to_numpy() - 100,
                run=str(replicate),
            )
            for name, series in run.groupby(names)
            if len(series) >= 5
        ]
        for replicate, run in wells.groupby("replicate")
    ]


def sarcoma(cell_lines: int, seed: int) -> list[Experiment]:
    """Every drug on some of the viability screen's cell lines, chosen at random."""
    lines = [wells for _, wells in datasets.sarcoma_viability().groupby("cell_line")]
    chosen = np.random.default_rng(seed).permutation(len(lines))[:cell_lines]
    return [_as_runs(lines[index], ["cell_line", "compound"]) for index in chosen]


def fret() -> list[Experiment]:
    """Two PROTACs at four amounts of substrate and at FRET_HOURS, over their vehicle wells."""
    reads = datasets.ivanov_fret()
    nearest = pd.concat(
        plate[plate.time_h == plate.time_h.iloc[(plate.time_h - hours).abs().argmin()]]
        for _, plate in reads.groupby("plate")
        for hours in FRET_HOURS
    )
    names = ["compound", "substrate_nM", "time_h"]
    ratio, is_vehicle = nearest.acceptor / nearest.donor, nearest.concentration_nM == 0
    series = [nearest[name] for name in (*names, "replicate")]
    response = ratio / ratio.where(is_vehicle).groupby(series).transform("mean")
    return [_as_runs(nearest.assign(response=response)[~is_vehicle], names)]


def _pairs(experiments: Sequence[Experiment]) -> Iterator[tuple[Curve, Curve]]:
    for runs in experiments:
        for one, other in combinations(runs, 2):
            partners = {curve.compound: curve for curve in other}
            yield from ((c, partners[c.compound]) for c in one if c.compound in partners)


def fit_apart(method: str, experiments: Sequence[Experiment]) -> Rows:
    """Each curve's estimates, with its draws where it has them."""
    rows = {}
    for run in (run for runs in experiments for run in runs):
        for curve, fit in zip(run, METHODS[method](run), strict=True):
            rows[curve] = as_row(fit)
            if isinstance(fit, CurveFit):
                rows[curve]["draws"] = {
                    "pdc50": fit.estimates["log10_dc50"],
                    "dmax": fit.estimates["dmax"],
                }
    return rows


def _difference(one: dict[str, Any], other: dict[str, Any], name: str) -> Array:
    """The 95% interval for the difference in an estimate between two fits."""
    if "draws" in one:
        return np.quantile(one["draws"][name] - other["draws"][name], [0.025, 0.975])
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = (
            np.array(
                [
                    np.log10(r[f"dc50_nm{end}"]) if name == "pdc50" else r[f"dmax{end}"]
                    for r in (one, other)
                ]
            )
            for end in ("_lo", "_hi")
        )
        margin = np.hypot(*(high - low) / 2)
        return np.subtract(*(low + high) / 2) + np.array([-margin, margin])


def agreement(rows: Rows, pairs: Sequence[tuple[Curve, Curve]]) -> dict[str, float]:
    """The mean gaps within pairs, and how often (%) the interval for a difference holds zero."""
    found = []
    for curves in pairs:
        one, other = (rows[curve] for curve in curves)
        # As in simulation, DC50s count within the tested range, and a missing one as the top dose.
        lowest, highest = 10 ** (curves[0].doses[[0, -1]] + 9)
        dc50 = np.clip(
            np.nan_to_num([one["dc50_nm"], other["dc50_nm"]], nan=highest), lowest, highest
        )
        (low, high), (least, most) = (_difference(one, other, name) for name in ("pdc50", "dmax"))
        found.append(
            {
                "dc50_gap": np.ptp(np.log10(dc50)),
                "dmax_gap": abs(one["dmax"] - other["dmax"]),
                "dc50_agree": 100.0 * (not (low > 0 or high < 0)),
                "dmax_agree": 100.0 * (not (least > 0 or most < 0)),
                "dc50_width": high - low,
            }
        )
    table = pd.DataFrame(found)
    converged = pd.Series([row.get("converged") for row in rows.values()], dtype=float)
    totals = {"dc50_width": table.dc50_width.median(), "converged": 100 * converged.mean()}
    return {"pairs": len(table)} | table.mean().to_dict() | totals


def pairs_with_dc50(experiments: Sequence[Experiment], rows: Rows) -> list[tuple[Curve, Curve]]:
    """The pairs that a sigmoid fits as deep enough, with its midpoint among the doses."""

    def has_dc50(curve: Curve) -> bool:
        lowest, highest = 10 ** (curve.doses[[0, -1]] + 9)
        return rows[curve]["dmax"] >= LEAST_DMAX and lowest < rows[curve]["midpoint_nm"] < highest

    return [pair for pair in _pairs(experiments) if all(map(has_dc50, pair))]


def compare(
    experiments: Sequence[Experiment], methods: Sequence[str] = (*METHODS,)
) -> pd.DataFrame:
    """All methods on the same pairs. drc chooses them, which can only be in its favour."""
    curves = [curve for runs in experiments for run in runs for curve in run]
    drc = dict(zip(curves, drc_rows(curves, controls=False), strict=True))
    pairs = pairs_with_dc50(experiments, drc)
    table = [{"method": m} | agreement(fit_apart(m, experiments), pairs) for m in methods]
    return pd.DataFrame([*table, {"method": DRC} | agreement(drc, pairs)])


def main() -> None:
    write_table("agreement", compare(sarcoma(CELL_LINES, SEED)), seed=SEED, cell_lines=CELL_LINES)
    write_table("agreement-fret", compare(fret()), seed=SEED)
