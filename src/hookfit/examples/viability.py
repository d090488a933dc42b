"""How the example with a viability read is simulated."""

import numpy as np
import pandas as pd

from hookfit.simulate.viability import draw_toxicology, read_twice

_KINDS = frozendict(
    {
        "SIM-DEG-1": "degrader",
        "SIM-DEG-2": "degrader",
        "SIM-DEG-TOX": "degrader that kills",
        "SIM-TOX-1": "killer",
        "SIM-TOX-2": "killer",
        "SIM-INERT": "inert",
    }
)


def viability(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One plate, read for protein (`HiBiT`) and for living cells (`CTF`), and its truth."""
    truths = {name: draw_toxicology(kind, rng) for name, kind in _KINDS.items()}
    wells = read_twice(truths, rng).rename(columns={"protein": "HiBiT", "cells": "CTF"})
    rows = [
        (name, t.kind, t.protein.log10_dc50, t.protein.dmax, t.protein.hook, t.log10_cc50)
        for name, t in truths.items()
    ]
    columns = ["compound", "shape", "log10_dc50", "dmax", "hook", "log10_cc50"]
    return wells, pd.DataFrame(rows, columns=columns).set_index("compound")
