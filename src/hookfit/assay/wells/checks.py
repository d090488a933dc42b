"""Refuse to pool wells that may not belong together."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.sheets import is_number
from hookfit.assay.cells.text import each, key, name_key, quoted, some
from hookfit.assay.plates.annotations import write_plate_table
from hookfit.assay.tables.headers import is_about_the_run, is_bystander, is_factor
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.wells.grouping import TITRATION_DOSES, group_ids
from hookfit.errors import InputError

_REPLICATE_LABEL = re.compile(r"(?i)(rep(licate)?|r|n)?[ _#-]*(\d{1,2}|[a-p])|")


def check_curves(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> None:
    """Refuse curves that may mix cell lines, time points or targets, or have too many doses."""
    used = wells[wells.left_out == ""]
    samples = used[used.role == "sample"]
    if samples.empty:
        return
    samples = samples.assign(curve=group_ids(samples, [*by, "compound", "run"]))
    has_run = samples.run != ""
    others_have = has_run.groupby([samples[c] for c in by] or samples.curve * 0).transform("any")
    if (lacks_run := others_have & ~has_run).any():
        raise InputError(f"{samples.source[lacks_run].iloc[0]}: this well has no run. Fill it in.")
    ignored = {key(name) for name in inputs.options.ignore_columns}
    unused = [name for name in wells if name.startswith(EXTRA) and name not in by]
    for column in unused:
        if key(column) not in ignored:
            _check_unused_column(samples, used, by, column)
    if unused:
        inputs.notes.append(f"Columns not used: {some((n.lstrip(EXTRA) for n in unused), 20)}.")
    _check_recurrence(samples, wells, Path(inputs.options.plates_template or "plates-to-fill.csv"))
    doses = samples.groupby("curve").log10_conc.nunique()
    first = samples[samples.curve == doses.idxmax()].iloc[0]
    remedy = "Check that the compound and concentration columns are the right ones."
    check_limit("doses", doses.max(), f"{first.source}: {quoted(first.compound)}", remedy)


def _check_unused_column(
    samples: pd.DataFrame, used: pd.DataFrame, by: list[str], column: str
) -> None:
    name = column.lstrip(EXTRA)
    is_named = is_factor(name)
    levels = samples[column].unique()
    is_count = all(_REPLICATE_LABEL.fullmatch(level) for level in levels) and (
        not all(map(is_number, levels))
        or bool({"1", "01"} & set(levels) and {"2", "02"} & set(levels))
    )
    # Without a compound column, any labels may be the compounds' names.
    is_alone = samples.compound.nunique() == 1 and not all(map(is_number, levels))
    # Where runs are given, dates and batches can add nothing to them.
    is_harmless = is_bystander(name) or (is_about_the_run(name) and (samples.run != "").all())
    if len(levels) < 2 or (not is_named and (is_harmless or (is_count and not is_alone))):
        return
    # Runs are pooled later, so a target that changes with the run would be pooled too.
    has_words = any(re.search(r"[^\W\d]", level) for level in levels)
    if is_named or (has_words and not is_about_the_run(name)):
        samples = samples.assign(curve=group_ids(samples, [*by, "compound"]))
    cells = samples[["curve", "log10_conc"]].assign(level=each(samples[column], name_key))
    cells = cells[cells.level != ""] if not is_named else cells
    doses = cells.groupby("curve").log10_conc.nunique()
    covered = cells.drop_duplicates().groupby(["curve", "level"]).size()
    of_curve = doses.reindex(covered.index.get_level_values("curve")).to_numpy()
    needed = np.minimum(of_curve, TITRATION_DOSES)
    if not (is_named or is_alone):
        needed = np.maximum(0.7 * of_curve, TITRATION_DOSES)
    is_split = (covered >= needed).groupby("curve").sum() > 1
    if is_split.any() and (is_named or is_split.mean() >= 0.1):
        same = samples[samples.curve == is_split.idxmax()]
        what = f"the curve of {some(same.compound)}"
    else:
        vehicle = used[(used.role == "vehicle") & (used[column] != "") & used[column].isin(levels)]
        mixed = vehicle.groupby([*by, "run", "plate"])[column].transform("nunique") > 1
        if not is_named or not mixed.any() or len(levels) > samples.curve.max() + 1:
            return
        same, what = vehicle[mixed], "the vehicle wells of one plate"
    raise InputError(
        f"{same.source.iloc[0]}: the unused column {quoted(name)} takes several values "
        f"({some(same[column], 4)}) within {what}, like a second cell line or time point. Fit them "
        f'apart with --by "{name}", or pool them with --ignore-column "{name}". If it holds runs '
        f'or compounds, say so with --column "run={name}" or --column "compound={name}".'
    )


def _check_recurrence(samples: pd.DataFrame, wells: pd.DataFrame, template: Path) -> None:
    """Stop if most compounds recur in several files, and nothing says what those files are."""
    unexplained = samples[(samples.run == "") & ~samples.described]
    spans = unexplained.groupby(["curve", "origin"]).log10_conc.agg(["min", "max"])
    spans = spans.sort_values(["curve", "min"])
    # One series continued on a second plate is no recurrence.
    overlaps = spans["min"] <= spans["max"].groupby("curve").cummax().groupby("curve").shift()
    recurring = int(overlaps.groupby("curve").any().sum())
    if 2 * recurring > samples.curve.max() + 1:
        raise InputError(
            f"{recurring} of {samples.curve.max() + 1} compounds recur on several plates or sheets "
            f"({some(unexplained.origin)}), and nothing says whether those are replicates or "
            f"different targets. Fill in {write_plate_table(wells[wells.plate != ''], template)} "
            "(replicate plates share a run), and pass it with --plates, adding --by target if the "
            "targets differ. For tables, --sheet reads one sheet, and --by sheet or --by file "
            "keeps them apart."
        )


def leave_out_repeated_rows(wells: pd.DataFrame, by: list[str]) -> None:
    """A well listed again with the very same content and reading is still one well."""
    placed = wells[(wells.well != "") & (wells.plate != "") & (wells.left_out == "")]
    same = [*by, "run", "plate", "well", "compound", "role", "log10_conc", "signal"]
    wells.loc[placed.index[placed.duplicated(same)], "left_out"] = "a repeat of an earlier row"


def check_wells_are_distinct(wells: pd.DataFrame, by: list[str], is_raw: bool) -> None:
    """Refuse a well that is there twice. Unnamed plates matter only if they must be normalised."""
    placed = wells[(wells.well != "") & (wells.left_out == "") & (is_raw | (wells.plate != ""))]
    if (again := placed.duplicated([*by, "run", "plate", "well"])).any():
        first = placed[again].iloc[0]
        raise InputError(
            f"{first.source}: well {first.well} is there twice"
            + (f" on plate {quoted(first.plate)}" if first.plate else "")
            + ". Remove the repeat, or tell the two apart with a plate or run column or --by."
        )
