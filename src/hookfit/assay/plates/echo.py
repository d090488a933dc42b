"""Echo transfer reports: from transfers to what each well received."""

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import well_names
from hookfit.assay.cells.sheets import Sheet, to_number
from hookfit.assay.cells.text import each, filled, key, name_key, some
from hookfit.assay.tables.roles import describe_wells, role_of_name
from hookfit.errors import InputError

_COLUMNS = {
    "plate": ("destinationplatebarcode", "destinationplatename"),
    "well": ("destinationwell",),
    "from_plate": ("sourceplatebarcode", "sourceplatename"),
    "from_well": ("sourcewell",),
    "compound": ("sampleid", "samplename", "compoundid", "compoundname", "compound"),
    "concentration": ("destinationconcentration",),
    "unit": ("destinationconcentrationunits",),
    "asked": ("transfervolume",),
    "delivered": ("actualvolume",),
    "status": ("transferstatus",),
}
_SUCCESS = frozenset(["", "ok", "success", "successful", "succeeded", "complete", "completed"])
_LEAST_DELIVERED = 0.9
DOSED_TWICE = "dosed more than once"


def read_transfers(sheet: Sheet, inputs: Inputs) -> pd.DataFrame | None:
    """One row a transfer, from every block of the report; `None` if the sheet is no such report."""
    cells = sheet.cells
    is_marker = each(cells.ravel(), lambda t: t[:1] in "Dd" and key(t) == "destinationwell", bool)
    tops = np.flatnonzero(is_marker.reshape(cells.shape).any(axis=1)).tolist()
    if not tops:
        return None
    blocks = []
    for top, stop in zip(tops, [*tops[1:], len(cells)], strict=True):
        headers = [key(header) for header in cells[top]]
        rows = np.arange(top + 1, stop)
        rows = rows[cells[rows, headers.index("destinationwell")] != ""]
        block = {"source": sheet.places(rows)}
        for field, names in _COLUMNS.items():
            if field == "compound" and key(inputs.options.columns.get(field, "?")) in headers:
                names = (key(inputs.options.columns[field]),)
                inputs.named_columns_found.add(field)
            present = [headers.index(name) for name in names if name in headers]
            if not present and field in ("compound", "concentration") and top == tops[-1]:
                raise InputError(
                    f"{sheet.place(top)}: the Echo report lacks Sample ID or Destination "
                    "Concentration. Export it with both, or give a plate map instead."
                )
            block[field] = filled(len(rows))
            for index in present:
                block[field] = np.where(block[field] == "", cells[rows, index], block[field])
        is_exception = top > 0 and "exceptions" in map(key, cells[top - 1])
        block["status"][is_exception & (block["status"] == "")] = "listed as an exception"
        blocks.append(pd.DataFrame(block, dtype=object))
    transfers = pd.concat(blocks, ignore_index=True)
    wells = well_names(transfers.well.to_numpy())
    # A footer's text can fall under any column, but has no plate or volume beside it.
    if (wrong := (wells == "") & (transfers.plate != "") & (transfers.asked != "")).any():
        raise InputError(
            f"{transfers.source[wrong].iloc[0]}: {some(transfers.well[wrong], 1)} is not a well. "
            "Use the report as the Echo wrote it."
        )
    return transfers.assign(well=wells)[wells != ""]


def dosed_wells(
    sheet: Sheet, transfers: pd.DataFrame, plates: set[str], inputs: Inputs
) -> pd.DataFrame:
    """One row for each well that received anything, on the `plates` given by `name_key`."""
    status = transfers.status.to_numpy()
    asked, delivered = (each(transfers[name], to_number, float) for name in ("asked", "delivered"))
    failure = np.where(each(status, lambda text: key(text) in _SUCCESS, bool), "", status)
    failure[(failure == "") & ((delivered < _LEAST_DELIVERED * asked) | (delivered == 0))] = (
        "too little was delivered"
    )
    is_solvent = each(transfers.compound, role_of_name) == "vehicle"
    is_solvent |= (transfers.compound == "").to_numpy() & ~(
        (each(transfers.concentration, to_number, float) > 0)
        & each(transfers.unit, lambda unit: key(unit) not in ("%", "percent"), bool)
    )
    plate = each(transfers.plate, name_key)
    target = plate + "\t" + transfers.well.to_numpy()
    origin = (
        each(transfers.from_plate, name_key) + "\t" + well_names(transfers.from_well.to_numpy())
    )
    undosed = set(target[(failure != "") & ~is_solvent])
    failure[(failure == "") & each(origin, undosed.__contains__, bool)] = (
        "its intermediate well was not dosed"
    )
    is_read = each(plate, lambda name: name in plates or not name, bool)
    transfers = transfers.assign(failure=failure, is_solvent=is_solvent, target=target)[is_read]

    doses = transfers.target[~transfers.is_solvent & (transfers.failure == "")]
    # A compound outranks backfill; a failed compound transfer outranks all else.
    rank = np.where(transfers.is_solvent, 2 + (transfers.failure != ""), transfers.failure == "")
    wells = transfers.iloc[np.argsort(rank, kind="stable")].drop_duplicates("target").sort_index()
    fields = ("plate", "well", "compound", "concentration", "unit")
    cells = {field: wells[field].to_numpy(dtype=object) for field in fields}
    cells["role"] = np.where(wells.is_solvent, "vehicle", "").astype(object)
    failed = each(wells.failure, lambda cause: f"failed transfer ({cause})" if cause else "")
    failed[wells.target.isin(doses[doses.duplicated()]).to_numpy()] = DOSED_TWICE
    return describe_wells(sheet, cells, "", wells.source.to_numpy(), inputs.options, failed)
