"""Simulated curves whose DC50 and Dmax are known. Nothing here is shared with a model."""

from hookfit.simulate.shapes import (
    HIGHEST,
    LOWEST,
    SHAPES,
    Effect,
    Noise,
    Truth,
    draw_truth,
    hill,
    measure,
    simulate_curves,
    ternary,
)

__all__ = [
    "HIGHEST",
    "LOWEST",
    "SHAPES",
    "Effect",
    "Noise",
    "Truth",
    "draw_truth",
    "hill",
    "measure",
    "simulate_curves",
    "ternary",
]
