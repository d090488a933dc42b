"""Sentences that a notebook computes, and the notices that head its page."""

import re
from collections.abc import Iterable
from numbers import Number
from string.templatelib import Interpolation, Template, convert
from textwrap import dedent
from typing import Any

lazy from IPython.display import display

BANNER = "hookfit_banner"
"""The output metadata by which the page builder finds a banner."""


def say(markdown: str | Template) -> None:
    """Show Markdown as part of the text.

    In a template string, `say(t"**{name}** leads")`, each value is shown as typed, whatever signs
    it holds. A value that is itself a template string is Markdown.
    """
    # A bound such as "> 99%" that happens to start a line would become a quotation.
    _display(re.sub(r"(?m)^( *)>", r"\1&gt;", dedent(_render(markdown)).strip()), {})


def as_text(value: object) -> str:
    """Escape a value so that Markdown shows it as typed, on one line."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", _one_line(str(value)))


def listed(names: Iterable[object], conjunction: str = "and") -> str:
    """`A, B and C`, or `none`."""
    *others, last = [str(name) for name in names] or ["none"]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def banner(title: str, markdown: str | Template, *, warning: bool = False) -> None:
    """Show a notice, which a built page moves to its top. The build prints warnings as well."""
    text = _one_line(_render(markdown))
    notice = {"title": title, "text": text, "warning": warning}
    _display(f"> **{title}.** {text}", {BANNER: notice})


def simulated(markdown: str | Template) -> None:
    """Head the page with what on it is simulated."""
    banner("Simulated data", markdown)


def unavailable(error: Exception, instead: str) -> None:
    """Head the page with why public data could not be had, and what the page does `instead`."""
    banner("Data not available", f"{instead} {as_text(error)}", warning=True)


def _render(markdown: str | Template) -> str:
    if isinstance(markdown, str):
        return markdown
    return "".join(part if isinstance(part, str) else _fill(part) for part in markdown)


def _fill(field: Interpolation) -> str:
    if isinstance(field.value, Template):
        return _one_line(_render(field.value))
    text = format(convert(field.value, field.conversion), field.format_spec)
    # Numbers hold no markup, and must stay as they are inside a formula.
    return text if isinstance(field.value, Number) else as_text(text)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _display(markdown: str, metadata: dict[str, Any]) -> None:
    display({"text/markdown": markdown}, metadata=metadata, raw=True)
