"""A plate's responses as a heat map, with its layout drawn over them."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap

from hookfit.assay.cells.positions import ROWS, SHAPES, rows_and_columns
from hookfit.curves import Array
from hookfit.errors import InputError
from hookfit.plots.curves import RESPONSE_LABEL
from hookfit.plots.style import COLOURS, PALETTE, axes_for, literal, set_title, styled

HEAT = LinearSegmentedColormap.from_list(
    "heat", [PALETTE[0], PALETTE[5], "#fbfbfb", PALETTE[4], PALETTE[1]], bad="#d9d9d9"
)
MARKS = {"vehicle": "V", "max": "M", "blank": "B"}
KEY = "V vehicle, M maximal effect, B blank, × left out; grey wells are unused or unread"

_SHORTEST_NAMED_RUN = 3


@dataclass(frozen=True)
class PlateMap:
    """What a heat map shows. Places are (x, y) in wells from the plate's top left corner.

    Attributes:
        response: Percent change from vehicle (row, column).
        marks: A letter for each control well and a cross for each well left out.
        names: Each compound's name, place, room in wells, and whether it runs down a column.
        borders: Line segments between wells that hold different things.
    """

    response: Array
    marks: list[tuple[str, float, float]]
    names: list[tuple[str, float, float, int, bool]]
    borders: list[tuple[tuple[int, int], tuple[int, int]]]

    @property
    def limit(self) -> float:
        """The change at which colours saturate: 100, or more where many wells rise further."""
        measured = self.response[np.isfinite(self.response)]
        high = float(np.quantile(measured, 0.98)) if len(measured) else 0.0
        return max(100.0, round(high, -1))

    @property
    def row_names(self) -> list[str]:
        return list(ROWS[: len(self.response)])


def map_plate(wells: pd.DataFrame) -> PlateMap | None:
    """Lay out one plate's rows of `Assay.wells`; `None` if they have no positions."""
    rows, columns = rows_and_columns(wells["well"])
    placed = rows >= 0
    if not placed.any():
        return None
    wells, rows, columns = wells[placed], rows[placed], columns[placed]
    shape = min(s for s in SHAPES.values() if rows.max() < s[0] and columns.max() < s[1])
    role = wells["role"].to_numpy(str)
    used = role != "ignore"
    response = np.full(shape, np.nan)
    response[rows[used], columns[used]] = wells["response"].to_numpy(float)[used]
    compounds = np.full(shape, "", object)
    compounds[rows, columns] = np.where(role == "sample", wells["compound"], "")

    symbols = np.where(used & (wells["left_out"] != ""), "×", [MARKS.get(r, "") for r in role])
    marks = [(s, x + 0.5, y + 0.5) for s, x, y in zip(symbols, columns, rows, strict=True) if s]
    names = _place_names(compounds)
    borders = []
    if names:  # a scattered layout would be all borders
        beside = np.argwhere(compounds[:, 1:] != compounds[:, :-1]).tolist()
        above = np.argwhere(compounds[1:] != compounds[:-1]).tolist()
        borders = [((x + 1, y), (x + 1, y + 1)) for y, x in beside]
        borders += [((x, y + 1), (x + 1, y + 1)) for y, x in above]
    return PlateMap(response, marks, names, borders)


def _place_names(compounds: np.ndarray) -> list[tuple[str, float, float, int, bool]]:
    """Name each compound in the middle of its first longest straight run of wells."""
    best: dict[str, tuple[str, float, float, int, bool]] = {}
    for upright, lines in ((False, compounds), (True, compounds.T)):
        for across, line in enumerate(lines):
            end = 0
            for name, run in groupby(line):
                length = len(list(run))
                end += length
                if name and length >= (best[name][3] + 1 if name in best else _SHORTEST_NAMED_RUN):
                    along, middle = end - length / 2, across + 0.5
                    x, y = (middle, along) if upright else (along, middle)
                    best[name] = (name, x, y, length, upright)
    return list(best.values())


@styled
def plot_plate(wells: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A heat map of one plate's rows of `Assay.wells`, with controls and compounds marked."""
    if (plates := wells["plate"].nunique()) != 1:
        raise InputError(f"These wells are on {plates} plates; select the wells of one.")
    if (plate := map_plate(wells)) is None:
        raise InputError("These wells have no positions; read them with a well column or a layout.")
    ax = axes_for(ax, 8.5, 5.4)
    height, width = plate.response.shape
    mesh = ax.pcolormesh(plate.response, cmap=HEAT, vmin=-plate.limit, vmax=plate.limit)
    ax.figure.colorbar(mesh, ax=ax, label=RESPONSE_LABEL, shrink=0.6).outline.set_visible(False)
    columns = np.arange(0, width, 1 if width <= 24 else 2)
    ax.set_xticks(columns + 0.5, map(str, columns + 1))
    ax.set_yticks(np.arange(height) + 0.5, plate.row_names)
    ax.set(aspect="equal", ylim=(height, 0), frame_on=False)
    ax.add_collection(LineCollection(plate.borders, colors=COLOURS["wells"], linewidths=0.7))
    text: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 8 if width <= 24 else 5}
    for symbol, x, y in plate.marks:
        ax.text(x, y, symbol, **text)
    label = {"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0.8}
    for name, x, y, room, upright in plate.names:
        ax.text(x, y, literal(name, 3 * room), rotation=90 * upright, bbox=label, **text)
    ax.tick_params(length=0, labelrotation=0, labelsize=text["fontsize"])
    ax.set_xlabel(KEY)
    set_title(ax, wells["plate"].iloc[0])
    return ax
