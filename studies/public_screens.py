"""Fit three whole public screens, and compare with NCATS's own fits. Only totals are saved."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import hookfit
from hookfit import datasets
from hookfit.errors import HookfitError
from hookfit.fitting.diagnostics import MAX_R_HAT, MIN_ESS
from hookfit.results.results import Results
from studies.record import write_table

SEED = 1
NCATS = "ncats-qhts/Generic_qHTS_Format_Example.csv"
TOXCAST = "toxcast-acea/wells.csv.gz"
TOXCAST_COLUMNS = {
    "compound": "spid",
    "plate": "apid",
    "row": "rowi",
    "column": "coli",
    "response": "rval",
    "role": "wllt",
    "include": "wllq",
}
TOXCAST_ROLES = {"t": "sample", "p": "sample", "n": "vehicle", "m": "ignore", "b": "ignore"}


def _local(name: str) -> Path:
    path = Path(os.environ.get("HOOKFIT_DATA", ""), name)
    if not path.exists():
        raise HookfitError(f"Set HOOKFIT_DATA to a folder that holds {name}; see the manual.")
    return path


def fit_screens() -> dict[str, Results]:
    readers = {
        "Sarcoma viability": (
            datasets.sarcoma_viability(),
            {"response": "fraction", "by": "cell_line"},
        ),
        "NCATS qHTS": (
            _local(NCATS),
            {"columns": {"compound": "Comp_ID"}, "by": "Readout", "response": "change"},
        ),
        "ToxCast ACEA": (
            _local(TOXCAST),
            {"unit": "uM", "response": "signal", "direction": "up"}
            | {"columns": TOXCAST_COLUMNS, "roles": TOXCAST_ROLES},
        ),
    }
    return {
        name: hookfit.fit(source, seed=SEED, **options)
        for name, (source, options) in readers.items()
    }


def totals(results: Results) -> dict[str, float]:
    runs = results.runs
    fitted = runs[runs.status != "failed"]
    counts = runs.status.value_counts()
    return {
        "curves": len(runs),
        **{name: counts.get(name, 0) for name in ("active", "inconclusive", "inactive", "failed")},
        "converged": 100 * ((fitted.r_hat <= MAX_R_HAT) & (fitted.ess >= MIN_ESS)).mean(),
    }


def compare_with_ncats(summary: pd.DataFrame) -> dict[str, float]:
    """On the curves that NCATS fitted as falling by at least 30 points."""
    theirs = pd.read_csv(_local(NCATS), header=1).rename(columns={"Comp_ID": "compound"})
    falling = theirs[theirs.S_Inf <= theirs.S_0 - 30].dropna(subset="Log_AC50_M")
    both = summary.merge(falling, on=["compound", "Readout"])
    active = both[both.status == "active"]
    measured, bounded = (active[active.dc50_qualifier == sign] for sign in "=>")
    difference = (measured.Log_AC50_M + measured.pdc50).abs()
    return {
        "falling": len(both),
        "active": 100 * len(active) / len(both),
        "inactive": 100 * (both.status == "inactive").mean(),
        "measured": len(measured),
        "median_difference": difference.median(),
        "within_twofold": 100 * (difference < np.log10(2)).mean(),
        "bounded": len(bounded),
        "bound_respected": 100 * (-bounded.pdc50_hi <= bounded.Log_AC50_M).mean(),
    }


def main() -> None:
    screens = fit_screens()
    rows = [{"screen": name} | totals(results) for name, results in screens.items()]
    write_table("public-screens", pd.DataFrame(rows), seed=SEED)
    comparison = compare_with_ncats(screens["NCATS qHTS"].summary)
    write_table("public-ncats", pd.DataFrame([comparison]), seed=SEED)
