"""The ranks of every compound in every draw, and what can be read from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.errors import InputError

MAX_CELLS = 1_000_000
"""The largest matrix of rank probabilities that is built."""


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Compounds from best to worst by mean rank; 1 is best.

    Attributes:
        compounds: Their names, in that order.
        status: Each one's activity call.
        ranks: Ranks (compound, draw). Each column holds every rank once.
        criterion: What they were ranked by, in words.
    """

    compounds: Sequence[str]
    status: Sequence[str]
    ranks: NDArray[np.int32]
    criterion: str

    @cached_property
    def places(self) -> pd.DataFrame:
        """One row a compound, best first.

        `rank` is the place by mean rank, and `rank_lo` to `rank_hi` the 95% interval, widened
        where needed to hold that place.
        """
        place = np.arange(1, len(self) + 1)
        low, high = np.quantile(self.ranks, [0.025, 0.975], axis=1, method="inverted_cdf")
        return pd.DataFrame(
            {
                "compound": self._index,
                "status": self.status,
                "rank": place,
                "rank_lo": np.minimum(low, place).astype(int),
                "rank_hi": np.maximum(high, place).astype(int),
                "mean_rank": self.ranks.mean(axis=1),
            }
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """`places`, with the most frequent rank, which two can share, and the chance of rank 1."""
        modes, counts = np.array([_mode(row) for row in self.ranks], int).reshape(-1, 2).T
        return self.places.assign(
            modal_rank=modes,
            modal_frequency=counts / self.ranks.shape[1],
            p_best=self.p_top(1).to_numpy(),
        )

    def probabilities(self, top: int | None = None) -> pd.DataFrame:
        """P(compound has rank), for all or for the `top` compounds and ranks alone."""
        size = len(self) if top is None else min(check_count("top", top), len(self))
        if size**2 > MAX_CELLS:
            raise InputError(
                f"A matrix of {size:,} compounds by as many ranks is too large. Ask for "
                f"probabilities(top={int(MAX_CELLS**0.5)}) or fewer, or use p_top(k)."
            )
        counts = [np.bincount(row[row <= size] - 1, minlength=size) for row in self.ranks[:size]]
        return pd.DataFrame(
            np.reshape(counts, (size, size)) / self.ranks.shape[1],
            index=self._index[:size],
            columns=pd.RangeIndex(1, size + 1, name="rank"),
        )

    def p_top(self, k: int) -> pd.Series:
        """Each compound's probability of being among the best `k`."""
        share = (self.ranks <= check_count("k", k)).mean(axis=1)
        return pd.Series(share, self._index, name=f"p_top_{k}")

    def p_better(self, reference: str) -> pd.Series:
        """Each compound's probability of outranking `reference`, whose own is empty."""
        row = self._row(reference)
        share = (self.ranks < self.ranks[row]).mean(axis=1)
        share[row] = np.nan
        return pd.Series(share, self._index, name="p_better")

    def without(self, reference: str) -> Ranking:
        """The same draws with `reference` taken out. The others stay in the order that they had."""
        row = self._row(reference)
        ranks = np.delete(self.ranks, row, axis=0)
        ranks -= ranks > self.ranks[row]
        compounds, status = (
            [*both[:row], *both[row + 1 :]] for both in (self.compounds, self.status)
        )
        return Ranking(compounds, status, ranks, self.criterion)

    def _row(self, reference: str) -> int:
        if reference not in self._index:
            near = get_close_matches(str(reference), self.compounds, cutoff=0.4)
            hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
            raise InputError(f"The reference {reference!r} is not a ranked compound.{hint}")
        return self.compounds.index(reference)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.compounds, name="compound")

    def __len__(self) -> int:
        return len(self.compounds)

    def __repr__(self) -> str:
        return f"Ranked by {self.criterion}\n{self.table.round(2)!r}"

    def _repr_html_(self) -> str:
        table = self.table.round(2).to_html(index=False, max_rows=40)
        return f"<p>Ranked by {self.criterion}</p>{table}"


def _mode(ranks: NDArray[np.int32]) -> tuple[int, int]:
    values, counts = np.unique(ranks, return_counts=True)
    return int(values[counts.argmax()]), int(counts.max())


def check_count(name: str, value: int, least: int = 1, most: int | None = None) -> int:
    """`value`, if it is a whole number within these limits."""
    if not isinstance(value, int | np.integer) or not least <= value <= (most or value):
        limits = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} is {value!r}; give a whole number {limits}.")
    return int(value)
