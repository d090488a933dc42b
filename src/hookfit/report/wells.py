"""Each compound's wells, as its drawings need them."""

from typing import NamedTuple

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.report.markup import anchor_of
from hookfit.wording import Row
lazy from hookfit.results.results import Results

Key = tuple[str, ...]
"""A compound's name, then its `by` values."""


class Wells(NamedTuple):
    """A compound's wells in all runs. Text is empty where it is not known."""

    log10_conc: Array
    response: Array
    bound: np.ndarray
    run: np.ndarray
    plate: np.ndarray
    well: np.ndarray
    left_out: np.ndarray
    controls: Array

    @property
    def used(self) -> np.ndarray:
        return (self.left_out == "") & np.isfinite(self.log10_conc + self.response)


def plate_anchor(plate: str, run: str, group: Row) -> str:
    names = {"plate": plate, "run": run} if run else {"plate": plate}
    return anchor_of([*names.items(), *group.items()])


class WellIndex:
    """The wells that each fit used, and those that the assay left out."""

    def __init__(self, results: Results):
        self._curves: dict[Key, list[Curve]] = {}
        for curve in results.curves:
            self._curves.setdefault((curve.compound, *dict(curve.group).values()), []).append(curve)
        self._left_out: dict[Key, list[Row]] = {}
        if results.assay:
            for well in results.assay.left_out.query("role == 'sample'").to_dict("records"):
                key = (well["compound"], *(well[column] for column in results.by))
                self._left_out.setdefault(key, []).append(well | {"bound": 0})

    def __getitem__(self, key: Key) -> Wells:
        curves, left_out = self._curves[key], self._left_out.get(key, [])

        def column(name: str) -> np.ndarray:
            parts = [np.broadcast_to(getattr(c, name, ""), c.response.shape) for c in curves]
            return np.concatenate([*parts, *([well[name]] for well in left_out)])

        controls = np.sort(np.concatenate([curve.controls for curve in curves]))
        return Wells._make([*map(column, Wells._fields[:-1]), controls])
