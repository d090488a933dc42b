"""Readings that are logarithms, or the fractions behind percentages."""

import numpy as np
import pytest

from hookfit.assay import read
from hookfit.errors import InputError

LOGS = {"log2": np.log2, "log10": np.log10, "ln": np.log}


def logged(lab, base, header, *parts):
    table = lab.table(*parts or (lab.series("A"), lab.vehicle()))
    return table.assign(**{header: LOGS[base](table.pop("signal"))})


@pytest.mark.parametrize(
    ("base", "header"),
    [("log2", "log2 intensity"), ("log10", "Log10(RLU)"), ("ln", "ln_signal"), ("log2", "log2FC")],
)
def test_a_header_that_gives_the_base(lab, base, header):
    lab.check(*read(logged(lab, base, header)).curves())


def test_log_ratios_with_no_vehicle_wells(lab):
    lab.check(*read(logged(lab, "log2", "log2FC", lab.series("A", gain=1))).curves())


@pytest.mark.parametrize("base", LOGS)
@pytest.mark.parametrize("header", ["signal", "response", "log signal"])
def test_logarithms_with_no_base_stop_until_it_is_given(lab, base, header):
    table = logged(lab, base, header)
    with pytest.raises(InputError, match=r"logarithms.*log2, log10 or ln"):
        read(table)
    lab.check(*read(table, response=base).curves())


def test_small_raw_readings_are_no_logarithms(lab):
    table = lab.table(lab.series("A", gain=20, cv=0.01), lab.vehicle(20, cv=0.01))
    lab.check(*read(table).curves())
    with pytest.raises(InputError, match="too large for a logarithm"):
        read(lab.table(lab.series("A"), lab.vehicle()), response="log2")


def test_the_saved_files(lab):
    lab.check(read(lab.samples / "logged-readings.csv").curves()[0], 25, points=7)
    first, second = read(lab.samples / "percent-degradation.xlsx").curves()
    lab.check(first, 10)
    lab.check(second, 100, 60)


@pytest.mark.parametrize(("scale", "sign"), [("degradation", -1), ("change", 1)])
@pytest.mark.parametrize("dmax", [90, 25])
@pytest.mark.parametrize("whole", [1, 100])
def test_fractions_and_percentages_give_the_same(lab, scale, sign, dmax, whole):
    table = lab.table(lab.series("A", dmax=dmax, gain=1), lab.vehicle(1))
    table["signal"] = whole * sign * (table.signal - 1)
    lab.check(*read(table, response=scale).curves(), dmax=dmax)


@pytest.mark.parametrize("header", ["LN-229 signal", "LN229 RLU", "Catalog signal", "analog value"])
def test_headers_that_only_look_like_logarithms(lab, header):
    table = lab.table(lab.series("A"), lab.vehicle()).rename(columns={"signal": header})
    lab.check(*read(table, columns={"response": header}).curves())
