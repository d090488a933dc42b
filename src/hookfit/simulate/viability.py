"""384-well plates that are read twice, for protein and for living cells.

A well's cells are those seeded times the share that survive. Each read counts them with noise and
background of its own, and the protein read also falls with the protein in each cell.
"""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pandas as pd

from hookfit.simulate.shapes import Effect, Truth, hill

KINDS = ("degrader", "killer", "degrader that kills", "essential target", "inert")
DOSES_NM = np.array([10_000, 3160, 1000, 316, 100, 31.6, 10, 3.16, 1, 0.316])
_TESTED = frozendict(lowest=np.log10(DOSES_NM[-1]) - 9, highest=np.log10(DOSES_NM[0]) - 9)
_COMPOUNDS_A_PLATE = 16


class Toxicology(NamedTuple):
    """A compound's kind, the protein that it removes from each cell, and the cells it kills."""

    kind: str
    protein: Truth
    death: Effect

    @property
    def log10_cc50(self) -> float:
        """The first tested dose that kills half of the cells; NaN if none does."""
        doses = np.linspace(_TESTED["lowest"], _TESTED["highest"], 2001)
        is_lethal = self.death(doses) >= 50
        return float(doses[np.argmax(is_lethal)]) if is_lethal.any() else np.nan


def draw_toxicology(
    kind: str, rng: np.random.Generator, margins: tuple[float, float] = (30, 300)
) -> Toxicology:
    """A compound of one of KINDS. A degrader that kills does so at `margins` times its DC50."""
    onset, depth = rng.uniform(-8.5, -7.3), rng.uniform(55, 95)
    fall = hill(0 if kind in ("killer", "inert") else depth, onset, rng.uniform(0.9, 1.4))
    hook = hill(float(rng.choice([0, 0, 0.4])), -5.3)
    protein = Truth(kind, lambda dose: fall(dose) * (1 - hook(dose)), **_TESTED)
    if kind == "essential target":
        return Toxicology(kind, protein, lambda dose: 0.7 * protein.effect(dose))
    lethal = rng.uniform(-8, -5.5) if kind == "killer" else onset + rng.uniform(*np.log10(margins))
    most = rng.uniform(80, 100) if kind in ("killer", "degrader that kills") else 0
    return Toxicology(kind, protein, hill(most, lethal, rng.uniform(1, 3)))


def read_twice(
    compounds: Mapping[str, Toxicology],
    rng: np.random.Generator,
    *,
    read_cv: float = 0.05,
    seeding_cv: float = 0.08,
) -> pd.DataFrame:
    """One row a well, with raw `protein` and `cells` reads.

    Each compound has ten doses in each of two rows. Columns 1, 2 and 23 hold vehicle, and column
    24 no cells. One reading in a hundred is 30% to 60% off.
    """
    rows = []
    log10_conc = np.log10(DOSES_NM) - 9
    for number, (name, truth) in enumerate(compounds.items()):
        plate, place = divmod(number, _COMPOUNDS_A_PLATE)
        left, alive = 1 - truth.protein.effect(log10_conc) / 100, 1 - truth.death(log10_conc) / 100
        contents = [
            (column, name, *well)
            for column, well in enumerate(
                zip(DOSES_NM, left, alive, strict=True), 3 + 10 * (place % 2)
            )
        ]
        if place % 2 == 0:
            contents += [(column, "DMSO", 0.0, 1.0, 1.0) for column in (1, 2, 23)]
            contents.append((24, "no cells", np.nan, 0.0, 0.0))
        for letter in ascii_uppercase[place // 2 * 2 :][:2]:
            rows += [(f"SIM-{plate + 1}", f"{letter}{at:02}", *rest) for at, *rest in contents]
    columns = ["plate", "well", "compound", "concentration_nM", "left", "alive"]
    wells = pd.DataFrame(sorted(rows), columns=columns)

    def noise(cv: float, wild: float = 0.0) -> np.ndarray:
        count = len(wells)
        jumps = rng.choice([-1, 1], count) * rng.uniform(0.3, 0.6, count)
        return np.exp(rng.normal(0, cv, count)) * (1 + np.where(rng.random(count) < wild, jumps, 0))

    cells = wells.pop("alive") * noise(seeding_cv)
    return wells.assign(
        protein=((100_000 * cells * wells.left + 1500) * noise(read_cv, 0.01)).round(),
        cells=((30_000 * cells + 2000) * noise(read_cv, 0.01)).round(),
    ).drop(columns="left")
