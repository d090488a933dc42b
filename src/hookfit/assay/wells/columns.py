"""Judge the columns that no option uses, by their names and by what they do to the wells."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.sheets import is_number
from hookfit.assay.cells.text import each, key, name_key, quoted, some, words
from hookfit.assay.options import ReadOptions
from hookfit.assay.tables.headers import is_about_the_run, is_bystander, is_factor
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.wells.differences import (
    Tolerance,
    controls_set_apart,
    curves_set_apart,
    split_blocks,
)
from hookfit.assay.wells.grouping import TITRATION_DOSES, group_ids
from hookfit.assay.wells.series import REPLICATE_WORDS
from hookfit.errors import InputError

NOTE_WORDS = frozenset(["note", "notes", "comment", "comments", "remark", "remarks"])
_PLATE_WORDS = frozenset(["plate", "plates", "barcode"])
_NOT_THE_ASSAY_PLATE = frozenset(
    ["source", "src", "mother", "stock", "compound", "dilution", "intermediate", "map", "layout"]
)
_POSITION_WORDS = frozenset(["well", "row", "col", "column", "index", "unnamed", "position"])
_OCCASION_WORDS = frozenset(["date", "day", "week", "session", "passage", "batch"])

_BETWEEN_OCCASIONS = Tolerance(points=6)
_BETWEEN_SERIES = Tolerance(points=10, gain=1.25)
_BETWEEN_RUNS = Tolerance(points=25, gain=1.25, least_doses=TITRATION_DOSES)
_VEHICLE_SD_POINTS = 10.0


def unused_columns(wells: pd.DataFrame, by: list[str], options: ReadOptions) -> list[str]:
    """The user's own columns that neither `--by` nor `--ignore-column` names."""
    ignored = {key(name) for name in options.ignore_columns}
    return [n for n in wells if n.startswith(EXTRA) and n not in by and key(n) not in ignored]


def adopt_plate_column(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> pd.DataFrame:
    """Take a column such as "Destination Plate" as the plate, if it places the vehicle too."""
    used = wells[wells.left_out == ""]
    for column in unused_columns(wells, by, inputs.options) if _lacks_plates(wells, inputs) else ():
        found = set(words(column))
        if not found & _PLATE_WORDS or found & (_NOT_THE_ASSAY_PLATE | _POSITION_WORDS):
            continue
        plates, of_vehicle = (set(used[column][used.role == r]) for r in ("sample", "vehicle"))
        if len(plates) > 1 and plates & of_vehicle and "" not in plates | of_vehicle:
            inputs.notes.append(f"Took {quoted(column.removeprefix(EXTRA))} as the plate.")
            plate = (wells.plate + " " + wells[column]).str.strip().astype(object)
            return wells.assign(plate=plate).drop(columns=column)
    return wells


def _lacks_plates(wells: pd.DataFrame, inputs: Inputs) -> bool:
    """Whether plates are unnamed, or only named after their tables."""
    is_unnamed = (wells.plate == "") | (wells.plate == wells.origin)
    return bool(is_unnamed.all()) and not inputs.options.layout


def check_names(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> None:
    """Refuse to pool cell lines, targets, times or compounds, however alike they may read."""
    used = wells[wells.left_out == ""]
    samples = used[used.role == "sample"]
    # Runs are pooled later, so a target that changes with the run would be pooled too.
    curves = pd.Series(group_ids(samples, [*by, "compound"]), samples.index)
    is_unnamed = samples.compound.nunique() == 1 and bool(
        samples.origin.iloc[0].endswith(samples.compound.iloc[0])
    )
    for column in unused_columns(wells, by, inputs.options):
        name, levels = column.removeprefix(EXTRA), samples[column].unique()
        holds_names = is_unnamed and not (
            is_bystander(name) or is_about_the_run(name) or all(map(is_number, levels))
        )
        if len(levels) < 2 or not (is_factor(name) or holds_names):
            continue
        doses = samples.log10_conc.groupby(curves).transform("nunique")
        level = pd.Series(each(samples[column], name_key), samples.index)
        covered = samples.log10_conc.groupby([curves, level]).transform("nunique")
        is_series = covered >= doses.clip(upper=TITRATION_DOSES)
        same = samples[level.where(is_series).groupby(curves).transform("nunique") > 1]
        same = same[curves[same.index] == curves[same.index].min()]
        what = f"the curve of {some(same.compound)}"
        if same.empty and is_factor(name) and len(levels) <= curves.nunique():
            vehicle = used[(used.role == "vehicle") & (used[column] != "")]
            vehicle = vehicle[vehicle[column].isin(levels)]
            same = vehicle[vehicle.groupby([*by, "run", "plate"])[column].transform("nunique") > 1]
            what = "the vehicle wells of one plate"
        if len(same):
            problem = (
                f"takes several values ({some(same[column], 4)}) within {what}, like a second "
                "cell line or time point"
            )
            fields = ["compound"] if is_unnamed else []
            raise _refusal(same, column, problem, _remedies(used, column, fields))


def check_behaviour(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> None:
    """Refuse a column whose values set replicates, or vehicle wells, apart in their response."""
    if not (columns := unused_columns(wells, by, inputs.options)):
        return
    used = wells[(wells.left_out == "") & wells.response.notna()]
    samples = used[used.role == "sample"]
    lowest = samples.log10_conc == samples.groupby(["unit", "compound"]).log10_conc.transform("min")
    untreated = pd.concat([used[used.role == "vehicle"], samples[lowest]])
    untreated = untreated[["response"]].assign(
        block=untreated.unit, is_vehicle=untreated.role == "vehicle"
    )
    curves, compounds = (_in_blocks(samples, [*by, "compound", *run]) for run in (["run"], []))
    has_runs = bool((used.run != "").any())
    for column in columns:
        found = set(words(column))
        if found & _POSITION_WORDS:
            continue
        fields = [] if has_runs else ["run"]
        if _lacks_plates(wells, inputs) and not found & _OCCASION_WORDS:
            fields.insert(0, "plate")
        label = pd.Series(pd.factorize(each(used[column], name_key))[0], used.index, name="label")

        mixed = controls_set_apart(untreated.join(label), _VEHICLE_SD_POINTS)
        if len(mixed):
            same = used.loc[mixed.index[mixed.block == mixed.block.iloc[0]]]
            medians = same.groupby(column).signal.median()
            problem = (
                f"splits the vehicle wells into groups that differ: {quoted(medians.idxmin())} "
                f"reads {medians.min():.4g} and {quoted(medians.idxmax())} {medians.max():.4g}"
            )
            if strays := [v for v in medians.index if v and not (samples[column] == v).any()]:
                raise _refusal(same, column, problem, _role_remedies(column, strays[0]))
            raise _refusal(same, column, problem, _remedies(used, column, fields))

        for blocks, tolerance in _comparisons(used, column, curves, compounds):
            split = split_blocks(blocks.join(label))
            if len(split) and len(apart := curves_set_apart(split, tolerance)):
                same = used.loc[split.index[split.block == apart.block.iloc[0]]]
                doses = same.groupby(column).log10_conc.nunique()
                problem = (
                    f"splits the wells of {some(same.compound)} into groups that differ by "
                    f"{apart.gap.iloc[0]:.0f} points ({some(same[column], 4)})"
                )
                if len(strays := doses.index[(doses < TITRATION_DOSES) & (doses.index != "")]):
                    same = same[same[column] == strays[0]]
                    raise _refusal(same, column, problem, _role_remedies(column, strays[0]))
                remedies = _remedies(used, column, [f for f in fields if f == "run"])
                raise _refusal(same, column, problem, remedies)


def _in_blocks(wells: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    block = pd.Series(group_ids(wells, keys), wells.index)
    cell = block.groupby([block, wells.log10_conc.fillna(0)]).ngroup()
    return pd.DataFrame({"block": block, "cell": cell, "response": wells.response})


def _comparisons(
    used: pd.DataFrame, column: str, curves: pd.DataFrame, compounds: pd.DataFrame
) -> Iterator[tuple[pd.DataFrame, Tolerance]]:
    """The wells to compare, and how far they may differ, given what the column is called."""
    found = set(words(column))
    if found & _OCCASION_WORDS:
        yield curves, _BETWEEN_OCCASIONS
    elif found & NOTE_WORDS:
        yield curves, _BETWEEN_SERIES._replace(least_doses=TITRATION_DOSES)
    elif not found & REPLICATE_WORDS:  # replicates that differ are noise, and are fitted as such
        yield curves, _BETWEEN_SERIES
        has_words = any(re.search(r"[^\W\d]", level) for level in used[column].unique())
        is_expected = is_bystander(column) or is_about_the_run(column)
        if has_words and not is_expected and used.run.nunique() > 1:
            yield compounds, _BETWEEN_RUNS


def _remedies(used: pd.DataFrame, column: str, fields: list[str]) -> str:
    name = column.removeprefix(EXTRA)
    said = [f'If it holds {field}s, add --column "{field}={name}".' for field in fields]
    said.append(f'To fit and rank its values apart, add --by "{name}".')
    is_blank = used[column] == ""
    labels = used.loc[used.role == "sample", ["run", "plate", column]].drop_duplicates()
    shares_vehicle = labels.duplicated(["run", "plate"]).any() and np.any(
        is_blank & (used.role == "vehicle")
    )
    if shares_vehicle or (is_blank & (used.role == "sample")).any():
        said.insert(0, "Fill in its empty cells, for vehicle wells too.")
    return " ".join(said)


def _role_remedies(column: str, value: str) -> str:
    wells = f"{column.removeprefix(EXTRA)}:{value}"
    return (
        f'If those wells are background, as wells without ligand are, add --role "{wells}=blank". '
        f'To leave them out, add --role "{wells}=ignore".'
    )


def _refusal(wells: pd.DataFrame, column: str, problem: str, remedies: str) -> InputError:
    name = column.removeprefix(EXTRA)
    return InputError(
        f"{wells.source.iloc[0]}: the unused column {quoted(name)} {problem}. {remedies} To pool "
        f'them all the same, add --ignore-column "{name}".'
    )
