"""The user's tables about plates (`--plates`) and about wells to leave out (`--exclude`)."""

import csv
import io
import re
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import expand, well_names
from hookfit.assay.cells.text import each, filled, key, name_key, quoted, some
from hookfit.assay.options import Source
from hookfit.assay.tables.finding import Table, find_header, table_at
from hookfit.assay.tables.roles import EXTRA
from hookfit.errors import InputError

_READ_FROM = "read from"


def _table(source: Source, option: str, needs: set[str], example: str, inputs: Inputs) -> Table:
    sheets = inputs.open(source, option)
    for sheet in sheets:
        top = find_header(sheet, inputs, lambda _, fields: bool(needs & set(fields)))
        if top is not None:
            # Here a row with one cell is a plate, not a title.
            rows = np.arange(top + 1, len(sheet.cells))
            table = table_at(sheet, top, inputs, every_row=True) if len(rows) else None
            return table or Table(sheet, top, [], {}, rows, filled(0))
    raise InputError(f"{sheets[0].file}: the --{option} table needs a header such as {example}.")


def read_plate_table(source: Source, inputs: Inputs) -> pd.DataFrame:
    """One row a plate: `plate`, `run` and the user's own columns."""
    table = _table(source, "plates", {"plate"}, "plate, run, target", inputs)
    table.fields = {f: at for f, at in table.fields.items() if f in ("plate", "run")}
    cells = {"plate": filled(0)} | table.cells()
    cells.pop(EXTRA + _READ_FROM, None)
    plates = pd.DataFrame(cells, dtype=object)
    plates.index = pd.Index(each(plates.plate, name_key))
    is_new = ~plates.duplicated().to_numpy()
    if (again := plates[is_new].index.duplicated()).any():
        raise InputError(
            f"{table.sheet.place(table.rows[is_new][again][0])}: plate "
            f"{some(plates.plate[is_new][again], 1)} is described twice. Keep one row a plate."
        )
    return plates[is_new]


def describe_plates(wells: pd.DataFrame, plates: pd.DataFrame) -> pd.DataFrame:
    """Give each well its plate's columns, and mark it `described` if those say anything."""
    rows = plates.index.get_indexer(pd.Index(each(wells.plate, name_key)))
    if (missing := (rows < 0) & (wells.plate != "")).any():
        raise InputError(
            f"The --plates table has no row for plate {some(wells.plate[missing])}; it lists "
            f"{some(plates.plate) or 'none'}. Add a row for each plate that was read."
        )
    wells = wells.assign(described=False)
    spelling = {key(name): name for name in wells if name.startswith(EXTRA)}
    for name in plates.columns.drop("plate"):
        given = np.append(plates[name].to_numpy(), "")[rows]
        name = spelling.get(key(name), name) if name.startswith(EXTRA) else name
        own = wells[name].to_numpy() if name in wells else filled(len(wells))
        clash = (own != "") & (given != "") & (each(own, name_key) != each(given, name_key))
        if clash.any():
            at = np.argmax(clash)
            raise InputError(
                f"{wells.source.iloc[at]}: the {name.lstrip(EXTRA)} is {quoted(own[at])} here, but "
                f"{quoted(given[at])} in the --plates table. Correct one of them."
            )
        wells[name] = np.where(own == "", given, own)
        wells["described"] |= given != ""
    return wells


def write_plate_table(wells: pd.DataFrame, path: Path) -> str:
    """Write a `--plates` table to fill in, never over another file; say where it is."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["plate", "run", "target", "cell line", _READ_FROM])
    for plate, source in wells.drop_duplicates("plate")[["plate", "source"]].to_numpy():
        writer.writerow([_as_text(plate), "", "", "", _as_text(source.rpartition(", row")[0])])
    content = text.getvalue().encode("utf-8-sig", errors="replace")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        names = (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))
        free = next(name for name in names if not name.exists() or name.read_bytes() == content)
        if not free.exists():
            with free.open("xb") as file:
                file.write(content)
    except OSError as error:
        return f"a table of plate, run and target ({path} could not be written: {error.strerror})"
    return str(free)


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    return '="' + cell.replace('"', '""') + '"' if cell.startswith(tuple("=+-@")) else cell


def exclude_wells(wells: pd.DataFrame, source: Source, inputs: Inputs) -> pd.DataFrame:
    """Leave out the wells that each row of the table names, with its reason."""
    table = _table(source, "exclude", {"plate", "well", "compound"}, "plate, wells, reason", inputs)
    cells = table.cells()
    reasons = [
        n for n in cells if key(n) in ("reason", "why", "comment", "note", "notes", "exclude")
    ]
    own = {key(name): name for name in wells if name.startswith(EXTRA)} | {"run": "run"}
    filters = {name: own[key(name)] for name in cells if key(name) in own and name not in reasons}
    filters |= {"compound": "compound"} if "compound" in cells else {}
    # A column that is not understood would widen its rows to whole plates or compounds.
    understood = {"plate", "well", *filters, *reasons}
    if "well" not in cells and (unusable := sorted(set(cells) - understood)):
        raise InputError(
            f"{table.where}: wells cannot be excluded by {quoted(unusable[0].lstrip(EXTRA))}. Name "
            "them by plate, wells or compound, or add an exclude column to the data."
        )
    on_plate = defaultdict(list)
    for index, plate in enumerate(each(wells.plate, name_key)):
        on_plate[plate].append(index)
    keys = {name: each(wells[column], name_key) for name, column in filters.items()}
    names, left_out = wells.well.to_numpy(), wells.left_out.to_numpy(dtype=object, copy=True)
    for index, place in enumerate(table.sheet.places(table.rows)):
        row = defaultdict(str, {field: texts[index] for field, texts in cells.items()})
        plate = name_key(row["plate"])
        if not plate and row["well"] and len(on_plate) > 1:
            raise InputError(f'{place}: name the plate of these wells, or write "all".')
        is_every = plate == "" or (plate == "all" and plate not in on_plate)
        chosen = np.arange(len(wells)) if is_every else np.array(on_plate.get(plate, []), int)
        if key(row["well"]) not in ("", "all", "*"):
            singles = set(well_names(np.array(re.split(r"[\s,;]+", row["well"])))) - {""}
            if len(chosen) and (absent := sorted(singles - set(names[chosen]))):
                raise InputError(f"{place}: well {some(absent)} was not read. Check its name.")
            chosen = chosen[pd.Index(names[chosen]).isin(expand(row["well"], place))]
        for name in filters:
            chosen = chosen[keys[name][chosen] == name_key(row[name])] if row[name] else chosen
        if not len(chosen) or not any(row[name] for name in ("plate", "well", *filters)):
            raise InputError(
                f"{place} matches no well that was read. Check its plate and wells; the plates are "
                f"{some(filter(None, wells.plate.unique())) or 'unnamed'}."
            )
        reason = next(filter(None, (row[name] for name in reasons)), "")
        left_out[chosen] = f"excluded: {reason}" if reason else "excluded"
    return wells.assign(left_out=left_out)
