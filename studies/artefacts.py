"""Calls, flags and bounds on simulated curves: are artefacts caught, and sound ones spared?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

import hookfit
from hookfit.curves import Array, Curve
from hookfit.simulate import HIGHEST, LOWEST, Effect, Noise, Truth, draw_truth, hill, measure
from hookfit.simulate.plates import CHEMISTRIES, Bench, draw_truths, measure_plates
from hookfit.wording import ENDS, ESTIMATES
from studies.record import write_table

SEED = 1
CURVES = 100
"""Of each kind, with one well a dose and as many with two."""
PLATES = 12
SOUND = ("sigmoid", "steep", "full hook", "partial hook", "still falling", "weak", "flat")
EXPECTED = ("hook", "still growing", "below the lowest dose")
"""The labels of the flags that hooks and bounds get, which are no fault of a curve."""
REACHED = frozendict(saturated=(0.97, 1.0), nearly=(0.8, 0.97), unfinished=(0.35, 0.8))
"""The share of its plateau that a Hill curve has reached at the top dose."""

Case = tuple[Curve, dict[str, float]]
"""A curve, and what is true of it."""
Maker = Callable[[str, np.random.Generator, int], Case]


def _measure(effect: Effect, rng: np.random.Generator, replicates: int) -> Curve:
    return measure(Truth("", effect), Noise.draw(rng), rng, replicates=replicates)


def sound(shape: str, rng: np.random.Generator, replicates: int) -> Case:
    truth = draw_truth(shape, rng)
    doses = np.linspace(LOWEST - 3, HIGHEST + 3, 12001)
    effect, true = truth.effect(doses), {}
    if truth.dmax > 0:
        # An unfinished curve's own slope and doses lie beyond those tested.
        middle = np.argmax(effect >= effect.max() / 2)
        true["hill_slope"] = 4 * np.gradient(effect, doses)[middle] / (np.log(10) * effect.max())
        true["dc90"] = 10 ** (doses[effect >= 90].min(initial=np.inf) + 9)
        true["window"] = 10 ** np.ptp(doses[effect >= 50]) if effect.max() >= 50 else 1.0
    return _measure(truth.effect, rng, replicates), true


def ending(kind: str, rng: np.random.Generator, replicates: int) -> Case:
    """A Hill curve, such as `unfinished up`. A rise is 2- to 50-fold, with a constant CV."""
    how_far, direction = kind.split()
    slope, reached = np.exp(rng.uniform(np.log(0.7), np.log(1.8))), rng.uniform(*REACHED[how_far])
    midpoint = max(HIGHEST - np.log10(reached / (1 - reached)) / slope, LOWEST + 1.5)
    dmax = rng.uniform(50, 95) if direction == "down" else 100 * 50 ** rng.random()
    true = {"dmax": dmax, "dc50": 10 ** (midpoint + 9)}
    if direction == "down":
        return _measure(hill(dmax, midpoint, slope), rng, replicates), true
    noise = replace(Noise.draw(rng), floor=0.0)
    curve = measure(Truth("", hill(-dmax, midpoint, slope)), noise, rng, replicates=replicates)
    return replace(curve, direction="up"), true


def artefact(kind: str, rng: np.random.Generator, replicates: int) -> Case:
    uniform = rng.uniform
    potent = hill(1, uniform(-9.3, -8.5), uniform(0.9, 1.6))
    late = hill(1, HIGHEST - uniform(0.2, 0.5), uniform(2.5, 4))
    depth = uniform(50, 80)
    hook, rise = hill(uniform(0.6, 1), uniform(-6.8, -6.2), 1.3), uniform(40, 80)

    def effect(x: Array) -> Array:
        match kind:
            case "equally dim":
                return np.full_like(x, depth - 25)
            case "impossible":
                return np.full_like(x, depth + 80)
            case "hook, then a second fall":
                return depth * potent(x) * (1 - hook(x)) * (1 - late(x)) + 97 * late(x)
            case "two phases":
                return (depth - 20) * potent(x) * (1 - late(x)) + 97 * late(x)
            case "rise, then a fall":
                return -rise * potent(x) * (1 - late(x + 0.5)) + depth * late(x + 0.5)
        return np.zeros_like(x)

    curve = _measure(effect, rng, replicates)
    if kind == "one wild well":
        response = curve.response.copy()
        response[rng.choice(np.flatnonzero(curve.dose_index == rng.choice([0, 5, 11, 11])))] = -95
        curve = replace(curve, response=response)
    return curve, {}


ARTEFACTS = (
    *("one wild well", "equally dim", "impossible"),
    *("hook, then a second fall", "two phases", "rise, then a fall"),
)


def fit_kinds(make: Maker, kinds: tuple[str, ...], curves: int, seed: int) -> Iterator[dict]:
    """A row for each curve: its kind, summary, flags' labels and `true` values."""
    for kind, replicates in product(kinds, (1, 2)):
        rng = np.random.default_rng([seed, replicates, *kind.encode()])
        cases = {f"simulated {n}": make(kind, rng, replicates) for n in range(curves)}
        named = [replace(curve, compound=name) for name, (curve, _) in cases.items()]
        results = hookfit.fit(named, seed=seed, jobs=1)
        for row, flags in zip(results.summary.to_dict("records"), results.flags, strict=True):
            labels = {flag.label for flag in flags}
            yield (
                row
                | {"kind": kind, "replicates": replicates, "labels": labels}
                | {"true": cases[row["compound"]][1]}
            )


def calls(rows: pd.DataFrame) -> pd.DataFrame:
    """The percent of each kind that is called active, and flagged for more than a hook or bound."""
    shares = rows.assign(
        active=rows.status == "active",
        flagged=[not labels.issubset(EXPECTED) for labels in rows.labels],
        bounded=(rows.dmax_qualifier == ">") | (rows.dc50_qualifier == ">"),
        hooked=rows.p_hook >= 0.5,
    ).groupby(["kind", "replicates"], sort=False)
    return (100 * shares[["active", "flagged", "bounded", "hooked"]].mean()).reset_index()


def statements(rows: pd.DataFrame) -> pd.DataFrame:
    """For each estimate of the active curves: how often its interval, or its bound, is true."""
    found = []
    for row in rows[rows.status == "active"].to_dict("records"):
        for name, true in row["true"].items():
            if row[f"{name}_qualifier"] == "=" and name in ("dc50", "dmax"):
                continue  # its interval is for what the doses tested reach, not for the plateau
            value, low, high = (row[ESTIMATES[name].column + end] for end in ENDS)
            if name == "dc90" and np.isclose(high, 10 ** (HIGHEST + 9), rtol=0.01):
                high = np.inf  # an interval that ends at the top dose is open
            holds = {"=": low <= true <= high, "<": true <= value, ">": true >= value}
            if qualifier := row[f"{name}_qualifier"]:
                form = "interval" if qualifier == "=" else "bound"
                found.append({"estimate": name, "form": form, "true": 100 * holds[qualifier]})
    by = pd.DataFrame(found).groupby(["estimate", "form"]).true
    return by.agg(curves="size", true="mean").reset_index()


def plates(count: int, seed: int) -> pd.DataFrame:
    """Runs of simulated 384-well plates: the percent that fail QC, and of curves with a flag."""
    benches = [(f"clean, {family}", family, Bench()) for family in CHEMISTRIES]
    benches += [(f"gradient of {g:+.0%}", "PROTACs", Bench(gradient=g)) for g in (0.15, -0.15)]
    rows = []
    for name, family, bench in benches:
        rng = np.random.default_rng([seed, *name.encode()])
        truths = draw_truths(family, 16 * count, rng)
        wells = measure_plates([truth.effect for truth in truths], bench, rng)
        results = hookfit.fit(wells, response="signal", seed=seed, jobs=1)
        assert results.assay
        flagged = [any(flag.label not in EXPECTED for flag in flags) for flags in results.flags]
        failed = results.assay.qc.status == "fail"
        rows.append(
            {"plates": name, "failed": 100 * failed.mean(), "flagged": 100 * np.mean(flagged)}
        )
    return pd.DataFrame(rows)


def simulate(curves: int, seed: int) -> pd.DataFrame:
    endings = tuple(map(" ".join, product(REACHED, ("down", "up"))))
    makers = ((sound, SOUND), (ending, endings), (artefact, ARTEFACTS))
    return pd.DataFrame(
        row for make, kinds in makers for row in fit_kinds(make, kinds, curves, seed)
    )


def main() -> None:
    rows = simulate(CURVES, SEED)
    write_table("artefacts", calls(rows), seed=SEED, curves=CURVES)
    write_table("artefacts-bounds", statements(rows), seed=SEED, curves=CURVES)
    write_table("artefacts-plates", plates(PLATES, SEED), seed=SEED, plates=PLATES)
