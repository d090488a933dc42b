"""A papermill engine that needs no kernel, for a notebook whose cells each show one piece of HTML.

A kernel would import and load again all that this process already holds, which for a small screen
takes longer than the report itself.
"""

import ast
from collections.abc import Mapping
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from papermill.engines import Engine, NotebookExecutionManager, papermill_engines

NAME = "hookfit-in-process"


class InProcess(Engine):
    """Runs the cells here. An error is raised as it is, and what a cell prints is not recorded."""

    @classmethod
    def execute_managed_notebook(
        cls,
        nb_man: NotebookExecutionManager,
        kernel_name: str,
        *,
        objects: Mapping[str, Any],
        **_: Any,
    ) -> None:
        """`objects` take the place of the parameters that have their names."""
        variables: dict[str, Any] = {}
        executed = 0
        for index, cell in enumerate(nb_man.nb.cells):
            nb_man.cell_start(cell, index)
            if cell.cell_type == "code":
                cell.execution_count = executed = executed + 1
                cell.outputs = _run(cell, variables)
                variables |= objects
            nb_man.cell_complete(cell, index)


def _run(cell: NotebookNode, variables: dict[str, Any]) -> list[NotebookNode]:
    """Like a kernel, show the value of the last line if that is an expression."""
    name, code = f"<cell {cell.execution_count}>", ast.parse(cell.source)
    last = code.body[-1] if code.body else None
    if not isinstance(last, ast.Expr):
        exec(compile(code, name, "exec"), variables)
        return []
    exec(compile(ast.Module(code.body[:-1], []), name, "exec"), variables)
    value = eval(compile(ast.Expression(last.value), name, "eval"), variables)
    data = {"text/plain": repr(value), "text/html": value._repr_html_()}
    return [new_output("execute_result", data, execution_count=cell.execution_count)]


papermill_engines.register(NAME, InProcess)
