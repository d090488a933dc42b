"""Results as the report's sections share them: rows with anchors, groups, and median curves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hookfit.fitting.diagnostics import Convergence
from hookfit.flags import Flag
from hookfit.plots.colours import compound_colours
from hookfit.plots.geometry import Band, Viability, band_of
from hookfit.plots.ranks import nearest_to_first
from hookfit.report.markup import Cell, anchor_of
from hookfit.report.standings import NAMED, Choice, Choices, Standing, Standings, rank_group
from hookfit.report.wells import Key, WellIndex, Wells
from hookfit.wording import Row, terms
lazy from hookfit.results.results import Results

_BAND_POINTS, _BAND_DRAWS = 49, 400


@dataclass(frozen=True, eq=False)
class Group:
    """The compounds that are ranked against each other. With no fit, it has no `standings`."""

    values: dict[str, Any]
    label: str
    summary: pd.DataFrame
    rows: list[dict[str, Any]]
    choices: Choices
    standings: Standings | None

    def standing(self, choice: Choice | None = None) -> Standing:
        """Ranks and chances, by default at the results' own weight and floor."""
        if self.standings is None:
            return Standing(*np.full((len(Standing._fields), len(self.rows)), np.nan))
        return self.standings.at[choice or self.choices.own]

    @cached_property
    def has_contest(self) -> bool:
        """Whether there is an order worth showing: two compounds, and one with an effect."""
        return bool(self.summary["rank"].count() > 1 and self.summary["dc50_nm"].count())

    @property
    def with_effect(self) -> list[str]:
        """The best compounds that have a DC50, as many as a figure names."""
        return self.summary.dropna(subset="dc50_nm")["compound"].head(NAMED).tolist()

    @property
    def ranks_by_alpha(self) -> pd.DataFrame:
        """A row for each fitted compound, and a column for each weight."""
        floor = self.choices.own.floor
        ranks = {alpha: self.standing(Choice(alpha, floor)).rank for alpha in self.choices.alphas}
        return pd.DataFrame(ranks, self.summary["compound"]).dropna()


class ScreenView:
    """What every section is made from."""

    def __init__(self, results: Results):
        self.results = results
        self.by = tuple(results.by)
        self.potency, self.depth = terms(results.direction)
        self.choices = Choices.of(results)
        self.summary, self.run_table = results.named_summary, results.named_runs
        self.annotations = results.annotations
        self.rows: list[dict[str, Any]] = self.summary.to_dict("records")
        self._flags = dict(zip(map(self.key, self.rows), results.flags, strict=True))
        self._wells = WellIndex(results)
        self._bands: dict[Key, list[Band]] = {}

    def key(self, row: Row) -> Key:
        return (row["compound"], *(row[column] for column in self.by))

    def anchor(self, row: Row) -> str:
        """The compound's view, by name; empty for a name that has none, such as a control's."""
        if self.key(row) not in self._flags:
            return ""
        return anchor_of([("compound", row["compound"]), *self.group_of(row).items()])

    def flags(self, row: Row) -> tuple[Flag, ...]:
        """The flags of a row of the summary."""
        return self._flags[self.key(row)]

    def is_reference(self, row: Row) -> bool:
        return row["compound"] in self.results.references

    def group_of(self, row: Row) -> dict[str, str]:
        return {column: row[column] for column in self.by}

    def label(self, row: Row) -> str:
        """A group in words: `target KIN1, time 6 h`."""
        return ", ".join(f"{column.replace('_', ' ')} {row[column]}" for column in self.by)

    def group_cells(self, row: Row, without: str = "") -> dict[str, Cell | str]:
        return {
            f"{c[:1].upper()}{c[1:].replace('_', ' ')} ": Cell(row[c], kind="group")
            for c in self.by
            if c != without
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
        fitted = self.run_table[self.run_table["status"] != "failed"]
        checks = zip(fitted["r_hat"], fitted["ess"], fitted["divergences"], strict=True)
        return fitted.loc[[not Convergence(*check).converged for check in checks]]

    @cached_property
    def groups(self) -> list[Group]:
        """In the order of the summary, so that their rows, end to end, are `rows`."""
        members: dict[Key, list[int]] = {}
        for position, row in enumerate(self.rows):
            members.setdefault(self.key(row)[1:], []).append(position)
        return [self._group(positions) for positions in members.values()]

    def _group(self, positions: list[int]) -> Group:
        rows = [self.rows[position] for position in positions]
        values, names = self.group_of(rows[0]), [row["compound"] for row in rows]
        fitted = any(row["runs"] for row in rows)
        standings = rank_group(self.results, values, names, self.choices) if fitted else None
        summary = self.summary.iloc[positions]
        return Group(values, self.label(values), summary, rows, self.choices, standings)

    @cached_property
    def colours(self) -> dict[str, str]:
        """One colour, in the whole report, for each compound that a figure names."""
        named = (
            [*group.with_effect, *nearest_to_first(group.ranks_by_alpha, NAMED)]
            for group in self.groups
        )
        return compound_colours(*named, reference=self.results.reference)

    @cached_property
    def runs(self) -> dict[Key, list[dict[str, Any]]]:
        """Each compound's rows of `Results.runs`."""
        found: dict[Key, list[dict[str, Any]]] = {}
        for row in self.run_table.to_dict("records"):
            found.setdefault(self.key(row), []).append(row)
        return found

    @cached_property
    def dose_range(self) -> tuple[float, float]:
        """The lowest and highest log10 dose of the whole screen."""
        doses = np.concatenate([curve.doses for curve in self.results.curves])
        doses = doses[np.isfinite(doses)]
        return (float(doses.min()), float(doses.max())) if len(doses) else (-9.0, -6.0)

    def wells(self, row: Row) -> Wells:
        """The compound's wells in every run, with those left out if an assay was read."""
        return self._wells[self.key(row)]

    def viability(self, row: Row) -> Viability | None:
        """The viability read of the compound's wells, if there is one."""
        wells = self.results.viability(row["compound"], **self.group_of(row))
        return None if wells is None or wells.empty else Viability.of(wells)

    def bands(self, row: Row) -> list[Band]:
        """The compound's fitted curves, one a run."""
        key = self.key(row)
        if key not in self._bands:
            fits = self.results.fits(row["compound"], **self.group_of(row)) if row["runs"] else []
            self._bands[key] = [band_of(fit, _BAND_POINTS, _BAND_DRAWS) for fit in fits]
        return self._bands[key]
