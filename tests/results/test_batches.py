"""Three simulated weeks, in the last of which A-1 comes from a batch that is 8 times weaker."""

from pathlib import Path

import pandas as pd
import pytest

import hookfit
from hookfit.store.keys import curve_digest

WEEKS = [Path(__file__).parents[1] / f"assay/wells/simulated/week{n}.csv" for n in (1, 2, 3)]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return hookfit.fit(WEEKS, reference="A-1", out=tmp_path_factory.mktemp("weeks"), jobs=1)


def test_batches_are_rows_whose_difference_is_called_that(results):
    summary = pd.read_csv(
        results.folder / "summary.csv", dtype={"batch": str}, encoding="utf-8-sig"
    )
    rows = summary.set_index(["compound", "batch"]).fillna({"flags": ""})
    for batch, dc50 in (("A-1", "01"), 30), (("A-1", "02"), 240), (("A-2", "02"), 80):
        assert rows.dc50_nm[batch] == pytest.approx(dc50, rel=0.3)
    differing = rows.index[rows["flags"].str.contains("batches differ")]
    assert sorted(differing) == [("A-1", "01"), ("A-1", "02")]
    assert not rows["flags"].str.contains("runs disagree").any()


def test_the_users_columns_reach_the_summary_and_are_stored(results):
    loaded = hookfit.load(results.folder)
    assert loaded.annotations == ("batch", "series", "SMILES")
    assert loaded.summary.set_index("compound").SMILES["A-5"] == "CCCl"
    pd.testing.assert_frame_equal(loaded.summary, results.summary)


def test_the_reference_is_its_most_tested_batch(results):
    assert results.reference == "A-1 (batch 01)"
    p_better = results.named_summary.set_index("compound").p_better
    assert p_better["REF"] > 0.9 > 0.1 > p_better["A-1 (batch 02)"]


def test_methods_take_the_name_of_a_batch(results):
    assert [fit.curve.run for fit in results.fits("A-1 (batch 02)")] == ["2027-01-18"]
    with pytest.raises(hookfit.InputError, match=r"several batches.*'A-1 \(batch 01\)' or"):
        results.draws("A-1")


def test_a_new_batch_refits_no_earlier_curve():
    before, after = (hookfit.read(weeks).curves() for weeks in (WEEKS[:2], WEEKS))
    assert set(map(curve_digest, before)) < set(map(curve_digest, after))
    assert before[0].compound != after[0].compound
    assert before[0].seed_sequence(1).entropy == after[0].seed_sequence(1).entropy
