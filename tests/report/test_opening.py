"""What the report says first, on compounds whose differences are known."""

import html
import re

import numpy as np
import pytest

import hookfit
from hookfit.report import sections
from hookfit.report.differences import difference
from hookfit.report.view import ScreenView
from hookfit.simulate import Noise, Truth, hill, measure, ternary
from hookfit.wording import format_chance


def fitted(effects, **options):
    curves = [
        measure(Truth("", effect), Noise(sd=2), np.random.default_rng(seed), compound=name)
        for seed, (name, effect) in enumerate(effects.items())
    ]
    return hookfit.fit(curves, jobs=1, **options)


def opening(results):
    text = re.sub(r"</?a\b[^>]*>", "", sections.overview(ScreenView(results)).html)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", text)).split())


def test_it_says_how_the_first_beats_the_second_and_the_reference_and_gives_its_flags():
    effects = {"a": ternary(75, -7.5, 0.7, 1), "b": hill(95, -6), "ref": hill(50, -6)}
    results = fitted(effects, reference="ref")
    a, b = (results.summary.set_index("compound").loc[name] for name in "ab")
    text = opening(results)
    said = re.search(r"next, b, it is ([\d,]+)-fold more potent but (\d+) points shallower", text)
    assert "a ranks first" in text
    assert float(said[1].replace(",", "")) == pytest.approx(b.dc50_nm / a.dc50_nm, rel=0.05)
    assert int(said[2]) == pytest.approx(20, abs=5)
    assert re.search(
        r"reference, ref, it is \S+ more potent and \d+ points deeper, and > 99%", text
    )
    assert "hook effect" in text


def test_the_reference_is_never_the_winner():
    effects = {"ref": hill(95, -9), "a": hill(80, -8), "b": hill(50, -6)}
    text = opening(fitted(effects, reference="ref"))
    assert "a leads the rest, behind the reference" in text
    assert "Chance best > 99% the reference aside" in text
    assert "and < 1% likely to beat it" in text
    alone = opening(fitted({"ref": hill(95, -9), "a": hill(0, -8)}, reference="ref"))
    assert "Only the reference is clearly active" in alone
    assert "ranks first" not in text + alone


def test_a_likelier_best_that_ranks_lower_is_explained():
    results = fitted({"steady": hill(80, -8), "vague": hill(80, -8.1), "next": hill(80, -7.9)})
    screen = ScreenView(results)
    (group,) = screen.groups
    first, _, last = (row["compound"] for row in group.rows)
    group.standing().p_best[:] = [0.35, 0.2, 0.45]
    text = html.unescape(re.sub(r"<[^>]*>", "", sections.overview(screen).html))
    assert f"{last} is likelier to be the very best (45%), but could rank as low as 3" in text
    assert f"{first} ranks higher on average" in text


def test_the_opening_ranking_retest_and_summary_give_one_number_for_one_question():
    effects = {"a": hill(80, -8), "b": hill(80, -8), "ref": hill(80, -8)}
    results = fitted(effects, reference="ref", alpha=0.6, min_dmax=79)
    screen = ScreenView(results)
    standing = screen.groups[0].standing()
    for column, values in (("rank", standing.rank), ("p_better", standing.p_better)):
        np.testing.assert_array_equal(results.summary[column], values)
    best = format_chance(np.nanmax(standing.p_best))
    assert best != "> 99%"
    assert f"Chance best {best}" in opening(results)
    assert re.search(f'class="number best"[^>]*>{best}<', sections.ranking(screen).html)
    assert f"{best} chance of being the best" in sections.retest(screen).html


def compound(dc50, dmax, spread=0.01):
    """A row and its draws, from values such as `<1` nM and `>80` percent."""
    row, draws, rng = {}, {}, np.random.default_rng(len(dc50) + int(dmax[-2:]))
    for name, column, text in (("dc50", "dc50_nm", dc50), ("dmax", "dmax", dmax)):
        row |= {f"{name}_qualifier": text[0], column: float(text.lstrip("<>"))}
    draws["log10_dc50"] = rng.normal(np.log10(row["dc50_nm"]) - 9, spread, 500)
    draws["dmax"] = rng.normal(row["dmax"], 25 * spread, 500)
    return row, draws


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (("10", "90"), ("1", "50"), "40 points deeper but 10-fold less potent"),
        (("10", "81"), ("11", "80"), "about as potent and about as deep"),
        (("10", "80", 0.5), ("20", "80"), "perhaps 2-fold more potent and about as deep"),
        (("<1", "80"), ("10", "60"), "at least 10-fold more potent and 20 points deeper"),
        (
            ("10", "90"),
            (">100", ">50"),
            "at least 10-fold more potent, and not comparable in depth",
        ),
        (("<1", "90"), ("<1", "60"), "30 points deeper, and not comparable in potency"),
        (("<10", ">60"), ("1", "80"), "not comparable in potency or in depth"),
    ],
)
def test_a_difference_claims_no_more_than_bounds_and_draws_allow(one, other, words):
    (row, draws), (other_row, other_draws) = compound(*one), compound(*other)
    said = difference(row, other_row, draws, other_draws)
    assert said.removesuffix(" at the doses tested") == words
