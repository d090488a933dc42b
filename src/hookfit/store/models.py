"""A model as data: its name, priors and constants. Stored fits are redrawn from these."""

from dataclasses import fields, replace
from typing import Any

from hookfit.models import Model, get_model


def model_to_json(model: Model) -> dict[str, Any]:
    described: Any = model
    return {"name": model.name} | {f.name: getattr(model, f.name) for f in fields(described)}


def model_from_json(stored: dict[str, Any]) -> Model:
    default: Any = get_model(stored["name"])
    # Every field must be there: today's default in place of one would silently be another model.
    values = {f.name: _like(getattr(default, f.name), stored[f.name]) for f in fields(default)}
    return replace(default, **values)


def _like(example: Any, value: Any) -> Any:
    """JSON has only lists, where a model has tuples and priors such as `Gamma`."""
    if not isinstance(value, list | tuple):
        return value
    return getattr(example, "_make", tuple)(_like(None, item) for item in value)
