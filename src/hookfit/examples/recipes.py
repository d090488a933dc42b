"""How the example files are simulated."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hookfit.curves import Array
from hookfit.examples import PLATE_LIST, PLATE_MAP, READER_FILES, path
from hookfit.examples.time_course import time_course
from hookfit.examples.viability import viability
from hookfit.simulate import HIGHEST, LOWEST, Noise, Truth, draw_truth, hill, measure

SEED = 2021


def _degrader(
    shape: str, dmax: float, log10_onset: float, slope: float, *, loss: float = 0, jump: float = 0
) -> Truth:
    """A Hill curve that loses the share `loss` around 3 µM and makes the share `jump` at 6 nM."""
    onset, step, hook = hill(1 - jump, log10_onset, slope), hill(jump, -8.2, 20), hill(loss, -5.5)

    def outline(dose: Array) -> Array:
        return (onset(dose) + step(dose)) * (1 - hook(dose))

    height = dmax / Truth(shape, outline).dmax
    return Truth(shape, lambda dose: height * outline(dose))


def nine_truths() -> dict[str, Truth]:
    """Curves shaped after the paper's text, in the order of its Table 1 at α = 1 and α = 0."""
    curves = (
        _degrader("moderate hook", 91, -8.42, 1.1, loss=0.3),
        _degrader("jump and an outlier", 99, -7.85, 0.9, jump=0.35),
        _degrader("no plateau", 87, -6.1, 0.55),
        _degrader("deep hook", 88.5, -8.3, 1.1, loss=0.55),
        _degrader("jump", 89.5, -8.1, 0.9, loss=0.12, jump=0.35),
        _degrader("shallow hook", 92, -8.25, 1.0, loss=0.18),
        _degrader("potent but shallow", 72, -8.75, 1.1, loss=0.4),
        _degrader("sigmoid", 95, -7.75, 1.0),
        _degrader("potent and deep", 98, -9.1, 1.1, loss=0.08),
    )
    return {f"Compound {number}": truth for number, truth in enumerate(curves, 1)}


def _nine_compounds(rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, Truth]]:
    """18 doses in two experiments of two replicates, on the paper's scale of 0 to −100."""
    truths, noise = nine_truths(), Noise(sd=5, floor=0.5, shared=0.2)
    doses_nm = np.array([float(f"{nm:.3g}") for nm in np.logspace(LOWEST + 9, HIGHEST + 9, 18)])
    rows = []
    for run in ("1", "2"):
        rows += [("DMSO", run, 0.0, value) for value in rng.normal(0, noise.sd, 32)]
        for name, truth in truths.items():
            response = measure(truth, noise, rng, doses=np.log10(doses_nm) - 9).response
            wells_nm = doses_nm.repeat(2)
            if (name, run) == ("Compound 2", "1"):
                response[np.abs(wells_nm - 1000).argmin()] += 55
            rows += [(name, run, *well) for well in zip(wells_nm, response, strict=True)]
    wells = pd.DataFrame(rows, columns=["compound", "run", "concentration_nM", "response"])
    return wells.round({"response": 1}), truths


def _screen(rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, Truth]]:
    """Two replicate plates: 10 doses a compound, vehicle in column 2, full effect in column 23."""
    doses_nm = np.array([10_000, 3160, 1000, 316, 100, 31.6, 10, 3.16, 1, 0.316])
    log10_conc = np.log10(doses_nm) - 9
    counts = {"sigmoid": 6, "full hook": 4, "partial hook": 4, "flat": 3, "weak": 2}
    counts |= {"steep": 1, "two-step": 1, "still falling": 1, "saturated": 1}
    shapes = rng.permutation([shape for shape, count in counts.items() for _ in range(count)])
    tested = {"lowest": log10_conc[-1], "highest": log10_conc[0]}
    truths = {"SIM-REF": Truth("sigmoid", hill(90, -7.7), **tested)}
    for number, shape in enumerate(shapes, 1):
        truths[f"SIM-{number:03}"] = draw_truth(str(shape), rng, **tested)

    noise, letters = Noise(sd=5, floor=0.4, row_sd=0.025, outliers=0.01), "CDEFGHIJKLMN"
    rows = []
    for plate, brightness in (("SIM-PLATE-1", 21_000), ("SIM-PLATE-2", 18_500)):
        wells = []
        for letter in letters:
            wells.append((f"{letter}02", "DMSO", "vehicle", 0.0, rng.normal(0, noise.sd)))
            wells.append((f"{letter}23", "", "max", np.nan, rng.normal(-100, noise.sd * 0.4)))
        for number, (name, truth) in enumerate(truths.items()):
            letter, first = letters[number // 2], 3 + 10 * (number % 2)
            series = measure(truth, noise, rng, doses=log10_conc, replicates=1).response[::-1]
            for column, (nm, change) in enumerate(zip(doses_nm, series, strict=True), first):
                wells.append((f"{letter}{column:02}", name, "sample", nm, change))
        for *labels, change in sorted(wells):
            rows.append((plate, *labels, round(1500 + brightness * (1 + change / 100))))
    columns = ["plate", "well", "compound", "role", "concentration_nM", "signal"]
    return pd.DataFrame(rows, columns=columns), truths


def _rescue(rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, Truth]]:
    """One degrader under four conditions, each with vehicle wells of its own."""
    effects = {
        "alone": hill(90, -7.8),
        "ligand excess": hill(88, -6.5),
        "MLN4924": hill(38, -7.7),
        "CRBN knock-out": hill(0, -7.8),
    }
    doses_nm = np.array([0.316, 1, 3.16, 10, 31.6, 100, 316, 1000, 3160, 10_000])
    log10_conc, noise = np.log10(doses_nm) - 9, Noise(sd=5, floor=0.4)
    rows, truths = [], {}
    for condition, effect in effects.items():
        truth = Truth("sigmoid", effect, lowest=log10_conc[0], highest=log10_conc[-1])
        truths[f"SIM-PROTAC, {condition}"] = truth
        curve = measure(truth, noise, rng, doses=log10_conc, replicates=3, controls=8)
        wells = [("DMSO", 0.0, change) for change in curve.controls]
        wells += [("SIM-PROTAC", *w) for w in zip(doses_nm.repeat(3), curve.response, strict=True)]
        rows += [(name, condition, nm, round(400 * (100 + change))) for name, nm, change in wells]
    return pd.DataFrame(
        rows, columns=["compound", "cotreatment", "concentration_nM", "signal"]
    ), truths


def _from_the_bench(wells: pd.DataFrame) -> dict[str, str]:
    """Plates that share one map, as a reader's grids, that map, and the run of each."""
    wells = wells.assign(row=wells.well.str[0], column=wells.well.str[1:].astype(int))
    files = {}
    for name, (barcode, plate) in zip(READER_FILES, wells.groupby("plate"), strict=True):
        grid = plate.pivot(index="row", columns="column", values="signal").rename_axis(None)
        preamble = f"Test name: simulated HiBiT screen\nID1: {barcode}\n\nRaw Data (LUM)\n"
        files[name] = preamble + grid.to_csv(lineterminator="\n")
    plate_map = wells[["well", "compound", "role", "concentration_nM"]].drop_duplicates()
    files[PLATE_MAP] = plate_map.to_csv(index=False, lineterminator="\n", float_format="%g")
    runs = wells[["plate"]].drop_duplicates().assign(run=1)
    files[PLATE_LIST] = runs.to_csv(index=False, lineterminator="\n")
    return files


def truth_table(truths: Mapping[str, Truth]) -> pd.DataFrame:
    """True values, a row a compound."""
    rows = [(name, t.shape, t.log10_dc50, t.dmax, t.hook) for name, t in truths.items()]
    columns = ["compound", "shape", "log10_dc50", "dmax", "hook"]
    return pd.DataFrame(rows, columns=columns).set_index("compound")


def simulate_files() -> dict[str, str]:
    """The text of every example file, by its name."""
    files = {}
    for name, recipe in (
        ("screen", _screen),
        ("nine-compounds", _nine_compounds),
        ("rescue", _rescue),
        ("time-course", time_course),
        ("viability", viability),
    ):
        wells, truths = recipe(np.random.default_rng(SEED))
        true_values = (truths if isinstance(truths, pd.DataFrame) else truth_table(truths)).round(3)
        files[path(name).name] = wells.to_csv(index=False, lineterminator="\n", float_format="%g")
        files[path(name, truth=True).name] = true_values.to_csv(lineterminator="\n")
        if name == "screen":
            files |= _from_the_bench(wells)
    return files
