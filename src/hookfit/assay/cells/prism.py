"""The XY tables of GraphPad Prism as rows of cells, and those of a .pzfx file.

The pzfx package is not used because it cannot tell a struck-out value from a missing one and
merges data sets that share a title.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hookfit.assay.cells.limits import check_limit
from hookfit.errors import InputError

_PZFX = re.compile(rb"<(?:\w+:)?GraphPadPrismFile[\s>]")
_NOT_EXCLUDED = frozenset(["", "0", "false", "no", "n", "f"])


@dataclass
class PrismTable:
    """A data table, in either of Prism's formats. An excluded value ends in an asterisk.

    Attributes:
        summary: What it holds if that is not replicates, such as a mean and SD.
        data_sets: Each one's title, and the values of each of its replicates.
    """

    title: str
    is_xy: bool
    summary: str = ""
    x_title: str = ""
    x: list[str] = field(default_factory=list)
    row_titles: list[str] = field(default_factory=list)
    data_sets: list[tuple[str, list[list[str]]]] = field(default_factory=list)


def as_sheets(tables: list[PrismTable], name: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each table's title and rows: X, then one column a replicate, headed by its data set.

    The corner cell is the X title. A table that cannot be used is one cell with the reason.
    """
    seen = Counter[str]()
    for number, table in enumerate(tables, 1):
        title = table.title or f"Data {number}"
        seen[title] += 1
        yield title if seen[title] == 1 else f"{title} ({seen[title]})", _rows(table, name)


def _rows(table: PrismTable, name: str) -> list[list[str]]:
    if not table.is_xy:
        return [["it is not an XY table"]]
    if table.summary:
        return [
            [f"it holds means ({table.summary}) without their wells; enter the replicate values"]
        ]
    # Vehicle has no place on a log axis, so it often has a row title and no X.
    doses = [x or title for x, title in zip_longest(table.x, table.row_titles, fillvalue="")]
    columns = [[table.x_title or "X", *doses]]
    for number, (title, replicates) in enumerate(table.data_sets, 1):
        columns += [[title or f"Data set {number}", *own] for own in replicates if any(own)]
    if len(columns) == 1:
        return [["it is empty"]]
    check_limit("cells", len(columns) * max(map(len, columns)), name)
    return [list(row) for row in zip_longest(*columns, fillvalue="")]


def is_pzfx(data: bytes) -> bool:
    """Whether the bytes are Prism's XML, which may come after a long style sheet."""
    return data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and bool(_PZFX.search(data))


def pzfx_tables(data: bytes, name: str) -> list[PrismTable]:
    """The data tables of a .pzfx file."""
    try:
        if b"<!DOCTYPE" in data:
            raise ValueError("it declares a document type")
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{name} is a damaged Prism file ({error}). Save it again.") from None
    files = [root, *root.findall(".//{*}GraphPadPrismFile")]
    return [
        _table(element)
        for file in files
        for tag in ("{*}Table", "{*}HugeTable")
        for element in file.findall(tag)
    ]


def _table(element: Element) -> PrismTable:
    entered = element.get("YFormat", "replicates")
    return PrismTable(
        title=_text(element.find("{*}Title")),
        is_xy=element.get("TableType") == "XY",
        summary="" if entered == "replicates" else entered,
        x_title=_text(element.find("{*}XColumn/{*}Title")),
        x=_values(element.find("{*}XColumn/{*}Subcolumn")),
        row_titles=_values(element.find("{*}RowTitlesColumn/{*}Subcolumn")),
        data_sets=[
            (_text(y.find("{*}Title")), [_values(own, y) for own in y.findall("{*}Subcolumn")])
            for y in element.findall("{*}YColumn")
        ],
    )


def _values(subcolumn: Element | None, *parents: Element) -> list[str]:
    if subcolumn is None:
        return []
    values = []
    for cell in subcolumn.findall("{*}d"):
        text = _text(cell).replace(",", ".")
        is_excluded = any(map(_is_excluded, (cell, subcolumn, *parents)))
        values.append(text.rstrip("*") + "*" if text and is_excluded else text)
    return values


def _is_excluded(element: Element) -> bool:
    return any(
        name.casefold() in ("excluded", "exclude") and value.strip().casefold() not in _NOT_EXCLUDED
        for name, value in element.items()
    )


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()
