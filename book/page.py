"""Turn a chapter that papermill has run into one file for a collaborator, with no code in it.

python -m book.page out.ipynb
"""

import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Annotated, Any

import nbformat
import typer
from jinja2 import Template
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from book.common.display import FIGURE, picture
from hookfit.errors import InputError
from hookfit.notebooks.prose import BANNER

MATHJAX = Path(sys.prefix, "lib", "mathjax", "es5", "tex-svg-full.js")
TEMPLATE = Path(__file__).with_name("page.html")


def render_page(notebook: NotebookNode) -> str:
    """The HTML of an executed chapter. It needs no other file and no network."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    if errors := [output for output in outputs if output.output_type == "error"]:
        raise InputError(f"The run failed, so it makes no page: {errors[0].evalue}")
    if not code or any(cell.execution_count is None for cell in code):
        raise InputError("This notebook has not been run. Give the one that papermill wrote.")
    markdown = _markdown()
    first, *others = notebook.cells
    heading, _, opening = first.source.partition("\n")
    notices = [output.data["text/markdown"] for output in outputs if _has(output, BANNER)]
    parts = [markdown.render(text) for text in (heading, *notices, opening)]
    body = "\n".join([*parts, *(part for cell in others for part in _parts(cell, markdown))])
    # Without MathJax, which `make book` installs, a formula is left as its LaTeX.
    typeset = 'class="math' in body and MATHJAX.exists()
    return Template(TEMPLATE.read_text(encoding="utf-8"), autoescape=True).render(
        title=heading.lstrip("# "),
        body=body,
        mathjax=MATHJAX.read_text(encoding="utf-8") if typeset else "",
    )


def _has(output: NotebookNode, metadata: str) -> bool:
    return metadata in output.get("metadata", {})


def _parts(cell: NotebookNode, markdown: MarkdownIt) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield markdown.render(cell.source)
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        if _has(output, FIGURE):
            yield picture(output)
        elif "text/html" in data:
            yield f'<div class="table">{data["text/html"]}</div>'
        elif "text/markdown" in data and not _has(output, BANNER):
            yield markdown.render(data["text/markdown"])
        elif "image/png" in data:
            yield f'<img alt="A figure" src="data:image/png;base64,{data["image/png"]}">'
        elif "text/plain" in data:
            yield f"<pre>{escape(data['text/plain'])}</pre>"


def _markdown() -> MarkdownIt:
    markdown = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_formula)
    markdown.core.ruler.push("unlink_book", _unlink_book)
    return markdown


def _formula(latex: str, options: dict[str, Any]) -> str:
    return escape(rf"\[{latex}\]" if options["display_mode"] else rf"\({latex}\)")


def _unlink_book(state: StateCore) -> None:
    """The book's other pages do not travel with this one, so links to them keep only their text."""
    for block in state.tokens:
        for token in block.children or ():
            if token.type == "link_open" and not str(token.attrs["href"]).startswith("https://"):
                del token.attrs["href"]


def main(
    notebook: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="papermill's output")
    ],
) -> None:
    """Write an executed chapter as a page of the same name: out.ipynb gives out.html."""
    try:
        html = render_page(nbformat.read(notebook, as_version=4))
    except (InputError, ValueError) as error:
        sys.exit(f"{notebook}: {error}")
    page = notebook.with_suffix(".html")
    page.write_text(html, encoding="utf-8")
    print(f"Page: {page}")


if __name__ == "__main__":
    typer.run(main)
