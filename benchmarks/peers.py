"""Run drc and CurveCurator, from the environment that HOOKFIT_PEERS names, on hookfit's curves."""

import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import Cost, measure
from hookfit.curves import Curve
from hookfit.errors import HookfitError
from hookfit.models.least_squares import mask_hook


def peer_program(name: str) -> Path:
    """A program of the peers' environment."""
    folder = os.environ.get("HOOKFIT_PEERS")
    if not folder or not (program := Path(folder).resolve() / "bin" / name).exists():
        raise HookfitError(
            "The peers are not installed. Run `micromamba create -p DIR -f "
            "benchmarks/environment.yml` and set HOOKFIT_PEERS to DIR."
        )
    return program


def run_drc(
    curves: Sequence[Curve], *, masked: bool = False, controls: bool = False
) -> tuple[pd.DataFrame, Cost]:
    """drc's 4PL of each falling curve, in the columns of `summary.csv`, and what R spent on them.

    DC50 is the midpoint and Dmax the high-dose asymptote, with Wald intervals. `dc50_nm_tested`
    and `dmax_tested` are read off the fitted curve up to the highest dose kept, as hookfit's are.
    """
    curves = [mask_hook(curve) for curve in curves] if masked else curves
    blocks = []
    for number, curve in enumerate(curves):
        vehicle = curve.controls if controls else np.empty(0)
        nm = np.r_[10 ** (curve.log10_conc + 9), np.zeros(len(vehicle))]
        blocks.append(np.c_[np.full(len(nm), number), nm, np.r_[curve.response, vehicle]])
    with tempfile.TemporaryDirectory() as folder:
        wells, fitted = Path(folder, "wells.csv"), Path(folder, "fits.csv")
        table = pd.DataFrame(np.vstack(blocks), columns=["curve", "nm", "response"])
        table.to_csv(wells, index=False)
        cost = measure([peer_program("Rscript"), Path(__file__).with_name("drc.R"), wells, fitted])
        fits = pd.read_csv(fitted)
    return _as_summary(fits, curves), cost


def _as_summary(fits: pd.DataFrame, curves: Sequence[Curve]) -> pd.DataFrame:
    # response = c + (d − c) / (1 + exp(b (log nM − e))), so c and d swap roles with the sign of b.
    falls = fits.b > 0
    first, last = fits.d.where(falls, fits.c), fits.c.where(falls, fits.d)
    dmax_margin = fits.t * fits.c_se.where(falls, fits.d_se)
    top = np.log([10 ** (curve.doses[-1] + 9) for curve in curves])
    with np.errstate(over="ignore", divide="ignore"):
        reached = 1 / (1 + np.exp(-fits.b.abs() * (top - fits.e)))
        return pd.DataFrame(
            {
                "compound": [curve.compound for curve in curves],
                "status": np.where(fits.e.isna(), "failed", "active"),
                "dc50_qualifier": "=",
                "dc50_nm": np.exp(fits.e),
                "dc50_nm_lo": np.exp(fits.e - fits.t * fits.e_se),
                "dc50_nm_hi": np.exp(fits.e + fits.t * fits.e_se),
                "dmax_qualifier": "=",
                "dmax": -last,
                "dmax_lo": -last - dmax_margin,
                "dmax_hi": -last + dmax_margin,
                "dc50_nm_tested": np.exp(fits.e + np.log(reached / (2 - reached)) / fits.b.abs()),
                "dmax_tested": -(first + (last - first) * reached),
            }
        )


def run_curve_curator(curves: Sequence[Curve]) -> Cost:
    """The whole command, with its defaults, on curves that share their doses."""
    nm = [0.0, *(10 ** (curves[0].log10_conc + 9)).tolist()]
    ratios = [np.r_[1, 1 + curve.response / 100].clip(0.001) for curve in curves]
    names = pd.Index([curve.compound for curve in curves], name="Name")
    sections = {
        "Meta": dict.fromkeys(("id", "condition", "description", "treatment_time"), "simulated"),
        "Experiment": {
            "experiments": [*range(len(nm))],
            "control_experiment": 0,
            "doses": nm,
            "dose_scale": "1e-9",
            "dose_unit": "M",
        },
        "Paths": {"input_file": "wells.txt", "curves_file": "curves.txt"},
        "F Statistic": {"alpha": 0.05, "fc_lim": 0.3},
    }
    lines = []
    for section, values in sections.items():
        lines += [f'["{section}"]', *(f"{key} = {json.dumps(v)}" for key, v in values.items())]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pd.DataFrame(ratios, names).add_prefix("Raw ").to_csv(folder / "wells.txt", sep="\t")
        (folder / "config.toml").write_text("\n".join(lines))
        cost = measure([peer_program("CurveCurator"), folder / "config.toml"], folder)
        # It exits with 0 even when it refuses its input.
        fitted = pd.read_csv(folder / "curves.txt", sep="\t")["pEC50"].count()
    if fitted != len(curves):
        raise RuntimeError(f"CurveCurator fitted {fitted} of {len(curves)} curves.")
    return cost
