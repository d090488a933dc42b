"""What both kinds of plan share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Advice(ABC):
    """A table, and what to do about it in words."""

    table: pd.DataFrame
    advice: str

    @abstractmethod
    def readable(self) -> pd.DataFrame:
        """The table as text for people."""

    def __repr__(self) -> str:
        table = self.readable().to_string(index=False) if len(self.table) else ""
        return f"{table}\n{self.advice}".lstrip("\n")

    def _repr_html_(self) -> str:
        table = unbroken(self.readable()).to_html(index=False) if len(self.table) else ""
        # MathJax would otherwise typeset a name such as $5$.
        return f'<div class="mathjax_ignore">{table}<p>{escape(self.advice)}</p></div>'


def unbroken(table: pd.DataFrame) -> pd.DataFrame:
    """A table of text whose `12 × 2` and `5 ± 1` a browser keeps on one line."""
    return table.replace(" ([×±]) ", "\u00a0\\1\u00a0", regex=True)
