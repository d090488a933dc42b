"""One compound's time course, as figures and readers want it."""

from dataclasses import dataclass

import pandas as pd

from hookfit.curves import Direction
from hookfit.wording import Row
lazy from hookfit.fitting.fit import CurveFit


@dataclass(frozen=True, eq=False, kw_only=True)
class TimeCourse:
    """What `Results.time_course` returns.

    Attributes:
        title: The compound, then its `by` values.
        direction: `down` for a degrader.
        summary: Its row of the summary.
        times: Its rows of `times.csv`.
        reads: A row for each well and time: `run`, `plate`, `well`, `log10_conc`, `time_h`, and
            percent change from vehicle as read (`response`) and `smoothed`.
        rates: The fit of rate against dose in each run; none if the compound is inactive.
        rate_scale: The rate an hour that one point of those fits stands for.
    """

    title: tuple[str, ...]
    direction: Direction
    summary: Row
    times: pd.DataFrame
    reads: pd.DataFrame
    rates: list[CurveFit]
    rate_scale: float

    def by_dose(self, column: str = "smoothed") -> pd.DataFrame:
        """The mean of a column of `reads`, with a row for each time and a column for each dose."""
        # Plates may be read at different times, so each well is first given all of them.
        wells = self.reads.pivot(index="time_h", columns=["log10_conc", "trace"], values=column)
        wells = wells.interpolate("index", limit_area="inside")
        return wells.T.groupby("log10_conc").mean().T
