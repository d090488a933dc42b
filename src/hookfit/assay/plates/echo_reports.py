"""Echo transfer reports, as one row a transfer."""

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import well_names
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import each, filled, key, some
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


def read_transfers(sheet: Sheet, inputs: Inputs) -> pd.DataFrame | None:
    """One row a transfer, from every block of the report; `None` if the sheet is no such report."""
    cells = sheet.cells
    if cells.size and cells[0, 0].startswith(("<?xml", "<transfer", "<report")):
        raise InputError(
            f"{sheet.label} is XML. If it is an Echo's record, export the transfer report as CSV, "
            "with Sample ID, Destination Concentration and Destination Concentration Units."
        )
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
            block[field] = filled(len(rows))
            for index in present:
                block[field] = np.where(block[field] == "", cells[rows, index], block[field])
        has_doses = _COLUMNS["concentration"][0] in headers
        is_exception = top > 0 and "exceptions" in map(key, cells[top - 1])
        block["status"][is_exception & (block["status"] == "")] = "listed as an exception"
        blocks.append(pd.DataFrame(block, dtype=object).assign(has_doses=has_doses))
    transfers = pd.concat(blocks, ignore_index=True)
    wells = well_names(transfers.well.to_numpy())
    # A footer's text can fall under any column, but has no plate or volume beside it.
    if (wrong := (wells == "") & (transfers.plate != "") & (transfers.asked != "")).any():
        raise InputError(
            f"{transfers.source[wrong].iloc[0]}: {some(transfers.well[wrong], 1)} is not a well. "
            "Use the report as the Echo wrote it."
        )
    return transfers.assign(well=wells)[wells != ""]
