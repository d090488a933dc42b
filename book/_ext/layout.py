"""A Sphinx extension that lays out executed notebooks as pages which need no network.

Code is folded unless tagged `show-input`, a cell that only calls `say` becomes plain text, and
banners move beneath the title.
"""

import ast
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx

from hookfit.notebooks.prose import BANNER

STATIC = Path(__file__).parent / "static"
INPUT_TAGS = {"show-input", "hide-input", "remove-input", "hide-cell", "remove-cell"}
# The engines say this on a machine's first run, which is no part of the page.
COMPILER_NOTICE = re.compile(r"^Compiling .*\n?", re.MULTILINE)
PROSE_CALLS = {"say", "provenance", "banner", "simulated"}


def banners(notebook: NotebookNode) -> list[dict[str, Any]]:
    """The notices that an executed notebook showed."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return [output.metadata[BANNER] for output in outputs if _is_banner(output)]


def lay_out(notebook: NotebookNode) -> NotebookNode:
    """Arrange an executed notebook for reading, in place."""
    notices = [
        f":::{{admonition}} {notice['title']}\n"
        f":class: {'warning' if notice['warning'] else 'note'}\n\n{notice['text']}\n:::"
        for notice in banners(notebook)
    ]
    notebook.cells = [_fold(cell) if cell.cell_type == "code" else cell for cell in notebook.cells]
    first = next((cell for cell in notebook.cells if cell.cell_type == "markdown"), None)
    if first and notices:
        title, _, rest = first.source.partition("\n")
        first.source = "\n\n".join([title, *notices, rest])
    return notebook


def _is_banner(output: NotebookNode) -> bool:
    return BANNER in output.get("metadata", {})


def _fold(cell: NotebookNode) -> NotebookNode:
    for output in cell.outputs:
        if output.output_type == "stream":
            output.text = COMPILER_NOTICE.sub("", output.text)
    cell.outputs = [
        output for output in cell.outputs if output.get("text") != "" and not _is_banner(output)
    ]
    tags = cell.metadata.setdefault("tags", [])
    if INPUT_TAGS & set(tags):
        return cell
    prose = [output.get("data", {}).get("text/markdown") for output in cell.outputs]
    if _only_speaks(cell.source) and all(prose):
        return new_markdown_cell("\n\n".join(prose))
    tags.append("hide-input")
    if {"parameters", "injected-parameters"} & set(tags):
        label = "parameters" if "parameters" in tags else "parameters passed to this run"
        cell.metadata["mystnb"] = {
            "code_prompt_show": f"Show {label}",
            "code_prompt_hide": f"Hide {label}",
        }
    return cell


def _only_speaks(source: str) -> bool:
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # IPython's own syntax
        return False
    return all(
        isinstance(statement, ast.Expr)
        and isinstance(statement.value, ast.Call)
        and ast.unparse(statement.value.func).split(".")[-1] in PROSE_CALLS
        for statement in statements
    )


def _lay_out_source(app: Sphinx, docname: str, source: list[str]) -> None:
    if str(app.env.doc2path(docname)).endswith(".ipynb"):
        source[0] = nbformat.writes(lay_out(nbformat.reads(source[0], as_version=4)))


def _configure(app: Sphinx, config: Any) -> None:
    config.html_static_path = [*config.html_static_path, str(STATIC)]
    config.html_context = {"default_mode": "light", **config.html_context}
    config.smartquotes = False  # it would rewrite options and compound names
    config.nb_execution_mode = "off"
    config.nb_render_markdown_format = "myst"
    config.nb_code_prompt_show, config.nb_code_prompt_hide = "Show code", "Hide code"


def _drop_live_code(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Jupyter Book adds Thebe's loader to every page, twice, which is an error in the browser."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes.get('body')}"
    ]


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("config-inited", _configure)
    app.connect("source-read", _lay_out_source, priority=600)
    app.connect("html-page-context", _drop_live_code)
    app.add_css_file("pages.css")
    return {"parallel_read_safe": True}
