"""From an Echo's transfers to what each well received."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import well_names
from hookfit.assay.cells.sheets import Sheet, to_number
from hookfit.assay.cells.text import Cells, each, key, name_key, quoted, some
from hookfit.assay.tables.roles import NOTHING, describe_wells, role_of_name
from hookfit.errors import InputError

_DOSED_TWICE = "dosed more than once"
_UNKNOWN_CONTROL = "a control of unknown role"
_SUCCESS = frozenset(["", "ok", "success", "successful", "succeeded", "complete", "completed"])
_LEAST_DELIVERED = 0.9
_SOLVENT_PLATE = re.compile(r"(?i)dmso|solv|back.?fill|vehicle")
_CONTROL_PLATE = re.compile(r"(?i)control|ctrl|ctl")


def dosed_wells(
    reports: list[tuple[Sheet, pd.DataFrame]], plates: set[str], inputs: Inputs
) -> pd.DataFrame:
    """One row for each well that received anything, on the `plates` given by `name_key`.

    The reports are taken together: intermediates, doses and backfill are often separate runs.
    """
    parts = [transfers.assign(report=number) for number, (_, transfers) in enumerate(reports)]
    transfers = pd.concat(parts, ignore_index=True)
    if transfers.empty:
        raise InputError(f"{reports[0][0].label} lists no transfers. Export the report again.")
    from_well = well_names(transfers.from_well.to_numpy())
    transfers["target"] = each(transfers.plate, name_key) + "\t" + transfers.well.to_numpy()
    transfers["origin"] = each(transfers.from_plate, name_key) + "\t" + from_well
    transfers = _with_contents(transfers.assign(left_out=_failures(transfers)), inputs)
    transfers = transfers[each(transfers.plate, lambda n: not n or name_key(n) in plates, bool)]
    if transfers.lacks_dose.any():
        raise _no_doses(transfers[transfers.lacks_dose], "Destination Concentration")

    described = []
    for number, (sheet, _) in enumerate(reports):
        own = transfers[transfers.report == number]
        fields = ("plate", "well", "compound", "concentration", "unit", "role")
        cells = {field: own[field].to_numpy(dtype=object) for field in fields}
        places, left_out = (own[name].to_numpy(dtype=object) for name in ("source", "left_out"))
        wells = describe_wells(sheet, cells, "", places, inputs.options, left_out)
        described.append(wells.assign(target=own.target.to_numpy(), report=number))
    return _one_row_a_well(pd.concat(described, ignore_index=True))


def _failures(transfers: pd.DataFrame) -> Cells:
    """Why each transfer cannot be trusted, if it or any that led to its source well failed."""
    status = transfers.status.to_numpy()
    asked, delivered = (each(transfers[name], to_number, float) for name in ("asked", "delivered"))
    causes = np.where(each(status, lambda text: key(text) in _SUCCESS, bool), "", status)
    is_short = (delivered < _LEAST_DELIVERED * asked) | (delivered == 0)
    causes[(causes == "") & is_short] = "too little was delivered"

    targets, drawn_from = transfers.target.to_numpy(), defaultdict(list)
    for index in np.flatnonzero(transfers.from_plate != ""):
        drawn_from[transfers.origin.array[index]].append(index)
    spoilt = targets[causes != ""].tolist()
    while spoilt:
        for index in drawn_from.pop(spoilt.pop(), ()):
            causes[index] = causes[index] or "a transfer into its intermediate well failed"
            spoilt.append(targets[index])
    return each(causes, lambda cause: f"failed transfer ({cause})" if cause else "")


def _with_contents(transfers: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """Tell doses from solvent and from controls, which have no concentration."""
    name = each(transfers.compound, lambda text: "" if text.casefold() in NOTHING else text)
    is_named_solvent = each(name, _names_solvent, bool)
    is_dose = ~is_named_solvent & (each(transfers.concentration, to_number, float) > 0)
    is_dose &= each(transfers.unit, lambda unit: key(unit) not in ("%", "percent"), bool)
    is_dose |= ~is_named_solvent & each(transfers.concentration, _has_own_unit, bool)
    if not is_dose.any():
        raise _no_doses(transfers, "Destination Concentration" if name.any() else "Sample ID")
    is_solvent = is_named_solvent | (~is_dose & _is_from_solvent(transfers, name, is_dose))

    # A control goes by its source well if its name is missing, or is also that of a sample.
    is_named = (name != "") & ~is_named_solvent
    is_control = ~is_dose & ~is_solvent
    source = (transfers.from_plate + " " + transfers.from_well).str.strip().to_numpy()
    is_unclear = each(name, {"", *name[is_dose]}.__contains__, bool) & (source != "")
    name = np.where(is_control & is_unclear, source, name)
    given = {spelling.casefold() for spelling in inputs.options.roles}
    has_role = each(name, lambda text: text.casefold() in given or role_of_name(text) != "", bool)
    return transfers.assign(
        compound=np.where(is_solvent & ~is_named_solvent, "", name),
        concentration=transfers.concentration.where(is_dose, ""),
        unit=transfers.unit.where(is_dose, ""),
        lacks_dose=is_named & ~has_role & ~transfers.has_doses & (transfers.left_out == ""),
        role=np.where(is_solvent, "vehicle", ""),
        left_out=transfers.left_out.mask(
            is_control & ~has_role & (transfers.left_out == ""), _UNKNOWN_CONTROL
        ),
    )


def _no_doses(transfers: pd.DataFrame, lacks: str) -> InputError:
    return InputError(
        f"{transfers.source.iloc[0]}: the Echo report gives no {lacks}. Export the report as CSV "
        "with Sample ID, Destination Concentration and Destination Concentration Units, or give a "
        "plate map instead."
    )


def _names_solvent(name: str) -> bool:
    return role_of_name(name) == "vehicle" or "backfill" in key(name)


def _has_own_unit(concentration: str) -> bool:
    return bool(re.fullmatch(r"[\d.,]*[1-9][\d.,]* ?[munpµμ]?M", concentration))


def _is_from_solvent(transfers: pd.DataFrame, name: Cells, is_dose: np.ndarray) -> np.ndarray:
    """Whether each source, if it gave no dose, is solvent. Backfill shows which sources are."""
    dosed = transfers[is_dose]
    own_doses = set(zip(dosed.target, name[is_dose], strict=True))
    is_own = np.array([pair in own_doses for pair in zip(transfers.target, name, strict=True)])
    is_nameless = (name == "") & ~is_dose
    has_source = (transfers.origin != "\t").to_numpy()
    is_backfill = ~is_dose & (is_own | (is_nameless & transfers.target.isin(dosed.target)))
    is_same_well = transfers.origin.isin(transfers.origin[is_backfill]) & has_source

    plate = transfers.from_plate
    is_same_plate = plate.isin(plate[is_backfill]) | (not is_backfill.any())
    is_same_plate &= ~each(plate, _CONTROL_PLATE.search, bool)
    holds_compound = transfers.origin.isin({*dosed.origin, *dosed.target}) & has_source
    # With no backfill to go by, a source that also gave doses says nothing against solvent.
    holds_compound &= bool(is_backfill.any())
    is_likely = (is_same_plate & ~holds_compound) | each(plate, _SOLVENT_PLATE.search, bool)
    return np.asarray(is_backfill | is_same_well | (is_nameless & is_likely))


def _one_row_a_well(transfers: pd.DataFrame) -> pd.DataFrame:
    """A compound outranks backfill, and its transfers add up; a failure outranks all else."""
    is_solvent, is_failed = transfers.role == "vehicle", transfers.left_out != ""
    rank = np.select([~is_solvent & is_failed, ~is_solvent, is_failed], [0, 1, 2], 3)
    wells = transfers.iloc[np.argsort(rank, kind="stable")].drop_duplicates("target").sort_index()
    doses = transfers[rank == 1]
    doses = doses[doses.target.duplicated(keep=False)]
    # Two reports that dose one well may be one run given twice, or a barcode that was used again.
    is_mixed = doses.groupby("target")[["compound", "report"]].nunique().max(axis=1) > 1
    total = wells.target.map(
        np.log10((10**doses.log10_conc).groupby(doses.target).sum(min_count=1))
    )
    return wells.assign(
        log10_conc=total.where(total.notna(), wells.log10_conc).astype(float),
        typed_dose=wells.typed_dose.mask(total.notna(), ""),
        left_out=wells.left_out.mask(wells.target.isin(is_mixed.index[is_mixed]), _DOSED_TWICE),
    ).drop(columns=["target", "report"])


def check_dosed_wells(wells: pd.DataFrame) -> None:
    """Refuse wells whose contents are in doubt, unless the user has excluded them."""
    if len(twice := wells[wells.left_out == _DOSED_TWICE]):
        raise InputError(
            f"The Echo dosed well {some(twice.well)} of plate {some(twice.plate)} more than once, "
            "with different compounds or in different reports. List such wells in --exclude, or "
            "give a plate map with each well's final concentration."
        )
    if len(unknown := wells[wells.left_out == _UNKNOWN_CONTROL]):
        name = unknown.compound.iloc[0]
        same = unknown[unknown.compound == name]
        raise InputError(
            f"Well {some(same.well)} of plate {some(same.plate)} received {quoted(name)} from the "
            "Echo with no concentration, so it is a control of unknown role. Say what it is, as "
            f"in --role {quoted(name + '=max')}; the roles are vehicle, max, blank and ignore."
        )
