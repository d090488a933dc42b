"""Does a viability read tell degraders from compounds that only kill?

The same simulated plates are fitted with `--viability`, again without their no-cell wells, and
from their protein read alone.
"""

import numpy as np
import pandas as pd

import hookfit
from hookfit.simulate.viability import KINDS, Toxicology, draw_toxicology, read_twice
from studies.record import write_table

SEED = 31
CLOSE_MARGINS = (3, 30)
"""A harder kind than the usual one, which kills at 30 to 300 times its DC50."""


def draw_screen(each: int, rng: np.random.Generator) -> dict[str, Toxicology]:
    truths = [draw_toxicology(kind, rng) for kind in KINDS for _ in range(each)]
    close = (draw_toxicology("degrader that kills", rng, CLOSE_MARGINS) for _ in range(each))
    truths += [truth._replace(kind="degrader that kills early") for truth in close]
    return {f"C-{number:04}": truths[at] for number, at in enumerate(rng.permutation(len(truths)))}


def score(summary: pd.DataFrame, truths: dict[str, Toxicology]) -> pd.DataFrame:
    """For each kind: the shares with each status, and those whose estimates are near the truth."""
    known = pd.DataFrame(
        [(t.kind, t.protein.log10_dc50, t.protein.dmax, t.log10_cc50) for t in truths.values()],
        index=list(truths),
        columns=["kind", "log10_dc50", "dmax", "log10_cc50"],
    )
    found = summary.set_index("compound").reindex(columns=["status", "dc50_nm", "dmax", "cc50_nm"])
    found = found.loc[known.index]

    def is_near(name: str) -> pd.Series:
        gap = np.log10(found[f"{name}_nm"]) - 9 - known[f"log10_{name}"]
        return (gap.abs() < np.log10(1.5)).astype(float).where(known[f"log10_{name}"].notna())

    is_right = (found.status == "active") & ((found.dmax - known.dmax).abs() < 8)
    scores = pd.DataFrame(
        {
            "Active": found.status == "active",
            "Toxic": found.status == "toxic",
            "Within 1.5-fold and 8 points": is_near("dc50") * is_right,
        }
    )
    if "cc50_nm" in summary:
        scores["CC50 within 1.5-fold"] = is_near("cc50")
    return scores.groupby(known.kind.rename("Kind")).mean().reset_index()


def main(each: int = 100, jobs: int | None = None) -> None:
    rng = np.random.default_rng(SEED)
    truths = draw_screen(each, rng)
    wells = read_twice(truths, rng)
    arms = {
        "with viability": hookfit.fit(wells, read="protein", viability="cells", jobs=jobs),
        "with viability, no blanks": hookfit.fit(
            wells[wells.compound != "no cells"], read="protein", viability="cells", jobs=jobs
        ),
        "protein alone": hookfit.fit(wells.drop(columns="cells"), read="protein", jobs=jobs),
    }
    tables = {arm: score(results.summary, truths) for arm, results in arms.items()}
    table = pd.concat(tables, names=["Analysis"]).reset_index("Analysis")
    write_table("viability", table.round(3), seed=SEED, compounds_of_each_kind=each)
