"""The user's table about plates (`--plates`)."""

import csv
import io
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import each, filled, key, name_key, quoted, some
from hookfit.assay.options import Source
from hookfit.assay.plates.reuse import FILE_HEADERS, Reuse, file_of, own_names
from hookfit.assay.tables.finding import Table, find_header, table_at
from hookfit.assay.tables.roles import EXTRA
from hookfit.errors import InputError

_READ_FROM = "read from"


def open_table(source: Source, option: str, needs: set[str], example: str, inputs: Inputs) -> Table:
    """The table of an option, under a header that has one of the fields it `needs`."""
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
    """One row a plate: `plate`, `barcode`, `file`, `run` and the user's own columns."""
    table = open_table(source, "plates", {"plate"}, "plate, run, target", inputs)
    table.fields = {f: at for f, at in table.fields.items() if f in ("plate", "run")}
    cells = {"plate": filled(0)} | table.cells()
    cells.pop(EXTRA + _READ_FROM, None)
    plates = pd.DataFrame(cells, dtype=object)
    header = next((name for name in cells if key(name) in FILE_HEADERS), "")
    files = cells.get(header, filled(len(plates)))
    if key(header) not in map(key, inputs.options.by):
        plates = plates.drop(columns=header, errors="ignore")
    plates = plates.assign(barcode=plates.plate, file=files, plate=own_names(cells["plate"], files))
    plates.index = pd.Index(each(plates.plate, name_key))
    is_new = ~plates.duplicated().to_numpy()
    if (again := plates[is_new].index.duplicated()).any():
        raise InputError(
            f"{table.sheet.place(table.rows[is_new][again][0])}: plate "
            f"{some(plates.plate[is_new][again], 1)} is described twice. Keep one row a plate. If "
            "its barcode was used again, name each plate's file in a file column."
        )
    return plates[is_new]


def describe_plates(wells: pd.DataFrame, plates: pd.DataFrame) -> pd.DataFrame:
    """Give each well its plate's columns, and mark it `described` if those say anything."""
    if (reuse := Reuse(plates)).files:
        pairs = list(zip(wells.plate, each(wells.source, file_of), strict=True))
        wells = wells.assign(plate=each(pairs, lambda pair: reuse.plate(*pair)))
    rows = plates.index.get_indexer(pd.Index(each(wells.plate, name_key)))
    if (missing := (rows < 0) & (wells.plate != "")).any():
        raise InputError(
            f"The --plates table has no row for plate {some(wells.plate[missing])}; it lists "
            f"{some(plates.plate) or 'none'}. Add a row for each plate that was read."
        )
    wells = wells.assign(described=False)
    spelling = {key(name): name for name in wells if name.startswith(EXTRA)}
    for name in plates.columns.drop(["plate", "barcode", "file"]):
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
