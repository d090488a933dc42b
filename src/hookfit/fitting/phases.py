"""Curves that are more than one fall and one hook: a rise, a second fall, or two phases."""

from typing import NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.fitting.calls import HOOK_POINTS, window_of
from hookfit.fitting.evidence import Evidence

LEAST_PHASE = 0.15
"""The share of the assay's window that a fall or a rebound must cover to be a phase of its own."""
_ERRORS = 3.0
_PAUSE = 0.35
"""Between two phases, the curve slows to under this share of the slower one's steepest slope."""


class Phase(NamedTuple):
    """The dose (log10 M) for half of a phase, and the points by which it has fallen at its end."""

    log10_dose: float
    fall: float


def moves_wrong_way(evidence: Evidence, threshold: float) -> bool:
    """Whether the wells move against the assay's direction, which a model of falls cannot show.

    Two neighbouring doses must agree, or the replicates of one, so that a stray well is not enough.
    """
    levels, (_, highest) = evidence.levels, evidence.seconded
    # A plate row can sit one threshold off vehicle from its first dose, but hardly two.
    start = np.clip(min(levels[0], levels[:2].mean()), 0, threshold)
    errors = evidence.errors / evidence.scale(levels)
    rises = highest - start
    is_held = np.minimum(rises[1:], rises[:-1]) > threshold
    is_clear = levels[1:] + levels[:-1] > 4 * np.hypot(errors[1:], errors[:-1])
    least = np.maximum(threshold, _ERRORS * errors)
    is_replicated = (evidence.counts > 1) & (rises > 1.5 * least)
    rises_at_top = rises[-1] > 2 * least[-1] and rises[-2] > least[-2] / 2
    return bool((is_held & is_clear).any() or is_replicated.any() or rises_at_top)


def end_of_hook(evidence: Evidence, fitted: Array, threshold: float) -> int | None:
    """Where a curve falls, rebounds and then falls again: the dose at the top of that rebound.

    `fitted` is the fall at each dose. It must have followed the first phase, but the rebound may
    show in it or only in the wells.
    """
    window = float(window_of(fitted.max()))
    before, after = np.maximum.accumulate(fitted), np.maximum.accumulate(fitted[::-1])[::-1]
    is_hook = (before >= threshold) & (before - fitted >= HOOK_POINTS / 100 * window)
    is_hook &= (after > before) & (after - fitted >= LEAST_PHASE * window)
    if is_hook.any():
        return int(np.where(is_hook, fitted, np.inf).argmin())
    tops = [top for top in range(2, len(fitted) - 1) if before[top] >= threshold]
    tops = [top for top in tops if _wells_turn_at(top, evidence, fitted, threshold)]
    return max(tops, key=lambda top: evidence.levels[top], default=None)


def _wells_turn_at(top: int, evidence: Evidence, fitted: Array, threshold: float) -> bool:
    """Whether the wells fall before this dose, rebound to it and fall after it, beyond noise."""
    levels, errors, (lowest, highest) = evidence.levels, evidence.errors, evidence.seconded
    least = LEAST_PHASE * window_of(-levels.min())
    first, second = int(levels[:top].argmin()), top + 1 + int(levels[top + 1 :].argmin())
    rebound, fall = (
        (levels[top] - levels[bottom]) / np.hypot(errors[top], errors[bottom])
        for bottom in (first, second)
    )
    if fall < _ERRORS or (rebound < _ERRORS and fitted[first] - fitted[top] < least):
        return False
    if fitted[first] < threshold or highest[top] - max(lowest[first], levels[second]) < least:
        return False
    # One stray well is no rebound: a neighbour must share in it, or the dose's replicates.
    beside = levels[[top - 1, top + 1]].max() - levels[first]
    is_replicated = evidence.counts[top] > 1 and highest[top] - levels[first] > 1.5 * least
    return bool(is_replicated or beside > (levels[top] - levels[first]) / 3)


def first_of_two_phases(grid: Array, fall: Array) -> Phase | None:
    """The first phase of a `fall` from the baseline that pauses, and then goes on."""
    fall = fall[: int(fall.argmax()) + 1]
    if len(fall) < 3:
        return None
    slopes, least = np.gradient(fall), LEAST_PHASE * window_of(fall[-1])
    steepest_before = np.maximum.accumulate(slopes)
    steepest_after = np.maximum.accumulate(slopes[::-1])[::-1]
    is_pause = slopes < _PAUSE * np.minimum(steepest_before, steepest_after)
    is_pause &= (fall > least) & (fall < fall[-1] - least)
    if not is_pause.any():
        return None
    pause = int(np.where(is_pause, np.abs(slopes), np.inf).argmin())
    return Phase(float(grid[np.argmax(fall >= fall[pause] / 2)]), float(fall[pause]))
