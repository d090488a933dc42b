"""From the executed notebook to one page, without the sections that have nothing to say."""

import re
from typing import NamedTuple

from markupsafe import Markup
lazy from nbformat import NotebookNode

from hookfit.report.markup import is_empty, render


class Part(NamedTuple):
    """A heading of the notebook, and what the cells beneath it showed."""

    title: str
    outputs: list[Markup]

    @property
    def anchor(self) -> str:
        return "-".join(re.findall(r"\w+", self.title.lower()))


def lay_out(notebook: NotebookNode) -> str:
    """The page. Each Markdown cell of the notebook is a heading, and the first is the title."""
    parts: list[Part] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            parts.append(Part(cell.source.strip("# \n"), []))
        shown = (output.data["text/html"] for output in cell.get("outputs", ()))
        parts[-1].outputs.extend(Markup(html) for html in shown if not is_empty(html))
    opening, *sections = (part for part in parts if part.outputs)
    return render("page.html", opening=opening, sections=sections)
