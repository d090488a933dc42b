"""Install hookfit as a user would, and run it outside the checkout with no conda and no compiler.

Usage: check_wheel.py OLDEST_PYTHON NEWEST_PYTHON. The first gets a built wheel, and the second
installs the last commit from a git URL.
"""

import csv
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = {
    "src/hookfit": "hookfit",
    "stan": "hookfit/stan",
    "data/examples": "hookfit/examples/data",
}
TO_ARVIZ = """
import hookfit
results = hookfit.load("fitted")
assert "dmax" in results.fits(results.summary.compound[0])[0].to_arviz().posterior
"""
ON_STAN = """
import hookfit, hookfit.simulate
truth, curve = next(hookfit.simulate.simulate_curves(1, seed=1))
fit = hookfit.fit_curve(curve, hookfit.Settings(model="paper", engine="stan"))
assert abs(fit.summary()["dmax"] - truth.dmax) < 20
"""


def run(*command: object, **options) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def build_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    for source, target in SHIPPED.items():
        for name in run("git", "ls-files", cwd=ROOT / source).splitlines():
            assert f"{target}/{name}" in packed, f"{source}/{name} is not in the wheel"
    return wheel


def check_install(python: str, url: str, folder: Path) -> None:
    run(python, "-m", "venv", folder / "venv")
    programs = folder / "venv" / "bin"
    # Without wheels for every dependency, a user would need a compiler.
    run(programs / "pip", "install", "--no-compile", "--only-binary", ":all:", url)
    bare = {"cwd": folder, "env": {"PATH": str(programs), "HOME": str(folder), "LANG": "C.UTF-8"}}

    run("hookfit", "example", "example", **bare)
    wells = "example/simulated-screen.csv"
    run("hookfit", "fit", wells, "-o", "fitted", **bare)
    run("hookfit", "report", wells, "-o", "reported", **bare)

    truth = read(folder / "example" / "simulated-screen-truth.csv")
    summary = read(folder / "fitted" / "summary.csv")
    assert summary == read(folder / "reported" / "summary.csv"), "fit and report disagree"
    page = (folder / "reported" / "report" / "index.html").read_text(encoding="utf-8")
    for compound, known in truth.items():
        assert compound in page, f"{compound} is not in the report"
        if float(known["dmax"]) > 50:
            assert summary[compound]["status"] == "active", summary[compound]
            assert abs(float(summary[compound]["dmax"]) - float(known["dmax"])) < 20, compound

    run("python", "-c", TO_ARVIZ, **bare)
    command = ["hookfit", "fit", wells, "--engine", "stan", "-o", "stan"]
    refusal = subprocess.run(command, capture_output=True, text=True, **bare)
    assert refusal.returncode and "CmdStan" in refusal.stderr, refusal.stderr
    assert "Traceback" not in refusal.stderr, refusal.stderr

    # Back in our own environment, which has CmdStan: the shipped programs, with PyPI's cmdstanpy.
    run(programs / "pip", "install", "--no-compile", f"hookfit[stan] @ {url}")
    run(programs / "python", "-c", ON_STAN, cwd=folder)
    print(f"{run(python, '--version').strip()}: installed from {url}, fits and reports")


def read(path: Path) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["compound"]: row for row in csv.DictReader(file)}


if __name__ == "__main__":
    oldest, newest = sys.argv[1:]
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        check_install(oldest, build_wheel(Path(first)).as_uri(), Path(first))
        check_install(newest, f"git+{ROOT.as_uri()}", Path(second))
