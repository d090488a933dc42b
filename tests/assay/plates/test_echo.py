"""What each well received, from simulated Echo reports."""

import numpy as np
import pandas as pd
import pytest

from hookfit.assay import read
from hookfit.errors import InputError


@pytest.fixture
def dosed(simulated):
    def wells(*reports, reader="reader.csv", **options):
        layout = [simulated / report for report in reports]
        return read(simulated / reader, layout=layout, **options).wells.set_index("well")

    return wells


def lost(wells):
    return wells.index[wells.left_out != ""].tolist()


@pytest.mark.parametrize(
    "reports",
    [["echo-ok.csv"], ["echo-backfill-NA.csv"], ["echo-backfill.csv", "echo-compounds.csv"]],
)
def test_backfill_is_no_compound(dosed, reports):
    found, mapped = dosed(*reports), dosed("map.csv")
    assert found.role.tolist() == mapped.role.tolist()
    np.testing.assert_allclose(found.log10_conc, mapped.log10_conc, atol=1e-4)
    assert not lost(found)


def test_a_failed_intermediate_spoils_all_that_is_made_from_it(dosed, bench, simulated):
    assert lost(dosed("echo-two-step.csv")) == [f"A{n:02d}" for n in range(3, 12)]
    direct = [f"A{n:02d}" for n in range(7, 12)]
    assert lost(dosed("echo-ok.csv", "echo-intermediate-run.csv")) == direct
    # An intermediate that was not topped up is too strong.
    header = (simulated / "echo-ok.csv").read_text().splitlines()[1]
    failed = bench.text("mid.csv", f"{header}\nSOLV plate,SOLV,P1,MID plate,MID,A1,,,,500,0,\n")
    assert lost(dosed(failed, "echo-ok.csv")) == direct


def test_split_transfers_add_up_within_a_report(dosed, bench, simulated):
    assert 10 ** dosed("echo-split-dose.csv").log10_conc["A11"] == pytest.approx(20e-6)
    lines = (simulated / "echo-split-dose.csv").read_text().splitlines()
    again = bench.text("again.csv", f"{lines[1]}\n{lines[-1]}\n")
    with pytest.raises(InputError, match=r"A11.*more than once.*--exclude"):
        dosed("echo-ok.csv", again)
    assert lost(dosed("echo-ok.csv", again, exclude=pd.DataFrame({"wells": ["A11"]}))) == ["A11"]


@pytest.mark.parametrize("report", ["echo-control-zero.csv", "echo-control-unnamed.csv"])
def test_a_control_of_unknown_role_is_not_vehicle(dosed, advised, report):
    with pytest.raises(InputError, match="control of unknown role") as error:
        dosed(report, reader="reader-controls.csv")
    name = advised(error, "--role").removesuffix("=max")
    for role in ("max", "ignore"):
        wells = dosed(report, reader="reader-controls.csv", roles=f"{name}={role}")
        assert {well[1:] for well in wells.index[wells.role == role]} == {"02", "12"}
        assert (wells.role == "vehicle").sum() == 8


@pytest.mark.parametrize("report", ["echo-no-concentration.csv", "echo.xml"])
def test_a_report_with_no_doses_says_what_to_export(dosed, report):
    with pytest.raises(InputError, match=r"as CSV.*Destination Concentration"):
        dosed(report)


def test_a_report_with_no_transfers(dosed, bench):
    with pytest.raises(InputError, match="lists no transfers"):
        dosed(bench.text("empty.csv", "[DETAILS]\nDestination Well,Sample ID\n"))


def test_a_report_with_no_doses_is_not_hidden_by_one_that_has_them(dosed):
    with pytest.raises(InputError, match="Destination Concentration"):
        dosed("echo-ok.csv", "echo-no-concentration.csv")
