"""Curves and plates as small SVG. A matplotlib figure for each would take minutes at scale."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.image import imsave
from matplotlib.ticker import MaxNLocator

from hookfit.curves import Array
from hookfit.plots.curves import RESPONSE_LABEL, VIABILITY_LABEL, WELL_MARKERS
from hookfit.plots.geometry import ESTIMATES, Band, Viability, jitter, place_estimate
from hookfit.plots.plates import HEAT, PlateMap
from hookfit.plots.style import COLOURS
from hookfit.report.markup import data_address, html, render
from hookfit.report.wells import Wells, plate_anchor
from hookfit.wording import Row, format_dose, shorten

MARKERS = frozendict(
    {
        "o": "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
        "s": "m-4.5-4.5h9v9h-9z",
        "D": "m0-6 6 6-6 6-6-6z",
        "<": "m-8 0 13-7v14z",
        ">": "m8 0-13-7v14z",
        "^": "m0-8 7 13h-14z",
        "v": "m0 8 7-13h-14z",
    }
)
_SQUARE = "m-2-2h4v4h-4z"
_MOST_CONTROLS, _MOST_BANDS, _MOST_DOTS = 64, 4, 60


@dataclass(frozen=True)
class _Axis:
    """From data to pixels; what is out of range is held at the edge."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, values: Array | float) -> Array:
        return np.asarray(np.interp(values, [self.low, self.high], [self.start, self.end]).round(1))


def _line(x: Array, y: Array) -> str:
    return "M" + " ".join(f"{a:g},{b:g}" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def _dots(x: Array, y: Array, shape: str = "h0") -> str:
    return "".join(f"M{a:g},{b:g}{shape}" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def _response_range(
    wells: Wells,
    bands: Sequence[Band],
    direction: str,
    stretch: float,
    cells: Viability | None = None,
) -> tuple[float, float]:
    """The whole scale and the curves, widened by at most `stretch` of that to take in the rest."""
    responses = wells.response[wells.used]
    shown = [band.median for band in bands] or [responses]
    shown += [cells.medians] if cells else []
    scale = np.concatenate([[10, -100] if direction == "down" else [-10, 100], *shown])
    low, high, reach = scale.min(), scale.max(), stretch * np.ptp(scale)
    edges = [edge for band in bands for edge in (band.low, band.high)]
    everything = np.concatenate([scale, responses, wells.controls, *edges])
    low, high = max(np.nanmin(everything), low - reach), min(np.nanmax(everything), high + reach)
    return low - 0.04 * (high - low), high + 0.04 * (high - low)


def _evenly(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def thumbnail(
    wells: Wells, bands: Sequence[Band], direction: str, doses: tuple[float, float]
) -> Markup:
    """A curve the size of a word, over the given range of log10 doses."""
    x = _Axis(doses[0] - 0.01, doses[1] + 0.01, 2, 118)
    y = _Axis(*_response_range(wells, bands, direction, stretch=0), 43, 1)
    dots = np.flatnonzero(wells.used)
    dots = dots[_evenly(len(dots), _MOST_DOTS)]
    points = _dots(x(wells.log10_conc[dots]), y(wells.response[dots]))
    medians = "".join(_line(x(b.grid[::2]), y(b.median[::2])) for b in bands[:_MOST_BANDS])
    return html(
        t'<svg class="thumbnail" viewBox="0 0 120 44" role="img" aria-label="Curve">'
        t'<path class="zero" d="M0,{y(0.0):g}h120"/><path class="dots" d="{points}"/>'
        t'<path class="median" d="{medians}"/></svg>'
    )


def reading(log10_conc: float, response: float, bound: int = 0) -> str:
    """A well's dose and response, as far as it has them: `30 nM: −45%`."""
    sign = {-1: "< ", 0: "", 1: "> "}[bound]
    change = f"{sign}{response:+.0f}%".replace("-", "−") if math.isfinite(response) else ""
    return ": ".join(filter(None, [format_dose(10 ** (log10_conc + 9), 3), change]))


class _Dot(NamedTuple):
    """A well on a curve. `link` leads to its place on the plate, if it has one."""

    x: float
    y: float
    colour: str
    title: str
    link: str
    left_out: str
    off_scale: bool
    triangle: str


def _well_dots(wells: Wells, group: Row, x: _Axis, y: _Axis, colours: dict[str, str]) -> list[_Dot]:
    """From the lowest dose up, which is the order in which the arrow keys visit them."""
    columns = (x(wells.log10_conc), y(wells.response), *wells[:-1])
    measured = np.isfinite(wells.log10_conc + wells.response)
    rows = sorted(zip(*(column[measured].tolist() for column in columns), strict=True))
    return [
        _Dot(
            across,
            down,
            colours.get(run, COLOURS["wells"]),
            f"{plate} {well} {reading(dose, response, bound)}".strip(),
            f"{plate_anchor(plate, run, group)}&well={well}" if well else "",
            left_out,
            not y.low <= response <= y.high,
            MARKERS[WELL_MARKERS[bound]] if bound else "",
        )
        for across, down, dose, response, bound, run, plate, well, left_out in rows
    ]


def curve(
    row: Row,
    group: Row,
    wells: Wells,
    bands: Sequence[Band],
    direction: str,
    colours: dict[str, str],
    cells: Viability | None,
) -> Markup:
    """Wells, controls, curves and estimates, as `plot_curve` draws them."""
    measured = np.isfinite(wells.log10_conc + wells.response)
    doses = np.concatenate([wells.log10_conc[measured], cells.doses if cells else []])
    if not len(doses):
        return Markup('<p class="empty">No well has both a dose and a reading.</p>')
    lowest, highest = float(doses.min()), float(doses.max())
    margin = max(0.03 * (highest - lowest), 0.1)
    x = _Axis(lowest - margin, highest + margin, 112, 548)
    y = _Axis(*_response_range(wells, bands, direction, 0.5, cells), 272, 8)
    controls = wells.controls[_evenly(len(wells.controls), _MOST_CONTROLS)]
    named = ESTIMATES[::-1] if row["status"] in ("active", "inconclusive") else ()
    marks = {name: place_estimate(name, row, direction, bands) for name in named}
    return render(
        "curve.svg",
        response_label=RESPONSE_LABEL,
        x_ticks=[(x(dose), label) for dose, label in dose_ticks(x.low, x.high)],
        y_ticks=[
            (y(t), f"{t:g}".replace("-", "−")) for t in _ticks(y.low, y.high, [1, 2, 2.5, 5, 10])
        ],
        controls=_dots(79 + (18 * jitter(len(controls))).round(), y(controls)),
        curves=[
            (
                colours.get(b.run, COLOURS["fit"]),
                _line(x(b.grid), y(b.median)),
                _line(x(np.r_[b.grid, b.grid[::-1]]), y(np.r_[b.low, b.high[::-1]]))
                if len(bands) <= _MOST_BANDS
                else "",
            )
            for b in bands
        ],
        viability=cells
        and {
            "colour": COLOURS["viability"],
            "label": VIABILITY_LABEL,
            "line": _line(x(cells.doses), y(cells.medians)),
            "wells": _dots(x(cells.log10_conc), y(cells.change), _SQUARE),
        },
        dots=_well_dots(wells, group, x, y, colours),
        title=shorten(" · ".join([row["compound"], *group.values()]), 52),
        status=row["status"],
        runs=[(colour, shorten(f"Run {run}", 40)) for run, colour in colours.items()],
        marks=[
            (
                COLOURS[name],
                "" if mark.is_bound else _line(x(mark.x[1:]), y(mark.y[1:])),
                _line(x(mark.x[:1]), y(mark.y[:1])) + MARKERS[mark.marker],
                mark.label,
            )
            for name, mark in marks.items()
        ],
    )


def _ticks(low: float, high: float, steps: list[float], whole: bool = False) -> list[float]:
    ticks = MaxNLocator(7, steps=steps, integer=whole).tick_values(low, high)
    return [float(tick) + 0.0 for tick in ticks if low <= tick <= high]


def dose_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Round log10 doses within this range, with their labels."""
    ticks = _ticks(low, high, [1, 2, 3, 10], whole=True)
    return [(tick, format_dose(10.0 ** (tick + 9))) for tick in ticks]


def plate(layout: PlateMap) -> Markup:
    """A heat map, as `plot_plate` draws it: a pixel a well, under the layout."""
    image = io.BytesIO()
    limit = layout.limit
    imsave(image, layout.response, -limit, limit, HEAT, "png")
    height, width = layout.response.shape
    text_size = min(width / 50, 0.8)
    return render(
        "plate.svg",
        image=data_address(image.getvalue(), "image/png"),
        width=width,
        height=height,
        text_size=text_size,
        row_names=layout.row_names,
        marks=layout.marks,
        names=[
            (shorten(name, max(math.floor(1.7 * room / text_size), 4)), x, y, upright)
            for name, x, y, room, upright in layout.names
        ],
        borders="".join(f"M{a},{b} {c},{d}" for (a, b), (c, d) in layout.borders),
    )
