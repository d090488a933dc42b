"""How often each method's intervals hold the truth, and how far off it is, on simulated curves."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from hookfit.curves import Curve
from hookfit.simulate import Truth, simulate_curves
from hookfit.simulate.scoring import accuracy_by_shape, call_rates, score_curve
from studies.methods import METHODS, as_row, drc_rows
from studies.record import write_table

SEED = 60613
PER_SHAPE = 300

STANDARD = "12 doses × 2 wells"
OTHER_LAYOUTS = {
    "10 doses × 1 well": {"doses": 10, "replicates": 1},
    "12 doses × 2 wells, no controls": {"controls": 0},
    "5 doses × 3 wells, 3 controls": {"doses": 5, "replicates": 3, "controls": 3},
}

Simulated = Sequence[tuple[Truth, Curve]]


def score_rows(simulated: Simulated, rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """One record a curve, from its row of estimates."""
    return pd.DataFrame(
        score_curve(truth, row) | {"converged": row.get("converged")}
        for (truth, _), row in zip(simulated, rows, strict=True)
    )


def score_method(method: str, simulated: Simulated) -> pd.DataFrame:
    """One record a curve. The curves are fitted as one run."""
    return score_rows(simulated, map(as_row, METHODS[method]([curve for _, curve in simulated])))


def score_drc(simulated: Simulated, *, controls: bool) -> pd.DataFrame:
    return score_rows(simulated, drc_rows([curve for _, curve in simulated], controls=controls))


def main() -> None:
    simulated = list(simulate_curves(PER_SHAPE, seed=SEED))
    drc = {
        name: accuracy_by_shape(score_drc(simulated, controls=controls))
        for name, controls in (("with controls", True), ("without controls", False))
    }
    records = {(STANDARD, method): score_method(method, simulated) for method in METHODS}
    for layout, options in OTHER_LAYOUTS.items():
        simulated = list(simulate_curves(PER_SHAPE, seed=SEED, **options))
        records[layout, "screen"] = score_method("screen", simulated)

    keys = ["layout", "method"]
    by_shape = pd.concat({key: accuracy_by_shape(r) for key, r in records.items()}, names=keys)
    calls = [
        dict(zip(keys, key, strict=True))
        | call_rates(rows)
        | {"converged": 100 * rows.converged.astype(float).mean()}
        for key, rows in records.items()
    ]
    errors = pd.concat(drc, names=["drc"]).reset_index("drc")
    for name, table in {
        "accuracy": by_shape.reset_index(keys),
        "accuracy-calls": pd.DataFrame(calls),
        "accuracy-drc": errors[["drc", "shape", "curves", "dc50_error", "dmax_error"]],
    }.items():
        write_table(name, table, seed=SEED, per_shape=PER_SHAPE)
