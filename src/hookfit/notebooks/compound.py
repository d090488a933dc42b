"""The curves that a notebook takes from a reader's file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy import numpy as np

from hookfit.errors import FitError, InputError
from hookfit.notebooks.prose import banner, listed, unavailable
lazy from hookfit import datasets
lazy from hookfit.assay import read
lazy from hookfit.curves import Curve
lazy from hookfit.design import merge_runs
lazy from hookfit.fitting.fit import check_fittable
lazy from hookfit.simulate import Noise, Truth, measure, ternary

AUTHORS = "The authors' compound"


def one_compound(
    data: str = "", *, compound: str = "", seed: int = 1, **options: Any
) -> tuple[Curve, bool]:
    """A curve with its runs merged, and whether it is the authors' own.

    It is `compound` (by default the first) in the file `data`, read with those of `options` that
    are not empty; a banner names the file's other compounds. With `by`, `A (BRD4)` is compound A
    in that group. With no file it is the authors' compound, or a simulated one under a banner.
    """
    if data:
        return _from_file(data, compound, options), False
    if unused := [name for name, value in (options | {"compound": compound}).items() if value]:
        raise InputError(f"{unused[0]} describes a file of your own; name that file in data.")
    try:
        wells, controls = datasets.paper_compound()
    except datasets.DataUnavailable as error:
        unavailable(
            error, "This page uses a simulated compound, and reproduces no published value."
        )
        return _simulated_hook(seed), False
    (curve,) = read_curves(wells, controls=controls, unit="uM", response="change")
    return replace(curve, compound=AUTHORS), True


def read_curves(data: str | Path, **options: Any) -> list[Curve]:
    """The curves in a file. A notebook's empty parameters count as not given."""
    return read(data, **{name: value for name, value in options.items() if value}).curves()


def fittable(curves: Sequence[Curve]) -> list[Curve]:
    """Those that can be fitted. A banner names the others, each with its reason."""
    kept, reasons = [], []
    for curve in curves:
        try:
            check_fittable(curve)
            kept.append(curve)
        except FitError as error:
            run = f", run {curve.run}" if curve.run else ""
            reasons.append(f"{full_name(curve)}{run}: {error}")
    if not kept:
        raise InputError(f"No compound can be fitted. {'; '.join(reasons[:20])}.")
    if reasons:
        banner("Not fitted", t"{'; '.join(reasons)}.")
    return kept


def full_name(curve: Curve) -> str:
    """The compound and its group: `A (BRD4)`."""
    group = ", ".join(value for _, value in curve.group)
    return f"{curve.compound} ({group})" if group else curve.compound


def choose(curves: Sequence[Curve], name: str) -> Curve:
    """The first curve of that compound, or the one with that full name."""
    for curve in curves:
        if name in (curve.compound, full_name(curve)):
            return curve
    names = ", ".join(repr(full_name(curve)) for curve in curves[:20])
    raise InputError(f"The file has no compound {name!r} that can be fitted. It has {names}.")


def _from_file(data: str, compound: str, options: dict[str, Any]) -> Curve:
    curves = fittable(merge_runs(read_curves(data, **options)))
    chosen = choose(curves, compound) if compound else curves[0]
    notice = t"This page is about {full_name(chosen)}, from {Path(data).name}."
    if others := [full_name(curve) for curve in curves if curve is not chosen]:
        notice += t" For another, set `compound` to {listed(others, 'or')}."
    banner("Your own data", notice)
    return chosen


def _simulated_hook(seed: int) -> Curve:
    truth = Truth("full hook", ternary(80, -6.0, 1.3, 2.0))
    noise, rng = Noise(sd=6, floor=0.5, shared=0.4), np.random.default_rng(seed)
    return measure(truth, noise, rng, controls=64, compound="Simulated compound")
