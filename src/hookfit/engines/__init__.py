"""The samplers: Stan runs every model and is the reference; the fast engine needs no compiler."""

from hookfit.engines.base import Engine
from hookfit.errors import InputError
from hookfit.settings import EngineName
lazy from hookfit.engines.fast import sample as sample_fast
lazy from hookfit.engines.stan import sample as sample_stan

FAST_MODELS = ("screen", "paper")


def choose_engine(model: str, engine: EngineName | None) -> EngineName:
    """The engine asked for, if it runs the model; by default the fastest that does."""
    if model in FAST_MODELS:
        return engine or "fast"
    if engine == "fast":
        raise InputError(
            f"The fast engine runs only the models {' and '.join(FAST_MODELS)}. "
            f"Use --engine stan for {model}."
        )
    return "stan"


def load_engine(name: EngineName) -> Engine:
    """Import an engine only when it is used: each is slow to import."""
    return sample_fast if name == "fast" else sample_stan
