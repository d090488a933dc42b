"""A colour for each compound: the same in every figure, and never that of another beside it."""

from collections.abc import Iterable
from colorsys import hls_to_rgb
from itertools import count

from matplotlib.colors import to_hex

from hookfit.plots.style import PALETTE

REFERENCE = "#222222"
# After the palette, whose grey is kept for the compounds that a figure does not name.
_DISTINCT = (
    *PALETTE[:-1],
    *("#8c9600", "#7b4a12", "#9b4de0", "#e6194b", "#00606b", "#ff8c69", "#2f6b1e", "#e020c0"),
    *("#4dc4b0", "#8a8ff0", "#66c030", "#b08d6a"),
)


def nth_colour(number: int) -> str:
    """Colours without end. After twenty chosen ones, the golden ratio spreads the hues."""
    if number < len(_DISTINCT):
        return _DISTINCT[number]
    return to_hex(hls_to_rgb(number * 0.618034 % 1, 0.3 + 0.1 * (number % 3), 0.65))


def compound_colours(*together: Iterable[str], reference: str | None = None) -> dict[str, str]:
    """Colours for the `colours` of several figures. Each list holds names that appear together.

    Earlier names get the clearer colours, and the `reference` is black.
    """
    beside: dict[str, set[str]] = {}
    for names in map(list, together):
        for name in names:
            beside.setdefault(name, set()).update(names)
    colours = {} if reference is None else {reference: REFERENCE}
    for name in beside:
        taken = {colours.get(other) for other in beside[name]}
        colours.setdefault(name, next(c for c in map(nth_colour, count()) if c not in taken))
    return colours
