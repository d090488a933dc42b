"""The models that a curve can be fitted with, by the name that `--model` takes."""

from hookfit.errors import InputError
from hookfit.models.base import Model
from hookfit.models.hill import Hill
from hookfit.models.paper import Paper
from hookfit.models.screen import Screen
from hookfit.models.variants import Baselines, Step, ThreePart, VaryingScale

_CLASSES: tuple[type[Model], ...] = (Screen, Paper, Baselines, Step, ThreePart, VaryingScale, Hill)
MODELS = {model.name: model for model in _CLASSES}

__all__ = [
    "MODELS",
    "Baselines",
    "Hill",
    "Model",
    "Paper",
    "Screen",
    "Step",
    "ThreePart",
    "VaryingScale",
    "get_model",
]


def get_model(name: str) -> Model:
    """The model of this name, with its default priors."""
    if name not in MODELS:
        raise InputError(f"model is {name!r}; choose one of {', '.join(MODELS)}.")
    return MODELS[name]()
