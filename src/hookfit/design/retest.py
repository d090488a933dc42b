"""Which compounds to measure again, and at which doses."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hookfit.design.advice import Advice
from hookfit.design.doses import Gains, Series
from hookfit.design.learning import learn_noise, sample_fits
from hookfit.ranking import Ranking
from hookfit.ranking.ranks import check_count
from hookfit.wording import Row, count, format_chance, format_dose, terms
lazy from hookfit.results.results import Results

DOUBT = 0.05
"""A place in the top k is settled when its probability is within this of 0 or 1."""

_NOISE_FROM = 40
"""Compounds. The choice of doses hardly depends on the finer parts of the noise."""
_COLUMNS = (
    *("compound", "status", "rank", "p_top", "reason"),
    *("top_nm", "dilution", "doses_nm", "gain_bits", "best_doses_nm", "best_gain_bits"),
)


@dataclass(frozen=True, eq=False, repr=False)
class RetestPlan(Advice):
    """Compounds whose place in the top k is in doubt, the most doubtful first in each group.

    Attributes:
        table: A row a compound: `p_top`, the `reason` in words, and a series to pipette, with its
            `top_nm`, `dilution` factor, `doses_nm` as text and `gain_bits`, the expected
            information gain; one bit halves an interval. `best_doses_nm` and `best_gain_bits` are
            those of freely chosen doses.
        advice: What to do, in words.
        wells: The series with a row a well, to fill in with `response`.
    """

    wells: pd.DataFrame

    def readable(self) -> pd.DataFrame:
        """The table as text for people."""
        rows = self.table.to_dict("records")
        hidden = [name for name in _COLUMNS if name not in ("compound", "rank")]
        return self.table.drop(columns=hidden).assign(
            **{
                "why": self.table["reason"],
                "series": [describe_series(row) for row in rows],
                "against the best doses": [describe_cost(row) for row in rows],
            }
        )


def describe_series(row: Row) -> str:
    """A row's series as it is pipetted: `from 300 nM, 3-fold, 4 doses`."""
    top, doses = format_dose(row["top_nm"], 3), len(row["doses_nm"].split(","))
    return f"from {top}, {row['dilution']}-fold, {doses} doses" if doses > 1 else top


def describe_cost(row: Row) -> str:
    """What a row's series gives up. A bit halves an interval, so b fewer widen it 2ᵇ-fold."""
    if np.isnan(lost := row["best_gain_bits"] - row["gain_bits"]):
        return "not known: it leaves the tested range"
    wider = 2**lost - 1
    return f"intervals {wider:.0%} wider" if wider > 0.005 else "as good"


def contenders(screen: Results, ranking: Ranking) -> Ranking:
    """A ranking of the compounds that could be advanced. The reference is only their yardstick."""
    for name in sorted(screen.references & set(ranking.compounds)):
        ranking = ranking.without(name)
    return ranking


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

    The chances are the ranking's, with the reference left out. An inconclusive compound is also
    listed if it would be a contender were its effect real.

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
        p_top, if_real = _chances(screen, group, top, alpha)
        # One that would surely be in the top if it were active is as doubtful as any.
        doubt = np.minimum(if_real, 1 - p_top).clip(upper=0.5)
        doubt = doubt.sort_values(ascending=False, kind="stable")
        names = doubt.index[doubt.round(9) > DOUBT]
        in_doubt += len(names)
        summary = screen.named_summary
        for column, value in group.items():
            summary = summary[summary[column] == value]
        failed += int((summary["status"] == "failed").sum())
        if names.empty:
            continue
        noise = learn_noise(sample_fits(screen, summary, screen.settings.seed, _NOISE_FROM))
        for name, row in summary.set_index("compound").loc[names[:limit]].iterrows():
            fits = screen.fits(name, **group)
            below = (doses + 1) // 2 if row["dc50_qualifier"] == "<" and alpha > 0 else 0
            gains = Gains(fits, noise, replicates, alpha)
            series = gains.best_series(doses, below)
            reason = _reason(row, p_top[name], if_real[name], top, screen.direction)
            values = [name, row["status"], row["rank"], p_top[name], reason]
            values += [series.top_nm, series.dilution, _listed(series.doses_nm), series.gain]
            values += ["", np.nan] if below else _best(gains, series)
            rows.append([*group.values(), *values])
            last = fits[-1].curve.run
            wells += [[*group.values(), name, last, nm] for nm in series.doses_nm * replicates]
    columns = list(groups[0])
    table = pd.DataFrame(rows, columns=[*columns, *_COLUMNS])
    plate = pd.DataFrame(wells, columns=[*columns, "compound", "run", "concentration_nM"])
    if not plate["run"].any():
        plate = plate.drop(columns="run")
    return RetestPlan(table, _advise(len(table), in_doubt, failed, top, doses, replicates), plate)


def _chances(
    screen: Results, group: dict[str, str], top: int, alpha: float
) -> tuple[pd.Series, pd.Series]:
    """Of the top: as ranked, and the same with each inconclusive compound's were it active."""
    ranking = contenders(screen, screen.rank(alpha=alpha, **group))
    p_top = ranking.p_top(top)
    doubtful = np.array(ranking.status, str) == "inconclusive"
    if not doubtful.any():
        return p_top, p_top
    trusting = contenders(screen, screen.rank(alpha=alpha, trust_inconclusive=True, **group))
    return p_top, p_top.mask(doubtful, np.maximum(p_top, trusting.p_top(top)[p_top.index]))


def _listed(doses_nm: list[float]) -> str:
    return ", ".join(
        np.format_float_positional(nm, 3, fractional=False, trim="-") for nm in doses_nm
    )


def _best(gains: Gains, series: Series) -> list[Any]:
    """The best doses and their gain. The search is not exhaustive, so the series may beat it."""
    doses, gain = gains.best_doses(series.doses)
    if series.gain > gain:
        return [_listed(series.doses_nm), series.gain]
    return [_listed((10 ** (doses + 9)).tolist()), gain]


def _reason(row: Row, p_top: float, if_real: float, top: int, direction: str) -> str:
    potency, _ = terms(direction)
    place = "the best" if top == 1 else f"in the top {top}"
    clauses = {
        f"{format_chance(p_top)} chance of being {place}": True,
        f"its activity is in doubt, and trusting its curve would give {format_chance(if_real)}": (
            row["status"] == "inconclusive"
        ),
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
            f"Retest {count(listed, 'compound')} whose place in the top {top} is in "
            f"doubt, with {doses} × {replicates} wells each and vehicle controls. The doses add to "
            "the curve already measured and are too few to stand alone: fit them with the earlier "
            "wells, as a new plate of the same run."
        )
    if in_doubt > listed:
        advice += f" Left off the list, in less doubt: {in_doubt - listed}."
    if failed:
        advice += f" Curves that could not be fitted, and need a whole new series: {failed}."
    return advice
