import io
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from hookfit import plots
from hookfit.errors import InputError
from hookfit.fitting import fit_curve
from hookfit.plots.plates import map_plate
from hookfit.simulate import Noise, Truth, hill, measure

NAMES = ["$5$", "_x", "<b>x</b>", r"\$a^{", "$\\bad{$"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def fitted(dmax=80, log10_dc50=-7.5, gain=1.0, **changes):
    curve = measure(Truth("", hill(dmax, log10_dc50)), Noise(sd=2), np.random.default_rng(1))
    response = (100 + curve.response) * gain - 100
    if changes.get("direction") == "up":
        response = -response
    return fit_curve(replace(curve, response=response, **changes))


def marks(ax):
    return {line.get_label().split()[0]: line for line in ax.lines if line.get_label()[0] != "_"}


def drawn_text(figure):
    """What a reader sees, from the SVG: text read as mathematics would be in pieces."""
    svg = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    return [node.text for node in ElementTree.fromstring(svg.getvalue()).findall(".//{*}text")]


@pytest.mark.parametrize("gain", [1.0, 0.85])
def test_estimates_are_marked_on_the_true_curve_even_in_a_dim_row(gain):
    found = marks(plots.plot_curve(fitted(gain=gain)))
    x, y = found["DC50"].get_xydata()[0]
    assert x == pytest.approx(-7.5, abs=0.15)
    assert y == pytest.approx(60 * gain - 100, abs=3)
    assert found["Dmax"].get_xydata()[0, 1] == pytest.approx(20 * gain - 100, abs=2)


@pytest.mark.parametrize(
    ("log10_dc50", "markers"), [(-7.5, "os"), (-11.5, "<s"), (-4.6, ">v")], ids=str
)
def test_a_bound_is_a_triangle_that_points_beyond_it(log10_dc50, markers):
    found = marks(plots.plot_curve(fitted(95, log10_dc50)))
    assert found["DC50"].get_marker() + found["Dmax"].get_marker() == markers


def test_a_rising_assay_has_its_own_words_and_side():
    found = marks(plots.plot_curve(fitted(direction="up")))
    assert set(found) == {"EC50", "Emax", "PoD"}
    assert found["Emax"].get_xydata()[0, 1] == pytest.approx(80, abs=4)


def test_a_flat_curve_is_shown_on_the_whole_scale_with_no_estimate():
    ax = plots.plot_curve(fitted(0))
    assert not marks(ax)
    assert ax.get_ylim()[0] <= -100
    assert "inactive" in ax.get_title("left")


def test_a_run_has_one_colour_in_every_panel():
    first, second, third = (fitted(run=run) for run in "123")
    left, right = plots.plot_curves([[first, second], [second, third]]).axes
    colours = [{line.get_label(): line.get_color() for line in ax.lines} for ax in (left, right)]
    assert colours[0]["Run 2"] == colours[1]["Run 2"] != colours[0]["Run 1"]


def test_names_stay_text_in_every_figure():
    fit = fitted()
    square = pd.DataFrame(np.eye(len(NAMES)), NAMES, [1, 0.75, 0.5, 0.25, 0])
    summary = pd.DataFrame([fit.summary() | {"compound": name} for name in NAMES])
    wells = pd.DataFrame(
        {"plate": "p", "well": f"{row}{n:02}", "compound": name, "response": -n}
        for row, name in zip("ABCDE", NAMES, strict=True)
        for n in range(1, 9)
    ).assign(role="sample", left_out="")
    for drawn in (
        plots.plot_curves([replace(fit, curve=replace(fit.curve, compound=n)) for n in NAMES]),
        plots.plot_posteriors(dict.fromkeys(NAMES, fit.estimates)),
        plots.plot_rank_probabilities(square),
        plots.plot_potency_depth(summary),
        plots.plot_alpha_ranks(square),
        plots.plot_plate(wells),
    ):
        assert set(NAMES) <= set(drawn_text(drawn.figure))


def test_plotting_leaves_the_callers_settings_alone():
    with mpl.rc_context({"font.size": 21}):
        ax = plots.plot_wells(fitted().curve)
        assert mpl.rcParams["font.size"] == 21
    assert ax.xaxis.label.get_fontsize() == 10


def test_names_of_points_that_coincide_do_not_overlap():
    figure, ax = plt.subplots()
    ax.set(xlim=(-0.01, 1), ylim=(-1, 0.01))
    plots.label_points(ax, {f"CPD-{n}": (0, 0) for n in range(12)})
    figure.canvas.draw()
    boxes = [mpl.text.Text.get_window_extent(label).padded(-1) for label in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 12


def test_a_plate_map_puts_each_well_in_its_place():
    wells = pd.DataFrame(
        [
            ("B02", "sample", "x", -10, ""),
            ("C02", "sample", "x", -20, "bubble"),
            ("D02", "sample", "x", -30, ""),
            ("P24", "vehicle", "", 5, ""),
            ("A01", "ignore", "", 99, "unused"),
        ],
        columns=["well", "role", "compound", "response", "left_out"],
    )
    plate = map_plate(wells)
    expected = np.full((16, 24), np.nan)
    expected[1:4, 1], expected[15, 23] = [-10, -20, -30], 5
    np.testing.assert_array_equal(plate.response, expected)
    assert plate.marks == [("×", 1.5, 2.5), ("V", 23.5, 15.5)]
    assert plate.names == [("x", 1.5, 2.5, 3, True)]
    assert len(plate.borders) == 8
    with pytest.raises(InputError, match="no positions"):
        plots.plot_plate(wells.assign(plate="p", well=""))
    with pytest.raises(InputError, match="5 plates"):
        plots.plot_plate(wells.assign(plate=list("abcde")))


def test_long_titles_stay_within_their_panels():
    fit = fitted(0)
    group = (("target", "BRD4 BD2 HiBiT knock-in"), ("line", "HEK293 CRBN knock-out clone 12"))
    names = [f"WWW-2027-MACROCYCLE-AMIDE-SERIES-{number:06}" for number in range(6)]
    curves = [replace(fit.curve, compound=name, group=group) for name in names]
    figure = plots.plot_curves([replace(fit, curve=curve) for curve in curves])
    figure.canvas.draw()
    for ax, name in zip(figure.axes, names, strict=True):
        (title,) = (t for t in ax.findobj(mpl.text.Text) if t.get_text() == ax.get_title("left"))
        assert title.get_window_extent().x1 <= ax.bbox.x1 + 1
        assert name[-6:] in title.get_text() and "inactive" in title.get_text()


def test_a_compound_has_one_colour_and_shares_it_with_none_beside_it():
    rng, names = np.random.default_rng(1), [f"c{number}" for number in range(60)]
    figures = [rng.choice(names, 24, replace=False).tolist() for _ in range(10)]
    colours = plots.compound_colours(*figures, reference="c7")
    assert all(len({colours[name] for name in shown}) == 24 for shown in figures)

    shown, fit = figures[0][:12], fitted()
    summary = pd.DataFrame([fit.summary() | {"compound": name} for name in shown])
    ranks = pd.DataFrame({1: range(12), 0: range(12, 0, -1)}, shown)
    for ax in (
        plots.plot_potency_depth(summary, colours=colours),
        plots.plot_alpha_ranks(ranks, colours=colours),
    ):
        assert {t.get_text(): t.get_color() for t in ax.texts} == {n: colours[n] for n in shown}
    assert len({text.get_color() for text in plots.plot_potency_depth(summary).texts}) == 12


def test_no_figure_gives_a_bound_an_interval_or_a_dot():
    fit = fitted(95, -4.6)
    assert (fit.summary()["dc50_qualifier"], fit.summary()["dmax_qualifier"]) == (">", ">")
    ax = plots.plot_posteriors({"weak": fit.estimates})
    assert ([line.get_marker() for line in ax.lines], len(ax.collections)) == ([">"], 0)

    ax = plots.plot_potency_depth(pd.DataFrame([fit.summary() | {"compound": "weak"}]))
    across, upward, *_, point = ax.collections
    assert not across.get_segments() and not upward.get_segments()
    tip = max(point.get_paths()[0].vertices, key=np.linalg.norm)
    assert tip[0] == pytest.approx(tip[1]) and tip[0] > 0

    bound = np.where(fit.curve.log10_conc == fit.curve.doses[-1], -1, 0)
    _, dots, *_ = plots.plot_wells(replace(fit.curve, bound=bound)).collections
    assert len(dots.get_offsets()) == np.sum(bound == 0)
