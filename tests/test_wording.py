import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookfit.wording import counting_key, describe, format_chance, format_dose, shorten

NM_PER_UNIT = {"fM": 1e-6, "pM": 1e-3, "nM": 1, "µM": 1e3, "mM": 1e6, "M": 1e9}


def dose_row(median, low, high, qualifier="="):
    names = ("dc50_nm", "dc50_nm_lo", "dc50_nm_hi", "dc50_qualifier")
    return dict(zip(names, (median, low, high, qualifier), strict=True))


@given(st.floats(-6, 11.9))
def test_a_dose_reads_back_within_its_rounding(log10_nm):
    number, unit = format_dose(10**log10_nm).split()
    assert 1 <= float(number) < 1000
    assert float(number) * NM_PER_UNIT[unit] == pytest.approx(10**log10_nm, rel=0.05)


def test_rounding_up_changes_the_unit():
    assert format_dose(999.7) == "1 µM"


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (dose_row(4.21, 3.1, 5.8), ("4.2 nM", "3.1 to 5.8 nM")),
        (dose_row(1.2, 0.78, 1.9), ("1.2 nM", "780 pM to 1.9 nM")),
        (dose_row(1e4, 9e3, 1e4, ">"), ("> 10 µM", "")),
        (dose_row(math.nan, math.nan, math.nan, ""), ("", "")),
    ],
)
def test_an_estimate_has_its_unit_and_a_bound_has_no_interval(row, expected):
    assert describe(row, "dc50") == expected


def test_a_depth_is_a_whole_percentage_and_never_minus_zero():
    row = {"dmax": -0.2, "dmax_lo": -3.4, "dmax_hi": 5.0, "dmax_qualifier": "="}
    assert describe(row, "dmax") == ("0%", "−3 to 5%")


def test_a_chance_is_never_certain():
    shown = [format_chance(p) for p in (0, 0.004, 0.5, 0.996, 1, math.nan)]
    assert shown == ["< 1%", "< 1%", "50%", "> 99%", "> 99%", ""]


@given(st.text(), st.integers(4, 40))
def test_a_shortened_name_is_one_printable_line(text, longest):
    line = shorten(text, longest)
    assert line.isprintable()
    assert len(line) == min(len(text), longest)


@pytest.mark.parametrize(
    "labels",
    [
        ["0.25 h", "30 min", "2 h", "6h washout", "10 h", "1 day", "48 hours", "1 week"],
        ["500 pM", "100 nM", "1 µM", "10 uM", "1 mM"],
        ["0.125", "0,25", "0.5", "2", "10"],
        ["BRD2", "BRD10", "hek293", "HeLa", "HeLa 2 h", "HeLa 10 h"],
    ],
)
def test_labels_sort_as_people_count(labels):
    backwards = labels[::-1]
    assert sorted(backwards, key=counting_key) == labels
