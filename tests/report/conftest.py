import numpy as np
import pandas as pd
import pytest

import hookfit
from hookfit.report import write_report
from hookfit.simulate import hill

HOSTILE = [
    "<b>x</b>",
    "=1+1",
    "a/b",
    "$5$",
    "{x}",
    "{{7*7}}",
    "007",
    "1E5",
    "</script><img src=x onerror=alert(1)>",
    "http://example.org/a",
]
TARGETS = ["../$a$ <i>", "{t}"]


def simulated_wells(effects, seed=1, **columns):
    """Plates of eight compounds, each in two rows of ten doses beside a column of vehicle."""
    rng, rows = np.random.default_rng(seed), []
    for number, (name, effect) in enumerate(effects.items()):
        plate = f"{'-'.join(columns.values())}#{number // 8}"
        for row in "ABCDEFGHIJKLMNOP"[number % 8 * 2 :][:2]:
            rows.append(("DMSO", plate, f"{row}1", 0, rng.normal(0, 3)))
            for column, dose in enumerate(np.linspace(-9.5, -5, 10), 2):
                response = rng.normal(-effect(dose), 3)
                rows.append((name, plate, f"{row}{column}", 10 ** (dose + 9), response))
    headings = ["compound", "plate", "well", "concentration_nM", "response"]
    return pd.DataFrame(rows, columns=headings).assign(**columns)


@pytest.fixture(scope="session")
def make_wells():
    return simulated_wells


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """Two targets, one run twice, with bounds either way, flat compounds and a failed one."""
    names = [*HOSTILE, *(f"SIM-{n}" for n in range(14))]
    parts = []
    for seed, (target, run, shift) in enumerate([(0, "1", 0), (0, "2", 0.1), (1, "1", 0.7)]):
        effects = {
            name: hill(0 if name in names[-2:] else 90, log10_dc50 + shift)
            for name, log10_dc50 in zip(names, np.linspace(-10.5, -4.6, len(names)), strict=True)
        }
        effects["few"] = hill(90, -8)
        parts.append(simulated_wells(effects, seed, target=TARGETS[target], run=run))
    wells = pd.concat(parts).query("compound != 'few' or concentration_nM < 2")
    exclude = pd.DataFrame({"plate": [wells["plate"].iloc[0]], "wells": "A5", "reason": "<u>fly"})
    folder = tmp_path_factory.mktemp("report") / "{out} é"
    options = {"response": "change", "by": "target", "exclude": exclude, "reference": "1E5"}
    return hookfit.fit(wells, out=folder, jobs=1, command="hookfit report 'a <b>.csv'", **options)


@pytest.fixture(scope="session")
def report(results):
    (results.folder / "seaborn.py").write_text("raise SystemExit('a stray file was imported')")
    return write_report(results)
