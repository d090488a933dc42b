"""Files for each feature, at any size. Each maker returns the options of `hookfit.fit`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hookfit import datasets
from hookfit.simulate import simulate_curves
from hookfit.simulate.plates import Bench, draw_truths, measure_plates
from hookfit.simulate.time_courses import Degrader, LiveCells, simulate_plate
from hookfit.simulate.viability import KINDS, draw_toxicology, read_twice

Options = dict[str, Any]
SEED = 77
CURVES_A_PLATE = 16


def _saved(table: pd.DataFrame, path: Path) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False, float_format="%.5g")
    return str(path)


def _degraders(count: int, rng: np.random.Generator) -> pd.DataFrame:
    effects = [truth.effect for truth in draw_truths("PROTACs", count, rng)]
    return measure_plates(effects, Bench(), rng)


def plates(folder: Path, curves: int) -> Options:
    """One run of 384-well plates, as a table of raw wells."""
    return {"data": _saved(_degraders(curves, np.random.default_rng(SEED)), folder / "wells.csv")}


def exports(folder: Path, curves: int) -> Options:
    """The same plates as a reader's grids, one file each, with a plate map."""
    wells = _degraders(curves, np.random.default_rng(SEED))
    layout = _saved(wells.drop(columns="signal"), folder / "map.csv")
    wells = wells.assign(row=wells.well.str[0], column=wells.well.str[1:].astype(int))
    for plate, own in wells.groupby("plate"):
        grid = own.pivot(index="row", columns="column", values="signal").rename_axis(index="")
        text = f"Test name: simulated\nID1: {plate}\n\nRaw Data (LUM)\n{grid.round().to_csv()}"
        (folder / f"reader-{plate}.csv").write_text(text)
    return {"data": str(folder / "reader-*.csv"), "layout": layout}


def second_reads(folder: Path, curves: int) -> Options:
    """Plates with a viability read."""
    rng = np.random.default_rng(SEED)
    compounds = {f"SIM-{n}": draw_toxicology(KINDS[n % len(KINDS)], rng) for n in range(curves)}
    wells = _saved(read_twice(compounds, rng), folder / "wells.csv")
    return {"data": wells, "read": "protein", "viability": "cells"}


def time_courses(folder: Path, curves: int) -> Options:
    """Full 384-well plates, each read 100 times."""
    rng, tables = np.random.default_rng(SEED), []
    for plate in range(curves // CURVES_A_PLATE):
        compounds = {f"SIM-{plate}-{n}": Degrader.draw(rng) for n in range(CURVES_A_PLATE)}
        tables.append(simulate_plate(compounds, rng, LiveCells(reads=100), f"SIM-{plate}"))
    return {"data": _saved(pd.concat(tables), folder / "wells.csv")}


def weeks(folder: Path, curves: int) -> Options:
    """A file a week, with one plate of the same compounds."""
    rng = np.random.default_rng(SEED)
    effects = [truth.effect for truth in draw_truths("PROTACs", CURVES_A_PLATE, rng)]
    for week in range(1, curves // CURVES_A_PLATE + 1):
        wells = measure_plates(effects, Bench(), rng).assign(run=week, plate=f"W{week}")
        _saved(wells, folder / f"week-{week:03}.csv")
    return {"data": str(folder / "week-*.csv")}


def doses(folder: Path, curves: int, count: int) -> Options:
    """Every shape in turn, with two wells at each of `count` doses."""
    made = [curve for _, curve in simulate_curves(curves // 8, seed=SEED, doses=count)][:curves]
    wells = pd.concat(
        pd.DataFrame(
            {
                "compound": c.compound,
                "concentration_nM": 10 ** (c.log10_conc + 9),
                "response": c.response,
            }
        )
        for c in made
    )
    return {"data": _saved(wells, folder / "wells.csv"), "response": "change"}


def real_curves(folder: Path, curves: int) -> Options:
    """The first complete curves of the sarcoma screen, which is viability and not degradation."""
    wells = datasets.sarcoma_viability().drop(columns="replicate")
    curve = wells.groupby(["cell_line", "compound"])
    wells = wells[(sizes := curve.response.transform("size")) == sizes.max()]
    wells = wells[wells.groupby(["cell_line", "compound"]).ngroup() < curves]
    return {"data": _saved(wells, folder / "wells.csv"), "response": "fraction", "by": "cell_line"}
