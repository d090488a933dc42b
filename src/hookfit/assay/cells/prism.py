"""The XY tables of a GraphPad Prism .pzfx file, as rows of cells.

The pzfx package is not used because it cannot tell a struck-out value from a missing one and
merges data sets that share a title.
"""

from collections.abc import Iterator
from itertools import zip_longest
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hookfit.assay.cells.limits import check_limit
from hookfit.errors import InputError


def prism_tables(data: bytes, name: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each table's title and rows: X, then one column a replicate, headed by its data set.

    The corner cell is the X title. A table that cannot be used is one cell with the reason.
    """
    try:
        if b"<!DOCTYPE" in data:
            raise ValueError("it declares a document type")
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{name} is a damaged Prism file ({error}). Save it again.") from None
    tables = root.findall("{*}Table") + root.findall("{*}HugeTable")
    for number, table in enumerate(tables, 1):
        yield _text(table.find("{*}Title")) or f"Data {number}", _rows(table, name)


def _rows(table: Element, name: str) -> list[list[str]]:
    if table.get("TableType") != "XY":
        return [["it is not an XY table"]]
    if (entered := table.get("YFormat", "replicates")) != "replicates":
        return [[f"it holds means ({entered}) without their wells; enter the replicate values"]]
    doses = _values(table.find("{*}XColumn/{*}Subcolumn"))
    titles = _values(table.find("{*}RowTitlesColumn/{*}Subcolumn"))
    # Vehicle has no place on a log axis, so it often has a row title and no X.
    doses = [dose or title for dose, title in zip_longest(doses, titles, fillvalue="")]
    columns = [[_text(table.find("{*}XColumn/{*}Title")) or "X", *doses]]
    for number, data_set in enumerate(table.findall("{*}YColumn"), 1):
        title = _text(data_set.find("{*}Title")) or f"Data set {number}"
        replicates = map(_values, data_set.findall("{*}Subcolumn"))
        columns += [[title, *values] for values in replicates if any(values)]
    if len(columns) == 1:
        return [["it is empty"]]
    check_limit("cells", len(columns) * max(map(len, columns)), name)
    return [list(row) for row in zip_longest(*columns, fillvalue="")]


def _values(subcolumn: Element | None) -> list[str]:
    values = []
    for cell in [] if subcolumn is None else subcolumn.findall("{*}d"):
        text = _text(cell).replace(",", ".")
        values.append(text + "*" if text and cell.get("Excluded") == "1" else text)
    return values


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()
