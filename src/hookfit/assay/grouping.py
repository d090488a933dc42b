"""Decide which wells belong together, and refuse to pool those that may not."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.assay.annotations import write_plate_table
from hookfit.assay.doses import merge_rounded
from hookfit.assay.files import Inputs
from hookfit.assay.headers import is_bystander, is_factor
from hookfit.assay.limits import check_limit
from hookfit.assay.roles import EXTRA
from hookfit.assay.sheets import is_number
from hookfit.assay.text import each, key, name_key, quoted, some
from hookfit.errors import InputError

_TITRATION_DOSES = 3
_REPLICATE_LABEL = re.compile(r"(?i)(rep(licate)?|r|n)?[ _#-]*(\d{1,2}|[a-p])|")


def group_ids(wells: pd.DataFrame, columns: list[str]) -> NDArray[np.intp]:
    """A number for each combination of the columns, in sorted order."""
    return wells.groupby(columns, sort=True).ngroup().to_numpy(dtype=np.intp)


def find_by_columns(wells: pd.DataFrame, inputs: Inputs) -> list[str]:
    """The column for each `--by` name, under which every sample must have a value."""
    own = {key(name): name for name in wells if name.startswith(EXTRA)}
    columns = []
    for name in inputs.options.by:
        if key(name) not in own:
            raise InputError(
                f"--by {name}: no input has such a column. There is "
                f"{some((n.lstrip(EXTRA) for n in own.values()), 12) or 'none to spare'}; a --plates "
                "table can add more."
            )
        columns.append(own[key(name)])
        if (blank := (wells[columns[-1]] == "") & (wells.role == "sample")).any():
            raise InputError(f"{wells.source[blank].iloc[0]}: this well has no {name}. Fill it in.")
    return columns


def unify_spellings(wells: pd.DataFrame, columns: list[str], inputs: Inputs) -> None:
    """Labels that differ only in case are one, under their commonest spelling.

    Compounds 1a and 1A may well differ, so a name is only respelt if it has no curve of its own.
    """
    for column in [*columns, "compound"]:
        counts = Counter(wells[column].tolist())
        fold = name_key if column != "compound" else lambda name: "".join(name.casefold().split())
        usual: dict[str, str] = {}
        for name in sorted(counts, key=lambda name: (-counts[name], name)):
            usual.setdefault(fold(name), name)
        respelt = {name: usual[fold(name)] for name in counts if usual[fold(name)] != name}
        if respelt and column == "compound":
            doses = wells[wells.compound.isin(respelt)].groupby("compound").log10_conc.nunique()
            if apart := [name for name in respelt if doses[name] > _TITRATION_DOSES]:
                pairs = [name for one in apart for name in (one, respelt.pop(one))]
                inputs.notes.append(f"Kept apart, though spelt almost alike: {some(pairs)}.")
        if respelt:
            wells[column] = [respelt.get(name, name) for name in wells[column]]
            inputs.notes.append(f"Read {some(respelt)} as {some(respelt.values())}.")


def settle_doses(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> None:
    """Merge rounded doses, and make a titrated positive control the compound that it is."""
    dosed = wells[wells.role.isin(["sample", "max"]) & wells.log10_conc.notna()]
    series = group_ids(dosed, [*by, "compound", "run", "role"])
    doses = pd.Series(merge_rounded(series, dosed.log10_conc.to_numpy()), dosed.index)
    is_titrated = doses.groupby(series).transform("nunique") >= _TITRATION_DOSES
    titrated = dosed.index[is_titrated & (dosed.role == "max")]
    if len(titrated):
        wells.loc[titrated, "role"] = "sample"
        wells.loc[titrated, "compound"] = wells.compound[titrated].replace("", "positive control")
        inputs.notes.append(
            f"{some(wells.compound[titrated])} is titrated, so it is fitted as a compound and is "
            "not the maximal-effect control."
        )
        dosed = wells.loc[dosed.index]
        series = group_ids(dosed, [*by, "compound", "run", "role"])
        doses[:] = merge_rounded(series, dosed.log10_conc.to_numpy())
    wells["log10_conc"] = doses[dosed.role == "sample"]


def check_curves(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> None:
    """Refuse curves that may mix cell lines, time points or targets, or have too many doses."""
    used = wells[wells.left_out == ""]
    samples = used[used.role == "sample"]
    if samples.empty:
        return
    samples = samples.assign(curve=group_ids(samples, [*by, "compound", "run"]))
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
    if len(levels) < 2 or (not is_named and (is_bystander(name) or (is_count and not is_alone))):
        return
    cells = samples[["curve", "log10_conc"]].assign(level=each(samples[column], name_key))
    cells = cells[cells.level != ""] if not is_named else cells
    doses = cells.groupby("curve").log10_conc.nunique()
    covered = cells.drop_duplicates().groupby(["curve", "level"]).size()
    of_curve = doses.reindex(covered.index.get_level_values("curve")).to_numpy()
    needed = np.minimum(of_curve, _TITRATION_DOSES)
    if not (is_named or is_alone):
        needed = np.maximum(0.7 * of_curve, _TITRATION_DOSES)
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
        f'apart with --by "{name}", or pool them with --ignore-column "{name}". If it holds runs or '
        f'compounds, say so with --column "run={name}" or --column "compound={name}".'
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
            "targets differ."
        )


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


def share_controls(wells: pd.DataFrame, by: list[str], is_raw: bool) -> pd.DataFrame:
    """Give controls that lack a plate, run or `--by` value those of the samples they fit."""
    keys = [*by, "run", "plate"]
    is_control = wells.role.isin(["vehicle", "max", "blank"])
    units = wells.loc[wells.role == "sample", keys].drop_duplicates()
    is_open = (wells.loc[is_control, keys] == "") & (units != "").all()
    is_open = is_open[is_open.any(axis=1)]
    if is_open.empty or units.empty:
        return wells
    parts = [wells.drop(is_open.index)]
    for _, same in is_open.groupby(keys):
        blank = [name for name in keys if same[name].iloc[0]]
        controls = wells.loc[same.index].drop(columns=blank).reset_index().assign(all=0)
        on = [name for name in keys if name not in blank] + ["all"]
        fits = units.assign(all=0)
        sizes = controls[on].merge(fits.groupby(on).size().rename("n").reset_index(), how="left").n
        check_limit("wells", int(sizes.sum()), "Sharing the controls", "Name their plates.")
        if is_raw and (several := (sizes > 1) & (controls.role == "vehicle")).any():
            raise InputError(
                f"{controls.source[several].iloc[0]}: this vehicle well has no "
                f"{' or '.join(name.lstrip(EXTRA) for name in blank)}, and the samples have several. "
                "Raw signal is normalised within each, so say which one it belongs to."
            )
        shared = controls.merge(fits, on=on, how="left").fillna(dict.fromkeys(blank, ""))
        parts.append(shared.drop(columns="all").set_index("index"))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
