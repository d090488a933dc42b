import numpy as np
import pytest

from hookfit import examples
from hookfit.assay import read
from hookfit.errors import InputError
from hookfit.examples.recipes import nine_truths, simulate_files


def test_the_committed_files_are_what_the_recipes_give():
    committed = {file.name: file.read_text() for file in examples.FOLDER.glob("*.csv")}
    assert committed == simulate_files()


@pytest.mark.parametrize("name", ["screen", "nine-compounds"])
def test_an_example_reads_with_no_options_and_its_wells_reach_the_true_depth(name):
    truth, curves = examples.truth(name), read(examples.path(name)).curves()
    assert {curve.compound for curve in curves} == set(truth.index)
    errors = [-np.sort(c.response)[1] - truth.loc[c.compound, "dmax"] for c in curves]
    assert np.median(np.abs(errors)) < 5


def test_the_rescue_example_has_a_curve_of_the_true_depth_for_each_condition():
    curves = read(examples.path("rescue"), by="cotreatment").curves()
    depths = {f"{c.compound}, {c.group[0][1]}": -c.dose_medians[-2:].mean() for c in curves}
    assert depths == pytest.approx(examples.truth("rescue").dmax.to_dict(), abs=8)


def test_the_readers_files_and_their_map_give_the_curves_of_the_screen():
    plates = [examples.FOLDER / name for name in examples.READER_FILES]
    layout, runs = (examples.FOLDER / name for name in (examples.PLATE_MAP, examples.PLATE_LIST))
    ours = read(*plates, layout=layout, plates=runs).curves()
    expected = read(examples.path("screen")).curves()
    assert {c.compound: c.response.tolist() for c in ours} == {
        c.compound: c.response.tolist() for c in expected
    }


def test_the_nine_follow_the_papers_description():
    truth = examples.truth("nine-compounds")
    assert truth["log10_dc50"].rank().tolist() == [3, 7, 9, 4, 6, 5, 2, 8, 1]
    assert truth["dmax"].rank(ascending=False).tolist() == [5, 1, 8, 7, 6, 4, 9, 3, 2]
    assert truth["hook"].round(-1).nunique() >= 4
    curves = list(nine_truths().values())
    jumps = [np.ptp(curve.effect(np.array([-8.25, -8.15]))) > 20 for curve in curves]
    assert np.flatnonzero(jumps).tolist() == [1, 4]
    assert np.ptp(curves[2].effect(np.array([-5.0, -4.5]))) > 5


def test_copying_never_overwrites_a_users_file(tmp_path):
    written = examples.write_examples(tmp_path / "new")
    assert written[0].read_bytes() == examples.path().read_bytes()
    assert examples.write_examples(tmp_path / "new") == written
    written[0].unlink()
    written[-1].write_text("mine")
    with pytest.raises(InputError, match="another folder"):
        examples.write_examples(tmp_path / "new")
    assert written[-1].read_text() == "mine" and not written[0].exists()


def test_an_unknown_example_names_the_choices():
    with pytest.raises(InputError, match="screen, nine-compounds"):
        examples.path("nine")
