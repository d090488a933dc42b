import pytest

from hookfit import datasets
from hookfit.errors import InputError
from hookfit.notebooks import compounds

OPTIONS = {"controls": "", "unit": "nM", "response": "change"}


@pytest.fixture
def table(tmp_path):
    rows = [f"{name},{10**dose},{-20 * dose}" for name in ("007", "B", "C") for dose in range(5)]
    (path := tmp_path / "wells.csv").write_text(
        "\n".join(["compound,concentration,response", *rows])
    )
    return str(path)


def test_without_the_authors_data_a_page_simulates_and_says_so(monkeypatch):
    def fail():
        raise datasets.DataUnavailable("no network")

    notices = []
    monkeypatch.setattr(datasets, "paper_compound", fail)
    monkeypatch.setattr(compounds, "unavailable", lambda error, instead: notices.append(instead))
    curve, authors = compounds.one_compound("")
    assert (curve.compound, authors) == ("Simulated compound", False)
    assert "reproduces nothing" in notices[0]


def test_a_readers_compounds_are_chosen_by_name_or_from_the_top(table):
    def names(wanted):
        return [c.compound for c in compounds.some_compounds(table, wanted, ["x", "y"], **OPTIONS)]

    curve, authors = compounds.one_compound(table, compound="B", **OPTIONS)
    assert (curve.compound, authors) == ("B", False)
    assert names("") == ["007", "B"]
    assert names("C; 007") == ["C", "007"]
    with pytest.raises(InputError, match=r"no compound 'D'.*007, B, C"):
        names("D")
