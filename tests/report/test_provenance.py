"""The report folder is sent to other people, so it must not name the sender's folders."""

import base64
import gzip
import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from hookfit.report.provenance import without_folders
from hookfit.simulate import hill
from hookfit.store import migration


@pytest.mark.parametrize(
    ("command", "sent"),
    [
        ("hookfit report /home/me/a.csv -o /home/me/secret/", "hookfit report a.csv -o results"),
        ("hookfit fit '/my files/a b.csv' --out=/my/out", "hookfit fit 'a b.csv' --out=results"),
        ("x '--layout=/my files/m.csv' -o/my/out", "x '--layout=m.csv' -oresults"),
        (shlex.join(["x", "/home/o'brien x/a.csv", "/b/c.csv"]), "x 'a.csv' c.csv"),
        (r'x "C:\My files\a.csv" \\server\lab\b.csv D:/me/c.csv', 'x "a.csv" b.csv c.csv'),
        (r"x C:\o'brien\a.csv C:\o'brien\b.csv", "x a.csv b.csv"),
        (r"x 'C:\o''brien x\a.csv'", "x 'a.csv'"),
        ("x ~/me/a.csv ../../me/b.csv '/me/*.csv'", "x a.csv b.csv '*.csv'"),
        ("x /me/w1/p.csv /me/w2/p.csv", "x w1/p.csv w2/p.csv"),
        ("x data/a.csv --reference 'A/B  C' -o out", "x data/a.csv --reference 'A/B  C' -o out"),
    ],
)
def test_a_command_keeps_its_options_and_loses_its_folders(command, sent):
    assert without_folders(command, ["w1/p.csv", "w2/p.csv"]) == sent


def everything_in(file):
    """A file's bytes, with whatever is zipped or packed within it."""
    content = file.read_bytes()
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as parts:
            return b"".join(map(parts.read, parts.namelist()))
    packed = re.findall(rb"H4sI[\w+/]{20,}=*", content)
    return content + b"".join(gzip.decompress(base64.b64decode(part)) for part in packed)


def test_no_file_that_is_sent_names_a_folder(make_wells, tmp_path):
    home = tmp_path / "Confidential o'project"
    effects = {"a": hill(80, -8), "b": hill(60, -7)}
    wells, again = (make_wells(effects, seed).assign(plate=f"P{seed}") for seed in (1, 2))
    vehicle = wells["compound"] == "DMSO"
    tables = {
        "week1/wells.csv": wells.loc[~vehicle, ["plate", "well", "response"]],
        "week2/wells.csv": again.loc[~vehicle, ["plate", "well", "response"]],
        "controls.csv": wells.loc[vehicle, ["response"]],
        "map.csv": wells.loc[~vehicle, ["well", "compound", "concentration_nM"]],
    }
    texts = {name: table.to_csv(index=False) for name, table in tables.items()}
    texts["plates.csv"] = "plate,run\nP1,1\nP2,2\n"
    texts["exclude.csv"] = "plate,wells\nP1,A5\n"
    texts["lab.yaml"] = "response: change\n"
    for name, text in texts.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    out = home / "Confidential results"
    command = [
        *(sys.executable, "-m", "hookfit", "report", "-j", "1", "-o", out),
        *(home / "week1/wells.csv", home / "week2/wells.csv", f"--layout={home / 'map.csv'}"),
        *("--controls", home / "controls.csv", "--plates", home / "plates.csv"),
        *("--exclude", home / "exclude.csv", "--protocol", home / "lab.yaml"),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    sent = {file.name: everything_in(file) for file in out.glob("report/**/*.*")}
    assert {"index.html", "report.ipynb", "results.xlsx", "curves.png"} < sent.keys()
    assert all(b"exclude.csv" in sent[name] for name in ("index.html", "results.xlsx"))
    private = [b"Confidential", tmp_path.name.encode(), sys.prefix.encode(), b"/hookfit/report"]
    assert [(name, word) for name in sent for word in private if word in sent[name]] == []


def test_full_paths_that_the_first_format_stored_are_cut_down():
    inputs = ["/home/mé/w1/p.csv", "/home/mé/w2/p.csv", "C:/me/a/q.csv", "C:/me/b/q.csv", "r.csv"]
    index = {"provenance": {"inputs": dict.fromkeys(inputs)}, "notes": [f"Read {inputs[0]}."]}
    index = migration._without_folders(index)
    assert list(index["provenance"]["inputs"]) == [
        "w1/p.csv",
        "w2/p.csv",
        "a/q.csv",
        "b/q.csv",
        "r.csv",
    ]
    assert index["notes"] == ["Read w1/p.csv."]
