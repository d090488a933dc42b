"""What the ranking's rows can be filtered by."""

import math
from typing import NamedTuple

from hookfit.pooling.runs import natural_key
from hookfit.report.markup import pack_json
from hookfit.report.view import ScreenView
from hookfit.wording import Row, qualifier

_LONGEST_MENU, _LONGEST_CHOICE = 60, 24


class Facet(NamedTuple):
    """Rows have any number of values for it. It is a menu of `choices`, or typed if it has none."""

    label: str
    values: list[list[str]]
    choices: list[str]


class Filters(NamedTuple):
    """`facets` begins with the group's, if there are several groups. `packed` is for the script."""

    facets: list[Facet]
    packed: str


def filters(screen: ScreenView) -> Filters:
    """By group, call, flag, the user's own columns, potency and depth."""
    facets = [
        _facet("Call", [[row["status"]] for row in screen.rows]),
        _facet("Flag", [_flag_labels(screen, row) for row in screen.rows]),
        *(_facet(name, [[row[name]] for row in screen.rows]) for name in screen.annotations),
    ]
    if len(screen.groups) > 1:
        labels = [[group.label] for group in screen.groups for _ in group.rows]
        facets.insert(0, Facet("Show", labels, [group.label for group in screen.groups]))
    data = {
        "facets": [facet.values for facet in facets],
        "dc50": [_known(row, "dc50", "dc50_nm", unless=">") for row in screen.rows],
        "dmax": [_known(row, "dmax", "dmax", unless="<") for row in screen.rows],
    }
    return Filters(facets, pack_json(data))


def _flag_labels(screen: ScreenView, row: Row) -> list[str]:
    labels = [flag.label for flag in screen.flags(row)]
    return ["any flag", *labels] if labels else ["no flag"]


def _facet(label: str, values: list[list[str]]) -> Facet:
    choices = sorted({value for own in values for value in own if value}, key=natural_key)
    fits_a_menu = len(choices) <= _LONGEST_MENU and all(len(c) <= _LONGEST_CHOICE for c in choices)
    return Facet(label, values, choices if fits_a_menu else [])


def _known(row: Row, name: str, column: str, unless: str) -> float | None:
    """None where no limit is known to be met: "> 1 µM" may be under 5 µM, and may not."""
    value = row[column]
    return None if math.isnan(value) or qualifier(row, name) == unless else float(f"{value:.4g}")
