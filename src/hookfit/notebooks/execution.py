"""The one way in which the book and the report run a notebook: through papermill."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import nbformat
lazy import papermill
lazy from jupyter_client import AsyncKernelManager
lazy from jupyter_client.kernelspec import KernelSpecManager
lazy from nbformat import NotebookNode

from hookfit.errors import HookfitError
from hookfit.notebooks.parameters import check_parameters, read_parameters
lazy from hookfit.notebooks import in_process

MAX_SOCKET_PATH = 100


class NotebookError(HookfitError):
    """A cell failed. The output notebook holds its traceback."""


def default_parameters(notebook: Path) -> dict[str, Any]:
    """What the cell tagged `parameters` sets."""
    for cell in nbformat.read(notebook, as_version=4).cells:
        if "parameters" in cell.metadata.get("tags", ()):
            return read_parameters(cell.source)
    return {}


def run_notebook(
    notebook: Path,
    output: Path,
    parameters: Mapping[str, Any] | None = None,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    progress: bool = False,
) -> NotebookNode:
    """Run `notebook` on this very Python, and save it with its outputs. Threads may share this.

    The kernel starts in `cwd`, with `env` added to its environment. `progress` counts cells.
    """
    parameters = dict(parameters or {})
    check_parameters(parameters, default_parameters(notebook))
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="hookfit-") as folder:
        try:
            return papermill.execute_notebook(
                _literal(notebook),
                _literal(output),
                parameters,
                kernel_name="python3",
                progress_bar=progress,
                request_save_on_cell_execute=False,
                start_timeout=300,
                iopub_timeout=300,
                # A kernel is interrupted as it is shut down, and would log that as an error.
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
                kernel_manager_class=_kernel_manager(Path(folder), cwd, env or {}),
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookError(
                f"{notebook.name} failed in cell {error.exec_count}: {error.ename}: "
                f"{error.evalue}\nThe traceback is in {output}"
            ) from None


def run_in_process(
    notebook: Path, parameters: Mapping[str, Any], objects: Mapping[str, Any], progress: Any = False
) -> NotebookNode:
    """Run `notebook` with no kernel. It records `parameters`, but its cells are given `objects`."""
    executed = papermill.execute_notebook(
        _literal(notebook),
        None,
        dict(parameters),
        engine_name=in_process.NAME,
        progress_bar=progress,
        request_save_on_cell_execute=False,
        objects=objects,
    )
    executed.metadata.papermill.update(input_path=notebook.name, output_path=notebook.name)
    return executed


def _literal(path: Path) -> str:
    """papermill treats a path as a format string."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")


def _kernel_manager(folder: Path, cwd: Path | None, env: Mapping[str, str]) -> type:
    class PrivateKernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, a user's own "python3" kernel cannot stand in for ours.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            # Kernels that start together can pick the same TCP port, but not the same socket file.
            if os.name == "posix" and len(os.fsencode(folder / "kernel-0")) < MAX_SOCKET_PATH:
                self.transport, self.ip = "ipc", str(folder / "kernel")

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            own = {
                "IPYTHONDIR": str(folder),
                "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            }
            options |= {"cwd": cwd and str(cwd), "env": {**os.environ, **own, **env}}
            await super().start_kernel(**options)

    return PrivateKernel
