"""The styles and scripts that the sections need, all within the page."""

import re
from pathlib import Path

from markupsafe import Markup
lazy from itables import options

from hookfit.report.markup import Section, data_address, section

_STATIC = Path(__file__).with_name("static")
_IMPORT = re.compile(r'^import [^;]*? from "\./([\w-]+\.js)";\n', re.MULTILINE)


def assets() -> Section:
    """DataTables, and the report's own styles and script."""
    bundle = Path(options.dt_bundle)
    styles = [bundle.with_suffix(".css"), *sorted(_STATIC.glob("*.css"))]
    return section(
        "assets.html",
        styles=Markup("\n".join(file.read_text(encoding="utf-8") for file in styles)),
        tables_js=data_address(bundle.read_bytes(), "text/javascript"),
        script=Markup(_joined("main.js", set())),
    )


def _joined(name: str, seen: set[str]) -> str:
    """A module after those that it imports, as one: a page on disk cannot import files."""
    if name in seen:
        return ""
    seen.add(name)
    source = (_STATIC / name).read_text(encoding="utf-8")
    return "".join(_joined(other, seen) for other in _IMPORT.findall(source)) + _IMPORT.sub(
        "", source
    )
