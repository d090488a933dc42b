"""Results as the report's sections share them: rows with anchors, groups, and median curves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hookfit.curves import Curve
from hookfit.fitting.diagnostics import Convergence
from hookfit.flags import Flag
from hookfit.plots.geometry import Band, band_of
from hookfit.ranking import Ranking
from hookfit.report.drawings import Wells
from hookfit.report.markup import Cell
from hookfit.wording import Row, terms
lazy from hookfit.results.results import Results

MOST_GROUPS = 48
"""The groups that get figures and a retest plan; the tables cover all."""
_BAND_POINTS, _BAND_DRAWS = 49, 400


@dataclass(frozen=True, eq=False)
class Group:
    """The compounds that are ranked against each other."""

    values: dict[str, Any]
    summary: pd.DataFrame
    ranking: Ranking | None
    label: str

    @cached_property
    def p_best(self) -> pd.Series:
        return pd.Series() if self.ranking is None else self.ranking.p_top(1)

    @cached_property
    def has_contest(self) -> bool:
        """Whether there is an order worth showing: two compounds, and one with an effect."""
        ranked = self.ranking is not None and len(self.ranking) > 1
        return ranked and bool(self.summary["dc50_nm"].notna().any())


class ScreenView:
    """What every section is made from."""

    def __init__(self, results: Results):
        self.results = results
        self.by = tuple(results.by)
        self.potency, self.depth = terms(results.direction)
        self.rows: list[dict[str, Any]] = results.summary.to_dict("records")
        self._anchors = {self.key(row): f"compound-{n}" for n, row in enumerate(self.rows, 1)}
        self._flags = dict(zip(map(self.key, self.rows), results.flags, strict=True))
        self._bands: dict[tuple[str, ...], list[Band]] = {}

    def key(self, row: Row) -> tuple[str, ...]:
        return (row["compound"], *(row[column] for column in self.by))

    def anchor(self, row: Row) -> str:
        """The compound's detail view; empty for a name that has none, such as a control's."""
        return self._anchors.get(self.key(row), "")

    def flags(self, row: Row) -> tuple[Flag, ...]:
        """The flags of a row of the summary."""
        return self._flags[self.key(row)]

    def group_of(self, row: Row) -> dict[str, str]:
        return {column: row[column] for column in self.by}

    def label(self, row: Row) -> str:
        """A group in words: `target KIN1, time 6 h`."""
        return ", ".join(f"{column.replace('_', ' ')} {row[column]}" for column in self.by)

    def group_cells(self, row: Row, without: str = "") -> dict[str, Cell | str]:
        return {
            f"{c[:1].upper()}{c[1:].replace('_', ' ')} ": row[c] for c in self.by if c != without
        }

    def name_cells(self, row: Row, without: str = "") -> dict[str, Cell | str]:
        """The compound, linked to its detail view, and its group."""
        name = Cell(row["compound"], link=self.anchor(row), kind="name")
        return {"Compound": name, **self.group_cells(row, without)}

    @cached_property
    def reading_notes(self) -> list[str]:
        """The response scale and normalisation, then what was read, skipped and assumed."""
        assay = self.results.assay
        return [assay.scale, *assay.notes] if assay else []

    @cached_property
    def single_run(self) -> list[str]:
        """The groups whose intervals cannot carry the variation between runs."""
        return [g.label for g in self.groups if len(self.results.posteriors(**g.values).runs) < 2]

    @cached_property
    def unconverged(self) -> pd.DataFrame:
        """The rows of `Results.runs` whose sampler did not pass its checks."""
        runs = self.results.runs
        fitted = runs[runs["status"] != "failed"]
        checks = zip(fitted["r_hat"], fitted["ess"], fitted["divergences"], strict=True)
        return fitted.loc[[not Convergence(*check).converged for check in checks]]

    @cached_property
    def groups(self) -> list[Group]:
        summary = self.results.summary
        parts = summary.groupby(list(self.by), sort=False) if self.by else [((), summary)]
        groups = []
        for key, rows in parts:
            values = dict(zip(self.by, key, strict=True))
            fitted = (rows["status"] != "failed").any()
            ranking = self.results.rank(**values) if fitted else None
            groups.append(Group(values, rows, ranking, self.label(values)))
        return groups

    @cached_property
    def runs(self) -> dict[tuple[str, ...], list[dict[str, Any]]]:
        """Each compound's rows of `Results.runs`."""
        found: dict[tuple[str, ...], list[dict[str, Any]]] = {}
        for row in self.results.runs.to_dict("records"):
            found.setdefault(self.key(row), []).append(row)
        return found

    @cached_property
    def dose_range(self) -> tuple[float, float]:
        """The lowest and highest log10 dose of the whole screen."""
        doses = np.concatenate([curve.doses for curve in self.results.curves])
        doses = doses[np.isfinite(doses)]
        return (doses.min(), doses.max()) if len(doses) else (-9.0, -6.0)

    @cached_property
    def _curves(self) -> dict[tuple[str, ...], list[Curve]]:
        found: dict[tuple[str, ...], list[Curve]] = {}
        for curve in self.results.curves:
            found.setdefault((curve.compound, *dict(curve.group).values()), []).append(curve)
        return found

    @cached_property
    def _samples(self) -> tuple[dict[tuple[str, ...], list[int]], list[np.ndarray]]:
        """Where each compound's wells are in the assay's table, and the columns of `Wells`."""
        assert self.results.assay
        wells = self.results.assay.wells.query("role == 'sample'")
        positions: dict[tuple[str, ...], list[int]] = {}
        for position, key in enumerate(wells[["compound", *self.by]].to_numpy().tolist()):
            positions.setdefault(tuple(key), []).append(position)
        wells = wells.assign(well=wells["plate"] + " " + wells["well"])
        columns = ("log10_conc", "response", "run", "well", "left_out")
        return positions, [wells[column].to_numpy() for column in columns]

    def wells(self, row: Row) -> Wells:
        """The compound's wells in every run, with those left out if an assay was read."""
        curves = self._curves[self.key(row)]
        controls = np.sort(np.concatenate([curve.controls for curve in curves]))
        if self.results.assay:
            positions, columns = self._samples
            log10_conc, response, run, place, left_out = (
                column[positions.get(self.key(row), [])] for column in columns
            )
        else:
            log10_conc = np.concatenate([curve.log10_conc for curve in curves])
            response = np.concatenate([curve.response for curve in curves])
            run = np.repeat([c.run for c in curves], [len(c.response) for c in curves])
            place = left_out = np.full(len(response), "")
        return Wells(log10_conc, response, run, place, left_out, controls)

    def bands(self, row: Row) -> list[Band]:
        """The compound's fitted curves, one a run."""
        key = self.key(row)
        if key not in self._bands:
            failed = row["status"] == "failed"
            fits = [] if failed else self.results.fits(row["compound"], **self.group_of(row))
            self._bands[key] = [band_of(fit, _BAND_POINTS, _BAND_DRAWS) for fit in fits]
        return self._bands[key]
