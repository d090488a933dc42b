"""Effects that something other than the compound would explain as well, and curves that misfit."""

import numpy as np

from hookfit.curves import Array
from hookfit.fitting.calls import window_of
from hookfit.fitting.evidence import Evidence

MOST_DIMMING = 60.0
"""Percent of the signal that a dim row or a bright vehicle can seem to remove."""
LEAST_DOSE_DEPENDENCE = 20.0
"""Points by which a curve must change over the doses tested to be more than a level."""
BEYOND_FLOOR = 20.0
"""Points past the assay's floor that its noise and the error of its controls do not explain."""
LEAST_MISFIT = 15.0
_FLAT_START = 5.0
"""Points by which a curve may change over its three lowest doses and still begin level."""


def seconded_effect(evidence: Evidence, baseline: float, deepest: int) -> float:
    """The fall that the wells show around the `deepest` dose, without the one that shows most.

    It is the largest mean, clear of the noise, over a stretch of doses that comes next to that one;
    or the fall of the next strongest well there, if that shows over half as much.
    """
    index, falls = evidence.curve.dose_index, baseline - evidence.wells
    near = np.where(abs(index - deepest) <= 1, falls, -np.inf)
    runner_up, strongest = np.argsort(near)[-2:]
    kept = np.arange(len(falls)) != strongest
    doses = len(evidence.levels)
    totals, counts = (
        np.cumsum([0, *np.bincount(index[kept], weights, doses)]) for weights in (falls[kept], None)
    )
    starts, stops = np.ogrid[: min(deepest + 2, doses), max(deepest, 1) : doses + 1]
    wells = counts[stops] - counts[starts]
    means = (totals[stops] - totals[starts]) / np.maximum(wells, 1)
    is_clear = means * np.sqrt(wells.clip(0)) > 2.5 * evidence.noise
    is_matched = near[runner_up] > falls[strongest] / 2
    return float(means[is_clear].max(initial=near[runner_up] if is_matched else 0.0))


def _could_be_dimming(evidence: Evidence, level: float) -> bool:
    """A rise is judged as the fall of the same fold."""
    fold = 1 + evidence.curve.orientation * level / 100
    return min(fold, 1 / max(fold, 1e-9)) > 1 - MOST_DIMMING / 100


def is_equally_dim(evidence: Evidence, typical: Array, effect: float) -> bool:
    """Whether the `typical` curve is about as far off vehicle at every dose, and not very far."""
    least = float(LEAST_DOSE_DEPENDENCE * evidence.scale(typical.max()))
    least = min(max(least, 3 * float(evidence.errors.mean())), 0.6 * effect)
    return bool(np.ptp(typical) < least) and _could_be_dimming(evidence, float(typical.mean()))


def has_no_onset(evidence: Evidence, typical: Array, effect: float) -> bool:
    """Whether all of a modest effect is there at the lowest dose, whatever follows."""
    return is_equally_dim(evidence, typical[: int(typical.argmin()) + 1], effect)


def starts_dim(evidence: Evidence, at_doses: Array, baseline: float, threshold: float) -> bool:
    """Whether a curve is level over its lowest doses, well off its baseline, and then falls."""
    start, doses = at_doses[0], evidence.curve.doses
    lowest_doses = (doses <= doses[0] + 0.9) | (np.arange(len(doses)) < 3)
    return bool(
        np.ptp(at_doses[lowest_doses]) < _FLAT_START * evidence.scale(start)
        and baseline - evidence.levels[:3].max() > threshold
        and start - at_doses.min() > threshold / 2 * evidence.scale(start)
        and _could_be_dimming(evidence, start)
    )


def passes_floor(evidence: Evidence, typical: Array, floor: float = -100.0) -> bool:
    """Whether a falling curve, and wells with it, go far below this level."""
    lowest = max(typical.min(), evidence.levels.min())
    return evidence.curve.direction == "down" and bool(lowest < floor - BEYOND_FLOOR)


def is_impossible(evidence: Evidence, typical: Array) -> bool:
    """Whether the curve goes far below the level of a well with no signal left.

    Where that is unknown, a weak control may have set −100, but only a real fall gets past it.
    """
    if (floor := evidence.curve.no_signal) is not None:
        return passes_floor(evidence, typical, floor)
    return passes_floor(evidence, typical) and typical[0] < -100


def lone_rebound(evidence: Evidence, at_doses: Array) -> float:
    """The points by which a single well at the top dose rebounds, if no other does."""
    bottom = max(at_doses.min(), evidence.levels[:-1].min())
    before, top = evidence.levels[-2:] - bottom
    least = max(0.25 * window_of(-bottom), 4 * evidence.noise * evidence.scale(bottom))
    is_alone = evidence.counts[-1] == 1 and top > least and before < top / 4
    return float(top) if is_alone else 0.0


def worst_misfit(evidence: Evidence, at_doses: Array) -> tuple[int, float] | None:
    """The dose at which the wells lie furthest from the curve, and by how much, if it is no fluke.

    Two wells must agree, at one dose or at neighbours; or else a third of the doses must be off.
    """
    lowest, highest = evidence.seconded
    # Replicates on both sides of the curve do not count against it.
    gaps = np.minimum(lowest - at_doses, 0) + np.maximum(highest - at_doses, 0)
    scales = evidence.scale(np.minimum(at_doses, evidence.levels))
    # A well that is only a bound agrees with any curve beyond it.
    curve = evidence.curve
    gaps[np.bincount(curve.dose_index, curve.orientation * curve.bound) * gaps < 0] = 0
    least = np.maximum(LEAST_MISFIT * scales, 3 * evidence.errors)
    sides = np.sign(gaps) * (np.abs(gaps) > least)
    counted = (evidence.counts > 1) & (np.abs(gaps) > 1.3 * least)
    counted[1:] |= sides[1:] * sides[:-1] > 0
    if np.count_nonzero(sides) >= max(3, len(sides) / 3):
        counted = sides != 0
    if not counted.any():
        return None
    worst = int(np.where(counted, np.abs(gaps), 0).argmax())
    return worst, float(abs(evidence.levels - at_doses)[worst])
