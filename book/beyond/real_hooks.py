"""The Ivanov laboratory's hooks as curves, and how five ways of fitting them are scored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import hookfit
from book.common.screens import named_apart
from hookfit import Curve, CurveFit, Settings, datasets
from hookfit.comparison import Method, leave_doses_out
from hookfit.design import merge_runs
from hookfit.models.bells import fit_bell
from hookfit.models.least_squares import fit_least_squares
from hookfit.notebooks import unavailable
from hookfit.notebooks.compound import full_name

OURS = "hookfit"
HOURS = (0.25, 0.5, 1.0, 2.0)
LEAST_EFFECT = 20
"""Points by which both series must fall somewhere, for their curve to be scored."""
FOLDS = 3


class Condition(NamedTuple):
    compound: str
    substrate_nm: int
    hours: float


type Series = dict[Condition, list[Curve]]
"""Each condition's replicate dilution series, each against its own vehicle well."""


def methods(seed: int) -> dict[str, Method]:
    """Ways to fit one curve alone."""
    return {
        OURS: partial(hookfit.fit_curve, settings=Settings(seed=seed)),
        "Sigmoid": lambda curve: fit_least_squares(_with_vehicle(curve)),
        "Masked sigmoid": lambda curve: fit_least_squares(_with_vehicle(curve), mask=True),
        "Gain-loss": lambda curve: fit_bell(_with_vehicle(curve), "gain-loss"),
        "Mechanistic": lambda curve: fit_bell(_with_vehicle(curve), "ternary"),
    }


def learning(series: Series, seed: int) -> Method:
    """hookfit on these series, where each learns from the others of its read and replicate."""
    screens = defaultdict(dict)
    for condition, curves in series.items():
        for curve in curves:
            screens[condition.hours, curve.run][full_name(curve)] = curve
    fits = {}
    for screen in screens.values():
        results = hookfit.fit(named_apart(list(screen.values())), seed=seed, jobs=1)
        fits |= {curve: results.fits(name)[0] for name, curve in screen.items()}
    return fits.__getitem__


def load_wells(instead: str, seed: int) -> tuple[pd.DataFrame, bool]:
    """The wells, and whether they are real. If not, a banner says what is done `instead`."""
    try:
        return datasets.ivanov_fret(), True
    except datasets.DataUnavailable as error:
        unavailable(error, instead)
        return _simulated_wells(np.random.default_rng(seed)), False


def series_at(wells: pd.DataFrame, hours: Iterable[float]) -> Series:
    """The curves of single reads, as if the plate had been read only then."""
    series: Series = {}
    for hour in hours:
        read = wells[wells.time_h == hour].rename(columns={"replicate": "run"})
        read = read.assign(plate=read.plate + "-" + read.run.astype(str)).drop(columns="time_h")
        assay = hookfit.read(
            read, read="acceptor", divide_by="donor", response="signal", by="substrate_nM"
        )
        for curve in assay.curves():
            substrate_nm = int(dict(curve.group)["substrate_nM"])
            series.setdefault(Condition(curve.compound, substrate_nm, hour), []).append(curve)
    return series


def together(series: Series) -> dict[Condition, Curve]:
    """One curve a condition, with its series as replicates."""
    return {condition: merge_runs(curves)[0] for condition, curves in series.items()}


def with_effect(series: Series) -> Series:
    """The conditions that are worth scoring, by a rule that asks no method."""
    return {
        condition: curves
        for condition, curves in series.items()
        if all(curve.response.min() <= -LEAST_EFFECT for curve in curves)
    }


def replicate_gaps(series: Series, methods: Mapping[str, Method]) -> pd.DataFrame:
    """For each condition and method: how far apart its two series are when each is fitted alone."""
    rows = {}
    for (condition, curves), (name, method) in product(series.items(), methods.items()):
        one, other = (_read_off(method, curve) for curve in curves)
        rows[*condition, name] = {
            "dc50_gap": abs(one["log10_dc50"] - other["log10_dc50"]),
            "dmax_gap": abs(one["dmax"] - other["dmax"]),
            "dmax_shortfall": (one["shortfall"] + other["shortfall"]) / 2,
        }
    return _by_condition(rows)


def prediction_errors(series: Series, methods: Mapping[str, Method]) -> pd.DataFrame:
    """For each condition and method: the mean error at hidden doses, before and on the hook."""
    rows = {}
    for condition, curve in together(series).items():
        held_out = leave_doses_out(curve, methods, folds=FOLDS)
        on_hook = held_out.log10_conc > curve.doses[curve.dose_medians.argmin()]
        for name, errors in held_out.error.abs().groupby(held_out.method, sort=False):
            rows[*condition, name] = {
                "all": errors.mean(),
                "onset": errors[~on_hook].mean(),
                "hook": errors[on_hook].mean(),
            }
    return _by_condition(rows)


def against_ours(scores: pd.Series) -> pd.DataFrame:
    """Each method's mean score, its `excess` over hookfit's, and the 95% `margin` of that excess.

    The times of one compound and substrate are reads of the same wells, so they count as one.
    """
    by_wells = scores.unstack("method", sort=False).groupby(["compound", "substrate_nm"]).mean()
    excess = by_wells.sub(by_wells[OURS], axis=0)
    margin = stats.t.ppf(0.975, len(by_wells) - 1) * excess.sem()
    return pd.DataFrame({"mean": by_wells.mean(), "excess": excess.mean(), "margin": margin})


def _with_vehicle(curve: Curve) -> Curve:
    """A series' one vehicle well is 0 by construction, but least squares needs it as an anchor."""
    return replace(curve, controls=np.zeros(len(curve.response) // len(curve.doses)))


def _read_off(method: Method, curve: Curve) -> dict[str, float]:
    """DC50 and Dmax whatever the call, and how far Dmax falls short of the deepest well."""
    fit = method(curve)
    if isinstance(fit, CurveFit):
        log10_dc50, dmax = (np.median(fit.estimates[name]) for name in ("log10_dc50", "dmax"))
    else:
        row = fit.summary(threshold=-np.inf)
        log10_dc50, dmax = np.log10(row["dc50_nm"]) - 9, row["dmax"]
    # No method is charged for how far beyond the tested doses it puts a DC50.
    log10_dc50 = np.clip(log10_dc50, curve.doses[0], curve.doses[-1])
    return {"log10_dc50": log10_dc50, "dmax": dmax, "shortfall": -curve.response.min() - dmax}


def _by_condition(rows: dict[tuple, dict[str, float]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis([*Condition._fields, "method"])


def _simulated_wells(rng: np.random.Generator) -> pd.DataFrame:
    """The same design, with a ratio that decays faster the more ternary complex there is."""
    design = {
        "compound": ["SIM-1", "SIM-2"],
        "substrate_nM": datasets.FRET_SUBSTRATE_NM,
        "replicate": [1, 2],
        "concentration_nM": datasets.FRET_DOSES_NM,
        "time_h": np.arange(0, 6.1, 0.25),
    }
    wells = pd.DataFrame(product(*design.values()), columns=list(design))
    dose, ligase_kd = wells.concentration_nM, wells.compound.map({"SIM-1": 100, "SIM-2": 600})
    complexed = dose * wells.substrate_nM / ((dose + wells.substrate_nM) * (dose + ligase_kd))
    ratio = 0.2 + 0.5 * np.exp(-(0.3 + 4 * complexed) * wells.time_h)
    acceptor = 10_000 * ratio * rng.normal(1, 0.015, len(wells))
    row = dose.map(dict(zip(datasets.FRET_DOSES_NM, "ABCDEFGHIJKL", strict=True)))
    column = wells.groupby(["replicate", "substrate_nM"]).ngroup() + 1
    places = {"plate": wells.compound, "well": row + column.map("{:02}".format)}
    return wells.assign(**places, donor=10_000, acceptor=acceptor)
