"""Every option of an analysis, gathered from the stages that declare them."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from hookfit.assay.options import ReadOptions
from hookfit.errors import InputError
from hookfit.settings import Analysis, Running, Settings, options_of

STAGES = frozendict(
    {"Reading the files": ReadOptions, "Fitting": Settings, "Ranking": Analysis, "Running": Running}
)
OPTIONS = frozendict(
    (name, declared) for stage in STAGES.values() for name, declared in options_of(stage).items()
)


def check_names(given: Mapping[str, Any], where: str) -> None:
    """Refuse a name that is no option, since a misspelt one would silently do nothing."""
    for name in sorted(given.keys() - OPTIONS.keys()):
        near = get_close_matches(name, OPTIONS, n=1)
        advice = f"Did you mean {near[0]}?" if near else "See help(hookfit.fit)."
        raise InputError(f"{where} has no option {name}. {advice}")


def given_for(stage: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the given options that one stage declares. 1 and 1.0 are the same request."""
    return {
        name: declared.kind(given[name])
        if declared.kind in (int, float) and not declared.repeatable
        else given[name]
        for name, declared in options_of(stage).items()
        if name in given
    }
