"""Labels that were typed once for several rows."""

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.text import Cells, each
from hookfit.assay.tables.headers import is_factor
from hookfit.assay.tables.roles import EXTRA, role_of_name


def fill_down(cells: dict[str, Cells]) -> None:
    """Repeat a name, plate, run or condition that stands only on the first row of its wells.

    That is how merged cells are saved as CSV. A label that is typed row by row is left alone.
    """
    for field, texts in cells.items():
        if field in ("compound", "plate", "run") or (field.startswith(EXTRA) and is_factor(field)):
            heads = np.flatnonzero(texts != "")
            if 0 < len(heads) < len(texts) and heads[0] == 0 and _heads_groups(cells, field, heads):
                cells[field] = np.repeat(texts[heads], np.diff(heads, append=len(texts)))


def _heads_groups(cells: dict[str, Cells], field: str, heads: NDArray[np.intp]) -> bool:
    lengths = np.diff(heads, append=len(cells[field]))
    if field == "compound":
        is_control = each(cells[field][heads], role_of_name) != ""
        doses = cells.get("concentration", cells[field][:0])
        groups = zip(heads[is_control], lengths[is_control], strict=True)
        if any(len(set(doses[head : head + length])) > 1 for head, length in groups):
            return False
        lengths = lengths[~is_control]
    # A group twice as long as another may be two, of which the second lacks its name.
    return bool(len(lengths) and lengths.min() > 1 and lengths.max() < 2 * lengths.min())
