"""Tell a plate's raw reads from the tables that were worked out from them."""

import math

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.sheets import to_number
from hookfit.assay.cells.text import each, some
from hookfit.assay.plates.captions import matching
from hookfit.assay.plates.grids import Grid

_SAME_ORDER = 0.98
"""The rank correlation with a raw read at which a table is that read on another scale."""


def raw_or_named(grids: list[Grid], inputs: Inputs) -> list[Grid]:
    """The raw reads. Another table counts if it is asked for by name, or if it is all there is."""
    measured = [grid for grid in grids if not grid.is_aside] or grids
    raw = [grid for grid in measured if not grid.is_derived] or measured
    kept = {grid.read for grid in raw}
    if len(kept) == 1:
        # A title can mislead, and the lone raw read would then be fitted with no question asked.
        doubted = {grid.read: grid for grid in measured if grid.read not in kept}
        kept |= {name for name, grid in doubted.items() if not _follows_from(grid, raw)}
    names = {grid.read for grid in grids}
    for wanted in inputs.options.reads:
        if wanted in names or not matching(wanted, kept):
            kept.update(matching(wanted, names))
    if skipped := [grid for grid in grids if grid.read not in kept]:
        inputs.notes.append(
            f"Skipped {some(grid.read or grid.description for grid in skipped)} in "
            f"{skipped[0].sheet.label}: not raw readings. --read can name one."
        )
    return [grid for grid in grids if grid.read in kept]


def _follows_from(grid: Grid, raw: list[Grid]) -> bool:
    """Whether the grid sums up a time course, names the raw read, or puts wells in its order."""
    source = next((other for other in raw if other.time_h == grid.time_h), raw[0])
    if math.isnan(grid.time_h) and not math.isnan(source.time_h):
        return True
    if matching(source.read, [grid.read]):
        return True
    pairs = pd.concat([_numbers(grid), _numbers(source)], axis=1).dropna()
    if pairs.nunique().min() < 2:  # it says nothing of the wells
        return bool(pairs.iloc[:, 0].nunique() < 2)
    return bool(abs(pairs.rank().corr().iloc[0, 1]) >= _SAME_ORDER)


def _numbers(grid: Grid) -> pd.Series:
    return pd.Series(each(grid.texts, to_number, float), grid.wells)
