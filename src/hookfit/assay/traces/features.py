"""How deep a smooth trace goes, when it gets there, and how much it then gives back.

Wells wander, as the vehicle wells show. What that does to a number is found by reading it again
off the same trace, had it wandered as each vehicle well did. `sign` is 1 for an effect that falls.
"""

import numpy as np

from hookfit.curves import Array

NEARLY = 0.95
"""A plateau has no lowest point, so time to Dmax is the time to this share of it."""
_MOST_VEHICLE = 32


def _wandered(traces: Array, vehicle: Array) -> Array:
    """Each trace (well, time) under the wandering of each vehicle well: (well, vehicle, time)."""
    wander = vehicle[:_MOST_VEHICLE] if len(vehicle) else np.ones_like(traces[:1])
    return traces[:, None] * np.concatenate([wander, 2 - wander])  # up is as likely as down


def read_deepest(traces: Array, is_vehicle: np.ndarray, sign: int) -> Array:
    """Each trace at its deepest, as a share of vehicle.

    The lowest point of a wandering trace is too low, and the more so the flatter it is.
    """
    deepest = (sign * traces).min(axis=-1)
    bias = (sign * _wandered(traces, traces[is_vehicle])).min(axis=-1).mean(axis=1) - deepest
    deepest = sign * (deepest - bias)
    return deepest / np.median(deepest[is_vehicle]) if is_vehicle.any() else deepest


def _read_timing(hours: Array, effect: Array) -> tuple[Array, Array]:
    """Hours to Dmax and percent recovery, from effects (…, time) that start at 0."""
    most = np.maximum(effect.max(axis=-1, keepdims=True), 1e-6)
    after = np.argmax(effect >= NEARLY * most, axis=-1, keepdims=True).clip(1)
    low, high = (np.take_along_axis(effect, at, axis=-1) for at in (after - 1, after))
    part = ((NEARLY * most - low) / np.maximum(high - low, 1e-9)).clip(0, 1)
    reached = hours[after - 1] + part * (hours[after] - hours[after - 1])
    return reached[..., 0].clip(hours[1]), 100 * (1 - effect[..., -1] / most[..., 0]).clip(0, 1)


def time_wells(hours: Array, traces: Array, is_vehicle: np.ndarray, sign: int) -> dict[str, Array]:
    """The timing of traces that start at 1, with SDs. That of a time is of its logarithm."""
    reached, recovery = _read_timing(hours, sign * (1 - traces))
    again, recovery_again = _read_timing(hours, sign * (1 - _wandered(traces, traces[is_vehicle])))
    return {
        "time_to_dmax_h": reached,
        "time_to_dmax_sd": _spread(np.log(again / reached[:, None])),
        "recovery": recovery,
        "recovery_sd": _spread(recovery_again - recovery[:, None]),
    }


def _spread(changes: Array) -> Array:
    return np.sqrt(np.mean(changes**2, axis=1))
