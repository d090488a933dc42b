import os
import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import hookfit
from hookfit.cli import main
from hookfit.results.options import OPTIONS
from hookfit.simulate import simulate_curves


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run the command in this process: its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hookfit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, "".join(capsys.readouterr())

    return run


def write_wells(path, names):
    curves = (curve for _, curve in simulate_curves(len(names), seed=1, shapes=["sigmoid"]))
    pd.concat(
        pd.DataFrame(
            {"compound": name, "concentration_nM": 10 ** (c.log10_conc + 9), "response": c.response}
        )
        for name, c in zip(names, curves, strict=True)
    ).to_csv(path, index=False)
    return [str(path), "--response", "change"]


def test_fit_prints_names_as_typed_and_states_the_scale(run, tmp_path):
    names = ["007", "NA", "1E5", "[red]x[/bold]", ":smile:"]
    arguments = ["fit", *write_wells(tmp_path / "my wells.csv", names), "-o", "out"]
    code, printed = run(*arguments)
    results = hookfit.load("out")
    assert code == 0
    assert all(text in printed for text in (*names, results.assay.scale, "one run"))
    summary = pd.read_csv("out/summary.csv", dtype=str, keep_default_na=False)
    assert sorted(summary.compound) == sorted(names)
    assert shlex.split(results.provenance["command"]) == ["hookfit", *arguments]


def test_an_ascii_terminal_is_no_obstacle(tmp_path):
    arguments = ["fit", *write_wells(tmp_path / "wells.csv", ["α"]), "-o", tmp_path / "out"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    printed = subprocess.check_output(
        [sys.executable, "-m", "hookfit", *arguments], env=environment
    )
    assert b"1 active" in printed


def test_the_example_fits_with_no_options(run):
    assert run("example", "demo")[0] == 0
    assert run("fit", "demo/simulated-nine-compounds.csv", "-o", "out")[0] == 0
    assert len(hookfit.load("out").summary) == 9


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.csv", "-o", "out"], "missing.csv"),
        (["wells.csv", "-o", "wells.csv"], "is a file"),
        (["wells.csv", "-o", "wells.csv/out"], "Not a directory"),
        (["wells.csv", "-o", "out", "--engine", "slow"], "fast, stan"),
        (["wells.csv", "-o", "out", "--model", "4pl", "--engine", "fast"], "--engine stan"),
        (["wells.csv", "-o", "out", "--scheduler", "nonsense://"], "No Dask scheduler"),
    ],
)
def test_mistakes_get_a_message(run, tmp_path, arguments, words):
    write_wells(tmp_path / "wells.csv", ["a"])
    code, printed = run("fit", *arguments, "--response", "change")
    assert code == 1
    assert words in printed


def test_help_names_every_option_and_loads_no_library():
    code = "import sys, hookfit.cli; print(*{'numpy', 'pandas', 'yaml'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
    shown = subprocess.check_output([sys.executable, "-m", "hookfit", "fit", "--help"], text=True)
    for name, option in OPTIONS.items():
        flag = (*option.flags, "--" + name.replace("_", "-"))[0]
        assert (f"{flag} " in shown) != option.python_only, flag


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_the_same_command_resumes_and_gives_the_same_answer(run, tmp_path, stop):
    arguments = ["fit", *write_wells(tmp_path / "wells.csv", [*map(str, range(64))])]
    process = subprocess.Popen(
        [sys.executable, "-m", "hookfit", *arguments, "-o", "out", "--jobs", "2"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (kept := list(tmp_path.glob("out/draws/fits-*"))) and process.poll() is None:
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGINT) if stop == "Ctrl-C" else process.kill()
    # The pipe closes only once the workers have gone too.
    printed = process.communicate(timeout=120)[1].decode()
    assert process.returncode != 0
    assert stop == "kill" or ("resume" in printed and "Traceback" not in printed)
    written = kept[0].stat().st_mtime_ns

    assert run(*arguments, "-o", "out", "--jobs", "1")[0] == 0
    assert run(*arguments, "-o", "clean", "--jobs", "1")[0] == 0
    assert kept[0].stat().st_mtime_ns == written
    assert (tmp_path / "out/summary.csv").read_text() == (
        tmp_path / "clean/summary.csv"
    ).read_text()


@pytest.mark.parametrize("engine", [pytest.param("stan", marks=pytest.mark.stan), "fast"])
def test_the_authors_compound_gives_their_published_values(run, paper_files, engine):
    wells, controls = paper_files
    options = f"--unit uM --response change --model paper --engine {engine} --curve mean -o out"
    run("fit", wells, "--controls", controls, *options.split())
    row = pd.read_csv("out/summary.csv").iloc[0]

    def ends(name):
        return row[[f"{name}_lo", name, f"{name}_hi"]].to_numpy(float)

    assert np.log10(ends("dc50_nm")) - 9 == pytest.approx([-7.99, -7.90, -7.78], abs=0.04)
    assert ends("dmax") == pytest.approx([74.9, 78.5, 82.4], abs=1)
    assert np.log10(ends("pod_nm")) - 9 == pytest.approx([-10.41, -9.44, -8.71], abs=0.15)
