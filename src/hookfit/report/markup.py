"""The report's building blocks. Templates escape all text, so users' names stay text."""

import gzip
import json
import math
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from string.templatelib import Template
from typing import Any, NamedTuple
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from hookfit.wording import Row, count, describe, format_chance, interval, qualifier

_templates = Environment(
    loader=PackageLoader("hookfit.report"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
# In pixels: the least that a column needs, by the kind of its cells.
_WIDTHS = frozendict(number=84, picture=136, remarks=130, name=110)


def html(template: Template) -> Markup:
    """Markup from a template string, whose values stay text unless they are Markup themselves."""
    return Markup().join(
        Markup(part)
        if isinstance(part, str)
        else escape(format(part.value, part.format_spec) if part.format_spec else part.value)
        for part in template
    )


def anchor_of(names: Iterable[tuple[str, str]]) -> str:
    """A place in the page that stays the same from one report to the next: `compound=A-1`."""
    return urlencode(list(names))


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
    return Cell(html(t'<span class="call {status}">{status}</span>'))


def lines(items: Iterable[str], most: int = 3) -> Cell:
    """One line for each of several remarks, with those beyond `most` folded away."""
    shown = [html(t"<p>{item}</p> ") for item in items if item]
    if len(shown) > most + 1:
        shown[most:] = [folded(f"{len(shown) - most} more", Markup().join(shown[most:]))]
    return Cell(Markup().join(shown), kind="remarks")


def folded(summary: str, content: str) -> Markup:
    return html(t"<details><summary>{summary}</summary>{content}</details>")


def render(template: str, **values: Any) -> Markup:
    return Markup(_templates.get_template(template).render(values))


def table(rows: Sequence[dict[str, Cell | str]], label: str, *, page_length: int = 25) -> Markup:
    """Rows of cells by heading. Empty columns are dropped, and long tables get pages."""
    if not rows:
        return Markup()
    columns = {
        heading: [Cell(c) if isinstance(c := row[heading], str) else c for row in rows]
        for heading in rows[0]
    }
    columns = {name: cells for name, cells in columns.items() if any(c.text for c in cells)}
    kinds = [
        "number" if any(cell.order is not None for cell in cells) else cells[0].kind
        for cells in columns.values()
    ]
    return render(
        "table.html",
        label=label,
        # A user's column may be called Rank too, so a heading's key may end in spaces.
        headings=[heading.rstrip() for heading in columns],
        kinds=kinds,
        needs=sum(_WIDTHS.get(kind, _WIDTHS["number"]) for kind in kinds),
        rows=list(zip(*columns.values(), strict=True)),
        page_length=page_length,
    )


class Card(NamedTuple):
    anchor: str
    title: str
    body: Markup


def deck(cards: Iterable[Card], *, open_up_to: int, back: str = "") -> Markup:
    """Cards one below another if they are few. If not, the page unpacks one at a time.

    `back` is the anchor of the table that links to them; without one they get a menu.
    """
    rest = iter(cards)
    if not (first := list(islice(rest, open_up_to + 1))):
        return Markup()
    if packed := len(first) > open_up_to:
        # Each is packed as it is made, so that only one at a time takes its full memory.
        first[1:] = [
            card._replace(body=Markup(_pack(card.body))) for card in chain(first[1:], rest)
        ]
    return render("deck.html", cards=first, packed=packed, back=back)


def _pack(text: str) -> str:
    return b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def pack_json(data: object) -> str:
    """Data for the page's script, which unpacks it only when a reader asks for it."""
    return _pack(json.dumps(data, separators=(",", ":"), allow_nan=False))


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


_templates.filters |= {
    "chance": format_chance,
    "estimate": estimate,
    "lines": lines,
    "of": count,
    "packed": pack_json,
}
