"""Which compounds to measure again, and at which doses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hookfit.curves import Array
from hookfit.design.advice import Advice
from hookfit.design.learning import baselines, learn_noise, sample_fits
from hookfit.fitting.estimates import read_estimates
from hookfit.ranking import DEFAULT_ALPHA
from hookfit.ranking.ranks import check_count
from hookfit.simulate import Noise
from hookfit.wording import terms
lazy from hookfit.fitting.fit import CurveFit
lazy from hookfit.results.results import Results

DOUBT = 0.05
"""A place in the top k is settled when its probability is within this of 0 or 1."""

_CANDIDATES = 41
_STEP_BELOW = 0.5
_COLUMNS = ["compound", "status", "rank", "p_top", "reason", "doses_nm", "gain_bits"]


@dataclass(frozen=True, eq=False, repr=False)
class RetestPlan(Advice):
    """Compounds whose place in the top k is in doubt, the most doubtful first in each group.

    Attributes:
        table: A row a compound: `p_top`, the `reason` in words, `doses_nm` as text, and
            `gain_bits`, the expected information gain; one bit halves an interval.
        advice: What to do, in words.
        wells: The same plan with a row a well, to fill in with `response`.
    """

    wells: pd.DataFrame

    def readable(self) -> pd.DataFrame:
        """The table as text for people."""
        gain = self.table["gain_bits"].map("{:.1f}".format, na_action="ignore").fillna("")
        table = self.table.assign(gain_bits=gain).drop(columns=["status", "p_top"])
        names = {"reason": "why", "doses_nm": "doses (nM)", "gain_bits": "gain (bits)"}
        return table.rename(columns=names)


def choose_doses(
    fits: Sequence[CurveFit],
    noise: Noise,
    *,
    doses: int = 4,
    replicates: int = 2,
    alpha: float = DEFAULT_ALPHA,
) -> tuple[Array, float]:
    """The log10 doses in the tested range that should teach the most, and the gain in bits.

    New readings y are the drawn curves plus noise. With the moments of the draws taken as those
    of a normal distribution, the expected information gain about an estimate e is

        −½ log₂(1 − Cov(e, y) Var(y)⁻¹ Cov(y, e) / Var(e)).

    The gains for DC50 and Dmax are weighted by `alpha`. Doses are added one at a time, then
    exchanged until no swap helps. `fits` are one compound's runs.
    """
    check_count("doses", doses, 1, 12)
    check_count("replicates", replicates, 1, 8)
    ends = np.array([fit.curve.doses[[0, -1]] for fit in fits])
    candidates = np.linspace(ends.min(), ends.max(), _CANDIDATES)
    draws = np.concatenate([_draw(fit, candidates) for fit in fits])
    moments = np.cov(draws, rowvar=False)
    signal = (1 + draws[:, 2:].mean(axis=0) / 100).clip(min=0)
    readings = moments[2:, 2:] + _noise_covariance(noise, signal, replicates)
    # An estimate that is the same bound in every draw has nothing to gain within the range.
    links = moments[2:, :2] / np.sqrt(np.diag(moments)[:2] + 1e-12)

    def best_addition(kept: list[int]) -> tuple[int, float]:
        sets = np.array([[*kept, new] for new in range(_CANDIDATES) if new not in kept])
        solved = np.linalg.solve(readings[sets[:, :, None], sets[:, None, :]], links[sets])
        bits = -np.log2(1 - (links[sets] * solved).sum(axis=1)) @ [alpha, 1 - alpha] / 2
        return int(sets[bits.argmax(), -1]), float(bits.max())

    chosen: list[int] = []
    gain, idle = -np.inf, 0
    while idle < doses:
        if len(chosen) == doses:
            chosen.pop(0)
        new, found = best_addition(chosen)
        chosen.append(new)
        idle = 0 if found > gain + 1e-9 else idle + 1
        gain = found
    return candidates[sorted(chosen)], gain


def _draw(fit: CurveFit, candidates: Array) -> Array:
    """Rows of log10 DC50, Dmax, and the same drawn curve at each candidate dose."""
    grid = fit.curve.grid(fit.settings.grid_points)
    curves = fit.predict(grid)
    sign = fit.curve.orientation
    own = fit.model.baseline_is_vehicle and sign > 0
    estimates = read_estimates(grid, sign * curves, sign * baselines(fit), baseline_is_vehicle=own)
    nearest = np.abs(grid[:, None] - candidates).argmin(axis=0)
    return np.column_stack([estimates["log10_dc50"], estimates["dmax"], curves[:, nearest]])


def _noise_covariance(noise: Noise, signal: Array, replicates: int) -> Array:
    """Of the mean reading at each dose. Each new series has one factor for all of its doses."""
    wells = (noise.sd * (noise.floor + (1 - noise.floor) * signal)) ** 2
    series = (100 * noise.row_sd) ** 2 * np.outer(signal, signal) / replicates
    return np.diag(wells * (noise.shared + (1 - noise.shared) / replicates)) + series


def plan_retest(
    screen: Results,
    /,
    *,
    top: int = 3,
    doses: int = 4,
    replicates: int = 2,
    alpha: float | None = None,
    limit: int = 20,
    **by: str,
) -> RetestPlan:
    """List the compounds that may or may not belong in the best `top`, with doses for each.

    An inconclusive compound is listed if it would be a contender were its effect real.

    Args:
        screen: A finished screen. Nothing is fitted again.
        top: How many compounds will be advanced.
        doses: New doses for each compound.
        replicates: New wells at each dose.
        alpha: The weight of DC50 against Dmax; by default the screen's.
        limit: The most compounds to list in a group.
        by: Values of `by` columns to keep to; by default every group is planned.
    """
    check_count("top", top)
    check_count("limit", limit)
    check_count("doses", doses, 1, 12)
    check_count("replicates", replicates, 1, 8)
    alpha = screen.alpha if alpha is None else alpha
    by = {column: str(value) for column, value in by.items()}
    # With no match, ranking refuses `by` and names the choices.
    groups = [group for group in screen.groups if by.items() <= group.items()] or [by]
    rows, wells, in_doubt, failed = [], [], 0, 0
    for group in groups:
        p_top = screen.rank(alpha=alpha, trust_inconclusive=True, **group).p_top(top)
        doubt = np.minimum(p_top, 1 - p_top).sort_values(ascending=False, kind="stable")
        names = doubt.index[doubt.round(9) > DOUBT]
        in_doubt += len(names)
        summary = screen.summary
        for column, value in group.items():
            summary = summary[summary[column] == value]
        failed += int((summary["status"] == "failed").sum())
        if names.empty:
            continue
        noise = learn_noise(sample_fits(screen, summary, screen.settings.seed))
        for name, row in summary.set_index("compound").loc[names[:limit]].iterrows():
            fits = screen.fits(name, **group)
            below = (doses + 1) // 2 if row["dc50_qualifier"] == "<" and alpha > 0 else 0
            doses_nm, gain = _doses_nm(fits, noise, below, doses - below, replicates, alpha)
            text = ", ".join(np.format_float_positional(nm, trim="-") for nm in doses_nm)
            reason = _reason(row, p_top[name], top, screen.direction)
            values = [name, row["status"], row["rank"], p_top[name], reason, text, gain]
            rows.append([*group.values(), *values])
            last = fits[-1].curve.run
            wells += [[*group.values(), name, last, nm] for nm in doses_nm * replicates]
    columns = list(groups[0])
    table = pd.DataFrame(rows, columns=[*columns, *_COLUMNS])
    plate = pd.DataFrame(wells, columns=[*columns, "compound", "run", "concentration_nM"])
    if not plate["run"].any():
        plate = plate.drop(columns="run")
    return RetestPlan(table, _advise(len(table), in_doubt, failed, top, doses, replicates), plate)


def _doses_nm(
    fits: Sequence[CurveFit], noise: Noise, below: int, inside: int, replicates: int, alpha: float
) -> tuple[list[float], float]:
    """Steps below the tested range, where no drawn curve can guide, then chosen doses inside it."""
    steps = min(fit.curve.doses[0] for fit in fits) - _STEP_BELOW * np.arange(below, 0, -1)
    chosen: Array = np.empty(0)
    gain = np.nan
    if inside:
        chosen, gain = choose_doses(fits, noise, doses=inside, replicates=replicates, alpha=alpha)
    return [float(f"{10 ** (dose + 9):.3g}") for dose in (*steps, *chosen)], gain


def _reason(row: Any, p_top: float, top: int, direction: str) -> str:
    potency, _ = terms(direction)
    clauses = {
        f"{p_top:.0%} chance of the top {top}": True,
        "its activity is in doubt": row["status"] == "inconclusive",
        f"{potency} is below the lowest dose": row["dc50_qualifier"] == "<",
        "the effect is still growing at the top dose, so go higher if it dissolves": (
            row["dmax_qualifier"] == ">"
        ),
    }
    return "; ".join(clause for clause, holds in clauses.items() if holds)


def _advise(listed: int, in_doubt: int, failed: int, top: int, doses: int, replicates: int) -> str:
    advice = f"No place in the top {top} is in doubt, so a retest is unlikely to change the choice."
    if listed:
        advice = (
            f"Retest {listed} compound{'s' * (listed > 1)} whose place in the top {top} is in "
            f"doubt, with {doses} × {replicates} wells each and vehicle controls. The doses add to "
            "the curve already measured and are too few to stand alone: fit them with the earlier "
            "wells, as a new plate of the same run."
        )
    if in_doubt > listed:
        advice += f" Left off the list, in less doubt: {in_doubt - listed}."
    if failed:
        advice += f" Curves that could not be fitted, and need a whole new series: {failed}."
    return advice
