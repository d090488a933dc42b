"""A second read of the same wells: a donor or loading control to divide by, or viability."""

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import key, quoted, some
from hookfit.assay.reads import rows_of_read
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.wells.bounds import number_bounds
from hookfit.assay.wells.grouping import by_columns, group_ids
from hookfit.errors import InputError

BACKGROUND = "background, taken off each read"
LIKE_VEHICLE = 0.75
"""A blank with this share of the vehicle's second read has cells: it only lacks the acceptor."""
_PAIRED = ("signal", "bound", "left_out")


def pair_reads(wells: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """Move each second read from rows of its own into columns, such as `divisor_signal`."""
    options = inputs.options
    named = {
        "divisor": ("--divide-by", options.divide_by),
        "viability": ("--viability", options.viability),
    }
    rows = {
        column: rows_of_read(wells, name, option)
        for column, (option, name) in named.items()
        if name
    }
    if not rows:
        return wells
    wells = number_bounds(wells)
    first = wells[~np.any(list(rows.values()), axis=0)].reset_index(drop=True)
    for column, is_second in rows.items():
        option, name = named[column]
        if key(options.read or "") == key(name or "") or not (first.role == "sample").any():
            raise InputError(
                f"{option} {quoted(name or '')} is the response itself. Name a second read of the "
                f"same wells; the reads are {some(filter(None, wells.read.unique()), 12)}."
            )
        second = _partners(first, wells[is_second], inputs)
        _check_partners(first, second, f"{option} {quoted(name or '')}")
        first[[f"{column}_{field}" for field in _PAIRED]] = second.fillna(
            {"bound": 0, "left_out": "no reading"}
        )
    # Beside a column of second reads, the response was carried as one of the user's own.
    return first.drop(columns=[n for n in first if n.startswith(EXTRA) and not first[n].any()])


def _partners(first: pd.DataFrame, second: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """For each row of `first`, the reading of the same well, at the same turn of the reader."""
    keys = ["run", "plate", "well", "compound", "role", "log10_conc"]
    # A column that describes the read, such as its gain, does not tell wells apart.
    keys += [
        name
        for name in first
        if name.startswith(EXTRA) and set(second[name].unique()) <= set(first[name].unique())
    ]
    ids = pd.concat([first[keys], second[keys]]).groupby(keys, dropna=False).ngroup().to_numpy()
    first = first[["read", "time_h", "well", "source"]].assign(id=ids[: len(first)])
    second = second[["time_h", "source", *_PAIRED]].assign(id=ids[len(first) :])
    # Two channels are read seconds apart, so their turns match where their times may not.
    first["turn"] = first.sort_values("time_h", kind="stable").groupby(["read", "id"]).cumcount()
    second["turn"] = second.sort_values("time_h", kind="stable").groupby("id").cumcount()
    if not second.turn.any():
        first.loc[first.time_h.notna(), "turn"] = 0  # one end point serves a whole time course
    paired = first.merge(second, how="left", on=["id", "turn"], suffixes=("", "_second"))
    is_guess = (paired.turn > 0) & (paired.well == "") & (paired.source != paired.source_second)
    if is_guess.any():
        inputs.notes.append(
            "No well or replicate column tells the replicates apart, so the two reads were paired "
            "in the order of their rows."
        )
    return paired[list(_PAIRED)]


def _check_partners(first: pd.DataFrame, second: pd.DataFrame, asked: str) -> None:
    """A well may lack its second reading, but a whole plate may not."""
    is_used = (first.left_out == "") & (first.role == "sample")
    has_any = second.left_out.notna()[is_used].groupby([first.run, first.plate]).transform("any")
    if len(lacking := first[is_used][~has_any]):
        where = f"plate {some(lacking.plate)}" if lacking.plate.iloc[0] else "these wells"
        raise InputError(
            f"{lacking.source.iloc[0]}: {asked} has no readings for {where}. Give both reads the "
            "same plate, wells and doses, or list the plate in --exclude."
        )


def divide(wells: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """`signal` over the `--divide-by` read, at each time, with the background off each first."""
    if not (name := inputs.options.divide_by):
        return wells
    divisor, is_used = wells.divisor_signal, wells.left_out == ""
    times = wells.assign(time_h=wells.time_h.groupby([wells.run, wells.plate, wells.well]).rank())
    unit = group_ids(
        times.fillna({"time_h": 0}), [*by_columns(wells, inputs), "run", "plate", "time_h"]
    )
    plate = group_ids(times.fillna({"time_h": 0}), ["run", "plate", "time_h"])

    def median(values: pd.Series, chosen: pd.Series) -> pd.Series:
        """Of the chosen wells in each well's group or, if it has none, on its plate."""
        values = values.where(chosen & is_used)
        own = values.groupby(unit).transform("median")
        return own.fillna(values.groupby(plate).transform("median"))

    has_cells = divisor > LIKE_VEHICLE * median(divisor, wells.role == "vehicle")
    is_background = (wells.role == "blank") & ~has_cells
    if ((wells.role == "blank") & has_cells & is_used).any():
        inputs.notes.append(
            f"Some blanks read as high as vehicle in {quoted(name)}, as wells with no acceptor "
            "do, so it is their ratio that was subtracted."
        )
    above = wells.signal - median(wells.signal, is_background).fillna(0)
    below = divisor - median(divisor, is_background).fillna(0)
    # A bound on the divisor bounds the ratio the other way.
    bound = np.sign(wells.bound - wells.divisor_bound).astype(np.int8)
    reasons = {
        BACKGROUND: is_background,
        f"no reading of {name}": wells.divisor_left_out != "",
        f"{name} is at background": below <= 0,
        "both reads are out of range": (wells.bound != 0) & (bound == 0),
    }
    left_out = np.select(list(reasons.values()), list(reasons), "").astype(object)
    wells = wells.assign(
        signal=(above / below).where(left_out == ""),
        bound=bound,
        left_out=wells.left_out.mask(is_used, left_out),
    )
    return wells.drop(columns=[f"divisor_{field}" for field in _PAIRED])
