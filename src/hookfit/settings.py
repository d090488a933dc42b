"""Everything, other than its wells, that decides a curve's fit."""

from dataclasses import dataclass
from typing import Literal, get_args

from hookfit.errors import InputError

EngineName = Literal["fast", "stan"]
CurveKind = Literal["full", "mean"]

CHAINS = 4


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How curves are fitted.

    Attributes:
        model: A name from `hookfit.models.MODELS`.
        engine: `None` takes the fast engine where the model runs on it, and Stan otherwise.
        curve: `full` draws curves from the conditional distribution; `mean` keeps only its mean,
            as the paper's code does, which makes intervals too narrow.
        seed: With the compound's name, fixes every random number of its fit.
        warmup: Warm-up iterations a chain; `None` leaves it to the engine.
        draws: Draws kept a chain; `None` leaves it to the engine.
        grid_points: Doses at which each drawn curve is evaluated.
        threshold: The effect, in percentage points, that counts as activity.
    """

    model: str = "screen"
    engine: EngineName | None = None
    curve: CurveKind = "full"
    seed: int = 1
    warmup: int | None = None
    draws: int | None = None
    grid_points: int = 128
    threshold: float = 20.0

    def __post_init__(self) -> None:
        for name, choices in (("engine", get_args(EngineName)), ("curve", get_args(CurveKind))):
            value = getattr(self, name)
            if value not in choices and (name, value) != ("engine", None):
                raise InputError(f"{name} is {value!r}; choose one of {', '.join(choices)}.")
        for name, least in (("seed", 0), ("warmup", 50), ("draws", 50), ("grid_points", 16)):
            value = getattr(self, name)
            if value is not None and value < least:
                raise InputError(f"{name} is {value}; give a whole number of at least {least}.")
        if not self.threshold > 0:
            raise InputError(f"threshold is {self.threshold}; give percentage points above 0.")
