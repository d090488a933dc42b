"""From reads to one row a well, against traces whose depth and rate are known."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookfit import InputError, read

DOSES = np.array([0, 0, 0, 0, *np.repeat([1, 3, 10, 30, 100, 300, 1000], 2)], float)
HOURS = np.arange(25) / 4
BASAL = 0.2


def rates(top):
    return top * DOSES / (DOSES + 30)


def left(hours, top=1.5):
    """The closed form of turnover under a constant induced rate."""
    speed = BASAL + rates(top)[:, None]
    return BASAL / speed + (1 - BASAL / speed) * np.exp(-speed * np.clip(hours, 0, None))


def plate(hours=HOURS, *, top=1.5, delay=0.0, cells=0.05, fading=0.1, seed=0):
    rng = np.random.default_rng(seed)
    light = 1e5 * np.exp(rng.normal(0, cells, (len(DOSES), 1)) - fading * hours)
    signal = light * left(hours + delay, top) * rng.normal(1, 0.005, light.shape)
    wells = {
        "well": [f"B{n + 1:02}" for n in range(len(DOSES))],
        "compound": np.where(DOSES > 0, "A", "DMSO"),
        "concentration_nM": DOSES,
    }
    table = pd.DataFrame(wells).merge(pd.DataFrame({"time_h": hours}), how="cross")
    return table.assign(signal=signal.ravel())


def depths(table, **options):
    wells = read(table, **options).wells
    return wells[wells.role != "blank"].sort_values("well").response.to_numpy()


TRUE_DEPTHS = 100 * (left(HOURS)[:, -1] - 1)


@settings(max_examples=8)
@given(top=st.floats(0.2, 2.5), cells=st.floats(0, 0.2), fading=st.floats(0, 0.4))
def test_fading_and_cells_change_neither_depth_nor_rate(top, cells, fading):
    wells = read(plate(top=top, cells=cells, fading=fading)).wells
    assert wells.response.to_numpy() == pytest.approx(100 * (left(HOURS, top)[:, -1] - 1), abs=2)
    assert wells.rate_per_h.to_numpy() == pytest.approx(rates(top), abs=0.08 * top)


@pytest.mark.parametrize(
    "table",
    [plate(HOURS + 0.2), plate(delay=0.2, cells=0.03), plate(HOURS - 0.5)],
    ids=["stated", "labelled 0", "read before dosing"],
)
def test_a_first_read_that_is_not_at_dosing_loses_no_depth(table):
    # Dividing by a first read at 12 minutes would lose over 4 points at the top doses.
    assert depths(table)[-6:] == pytest.approx(TRUE_DEPTHS[-6:], abs=1)
    assert read(table).wells.rate_per_h.iloc[-2:].mean() == pytest.approx(rates(1.5)[-1], rel=0.08)


def test_a_delay_is_reported_only_where_there_is_one():
    said = re.search(r"about (\d+) min before", " ".join(read(plate(delay=0.2, cells=0.01)).notes))
    assert int(said[1]) == pytest.approx(12, abs=1)
    assert not any("before 0 h" in " ".join(read(plate(seed=s)).notes) for s in range(3))


def test_fewer_cells_towards_the_top_dose_are_not_taken_for_a_delay():
    table = plate(cells=0.01)
    table["signal"] *= 1 - 0.01 * table.well.str[1:].astype(int)
    assert depths(table) == pytest.approx(TRUE_DEPTHS, abs=1.5)
    assert "before 0 h" not in " ".join(read(table).notes)


@pytest.mark.parametrize("table", [plate(HOURS / 20, delay=18), plate(HOURS + 18)])
def test_a_plate_that_was_dosed_the_day_before_keeps_its_effect(table):
    assert depths(table)[-4:] == pytest.approx(100 * (left(np.array([18]))[-4:, 0] - 1), abs=3)


def _wide(table):
    wide = table.pivot(index=[*table.columns[:3]], columns="time_h", values="signal")
    return wide.rename(columns=lambda hours: f"{60 * hours:g} min").reset_index()


def _with_blanks(table):
    blank = table[table.well == "B01"].assign(well="C01", compound="blank", signal=0.0)
    blank = blank.assign(concentration_nM=np.nan)
    return pd.concat([table, blank]).assign(signal=lambda t: t.signal + 2e4)


def _degradation(table):
    vehicle = table.signal.where(table.compound == "DMSO").groupby(table.time_h).transform("mean")
    return table.assign(degradation=100 - 100 * table.signal / vehicle).drop(columns="signal")


def _retimed(header, convert):
    return lambda t: t.assign(time_h=t.time_h.map(convert)).rename(columns={"time_h": header})


FORMS = {
    "minutes": _retimed("Time (min)", lambda hours: 60 * hours),
    "clock": _retimed("Elapsed", lambda hours: f"{int(hours)}:{60 * (hours % 1):02.0f}:00"),
    "a column a time": _wide,
    "shuffled, with repeated rows": lambda t: pd.concat([t, t[:40]]).sample(frac=1, random_state=0),
    "a stamp for each well": lambda t: t.assign(time_h=t.time_h + t.index // len(HOURS) / 3600),
    "gaps": lambda t: t[t.index % 11 != 5],
    "spikes": lambda t: t.assign(signal=t.signal.mask(t.index % 50 == 12, 0)),
    "background": _with_blanks,
    "normalised": _degradation,
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_reads_in_another_form_give_the_same_wells(form):
    assert depths(FORMS[form](plate())) == pytest.approx(depths(plate()), abs=1)


def test_a_rise_is_taken_at_its_highest():
    table, peak = plate(top=0), 2 * DOSES / (DOSES + 30)
    rise = 1 + peak[:, None] * HOURS * np.exp(1 - HOURS)
    found = depths(table.assign(signal=table.signal * rise.ravel()), direction="up")
    assert found == pytest.approx(100 * peak, abs=5)


def test_reads_below_a_limit_make_the_well_a_bound():
    table = plate(fading=0, cells=0)
    table["signal"] = table.signal.round().astype(str).mask(table.signal < 15_000, "<15000")
    wells = read(table).wells
    assert (wells.bound == -1).tolist() == (TRUE_DEPTHS < -85).tolist()


def test_a_well_with_no_cells_or_few_reads_is_listed():
    table = plate()
    table.loc[table.well == "B07", "signal"] *= 0.02
    table = table[(table.well != "B09") | (table.time_h < 2)]
    reasons = read(table).left_out.set_index("well").left_out
    assert reasons.index.tolist() == ["B07", "B09"]
    assert "starts with under" in reasons["B07"] and "missing" in reasons["B09"]


def test_times_in_different_wells_remain_by_values():
    table = plate(np.array([2.0, 6.0])).assign(plate=lambda t: "P" + t.time_h.astype(str))
    with pytest.raises(InputError, match='--by "time_h"'):
        read(table)
    assay = read(table, by="time_h")
    assert not assay.is_time_course and len(assay.curves()) == 2


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (plate().rename(columns={"time_h": "Time"}), r"Time \(h\)"),
        (pd.concat([plate(), plate(seed=1)]), "B01 has two readings at 0 h"),
        (plate().query("compound == 'A'"), "no vehicle wells"),
        (
            pd.concat([plate().assign(plate="P"), plate(HOURS[-1:]).assign(plate="Q")]),
            "one reading, and others a time course",
        ),
    ],
)
def test_what_cannot_be_a_time_course_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        read(table)
