"""Run a chapter through papermill, unless the hash of its inputs is that of its last run."""

import hashlib
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from hookfit import datasets
from hookfit.notebooks import run_notebook

INPUTS = ("src/**/*", "stan/**/*", "studies/**/*", "data/**/*", "book/**/*.py")
"""All that a chapter can read in the project."""


@dataclass(frozen=True)
class Chapter:
    """A notebook in the project at `root`, whose last run is kept in `folder`."""

    source: Path
    parameters: dict[str, Any]
    root: Path
    folder: Path

    @property
    def executed(self) -> Path:
        return self.folder / self.source.name

    @property
    def is_current(self) -> bool:
        done = self._stamp.exists() and self.executed.exists()
        return done and self._stamp.read_text() == self._inputs

    def run(self) -> float:
        """Execute the chapter, and return the seconds that it took."""
        inputs, started = self._inputs, time.time()
        self._stamp.unlink(missing_ok=True)
        search = [self.root / "src", self.root, os.environ.get("PYTHONPATH")]
        env = {"PYTHONPATH": os.pathsep.join(str(path) for path in search if path)}
        run_notebook(self.source, self.executed, self.parameters, cwd=self.root, env=env)
        self._stamp.write_text(inputs)
        return time.time() - started

    def with_outputs(self) -> NotebookNode:
        """Today's text with the last run's outputs, so that editing prose reruns nothing."""
        notebook = nbformat.read(self.source, as_version=4)
        executed = nbformat.read(self.executed, as_version=4)
        ran = _code_cells(executed)
        cells = []
        for cell in notebook.cells:
            cells.append(cell)
            if cell.cell_type == "code":
                cell.outputs = ran.pop(0).outputs
                if ran and "injected-parameters" in ran[0].metadata.tags:
                    cells.append(ran.pop(0))
        notebook.cells = cells
        notebook.metadata.language_info = executed.metadata.language_info
        return notebook

    @property
    def _stamp(self) -> Path:
        return self.executed.with_suffix(".sha256")

    @cached_property
    def _inputs(self) -> str:
        code = [cell.source for cell in _code_cells(nbformat.read(self.source, as_version=4))]
        # A parameter may name a file outside the project.
        named = [self.root / value for value in self.parameters.values() if isinstance(value, str)]
        files = [_file_hash(path) for path in named if path.is_file()]
        inputs = [code, self.parameters, files, _shared_inputs(self.root)]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


@cache
def _shared_inputs(root: Path) -> list[Any]:
    """The project's files, the installed software, and which public data can be had."""
    files = {
        path.relative_to(root).as_posix(): _file_hash(path)
        for pattern in INPUTS
        for path in sorted(root.glob(pattern))
        if path.is_file() and "__pycache__" not in path.parts
    }
    packages = sorted({f"{package.name} {package.version}" for package in distributions()})
    compilers = [path.name for path in Path(sys.prefix, "conda-meta").glob("cmdstan-*")]
    # With no network, each download may wait for its time-out.
    with ThreadPoolExecutor(len(datasets.REGISTRY)) as pool:
        available = list(pool.map(_is_available, datasets.REGISTRY))
    return [files, sys.version, packages, compilers, available]


def _is_available(name: str) -> bool:
    try:
        datasets.fetch(name)
    except datasets.DataUnavailable:
        return False
    return True


def _file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
