"""The curves that a chapter on single compounds works with."""

import numpy as np

from hookfit import assay, datasets, examples, simulate
from hookfit.curves import Curve
from hookfit.design import merge_runs
from hookfit.errors import InputError
from hookfit.notebooks.prose import simulated, unavailable

SYMBOLS = {
    "mu": "μ",
    "sigma": "σ",
    "sigma_rep": "σ_rep",
    "rho": "ρ",
    "eta": "η",
    "nu": "ν",
    "g": "g",
    "theta": "θ",
}
"""How the paper writes its parameters."""


def one_compound(
    data: str, *, controls: str = "", unit: str = "", response: str = "", compound: str = ""
) -> tuple[Curve, bool]:
    """A compound of the reader's `data`, by default its first, and whether it is the authors'.

    With no `data` it is the authors' compound or, failing that, a simulated one under a banner.
    """
    if data:
        return choose(read_curves(data, controls, unit, response), [compound])[0], False
    try:
        wells, vehicle = datasets.paper_compound()
    except datasets.DataUnavailable as error:
        unavailable(error, "This page uses a simulated compound and reproduces nothing.")
        truth = simulate.Truth("hook", simulate.ternary(80, -6.6, 1.2, 2))
        noise, rng = simulate.Noise(sd=7, floor=0.5, shared=0.3), np.random.default_rng(1)
        return simulate.measure(
            truth, noise, rng, controls=64, compound="Simulated compound"
        ), False
    (curve,) = read_curves(str(wells), str(vehicle), "uM", "change")
    return Curve("The authors' compound", curve.log10_conc, curve.response, curve.controls), True


def some_compounds(
    data: str, names: str, stand_ins: list[str], *, controls: str, unit: str, response: str
) -> list[Curve]:
    """The compounds in `names`, separated by semicolons, from `data` or the simulated nine.

    With no names: the `stand_ins` of the nine, or as many from the top of `data`.
    """
    wanted = [name.strip() for name in names.split(";") if name.strip()]
    if data:
        curves = read_curves(data, controls, unit, response)
        return choose(curves, wanted) if wanted else curves[: len(stand_ins)]
    simulated("The compounds are simulated from the paper's description; its own are not public.")
    return choose(read_curves(str(examples.path("nine-compounds"))), wanted or stand_ins)


def read_curves(data: str, controls: str = "", unit: str = "", response: str = "") -> list[Curve]:
    """One curve a compound, its runs as replicates. Empty options count as not given."""
    wells = assay.read(
        data, controls=controls or None, unit=unit or None, response=response or None
    )
    return merge_runs(wells.curves())


def choose(curves: list[Curve], names: list[str]) -> list[Curve]:
    """The curves of these compounds, where an empty name is the first."""
    by_name = {"": curves[0]} | {curve.compound: curve for curve in curves}
    for name in names:
        if name not in by_name:
            some = ", ".join(curve.compound for curve in curves[:10])
            raise InputError(f"There is no compound {name!r}. The data begin with: {some}.")
    return [by_name[name] for name in names]
