"""The user's table of wells to leave out (`--exclude`)."""

import re
from collections import defaultdict
from functools import partial

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import expand, well_names
from hookfit.assay.cells.text import each, key, name_key, quoted, some
from hookfit.assay.options import Source
from hookfit.assay.plates.annotations import open_table
from hookfit.assay.plates.reuse import FILE_HEADERS, barcode_of, file_of, is_same_file
from hookfit.assay.tables.roles import EXTRA
from hookfit.errors import InputError


def exclude_wells(wells: pd.DataFrame, source: Source, inputs: Inputs) -> pd.DataFrame:
    """Leave out the wells that each row of the table names, with its reason."""
    table = open_table(
        source, "exclude", {"plate", "well", "compound"}, "plate, wells, reason", inputs
    )
    cells = table.cells()
    reasons = [
        n for n in cells if key(n) in ("reason", "why", "comment", "note", "notes", "exclude")
    ]
    own = {key(name): name for name in wells if name.startswith(EXTRA)} | {"run": "run"}
    filters = {name: own[key(name)] for name in cells if key(name) in own and name not in reasons}
    filters |= {"compound": "compound"} if "compound" in cells else {}
    files = [name for name in cells if key(name) in FILE_HEADERS and name not in filters]
    # A column that is not understood would widen its rows to whole plates or compounds.
    understood = {"plate", "well", *filters, *reasons, *files}
    if "well" not in cells and (unusable := sorted(set(cells) - understood)):
        raise InputError(
            f"{table.where}: wells cannot be excluded by {quoted(unusable[0].lstrip(EXTRA))}. Name "
            "them by plate, wells or compound, or add an exclude column to the data."
        )
    on_plate = defaultdict(list)
    for index, plate in enumerate(each(wells.plate, name_key)):
        on_plate[plate].append(index)
    plates = wells.plate.to_numpy()
    by_barcode: dict[str, list[int]] = defaultdict(list)
    for plate in on_plate:
        by_barcode[barcode_of(plate)] += on_plate[plate]
    read_from = each(wells.source, file_of) if files else plates
    keys = {name: each(wells[column], name_key) for name, column in filters.items()}
    names, left_out = wells.well.to_numpy(), wells.left_out.to_numpy(dtype=object, copy=True)
    for index, place in enumerate(table.sheet.places(table.rows)):
        row = defaultdict(str, {field: texts[index] for field, texts in cells.items()})
        plate = name_key(row["plate"])
        file = next(filter(None, (row[name] for name in files)), "")
        if not (plate or file) and row["well"] and len(on_plate) > 1:
            raise InputError(f'{place}: name the plate of these wells, or write "all".')
        is_every = plate == "" or (plate == "all" and plate not in on_plate)
        chosen = (
            np.arange(len(wells))
            if is_every
            else np.array(on_plate.get(plate) or by_barcode[plate], int)
        )
        if file:
            is_from = each(read_from[chosen], partial(is_same_file, file), bool)
            # By plate, as a well that was mapped and never read comes from no reader's file.
            is_on = each(plates[chosen], (set(plates[chosen][is_from]) - {""}).__contains__, bool)
            chosen = chosen[is_from | is_on]
        if key(row["well"]) not in ("", "all", "*"):
            singles = set(well_names(np.array(re.split(r"[\s,;]+", row["well"])))) - {""}
            if len(chosen) and (absent := sorted(singles - set(names[chosen]))):
                raise InputError(f"{place}: well {some(absent)} was not read. Check its name.")
            chosen = chosen[pd.Index(names[chosen]).isin(expand(row["well"], place))]
        for name in filters:
            chosen = chosen[keys[name][chosen] == name_key(row[name])] if row[name] else chosen
        if not is_every and len(set(plates[chosen])) > 1 and plate not in on_plate:
            raise InputError(
                f"{place}: the barcode {quoted(row['plate'])} was used again. Add a file column, "
                f"or write one of {some(plates[chosen])}."
            )
        if not len(chosen) or not any(row[name] for name in ("plate", "well", *filters, *files)):
            raise InputError(
                f"{place} matches no well that was read. Check its plate and wells; the plates are "
                f"{some(filter(None, wells.plate.unique())) or 'unnamed'}."
            )
        reason = next(filter(None, (row[name] for name in reasons)), "")
        left_out[chosen] = f"excluded: {reason}" if reason else "excluded"
    return wells.assign(left_out=left_out)
