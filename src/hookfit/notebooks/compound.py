"""The compound that a chapter about one compound fits."""

from dataclasses import replace

lazy import numpy as np

from hookfit.errors import InputError
from hookfit.notebooks.prose import unavailable
lazy from hookfit import datasets
lazy from hookfit.assay import read
lazy from hookfit.curves import Curve
lazy from hookfit.design import merge_runs
lazy from hookfit.simulate import Noise, Truth, measure, ternary

AUTHORS = "The authors' compound"


def one_compound(
    data: str = "", *, compound: str = "", seed: int = 1, **options: str
) -> tuple[Curve, bool]:
    """A curve with its runs merged, and whether it is the authors' own.

    It is `compound` (by default the first) in the file `data`, read with those of `options` that
    are not empty. With no file it is the authors' compound, or a simulated one under a banner.
    """
    options = {name: value for name, value in options.items() if value}
    if data:
        curves = merge_runs(read(data, **options).curves())  # type: ignore[arg-type]
        for curve in curves:
            if compound in ("", curve.compound):
                return curve, False
        names = ", ".join(repr(curve.compound) for curve in curves[:20])
        raise InputError(f"{data} has no compound {compound!r}. It has {names}.")
    if unused := [*options, *(["compound"] if compound else [])]:
        raise InputError(f"{unused[0]} describes a file of your own; name that file in data.")
    try:
        wells, controls = datasets.paper_compound()
    except datasets.DataUnavailable as error:
        unavailable(
            error, "This page uses a simulated compound, and reproduces no published value."
        )
        return _simulated_hook(seed), False
    (curve,) = read(wells, controls=controls, unit="uM", response="change").curves()
    return replace(curve, compound=AUTHORS), True


def _simulated_hook(seed: int) -> Curve:
    truth = Truth("full hook", ternary(80, -6.0, 1.3, 2.0))
    noise, rng = Noise(sd=6, floor=0.5, shared=0.4), np.random.default_rng(seed)
    return measure(truth, noise, rng, controls=64, compound="Simulated compound")
