"""Use the `hookfit` that is on the path as a newcomer would, in an empty folder, on any system."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

TO_ARVIZ = """
import hookfit
results = hookfit.load("fitted")
assert "dmax" in results.fits(results.summary.compound[0])[0].to_arviz().posterior
"""


def read(path: Path) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["compound"]: row for row in csv.DictReader(file)}


def check(folder: Path) -> None:
    def run(*command: str, **options) -> None:
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **options)

    run("hookfit", "example", "Kinase µ & co")
    wells = str(Path("Kinase µ & co", "simulated-screen.csv"))
    run("hookfit", "fit", wells, "-o", "fitted", "--jobs", "2")
    run("hookfit", "report", wells, "-o", "reported")

    truth = read(folder / "Kinase µ & co" / "simulated-screen-truth.csv")
    summary = read(folder / "fitted" / "summary.csv")
    assert summary == read(folder / "reported" / "summary.csv"), "fit and report disagree"
    page = (folder / "reported" / "report" / "index.html").read_text(encoding="utf-8")
    for compound, known in truth.items():
        assert compound in page, f"{compound} is not in the report"
        if float(known["dmax"]) > 50:
            assert summary[compound]["status"] == "active", summary[compound]
            assert abs(float(summary[compound]["dmax"]) - float(known["dmax"])) < 20, compound

    # The recorded command must work when pasted into this system's shells.
    record = json.loads((folder / "fitted" / "hookfit.json").read_bytes())
    command = record["screen"]["provenance"]["command"]
    (folder / "fitted" / "summary.csv").unlink()
    subprocess.run(command, shell=True, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    assert read(folder / "fitted" / "summary.csv") == summary
    if os.name == "nt":
        run("pwsh", "-Command", command)

    run(sys.executable, "-c", TO_ARVIZ)
    command = ["hookfit", "fit", wells, "--engine", "stan", "-o", "stan"]
    refusal = subprocess.run(command, cwd=folder, capture_output=True)
    assert refusal.returncode and b"CmdStan" in refusal.stderr, refusal.stderr
    assert b"Traceback" not in refusal.stderr, refusal.stderr


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        check(Path(folder))
    print(f"Python {sys.version.split()[0]} on {sys.platform}: hookfit fits and reports")
