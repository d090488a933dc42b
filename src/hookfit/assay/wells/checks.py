"""Refuse to pool wells that may not belong together."""

from pathlib import Path

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.text import quoted, some
from hookfit.assay.plates.annotations import write_plate_table
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.wells.grouping import group_ids
from hookfit.errors import InputError


def check_curves(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> None:
    """Refuse curves that may mix runs or targets, or have too many doses."""
    used = wells[wells.left_out == ""]
    samples = used[used.role == "sample"]
    if samples.empty:
        return
    samples = samples.assign(curve=group_ids(samples, [*by, "compound", "run"]))
    has_run = samples.run != ""
    others_have = has_run.groupby([samples[c] for c in by] or samples.curve * 0).transform("any")
    if (lacks_run := others_have & ~has_run).any():
        raise InputError(f"{samples.source[lacks_run].iloc[0]}: this well has no run. Fill it in.")
    _check_recurrence(samples, wells, Path(inputs.options.plates_template or "plates-to-fill.csv"))
    doses = samples.groupby("curve").log10_conc.nunique()
    first = samples[samples.curve == doses.idxmax()].iloc[0]
    remedy = "Check that the compound and concentration columns are the right ones."
    check_limit("doses", doses.max(), f"{first.source}: {quoted(first.compound)}", remedy)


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
        remedy = "Remove the repeat, or tell the two apart with a plate or run column or --by."
        for column in (name for name in wells if name.startswith(EXTRA) and name not in by):
            is_label = (placed[column] != "").all() and 4 * placed[column].nunique() < len(placed)
            if is_label and not placed.duplicated([*by, "run", "plate", "well", column]).any():
                name = column.removeprefix(EXTRA)
                field = "run" if first.plate else "plate"
                remedy = (
                    f"The column {quoted(name)} tells them apart. If it holds {field}s, add "
                    f'--column "{field}={name}". To fit its values apart, add --by "{name}".'
                )
                break
        raise InputError(
            f"{first.source}: well {first.well} is there twice"
            + (f" on plate {quoted(first.plate)}" if first.plate else "")
            + f". {remedy}"
        )
