"""What had happened by the first read. Dividing a well by its start would hide all of it."""

import numpy as np
import pandas as pd

from hookfit.assay.traces.correction import SD_OF_MAD
from hookfit.curves import Array

LATEST_FIRST_READ_H = 0.5
"""Traces are followed back to dosing from a first read that is no later than this."""
_CLEAR = 2.5
"""Standard errors by which the first reads must show a delay."""
_ROW_EFFECT = 0.25
"""How far (log) the cells in a compound's wells may differ from vehicle's for no other reason."""


def hidden_delay(samples: pd.DataFrame) -> tuple[float, bool]:
    """How long before their start the wells were dosed, and whether that is clearly above 0.

    Readers label their first read 0, however late it came. By then a well has moved by its `rate`
    times the delay, while its cells are unrelated to its rate, so the delay is the slope of `head`
    (how far, in logs, it starts from vehicle) on `rate`.
    """
    columns = samples[["head", "rate", "log10_conc"]]
    head, rate, _ = (columns - columns.mean()).to_numpy().T
    delay, error = _slope(head, rate)
    # Cells may vary by row and by column. Allowing each compound a level and the doses a trend
    # doubles the error, so it is done only where it changes the answer by more than chance would.
    head, rate, dose = (columns - columns.groupby(samples.compound).transform("mean")).to_numpy().T
    head, rate = (x - dose * np.linalg.lstsq(dose[:, None], x)[0] for x in (head, rate))
    wary, wary_error = _slope(head, rate)
    if (wary - delay) ** 2 > _CLEAR**2 * abs(wary_error**2 - error**2):
        delay, error = wary, wary_error
    return delay, delay > _CLEAR * error


def _slope(y: Array, x: Array) -> tuple[float, float]:
    """Of a line through 0, with its standard error. Wild points are left out."""
    kept = np.ones(len(y), bool)
    for _ in range(2):
        spread = max(float(x[kept] @ x[kept]), 1e-12)
        slope = float(x[kept] @ y[kept]) / spread
        misfit = np.abs(y - slope * x)
        scatter = SD_OF_MAD * float(np.median(misfit))
        kept = misfit <= 4 * scatter
    return slope, scatter / spread**0.5


def had_acted(samples: pd.DataFrame, cells: float) -> Array:
    """Which wells are of a compound that was at work before its traces can be followed back.

    That is so if two neighbouring doses start clearly beyond vehicle, as when a plate was dosed
    the day before. `moved` is how far (log) each well went afterwards.
    """
    acted, moves = {}, {}
    for compound, wells in samples.groupby("compound"):
        doses = wells.groupby("log10_conc").agg(
            head=("head", "median"), moved=("moved", "median"), wells=("head", "size")
        )
        own_level = np.clip(doses["head"].iloc[:2].mean(), 0, _ROW_EFFECT)
        beyond = doses["head"] - own_level
        noise = cells / np.sqrt(doses.wells)
        is_clear = beyond > np.maximum(_ROW_EFFECT, 3 * noise)
        # The top dose has no neighbour above it, so it must be twice as clear.
        at_top = doses.wells.iloc[-1] > 1 and beyond.iloc[-1] > 2 * max(
            _ROW_EFFECT, 3 * noise.max()
        )
        acted[compound] = at_top or (is_clear & is_clear.shift(fill_value=False)).any()
        moves[compound] = not acted[compound] and doses.moved.max() > _ROW_EFFECT
    # Where this is the rule, it is true of the weak compounds too, though they cannot show it.
    if sum(acted.values()) > sum(moves.values()):
        return np.ones(len(samples), bool)
    return samples.compound.map(acted).to_numpy(bool)
