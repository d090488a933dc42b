"""Simulated degraders on 384-well plates: what learning gains, and what could break it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

import hookfit
from hookfit.fitting import fit_curve
from hookfit.simulate import SHAPES, Truth, draw_truth
from hookfit.simulate.plates import (
    CHEMISTRIES,
    DOSES,
    Bench,
    draw_truths,
    measure_plates,
)
from hookfit.simulate.scoring import accuracy_by_shape
from studies.accuracy import Simulated, score_drc, score_method, score_rows
from studies.methods import as_row, learn
from studies.oracle import Oracle
from studies.record import write_table

SEED = 7411
RUNS, COMPOUNDS = 2, 256
TUNED_ON = "PROTACs"
"""The one family on which the limits of learning were chosen, with other seeds."""
BEFORE = "screen of 0.1.0"
COMPARED = ("screen", "screen, alone", BEFORE, "4PL, masked", "gain-loss", "ternary")
FAULTS = frozendict(
    {
        "none added": Bench(),
        "dilution errors of 0.02 log": Bench(dilution_sd=0.02),
        "the same in a precise assay (CV 3%)": Bench(dilution_sd=0.02, cv=0.03, row_sd=0.02),
        "a 15% gradient along each series": Bench(gradient=0.15),
        "one well a dose": Bench(replicates=1),
    }
)
RUN_SIZES = (8, 16, 32)
UNIFORM = replace(
    CHEMISTRIES[TUNED_ON],
    target_kd=(2e-8, 6e-8),
    ligase_kd=(5e-7, 1e-6),
    cooperativity=(2.0, 4.0),
    degradation=(1.5, 2.5),
)
"""Close analogues, from which the narrowest priors are learnt."""


def on_plates(
    truths: Sequence[Truth], bench: Bench, rng: np.random.Generator
) -> tuple[Simulated, pd.DataFrame]:
    """The curves that hookfit reads from a run of these compounds, and the run's raw wells."""
    wells = measure_plates([truth.effect for truth in truths], bench, rng)
    return list(zip(truths, hookfit.read(wells).curves(), strict=True)), wells


def _overall(records: Sequence[pd.DataFrame]) -> dict[str, float]:
    return accuracy_by_shape(pd.concat(records)).iloc[-1].drop("shape").to_dict()


def compare_methods(family: str, rng: np.random.Generator, runs: int = RUNS) -> pd.DataFrame:
    """A row for each method, and one for the oracle."""
    oracle, records = Oracle(CHEMISTRIES[family], Bench()), []
    for _ in range(runs):
        simulated, wells = on_plates(draw_truths(family, COMPOUNDS, rng), Bench(), rng)
        scores = {method: score_method(method, simulated) for method in COMPARED}
        scores["drc, masked"] = score_drc(simulated, controls=True)
        records.append(scores | {"oracle": score_rows(simulated, oracle.estimate(wells, rng))})
    return pd.DataFrame(
        {"family": family, "method": method} | _overall([run[method] for run in records])
        for method in records[0]
    )


def try_bench(bench: Bench, compounds: int, runs: int, rng: np.random.Generator) -> pd.DataFrame:
    """The default against the earlier one, with the share of curves that plate QC flags."""
    made = [on_plates(draw_truths(TUNED_ON, compounds, rng), bench, rng)[0] for _ in range(runs)]
    flagged = 100 * np.mean([bool(curve.flags) for run in made for _, curve in run])
    return pd.DataFrame(
        {"method": method, "flagged": flagged}
        | _overall([score_method(method, run) for run in made])
        for method in ("screen", BEFORE)
    )


def odd_compounds(runs: int, per_shape: int, rng: np.random.Generator) -> pd.DataFrame:
    """Curves of every shape, each fitted with the priors learnt from close analogues alone.

    So it is in a large series, whose one odd compound need not even be in the sample learnt from.
    """
    records = []
    for _ in range(runs):
        analogues = UNIFORM.draw(64, rng)
        series, _ = on_plates([analogues.truth(at, "analogue") for at in range(64)], Bench(), rng)
        model = learn([curve for _, curve in series])
        truths = [
            draw_truth(shape, rng, lowest=DOSES[-1], highest=DOSES[0])
            for _ in range(per_shape)
            for shape in SHAPES
        ]
        odd, _ = on_plates(truths, Bench(), rng)
        records.append(score_rows(odd, (as_row(fit_curve(c, model=model)) for _, c in odd)))
    return accuracy_by_shape(pd.concat(records))


def main() -> None:
    rng = np.random.default_rng(SEED)
    trials = {name: try_bench(bench, COMPOUNDS, RUNS, rng) for name, bench in FAULTS.items()}
    for size in RUN_SIZES:
        trials[f"runs of {size} compounds"] = try_bench(
            Bench(), size, RUNS * COMPOUNDS // size, rng
        )
    for name, table in {
        "plates": pd.concat(compare_methods(family, rng) for family in CHEMISTRIES),
        "plates-faults": pd.concat(trials, names=["trial"]).reset_index("trial"),
        "plates-odd": odd_compounds(5, 50, rng),
    }.items():
        write_table(name, table, seed=SEED, compounds=RUNS * COMPOUNDS)
