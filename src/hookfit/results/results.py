"""A fitted screen: its tables, and the stored draws behind them."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import pandas as pd
lazy from matplotlib.figure import Figure

from hookfit.curves import Curve
from hookfit.errors import InputError
from hookfit.flags import Flag
from hookfit.pooling.reproducibility import drift_rows, variation_row
from hookfit.pooling.runs import Group, Pool, pool_groups
from hookfit.ranking import Ranking, rank_draws
from hookfit.results.batches import as_typed, with_annotations
from hookfit.results.display import caveats, readable
from hookfit.results.protocol import PROTOCOLS
from hookfit.results.selectivity import choose_primary, selectivity_table, widen
from hookfit.results.summary import flags_by_row, with_rising_names, without_flag_data
from hookfit.results.toxicity import VIABILITY
from hookfit.store.chunks import FitStore
from hookfit.store.folder import FILES, NOTES, Folder
from hookfit.store.record import ScreenRecord, pack_record, unpack_record
from hookfit.store.spreadsheet import csv_bytes
lazy from hookfit.fitting.fit import CurveFit
lazy from hookfit.kinetics.course import TimeCourse
lazy from hookfit.models.base import Draws
lazy from hookfit.plots import plot_curves, plot_overlay, plot_time_course
lazy from hookfit.results.time_courses import course_of

MAX_PANELS = 12
MAX_GROUPS_ACROSS = 100
_RANK_OPTIONS = (
    "alpha",
    "weights",
    "desirability",
    "min_dmax",
    "scale",
    "threshold",
    "seed",
    "trust_inconclusive",
)


class Results:
    """What `hookfit.fit` and `hookfit.load` return.

    Methods that take `**by` need the value of each `by` column that has several, such as
    `target="KIN1"`.

    Attributes:
        summary: One row a compound and group, as in `summary.csv`.
        runs: One row a curve: each run's own estimates and diagnostics.
        named_summary: `summary` with each batch of a compound that has several under a name of
            its own, such as `A-1 (batch 02)`. The methods take those names.
        named_runs: The same for `runs`.
        annotations: The user's own columns in `summary`, such as `batch` and `SMILES`.
        assay: The wells and plate QC; `None` when curves were given directly.
        curves: Every curve, fitted or not, in the order of `runs`.
        settings: How they were fitted.
        provenance: Input hashes, settings, versions, and the command if there was one.
        folder: Where the results are stored; `None` until they are.
    """

    def __init__(self, record: ScreenRecord, store: FitStore, folder: Path | None = None):
        self._record, self._store, self.folder = record, store, folder
        self._overwrite = False
        self.named_summary = with_annotations(without_flag_data(record.summary), record.assay)
        self.named_runs = without_flag_data(record.runs)
        self.annotations = tuple(name for name in self.named_summary if name not in record.summary)
        self.summary = as_typed(self.named_summary, record.assay)
        self.runs = as_typed(self.named_runs, record.assay)
        self.assay, self.curves = record.assay, record.curves
        self.settings, self.provenance = record.settings, record.provenance
        self.alpha, self.reference = record.analysis.alpha, record.analysis.reference
        self.min_dmax = record.analysis.min_dmax
        self.by = tuple(dict(self.curves[0].group))
        self.direction = self.curves[0].direction

    @cached_property
    def _pools(self) -> dict[Group, Pool]:
        keys, store = self._record.keys, self._store
        return pool_groups(
            self.curves,
            self._record.runs,
            lambda at: store.estimates(keys[at]),
            self.settings.seed,
            self._record.run_priors,
        )

    def part(self, name: str) -> Results:
        """Further curves of the same wells, such as a viability read's, as results of their own."""
        if name not in self._record.parts:
            there = ", ".join(map(repr, self._record.parts)) or "none"
            raise InputError(f"These results have no part {name!r}. They have: {there}.")
        return Results(self._record.parts[name], self._store)

    @cached_property
    def references(self) -> frozenset[str]:
        """The names of all the reference's batches. Others are compared with `reference` itself."""
        parents = {c.compound: c.batch_of[:1] or (c.compound,) for c in self.curves}
        wanted = parents.get(self.reference or "")
        return frozenset(name for name, parent in parents.items() if parent == wanted)

    @property
    def groups(self) -> list[dict[str, str]]:
        """Each combination of `by` values, as keywords for the other methods."""
        return [dict(group) for group in self._pools]

    @property
    def notes(self) -> list[str]:
        """The response scale, what was read, and what the intervals do and do not carry."""
        read = [self.assay.scale, *self.assay.notes] if self.assay else []
        return [*filter(None, read), *caveats(self._pools, self.direction)]

    @cached_property
    def flags(self) -> list[tuple[Flag, ...]]:
        """For each row of `summary`, its flags as data: each has a `kind` and `figures`."""
        return flags_by_row(self._record.summary)

    @cached_property
    def run_flags(self) -> list[tuple[Flag, ...]]:
        """The same for each row of `runs`."""
        return flags_by_row(self._record.runs)

    def posteriors(self, /, **by: object) -> Pool:
        """A mapping from each fitted compound of a group to its draws, read when asked for."""
        wanted = {(column, str(value)) for column, value in by.items()}
        found = [pool for group, pool in self._pools.items() if wanted <= set(group)]
        if len(found) != 1:
            if not self.by:
                raise InputError(f"Unknown keyword {', '.join(by)}: there are no `by` columns.")
            choices = [", ".join(f"{k}={v!r}" for k, v in group) for group in self._pools]
            raise InputError(f"Name one group by keyword: {' or '.join(choices[:20])}.")
        return found[0]

    def _pool_of(self, compound: str, by: dict[str, object]) -> Pool:
        pool = self.posteriors(**by)
        if compound in pool:
            return pool
        rows = self._rows(by)
        if len(failed := rows[rows["compound"] == compound]):
            raise InputError(f"{compound!r} has no fit ({failed['flags'].iloc[0]}).")
        raise unknown_compound(compound, list(pool))

    def _rows(self, by: dict[str, object]) -> pd.DataFrame:
        rows = self._record.summary
        for column, value in by.items():
            rows = rows[rows[column] == str(value)]
        return rows

    def draws(self, compound: str, /, **by: object) -> Draws:
        """A compound's estimates (chain, draw), pooled over its runs."""
        return self._pool_of(compound, by)[compound]

    def fits(self, compound: str, /, **by: object) -> list[CurveFit]:
        """A compound's fit in each run, for plots, predictions and `to_arviz()`."""
        pool = self._pool_of(compound, by)
        return [
            self._store.fit(self._record.keys[pool.table.index[at]], pool.curves[at], self.settings)
            for at in pool.positions[compound]
        ]

    def viability(self, compound: str, /, **by: object) -> pd.DataFrame | None:
        """A compound's `viability` (percent of vehicle) by `log10_conc` and `run`, or None."""
        if VIABILITY not in self._record.parts:
            return None
        wanted = {(column, str(value)) for column, value in by.items()}
        wells = [
            (dose, 100 + response, curve.run)
            for curve in self._viability_curves.get(compound, ())
            if wanted <= set(curve.group)
            for dose, response in zip(curve.log10_conc, curve.response, strict=True)
        ]
        return pd.DataFrame(wells, columns=["log10_conc", "viability", "run"])

    @cached_property
    def _viability_curves(self) -> dict[str, list[Curve]]:
        curves: dict[str, list[Curve]] = {}
        for curve in self._record.parts[VIABILITY].curves:
            curves.setdefault(curve.compound, []).append(curve)
        return curves

    def rank(self, /, **keywords: Any) -> Ranking:
        """Rank one group again, with no refit.

        Takes `alpha`, `weights` or `desirability` and the other options of
        `hookfit.ranking.rank_draws`, and the group's `by` values.
        """
        given = (keywords.keys() & _RANK_OPTIONS) - set(self.by)
        options = {name: keywords.pop(name) for name in given}
        if all(options.get(name) is None for name in _RANK_OPTIONS[:3]):
            options["alpha"] = self.alpha
        usual: dict[str, Any] = {
            "threshold": self.settings.threshold,
            "seed": self.settings.seed,
            "min_dmax": self.min_dmax,
        }
        return rank_draws(self.posteriors(**keywords), direction=self.direction, **usual | options)

    def plot(self, /, *compounds: str, **by: object) -> Figure:
        """A panel for each named compound; by default for the best dozen of the groups chosen."""
        if by.keys() - set(self.by):
            self.posteriors(**by)
        rows = self._rows(by).dropna(subset="rank").sort_values("rank", kind="stable")
        rows = rows.to_dict("records")
        panels = [row for name in compounds for row in rows if row["compound"] == name]
        for name in set(compounds) - {row["compound"] for row in panels}:
            self._pool_of(name, self.groups[0] | by)
        if not (panels := panels or rows[:MAX_PANELS]):
            raise InputError("There is no fitted curve to plot; see the flags in the summary.")
        groups = [{name: row[name] for name in self.by} for row in panels]
        fits = [self.fits(row["compound"], **g) for row, g in zip(panels, groups, strict=True)]
        cells = [
            self.viability(row["compound"], **g) for row, g in zip(panels, groups, strict=True)
        ]
        return plot_curves(fits, summaries=panels, viabilities=cells)

    def overlay(self, /, *compounds: str, **by: object) -> Figure:
        """The compounds' curves on one pair of axes, in every group that `by` leaves open."""
        if not compounds:
            raise InputError("Name the compounds to overlay, as in results.overlay('A-1').")
        wanted = {(column, str(value)) for column, value in by.items()}
        groups: list[dict[str, Any]] = [
            dict(group) for group in self._pools if wanted <= set(group)
        ]
        fits = {}
        for name in compounds:
            found = [group for group in groups if name in self.posteriors(**group)]
            for group in found or [groups[0] if groups else by]:
                conditions = [value for column, value in group.items() if column not in by]
                label = " · ".join(
                    conditions if len(compounds) == 1 and conditions else [name, *conditions]
                )
                fits[label] = self.fits(name, **group)
        title = [*compounds, *by.values()] if len(compounds) == 1 else by.values()
        return cast(Figure, plot_overlay(fits, title=" · ".join(map(str, title))).figure)

    @property
    def times(self) -> pd.DataFrame:
        """For a time course, a row for each compound and `time_h`, as in `times.csv`."""
        return self._record.tables.get("times", pd.DataFrame()).copy()

    def time_course(self, compound: str, /, **by: object) -> TimeCourse:
        """A compound's reads, rates and estimates at each time, for `hookfit.plots`."""
        self._pool_of(compound, by)
        rows = self._rows(by)
        return course_of(self, rows[rows["compound"] == compound].to_dict("records")[0])

    def plot_time_course(self, compound: str, /, **by: object) -> Figure:
        """Its traces, its map of time and dose, its rates, and its DC50 and Dmax over time."""
        return plot_time_course(self.time_course(compound, **by))

    @cached_property
    def variation(self) -> pd.DataFrame:
        """For each group with several runs: between-run SDs and the minimum significant ratio."""
        pools = self._pools.items()
        return pd.DataFrame(dict(g) | variation_row(p) for g, p in pools if len(p.runs) > 1)

    @cached_property
    def drift(self) -> pd.DataFrame:
        """For each of those groups' runs: the shift of all compounds, and of the reference."""
        return pd.DataFrame(
            dict(group) | row
            for group, pool in self._pools.items()
            if len(pool.runs) > 1
            for row in drift_rows(pool, self.reference)
        )

    @property
    def learnt(self) -> pd.DataFrame:
        """What the model learnt from each run and group, as in `learnt.csv`; empty if nothing."""
        return self._record.tables.get("learnt", pd.DataFrame())

    def selectivity(
        self, primary: str | None = None, *, across: str | None = None, wide: bool = False
    ) -> pd.DataFrame:
        """Each compound's DC50 and Dmax in each group, against those on the `primary` target.

        `across` names the `by` column to compare; the others are held equal. `wide` gives one row
        a compound, with targets across.
        """
        if primary is None and across is None:
            primary = self._record.analysis.primary
        across, primary = choose_primary(list(self._pools), primary, across)
        table = selectivity_table(self._record.summary, self._pools, across, primary)
        table = with_rising_names(table) if self.direction == "up" else table
        return widen(table, self.by, across) if wide else table

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that has something to say, by the name of its CSV file."""
        tables = {"summary": self.named_summary}
        if len(self.runs) > len(tables["summary"]) or len(self.variation):
            tables |= {"runs": self._record.runs, "variation": self.variation, "drift": self.drift}
        if len(self._pools) > 1:
            tables["selectivity"] = self.selectivity(wide=len(self._pools) <= MAX_GROUPS_ACROSS)
        tables |= self._record.tables
        if self.assay:
            wells = self.assay.wells
            tables |= {"plate_qc": self.assay.qc, "left_out": wells[wells["left_out"] != ""]}
        return {
            name: as_typed(without_flag_data(table), self.assay)
            for name, table in tables.items()
            if len(table)
        }

    def save(self, folder: str | Path, *, overwrite: bool = False) -> Path:
        """Store tables and draws for `hookfit.load`. Other results there need `overwrite`."""
        with Folder(folder, overwrite=overwrite).claiming(self._record.request, FILES) as target:
            self._store = self._store.copy_to(target.draws)
            self.__dict__.pop("_pools", None)
            self.write_into(target)
        return target.path

    def write_into(self, target: Folder, protocol: str = "") -> None:
        """Finish a folder that is locked, claimed and holds the draws."""
        tables = {f"{name}.csv": csv_bytes(table) for name, table in self.tables().items()}
        tables[NOTES] = "".join(f"{line}\n" for line in (self.headline, *self.notes)).encode()
        # A protocol that its owner wrote or edited in this folder stays as it is.
        if protocol and (name := next(filter(target.is_replaceable, PROTOCOLS), None)):
            tables[name] = protocol.encode()
        files = self._store.files
        target.finish(pack_record(self._record, files), tables, files.values(), self.provenance)
        self.folder, self._overwrite = target.path, target.overwrite

    @contextmanager
    def adding_files(self) -> Iterator[Path]:
        """An empty directory, whose files move into the results' folder if all goes well."""
        if self.folder is None:
            raise InputError("These results have no folder yet: call save(folder) first.")
        with Folder(self.folder, overwrite=self._overwrite).writing() as target:
            if not target.holds(self._record.request):
                raise InputError(
                    f"The results in {self.folder} have been replaced; load them again."
                )
            with target.staging() as staging:
                yield staging
                target.publish(staging)

    @property
    def headline(self) -> str:
        """How many compounds had each call, and the method."""
        counts = self._record.summary["status"].value_counts().sort_index()
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        return f"{statuses} ({self.settings.model} model; ranked with α = {self.alpha:.3g})"

    def __repr__(self) -> str:
        table = readable(self._record.summary.head(20), self.by, self.direction)
        return f"{self.headline}\n{table.to_string(index=False, max_colwidth=60)}"

    def _repr_html_(self) -> str:
        table = readable(self._record.summary.head(20), self.by, self.direction)
        more = [f"The first 20 of {len(self.summary):,} rows."] if len(self.summary) > 20 else []
        notes = "".join(f"<p><small>{html.escape(note)}</small></p>" for note in more + self.notes)
        with pd.option_context("display.max_colwidth", None):
            body = f"<p>{html.escape(self.headline)}</p>{table.to_html(index=False)}{notes}"
        # MathJax would otherwise typeset a name such as $5$.
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def unknown_compound(name: str, known: list[str]) -> InputError:
    """The error for a name that is not among those known, with the nearest that are."""
    if batches := [other for other in known if other.startswith(f"{name} (batch ")]:
        return InputError(
            f"{name!r} has several batches. Name one: {' or '.join(map(repr, batches))}."
        )
    near = get_close_matches(str(name), known, cutoff=0.4)
    hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    return InputError(f"There is no compound named {name!r}.{hint}")


def load(folder: str | Path) -> Results:
    """Reopen stored results, for tables, ranks, plots and ArviZ data with no refit."""
    source = Folder(folder)
    record, files = unpack_record(source.screen)
    return Results(record, FitStore(source.draws, files), source.path)
