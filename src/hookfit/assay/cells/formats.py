"""What Excel shows but python-calamine leaves out: percentages, strike-outs and hidden cells.

openpyxl has these, but gives hidden rows only by loading every cell as an object. Here a sheet
is looked at a second time only if its workbook has any of them.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

_BUILT_IN_PERCENT = ("9", "10")
_LITERAL = re.compile(r'"[^"]*"|\\.')
_HIDES = re.compile(rb"""\shidden=["'](?:1|true)""")
_ADDRESS = re.compile(r"([A-Z]+)\d+")
_TRUE = ("1", "true")


@dataclass
class Formats:
    """One sheet's formats, by 0-based row and column."""

    percent: list[tuple[int, int]] = field(default_factory=list)
    struck: list[tuple[int, int]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[slice] = field(default_factory=list)


def column_number(letters: str) -> int:
    """1 for A, 27 for AA."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[:4][::-1]))


def read_formats(archive: ZipFile) -> dict[str, Formats]:
    """The formats of each sheet of an .xlsx workbook that has any."""
    percent, struck = _styles(archive)
    formats = {}
    for name, path in _sheet_paths(archive).items():
        xml = archive.read(path)
        if percent or struck or _HIDES.search(xml):
            formats[name] = _scan(xml, percent, struck)
    return formats


def _sheet_paths(archive: ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    paths = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet"):
        link = next((value for name, value in sheet.items() if name.endswith("}id")), None)
        paths[sheet.get("name", "")] = posixpath.join("/xl", targets.get(link, "")).lstrip("/")
    members = set(archive.namelist())
    return {name: path for name, path in paths.items() if path in members}


def _styles(archive: ZipFile) -> tuple[set[str], set[str]]:
    """The numbers of the styles that show a percentage, and of those that strike out."""
    if "xl/styles.xml" not in archive.namelist():
        return set(), set()
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    percent_formats = {*_BUILT_IN_PERCENT} | {
        custom.get("numFmtId")
        for custom in root.findall("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL.sub("", custom.get("formatCode", ""))
    }
    struck_fonts = {
        str(number)
        for number, font in enumerate(root.findall("{*}fonts/{*}font"))
        if any(strike.get("val", "1") in _TRUE for strike in font.findall("{*}strike"))
    }
    styles = list(enumerate(root.findall("{*}cellXfs/{*}xf")))
    return (
        {str(number) for number, style in styles if style.get("numFmtId") in percent_formats},
        {str(number) for number, style in styles if style.get("fontId") in struck_fonts},
    )


def _scan(xml: bytes, percent: set[str], struck: set[str]) -> Formats:
    formats, row, column = Formats(), -1, -1

    def start(tag: str, attributes: Mapping[str, str]) -> None:
        nonlocal row, column
        tag = tag.rpartition(":")[2]
        # A row or cell may leave out its address, and then follows the one before.
        if tag == "c":
            address = _ADDRESS.fullmatch(attributes.get("r", ""))
            column = column_number(address[1]) - 1 if address else column + 1
            if attributes.get("s") in percent:
                formats.percent.append((row, column))
            if attributes.get("s") in struck:
                formats.struck.append((row, column))
        elif tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
            if attributes.get("hidden") in _TRUE:
                formats.hidden_rows.append(row)
        elif tag == "col" and attributes.get("hidden") in _TRUE:
            formats.hidden_columns.append(slice(int(attributes["min"]) - 1, int(attributes["max"])))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(xml, True)
    return formats
