"""Results as people read them, in a terminal or a notebook."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from hookfit.pooling.reproducibility import variation_row
from hookfit.pooling.runs import Group, Pool
from hookfit.results.toxicity import describe_toxicity
from hookfit.wording import describe, terms


def readable(summary: pd.DataFrame, by: Sequence[str], direction: str) -> pd.DataFrame:
    """A summary's main columns as text, with units, qualifiers and 95% intervals."""
    potency, depth = terms(direction)
    return pd.DataFrame(
        {
            **{name: row[name] for name in by},
            "Rank": _rank(row),
            "Compound": row["compound"],
            "Status": row["status"],
            potency: _with_interval(*describe(row, "dc50")),
            depth: _with_interval(*describe(row, "dmax")),
            **({"Rate": describe(row, "rate")[0]} if "rate_per_h" in row else {}),
            **_toxicity(row),
            "Flags": row["flags"],
        }
        for row in summary.to_dict("records")
    )


def _toxicity(row: Mapping[str, Any]) -> dict[str, str]:
    dose, _, margin = describe_toxicity(row)
    return {"CC50": dose, "Margin": margin} if "margin" in row else {}


def _rank(row: Mapping[str, Any]) -> str:
    if pd.isna(row["rank"]):
        return ""
    low, high = row["rank_lo"], row["rank_hi"]
    return _with_interval(f"{row['rank']:.0f}", f"{low:.0f} to {high:.0f}" if low < high else "")


def _with_interval(value: str, interval: str) -> str:
    return f"{value} ({interval})" if interval else value


def caveats(pools: Mapping[Group, Pool], direction: str) -> list[str]:
    """What each group's intervals carry of the variation between runs."""
    potency = terms(direction).potency
    notes, single = [], []
    for group, pool in pools.items():
        name = " ".join(value for _, value in group)
        if len(pool.runs) == 1:
            single.append(name)
        elif pool:
            row = variation_row(pool)
            basis = (
                f"Two {potency}s from different runs must differ {row['msr']:.1f}-fold to be told "
                f"apart (the minimum significant ratio; compounds used: {row['compounds']:,})."
                if row["compounds"]
                else f"No {potency} was measured in two runs, so its size is assumed."
            )
            runs = f"Intervals and ranks carry the variation between {row['runs']} runs. {basis}"
            notes.append(f"{name}: {runs}" if name else runs)
    if single:
        where = f" for {', '.join(single)}" if len(single) < len(pools) else ""
        notes.append(
            f"There is one run{where}, so intervals leave out the variation between runs, which "
            f"can move every {potency} by more than they show."
        )
    return notes
