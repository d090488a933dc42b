"""The report's building blocks. Templates escape all text, so users' names stay text."""

import gzip
import math
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
lazy from itables import options

from hookfit.wording import Row, count, describe, format_chance, interval, qualifier

_templates = Environment(
    loader=PackageLoader("hookfit.report"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
)
_templates.filters |= {"chance": format_chance, "of": count}


class Cell(NamedTuple):
    """A table cell, which sorts by `order` if it has one. `note` is a smaller second line."""

    text: str
    order: float | None = None
    note: str = ""
    link: str = ""
    kind: str = ""


def number(value: float, form: str = ".0f", unit: str = "", note: str = "") -> Cell:
    """A cell that sorts as a number, with the missing ones last."""
    text = f"{value:{form}}{unit}".replace("-", "−") if math.isfinite(value) else ""
    return Cell(text, value, note)


def chance(probability: float) -> Cell:
    return Cell(format_chance(probability), probability)


def estimate(row: Row, name: str) -> Cell:
    """An estimate over its interval. A bound sorts just beyond its own value."""
    value, span = describe(row, name)
    median = interval(row, name)[0]
    nudge = {"<": -1e-4, ">": 1e-4, "": 0}[qualifier(row, name)]
    return Cell(value, median + nudge * abs(median), span)


def call(status: str) -> Cell:
    """A verdict, as a coloured badge."""
    return Cell(Markup('<span class="call {0}">{0}</span>').format(status))


def lines(items: Iterable[str], most: int = 3) -> Cell:
    """One line for each of several remarks, with those beyond `most` folded away."""
    shown = [Markup("<p>{}</p> ").format(item) for item in items if item]
    if len(shown) > most + 1:
        shown[most:] = [folded(f"{len(shown) - most} more", Markup().join(shown[most:]))]
    return Cell(Markup().join(shown), kind="remarks")


def folded(summary: str, content: str) -> Markup:
    return Markup("<details><summary>{}</summary>{}</details>").format(summary, content)


def render(template: str, **values: Any) -> Markup:
    return Markup(_templates.get_template(template).render(values))


def table(
    rows: Sequence[dict[str, Cell | str]],
    label: str,
    *,
    page_length: int = 25,
    groups: Sequence[str] = (),
) -> Markup:
    """Rows of cells by heading. Empty columns are dropped, and long tables get pages.

    `groups` names each row's group, for a menu that shows one group at a time.
    """
    if not rows:
        return Markup()
    columns = {
        heading: [Cell(c) if isinstance(c := row[heading], str) else c for row in rows]
        for heading in rows[0]
    }
    columns = {name: cells for name, cells in columns.items() if any(c.text for c in cells)}
    return render(
        "table.html",
        label=label,
        # A user's column may be called Rank too, so a heading's key may end in spaces.
        headings=[
            (
                heading.rstrip(),
                "number" if any(c.order is not None for c in cells) else cells[0].kind,
            )
            for heading, cells in columns.items()
        ],
        rows=list(zip(*columns.values(), strict=True)),
        sortable=len(rows) > 1,
        page_length=page_length,
        groups=groups,
        choices={name: index for index, name in enumerate(dict.fromkeys(groups))},
    )


class Card(NamedTuple):
    anchor: str
    title: str
    body: Markup


def deck(cards: Sequence[Card], *, open_up_to: int, back: str = "") -> Markup:
    """Cards one below another if they are few. If not, the page unpacks one at a time.

    `back` is the anchor of the table that links to them; without one they get a menu.
    """
    packed = [_pack(card.body) for card in cards] if len(cards) > open_up_to else []
    return render("deck.html", cards=cards, packed=packed, back=back)


def _pack(body: str) -> str:
    return b64encode(gzip.compress(body.encode(), 6, mtime=0)).decode()


def data_address(content: bytes, media_type: str) -> str:
    """An address that holds the file itself, so that the page needs no other."""
    return f"data:{media_type};base64,{b64encode(content).decode()}"


_OPENING = '<div class="hookfit tex2jax_ignore mathjax_ignore">'
_CLOSING = "</div><script>window.hookfitEnhance?.()</script>"
_NOTHING = re.compile(r'\s*(<p class="empty">((?!</p>).)*</p>\s*)?', re.DOTALL)


def is_empty(shown: str) -> bool:
    """Whether all that a section showed is why it has nothing to show."""
    return bool(_NOTHING.fullmatch(shown, len(_OPENING), len(shown) - len(_CLOSING)))


@dataclass(frozen=True)
class Section:
    """Part of the report, as a notebook displays it."""

    html: str

    def _repr_html_(self) -> str:
        # The class stops a notebook from reading $5$ as mathematics.
        return f"{_OPENING}{self.html}{_CLOSING}"

    def __repr__(self) -> str:
        return "A section of hookfit's report; it is shown as HTML."


def section(template: str, **values: Any) -> Section:
    return Section(render(template, **values))


def assets() -> Section:
    """The styles and scripts that the other sections need, DataTables among them."""
    bundle = Path(options.dt_bundle)
    return section(
        "assets.html",
        tables_css=Markup(bundle.with_suffix(".css").read_text(encoding="utf-8")),
        tables_js=data_address(bundle.read_bytes(), "text/javascript"),
    )
