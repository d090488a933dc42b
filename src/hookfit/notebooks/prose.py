"""Sentences that a notebook computes, and the notices that head its page."""

import re
from textwrap import dedent
from typing import Any

lazy from IPython.display import display

BANNER = "hookfit_banner"
"""The output metadata by which the page builder finds a banner."""


def say(markdown: str) -> None:
    """Show Markdown as part of the text. Pass names and paths through `as_text` first."""
    # A bound such as "> 99%" that happens to start a line would become a quotation.
    _display(re.sub(r"(?m)^( *)>", r"\1&gt;", dedent(markdown).strip()), {})


def as_text(value: object) -> str:
    """Escape a value so that Markdown shows it as typed, on one line."""
    return re.sub(
        r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", " ".join(str(value).split())
    )


def banner(title: str, markdown: str, *, warning: bool = False) -> None:
    """Show a notice, which a built page moves to its top. The build prints warnings as well."""
    text = " ".join(markdown.split())
    notice = {"title": title, "text": text, "warning": warning}
    _display(f"> **{title}.** {text}", {BANNER: notice})


def simulated(markdown: str) -> None:
    """Head the page with what on it is simulated."""
    banner("Simulated data", markdown)


def unavailable(error: Exception, instead: str) -> None:
    """Head the page with why public data could not be had, and what the page does `instead`."""
    banner("Data not available", f"{instead} {as_text(error)}", warning=True)


def _display(markdown: str, metadata: dict[str, Any]) -> None:
    display({"text/markdown": markdown}, metadata=metadata, raw=True)
