"""Notice doses that were saved as a spreadsheet showed them, to a fixed number of decimals.

10, 3.33, … 0.01, 0.00, 0.00: the lowest doses are then far off, or taken for vehicle.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from hookfit.assay.cells.text import quoted
from hookfit.errors import InputError

_FIXED = re.compile(r"(\d*)(?:[.,](\d+))?")
_PADDED_ZERO = re.compile(r"0[.,]00+")
_FAR_OFF = 1.45  # times the true dose, or that much less
_VISIBLY_OFF = 1.1
_TOP_DOSES = 4  # enough to show the dilution factor
_REMEDY = (
    "Save the doses again with all their digits (in Excel, format the column as General or "
    "Scientific)."
)


class _Series(NamedTuple):
    """A curve's doses, falling, in units of their last decimal place: 0.04 is 4."""

    steps: list[int]
    wells: list[int]
    lowest: str


def check_digits(wells: pd.DataFrame) -> None:
    """Refuse curves whose `typed_dose` has lost digits that matter."""
    used = wells[(wells.left_out == "") & wells.role.isin(["sample", "vehicle"])]
    keys = ["origin", "plate", "compound"]
    curves: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for (*curve, text), count in used.groupby([*keys, "typed_dose"], sort=False).size().items():
        curves[tuple(curve)][text] = count
    verdicts: dict[tuple[tuple[str, int], ...], tuple[str, bool]] = {}
    doubtful = []
    for curve, typed in curves.items():
        if (same := tuple(typed.items())) not in verdicts:
            verdicts[same] = _judge(typed)
        problem, may_hide_doses = verdicts[same]
        if problem:
            first = used[(used[keys] == list(curve)).all(axis=1)].iloc[0]
            raise InputError(
                f"{first.source}: the doses of {quoted(first.compound)} seem to have lost their "
                f'digits: {problem}. {_REMEDY} If they are exact, add the unit to each ("1 nM").'
            )
        if may_hide_doses:
            doubtful.append(curve)
    if doubtful:
        is_doubtful = pd.MultiIndex.from_frame(used[keys]).isin(doubtful)
        _check_zeros(used, is_doubtful, keys)


def _judge(typed: Mapping[str, int]) -> tuple[str, bool]:
    """What is wrong with a curve's doses, if anything, and whether its zeros may be doses."""
    series = _series(typed)
    if series is None or series.steps[-1] > 5:
        return "", False
    steps, error = np.array(series.steps, float), 1.0
    if (ratio := _dilution_factor(steps)) is not None:
        true = steps[0] / ratio ** np.arange(len(steps) + 1)
        if (np.abs(true[:-1] - steps) <= 0.5 + 0.02 * steps).all():
            error = max(true[-2] / steps[-1], steps[-1] / true[-2])
            is_merged = round(true[-1]) == steps[-1] and series.wells[-1] > series.wells[0]
            if is_merged or error > _FAR_OFF:
                wrong = "stands for two doses" if is_merged else f"is {error:.1f} times off"
                return f"in a {ratio:.2g}-fold series, {series.lowest} {wrong}", False
    zeros = [text for text in typed if text and not text.strip("0.,")]
    return "", bool(zeros) and (error > _VISIBLY_OFF or any(map(_PADDED_ZERO.fullmatch, zeros)))


def _series(typed: Mapping[str, int]) -> _Series | None:
    parts = {text: _FIXED.fullmatch(text) for text in typed if text[:1].isdigit()}
    digits = {text: found.groups("") for text, found in parts.items() if found and len(text) < 16}
    if len(digits) < max(len(parts), 2):
        return None
    decimals = max(len(fraction) for _, fraction in digits.values())
    steps = {text: int(a + b.ljust(decimals, "0")) for text, (a, b) in digits.items()}
    counts: Counter[int] = Counter()
    for text, step in steps.items():
        counts[step] += typed[text]
    if not (falling := sorted(filter(None, counts), reverse=True)):
        return None
    lowest = next(text for text, step in steps.items() if step == falling[-1])
    return _Series(falling, [counts[step] for step in falling], lowest)


def _dilution_factor(steps: np.ndarray) -> float | None:
    """That of the doses with two digits or more, if they have one."""
    top = steps[steps >= 10]
    if len(top) < _TOP_DOSES:
        return None
    # The higher doses are the more exact, so the factor comes from those with three digits.
    exact = top[: max((top >= 100).sum(), 2)]
    return float((exact[0] / exact[-1]) ** (1 / (len(exact) - 1)))


def _check_zeros(used: pd.DataFrame, is_doubtful: np.ndarray, keys: list[str]) -> None:
    """Wells at 0.00 are vehicle only if they read alike, and like the plate's other vehicle."""
    is_vehicle = used.role == "vehicle"
    others = used[is_vehicle & ~is_doubtful].groupby(keys[:2]).signal.median()
    for (origin, plate, name), curve in used[is_doubtful].groupby(keys, sort=False):
        zeros, samples = curve[curve.role == "vehicle"], curve[curve.role == "sample"]
        by_dose = samples.groupby("log10_conc").signal
        if zeros.signal.isna().any() or by_dose.ngroups < 2:
            continue
        # As many wells at each end as a dose has, so that one wild well does not decide.
        ordered, size = np.sort(zeros.signal), int(by_dose.size().median())
        levels = [np.median(ordered[:size]), np.median(ordered[-size:])]
        if (origin, plate) in others.index:
            levels.append(others[origin, plate])
        span = np.ptp([*levels, *by_dose.median().dropna()])
        noise = by_dose.std().mean() if size > 1 else by_dose.median().diff().abs().median() / 3
        if np.ptp(levels) > max(0.2 * span, 5 * noise):
            raise InputError(
                f"{zeros.source.iloc[0]}: the doses of {quoted(name)} seem to have lost their "
                f"digits: {len(zeros)} wells have the dose {zeros.typed_dose.iloc[0]} but do not "
                f"all read as vehicle. {_REMEDY} If these wells are vehicle, write DMSO for their "
                "dose."
            )
