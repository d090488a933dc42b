"""Flags are data that read as sentences."""

import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookfit.flags import Flag, as_flag, flags_from_json, flags_to_json


def data(flag):
    return flag.kind, flag.runs, flag.figures, str(flag)


def test_a_flag_is_worded_for_its_direction_and_runs():
    flag = Flag("runs_disagree_on_potency", direction="up", fold=1234.5).in_runs(["1", "3"])
    assert flag == "run 1, 3: runs disagree on EC50 (1,234-fold)"
    assert Flag("below_range", direction="down").advice == "Test lower doses to measure its DC50."


@given(st.text(), st.lists(st.text(), max_size=3))
@pytest.mark.parametrize(
    "there_and_back",
    [
        lambda flags: flags_from_json(flags_to_json(flags)),
        lambda flags: pickle.loads(pickle.dumps(flags)),
        copy.deepcopy,
    ],
)
def test_a_flag_is_stored_whole_whatever_its_text(there_and_back, text, runs):
    flags = [Flag("plate_failed", runs, plate=text, problems="a; b) {c}"), as_flag(text)]
    assert [data(flag) for flag in there_and_back(flags)] == [data(flag) for flag in flags]
    assert (flags[1].kind, flags[1]) == ("note", text)
