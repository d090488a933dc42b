"""How often does an unused column stop a run: when it is harmless, and when it hides a difference?

Each table has two series a compound, one for each value of the column, on rows that have levels
and dilution errors of their own. A harmless column, such as the operator, changes nothing else.
"""

from itertools import product

import numpy as np
import pandas as pd

import hookfit
from studies.record import write_table

SEED = 41
DOSES_NM = 10_000 / 3.0 ** np.arange(10)
HIDDEN = frozendict(
    {
        "nothing": (1, 1, 1),
        "2-fold in DC50": (2, 1, 1),
        "5-fold in DC50": (5, 1, 1),
        "half the Dmax": (1, 0.5, 1),
        "a plate 30% dimmer": (1, 1, 0.7),
    }
)
"""What the second value does to DC50, Dmax and the raw signal."""


def simulate_table(
    rng: np.random.Generator, compounds: int, wells: int, cv: float, hidden: str = "nothing"
) -> pd.DataFrame:
    """Raw signal with a column `Station`: row levels of SD 6%, and one wild well in a hundred."""
    parts = []
    doses = np.r_[0, 0, DOSES_NM.repeat(wells)]
    for number in range(compounds):
        dc50, dmax = 10 ** rng.uniform(0.5, 2.7), rng.uniform(0.6, 0.95)
        for station, (shift, depth, gain) in (("north", (1, 1, 1)), ("south", HIDDEN[hidden])):
            errors = np.r_[0, 0, rng.normal(0, 0.015, len(DOSES_NM)).cumsum().repeat(wells)]
            given = doses * 10**errors
            left = 1 - depth * dmax * given / (given + shift * dc50)
            wild = np.where(rng.random(len(doses)) < 0.01, rng.uniform(0.4, 1.6, len(doses)), 1)
            noise = rng.normal(1, 0.06) * rng.normal(1, cv, len(doses)) * wild
            names = np.where(doses > 0, f"C-{number}", "DMSO")
            part = {"compound": names, "concentration_nM": doses, "Station": station}
            parts.append(pd.DataFrame(part | {"RLU": 50_000 * gain * left * noise}))
    return pd.concat(parts, ignore_index=True)


def stops(table: pd.DataFrame) -> bool:
    try:
        hookfit.read(table)
    except hookfit.InputError as error:
        if "unused column" not in str(error):
            raise
        return True
    return False


def main(tables: int = 25) -> None:
    rng, rows = np.random.default_rng(SEED), []
    for hidden, compounds, wells, cv in product(HIDDEN, (1, 12), (1, 2), (0.03, 0.08)):
        count = tables * (3 if hidden == "nothing" else 1)
        stopped = [stops(simulate_table(rng, compounds, wells, cv, hidden)) for _ in range(count)]
        design = {"Compounds": compounds, "Wells a dose and value": wells, "CV": cv}
        rows.append({"Hidden": hidden, **design, "Tables": count, "Stopped": np.mean(stopped)})
    write_table("unused_columns", pd.DataFrame(rows).round(3), seed=SEED)
