"""Readings such as <20 and OVER are kept, as bounds on the response."""

import numpy as np
import pytest

from hookfit.assay import read
from hookfit.errors import InputError


def censor(table, is_beyond, text):
    return table.assign(signal=table.signal.astype(object).mask(is_beyond(table.signal), text))


def test_a_lower_limit(lab):
    table = censor(lab.table(lab.series("A"), lab.vehicle(cv=0)), lambda s: s < 10_000, "<10000")
    (curve,) = read(table).curves()
    assert len(curve.response) == 20
    assert (curve.bound == -1).sum() == (table.signal == "<10000").sum() > 0
    assert set(curve.response[curve.bound == -1]) == {-80}


def test_over_lies_above_the_highest_reading_of_its_own_plate(lab):
    plates = [
        censor(
            lab.table(lab.series(name, dmax=-400, gain=gain), lab.vehicle(gain)),
            lambda signal, gain=gain: signal > 4 * gain,
            "OVER",
        ).assign(plate=name)
        for name, gain in (("A", 1000), ("B", 9000))
    ]
    for curve in read(lab.table(*plates), direction="up").curves():
        assert set(curve.response[curve.bound == 1]) == {curve.response[curve.bound == 0].max()}


def test_more_degradation_is_less_response(lab):
    table = lab.table(lab.series("A", gain=100), lab.vehicle(100))
    table = censor(table.assign(signal=100 - table.signal), lambda loss: loss > 80, ">80")
    table.loc[19, "signal"] = "OVER"
    assay = read(table, response="degradation")
    (curve,) = assay.curves()
    assert set(
        zip(curve.response[curve.bound != 0], curve.bound[curve.bound != 0], strict=True)
    ) == {(-80, -1)}
    assert list(assay.left_out.index) == [19]


def test_a_vehicle_over_range(lab):
    with pytest.raises(InputError, match="vehicle wells of the table are over the reader's range"):
        read(lab.samples / "vehicle-all-over.csv")
    table = lab.table(lab.series("A", 3), lab.vehicle(wells=9))
    limit = np.sort(table.signal[20:])[-4]
    exact, few = read(table), read(censor(table, lambda signal: signal > limit, "OVER"))
    np.testing.assert_allclose(few.curves()[0].response, exact.curves()[0].response)
