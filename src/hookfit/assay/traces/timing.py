"""When a well has done nearly all that it will do, and how much of that it then gives back."""

import numpy as np

from hookfit.curves import Array

NEARLY = 0.95
"""A plateau has no lowest point, so time to Dmax is the time to this share of it."""
_MOST_VEHICLE = 32


def read_timing(hours: Array, effect: Array) -> tuple[Array, Array]:
    """Hours to Dmax and percent recovery, from effects (…, time) that start at 0."""
    most = np.maximum(effect.max(axis=-1, keepdims=True), 1e-6)
    after = np.argmax(effect >= NEARLY * most, axis=-1, keepdims=True).clip(1)
    low, high = (np.take_along_axis(effect, at, axis=-1) for at in (after - 1, after))
    part = ((NEARLY * most - low) / np.maximum(high - low, 1e-9)).clip(0, 1)
    reached = hours[after - 1] + part * (hours[after] - hours[after - 1])
    return reached[..., 0].clip(hours[1]), 100 * (1 - effect[..., -1] / most[..., 0]).clip(0, 1)


def time_wells(hours: Array, traces: Array, vehicle: Array, sign: float) -> dict[str, Array]:
    """Each well's timing, and its SD: that of the same well had it wandered as each vehicle did.

    `traces` and `vehicle` (well, time) start at 1, and `sign` is 1 where the effect is a fall.
    The SD of a time is that of its logarithm.
    """
    reached, recovery = read_timing(hours, sign * (1 - traces))
    wander = vehicle[:_MOST_VEHICLE] if len(vehicle) else np.ones((1, len(hours)))
    wander = np.concatenate([wander, 2 - wander])  # up is as likely as down
    again, recovery_again = read_timing(hours, sign * (1 - traces[:, None] * wander))
    return {
        "time_to_dmax_h": reached,
        "time_to_dmax_sd": _spread(np.log(again / reached[:, None])),
        "recovery": recovery,
        "recovery_sd": _spread(recovery_again - recovery[:, None]),
    }


def _spread(changes: Array) -> Array:
    return np.sqrt(np.mean(changes**2, axis=1))
