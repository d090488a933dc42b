import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal

import hookfit
from hookfit import InputError
from hookfit.results.protocol import read_protocol
from hookfit.simulate import Noise, Truth, hill, measure

PROTOCOL = """\
data: weeks/*.csv
out: results
response: change
reference: 007
alpha: 0.7
"""


def drop_in(folder, week, seed=0):
    rng = np.random.default_rng([week, seed])
    curves = {
        name: measure(Truth(name, hill(90, at)), Noise(sd=5), rng)
        for name, at in (("007", -8), ("B", -7))
    }
    (folder / "weeks").mkdir(parents=True, exist_ok=True)
    pd.concat(
        pd.DataFrame(
            {
                "compound": name,
                "run": week,
                "concentration_nM": 10 ** (c.log10_conc + 9),
                "response": c.response,
            }
        )
        for name, c in curves.items()
    ).to_csv(folder / "weeks" / f"week {week}.csv", index=False)


@pytest.fixture
def protocol(tmp_path, monkeypatch):
    """In a folder whose name looks like a pattern, and not the current one."""
    monkeypatch.chdir(tmp_path)
    lab = Path("Assay [old]")
    drop_in(lab, 1)
    (lab / "lab.yaml").write_text(PROTOCOL)
    return lab / "lab.yaml"


def test_each_week_fits_only_what_is_new(protocol, fitted):
    for week in (1, 2, 3):
        drop_in(protocol.parent, week)
        fitted.clear()
        results = hookfit.fit(protocol=protocol)
        assert (sorted(fitted), results.summary.runs.tolist()) == (["007", "B"], [week] * 2)
    files = sorted(protocol.parent.glob("weeks/*"))
    at_once = hookfit.fit(files, response="change", reference="007", alpha=0.7)
    assert_frame_equal(results.summary, at_once.summary, check_exact=True)
    assert results.folder == (protocol.parent / "results").resolve()


@pytest.mark.parametrize("change", ["a file replaced", "a file removed", "an option"])
def test_results_that_would_be_lost_still_need_overwrite(protocol, change):
    drop_in(protocol.parent, 2)
    hookfit.fit(protocol=protocol)
    if change == "a file replaced":
        drop_in(protocol.parent, 2, seed=1)
    if change == "a file removed":
        (protocol.parent / "weeks" / "week 1.csv").unlink()
    options = {"alpha": 0.2} if change == "an option" else {}
    with pytest.raises(InputError, match="--overwrite"):
        hookfit.fit(protocol=protocol, **options)
    assert hookfit.fit(protocol=protocol, overwrite=True, **options).alpha == options.get(
        "alpha", 0.7
    )


def test_the_protocol_that_a_run_writes_repeats_it_after_a_move(protocol, fitted):
    first = hookfit.fit(
        protocol.parent / "weeks" / "week 1.csv",
        response="change",
        columns={"compound": "compound"},
        reference="007",
        seed=5,
        out=protocol.parent / "first",
    )
    moved = protocol.parent.rename("moved")
    written = moved / "first" / "protocol.yaml"
    assert yaml.safe_load(written.read_text())["reference"] == "007"  # as papermill reads it
    fitted.clear()
    assert_frame_equal(hookfit.fit(protocol=written).summary, first.summary, check_exact=True)
    assert fitted == []
    elsewhere = hookfit.fit(protocol=written, out="again")
    assert_frame_equal(elsewhere.summary, first.summary, check_exact=True)


def test_a_labs_own_protocol_in_the_results_folder_is_never_replaced(protocol):
    own = protocol.with_name("protocol.yaml")
    own.write_text(text := PROTOCOL.replace("out: results", "out: .  # here"))
    hookfit.fit(protocol=own, overwrite=True, seed=2)
    assert own.read_text() == text
    assert read_protocol(own.with_name("protocol-as-run.yaml"))["seed"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_values_stay_as_typed_however_the_file_was_saved(tmp_path, encoding):
    text = "unit: µM\r\nreference: NO\r\nprimary: 1.10\r\nby: [007, 2027-01-05]\r\n"
    text += "plates:\r\nseed: 010\r\noverwrite: Yes\r\n"
    (tmp_path / "lab.yaml").write_bytes(text.encode(encoding))
    assert read_protocol(tmp_path / "lab.yaml") == {
        "unit": "µM",
        "reference": "NO",
        "primary": "1.10",
        "by": ["007", "2027-01-05"],
        "seed": 10,
        "overwrite": True,
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("unti: nM", "Did you mean unit?"),
        ("column: response=Lum", "Did you mean columns?"),
        ("unit: nM\ndata: *.csv", "line 2"),
        ("by: target\nby: time", "line 2: by is given twice"),
        ("alpha: 0,7", "must be a number"),
        ("unit: [nM, uM]", "takes one value"),
        ("just words", "is not a protocol"),
        ("unit: !!python/name:os.system", "line 1"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(tmp_path, text, words):
    (tmp_path / "lab.yaml").write_text(text)
    with pytest.raises(InputError, match=f"lab.yaml.*{re.escape(words)}"):
        hookfit.fit(protocol=tmp_path / "lab.yaml")
