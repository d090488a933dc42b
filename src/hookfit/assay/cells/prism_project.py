"""The data tables of a .prism project: a zip of JSON descriptions and CSV values."""

import csv
import io
import json
import zlib
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any
from zipfile import BadZipFile, ZipFile

from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.prism import PrismTable
from hookfit.errors import InputError

_DAMAGE = (BadZipFile, zlib.error, csv.Error, LookupError, ValueError, TypeError, AttributeError)


def is_prism_project(data: bytes) -> bool:
    """Whether the bytes are a zip with Prism's table of contents."""
    return data.startswith(b"PK") and b"document.json" in data and b"xl/workbook.xml" not in data


def project_tables(data: bytes, name: str) -> list[PrismTable]:
    """The tables that the user entered, without those of Prism's analyses."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            check_limit("bytes", size, f"{name}, once unpacked,")
            uids = json.loads(archive.read("document.json"))["sheets"].get("data", [])
            return [_table(archive, uid, name) for uid in dict.fromkeys(uids)]
    except InputError:
        raise
    except (*_DAMAGE, RuntimeError, EOFError) as error:
        raise InputError(f"{name} is a damaged Prism file ({error}). Save it again.") from None


def _table(archive: ZipFile, uid: str, name: str) -> PrismTable:
    def data_set(uid: str | None) -> dict[str, Any]:
        return json.loads(archive.read(f"data/sets/{uid}.json")) if uid else {}

    sheet = json.loads(archive.read(f"data/sheets/{uid}/sheet.json"))
    about = sheet["table"]
    entered = about.get("dataFormat", "y_single").removeprefix("y_")
    table = PrismTable(_title(sheet), is_xy=about["format"] == "xy")
    table.summary = "" if entered in ("single", "replicates") else entered.replace("_", ", ")
    if not table.is_xy or table.summary:
        return table
    text = archive.read(f"data/tables/{about['uid']}/data.csv").decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text, newline="")))
    check_limit("cells", len(rows) * max(map(len, rows), default=0), name)
    # The columns are the row titles if any, X and its error if any, and each replicate in turn.
    columns = map(list, zip_longest(*rows, fillvalue=""))
    if about.get("rowTitlesDataSet"):
        table.row_titles = next(columns, [])
    x = data_set(about.get("xDataSet"))
    table.x_title = _title(x)
    table.x, *_ = _subcolumns(x, columns, max(len(x.get("replicates", [])), 1))
    count = about.get("replicatesCount", 1) if entered == "replicates" else 1
    check_limit("columns", count * len(about["dataSets"]), name)
    for y in map(data_set, about["dataSets"]):
        table.data_sets.append((_title(y), _subcolumns(y, columns, count)))
    if any(map(any, columns)):
        raise ValueError(f"table {table.title} has more columns than data sets")
    return table


def _title(item: dict[str, Any]) -> str:
    title = item.get("title") or ""
    return str(title.get("string", "") if isinstance(title, dict) else title).strip()


def _subcolumns(
    data_set: dict[str, Any], columns: Iterator[list[str]], count: int
) -> list[list[str]]:
    """The next `count` columns, with an asterisk on each value that the data set excludes."""
    replicates = dict(enumerate(data_set.get("replicates", [])))
    for alike in data_set.get("replicate ranges", []):
        replicates |= dict.fromkeys(_span(alike["range"], count), alike["replicate"])
    subcolumns = []
    for index in range(count):
        values, replicate = next(columns, []), replicates.get(index, {})
        whole = {"rows": f"0~{len(values)}", "attributes": replicate.get("commonAttributes", [])}
        for cells in [whole, *replicate.get("cellAttributes", [])]:
            for row in (
                _span(cells["rows"], len(values)) if "EXCLUDED" in cells["attributes"] else ()
            ):
                values[row] = values[row] and values[row].rstrip("*") + "*"
        subcolumns.append(values)
    return subcolumns


def _span(text: str, most: int) -> range:
    """The positions under `most` in "4" or "4~7", which includes both ends."""
    first, _, last = str(text).partition("~")
    return range(int(first), min(int(last or first) + 1, most))
