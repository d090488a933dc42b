"""Simulated layouts side by side, and what Monte Carlo error lets us say about them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
lazy from scipy import stats

from hookfit.curves import Direction
from hookfit.design.advice import Advice
from hookfit.design.scoring import average_scores
from hookfit.simulate import Noise
from hookfit.wording import terms

Layout = tuple[int, int]
"""Doses, and wells at each."""

_LEAST_COVERAGE = 0.9
_RISK = 0.025
"""The chance of calling the truly best layout worse than another."""


@dataclass(frozen=True, eq=False, repr=False)
class LayoutComparison(Advice):
    """Layouts from best to worst.

    Attributes:
        table: A row a layout: mean absolute errors (`dc50_error` in log10 units, `dmax_error` and
            their weighted sum `error` in points), the coverage of 95% intervals, `pairs_right`,
            `best_found` (among nine), and `excess`, its `error` less that of the best on the same
            curves. Each has its Monte Carlo error in `_se`. `verdict` is `best`, `too close to
            call` (an excess that chance could explain) or `worse`.
        advice: The recommendation, in words.
        noise: The noise that was simulated.
        direction: Whether the signal falls or rises.
    """

    noise: Noise
    direction: Direction

    @property
    def recommended(self) -> Layout:
        """The doses and replicates with the lowest error."""
        return int(self.table["doses"].iloc[0]), int(self.table["replicates"].iloc[0])

    def readable(self) -> pd.DataFrame:
        """The table as text for people."""
        return describe_layouts(self.table, self.direction)


def label(layout: Layout) -> str:
    """Doses × replicates, as in `12 × 2`."""
    return f"{layout[0]} × {layout[1]}"


def describe_layouts(table: pd.DataFrame, direction: Direction = "down") -> pd.DataFrame:
    """A comparison's main columns, each value ± its Monte Carlo error."""
    potency, depth = terms(direction)
    columns = {
        "dc50_error": (f"{potency} error (log10)", 1, 3),
        "dmax_error": (f"{depth} error (points)", 1, 2),
        "dc50_covered": (f"{potency} covered (%)", 100, 0),
        "dmax_covered": (f"{depth} covered (%)", 100, 0),
        "pairs_right": ("pairs in order (%)", 100, 1),
        "best_found": ("best of 9 found (%)", 100, 0),
    }
    first = {"doses × replicates": table["layout"], "verdict": table["verdict"]}
    return pd.DataFrame(first | with_errors(table, columns))


def with_errors(
    table: pd.DataFrame, columns: Mapping[str, tuple[str, float, int]]
) -> dict[str, list[str]]:
    """Columns as `value ± error`, each given its heading, a factor and the digits to show."""
    return {
        heading: [
            f"{factor * value:.{digits}f} ± {factor * error:.{digits}f}"
            for value, error in zip(table[name], table[f"{name}_se"], strict=True)
        ]
        for name, (heading, factor, digits) in columns.items()
    }


def tabulate(scores: dict[Layout, pd.DataFrame], seed: int) -> pd.DataFrame:
    """A row a layout, best first, from the scores of the same true curves on each."""
    order = sorted(scores, key=lambda layout: scores[layout]["error"].mean())
    rows = []
    # The best was picked from several, so each rival is given a larger benefit of the doubt.
    margin = stats.t.isf(_RISK / max(len(order) - 1, 1), len(scores[order[0]]) - 1)
    for layout in order:
        excess = scores[layout]["error"] - scores[order[0]]["error"]
        verdict = "worse" if excess.mean() > margin * excess.sem() else "too close to call"
        rows.append(
            {
                "layout": label(layout),
                "doses": layout[0],
                "replicates": layout[1],
                "wells": math.prod(layout),
                "verdict": "best" if layout == order[0] else verdict,
                **average_scores(scores[layout].assign(excess=excess), seed),
            }
        )
    return pd.DataFrame(rows)


def recommend(table: pd.DataFrame, direction: Direction) -> str:
    """The best layout, and how sure the simulation is of it."""
    best, (potency, depth) = table.iloc[0], terms(direction)
    sentences = [
        f"Use {best.doses} doses × {best.replicates} well{'s' * int(best.replicates > 1)}: expect "
        f"errors of {10**best.dc50_error:.2f}-fold in {potency} and {best.dmax_error:.1f} points "
        f"in {depth}."
    ]
    close, worse = (table["layout"][table["verdict"] == v] for v in ("too close to call", "worse"))
    if len(close):
        sentences.append(
            f"Its lead over {', '.join(close)} is within Monte Carlo error, so it may be chance; "
            "simulating more curves could settle it."
        )
    if len(worse):
        sentences.append(f"It clearly beats {', '.join(worse)}.")
    for word, name in ((potency, "dc50_covered"), (depth, "dmax_covered")):
        if best[name] + 2 * best[f"{name}_se"] < _LEAST_COVERAGE:
            sentences.append(
                f"Its 95% intervals held the true {word} only {best[name]:.0%} of times."
            )
    return " ".join(sentences)
