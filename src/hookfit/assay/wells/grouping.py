"""Decide which wells belong together: names, doses and shared controls."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.text import key, name_key, some
from hookfit.assay.tables.doses import merge_rounded
from hookfit.assay.tables.headers import field_of
from hookfit.assay.tables.roles import EXTRA
from hookfit.errors import InputError

TITRATION_DOSES = 3


def group_ids(wells: pd.DataFrame, columns: list[str]) -> NDArray[np.intp]:
    """A number for each combination of the columns, in sorted order."""
    return wells.groupby(columns, sort=True).ngroup().to_numpy(dtype=np.intp)


def name_plates(wells: pd.DataFrame, by: list[str]) -> str:
    """`plate "P1"` or `the table`, with the first well's group, for a message."""
    plates = f"plate {some(wells.plate)}" if wells.plate.iloc[0] else "the table"
    return plates + "".join(f", {some(wells[name][:1])}" for name in by)


def by_columns(wells: pd.DataFrame, inputs: Inputs) -> list[str]:
    """Those of the user's own columns that `--by` names."""
    named = {key(name) for name in inputs.options.by}
    return [name for name in wells if name.startswith(EXTRA) and key(name) in named]


def find_by_columns(wells: pd.DataFrame, inputs: Inputs) -> list[str]:
    """The column for each `--by` name, under which every sample must have a value."""
    own = {key(name): name for name in wells if name.startswith(EXTRA)}
    columns = []
    for name in inputs.options.by:
        if key(name) not in own and (field := field_of(name)[0]) in ("plate", "run"):
            own[key(name)] = EXTRA + name
            wells[EXTRA + name] = wells[field]
        if key(name) not in own:
            raise InputError(
                f"--by {name}: no input has such a column. There is "
                f"{some((n.lstrip(EXTRA) for n in own.values()), 12) or 'none to spare'}; a "
                "--plates table can add more."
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
            if apart := [name for name in respelt if doses[name] > TITRATION_DOSES]:
                pairs = [name for one in apart for name in (one, respelt.pop(one))]
                inputs.notes.append(f"Kept apart, though spelt almost alike: {some(pairs)}.")
        if respelt:
            wells[column] = [respelt.get(name, name) for name in wells[column]]
            inputs.notes.append(f"Read {some(respelt)} as {some(respelt.values())}.")


def settle_doses(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> None:
    """Merge rounded doses, and make a titrated positive control the compound that it is."""
    dosed = wells[wells.role.isin(["sample", "max"]) & np.isfinite(wells.log10_conc)]
    series = group_ids(dosed, [*by, "compound", "run", "role"])
    doses = pd.Series(merge_rounded(series, dosed.log10_conc.to_numpy()), dosed.index)
    is_titrated = doses.groupby(series).transform("nunique") >= TITRATION_DOSES
    titrated = dosed.index[is_titrated & (dosed.role == "max")]
    if len(titrated):
        is_its_zero = wells.compound.isin(set(wells.compound[titrated]) - {""})
        is_its_zero &= np.isneginf(wells.log10_conc) & (wells.role == "max")
        wells.loc[is_its_zero, "role"] = "vehicle"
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
                f"{' or '.join(name.lstrip(EXTRA) for name in blank)}, and the samples have "
                "several. Raw signal is normalised within each, so say which one it belongs to."
            )
        shared = controls.merge(fits, on=on, how="left").fillna(dict.fromkeys(blank, ""))
        parts.append(shared.drop(columns="all").set_index("index"))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
