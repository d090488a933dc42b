"""Run a chapter through papermill, unless nothing that it used last time has changed."""

import hashlib
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distributions
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from hookfit.notebooks import run_notebook

TRACE = Path(__file__).parent / "trace"
STAN_INCLUDE = re.compile(r"""^\s*#include\s+["<]?([^\s">]+)""", re.MULTILINE)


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
    def _record(self) -> Path:
        return self.executed.with_suffix(".json")

    def _last_run(self) -> dict[str, Any]:
        done = self._record.exists() and self.executed.exists()
        return json.loads(self._record.read_text()) if done else {}

    def reason_to_run(self) -> str | None:
        """What has changed since the last successful run, if anything."""
        last = self._last_run()
        if not last:
            return "not yet run"
        for name, value in self._recipe().items():
            if last[name] != value:
                return f"its {name} changed"
        for path, fingerprint in last["paths"].items():
            if _fingerprint(self.root / path) != fingerprint:
                return f"{path} changed"
        for name, available in last["datasets"].items():
            if is_available(name) != available:
                return f"{name} is {'no longer' if available else 'now'} available"
        return None

    def run(self) -> float:
        """Execute the chapter, record what it read, and return the seconds that it took."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._record.unlink(missing_ok=True)
        log = self.executed.with_suffix(".trace")
        log.write_text("")
        recipe, started = self._recipe(), time.time()
        search = [TRACE, self.root / "src", self.root, os.environ.get("PYTHONPATH")]
        env = {
            "PYTHONPATH": os.pathsep.join(str(path) for path in search if path),
            "HOOKFIT_TRACE_ROOT": str(self.root),
            "HOOKFIT_TRACE_LOG": str(log),
        }
        run_notebook(self.source, self.executed, self.parameters, cwd=self.root, env=env)
        entries = [json.loads(line) for line in log.read_text().splitlines()]
        log.unlink()
        opened = [self.root / name for kind, name, _ in entries if kind == "path"]
        paths = {self._as_input(path) for found in opened for path in self._with_includes(found)}
        # A parameter may name a file outside the project.
        paths |= {v for v in self.parameters.values() if isinstance(v, str) and Path(v).is_file()}
        record = recipe | {
            "paths": {p: _fingerprint(self.root / p, started) for p in sorted(filter(None, paths))},
            "datasets": {name: found for kind, name, found in entries if kind == "dataset"},
        }
        draft = self._record.with_suffix(".tmp")
        draft.write_text(json.dumps(record, indent=1))
        draft.replace(self._record)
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

    def _recipe(self) -> dict[str, str]:
        code = [cell.source for cell in _code_cells(nbformat.read(self.source, as_version=4))]
        parts = {"code": code, "parameters": self.parameters, "environment": _environment()}
        return {name: _digest(json.dumps(part).encode()) for name, part in parts.items()}

    def _with_includes(self, path: Path) -> Iterator[Path]:
        yield path
        if path.suffix.startswith(".stan") and path.is_file():
            for name in STAN_INCLUDE.findall(path.read_text(encoding="utf-8")):
                for folder in {path.parent, self.root / "stan"}:
                    yield from self._with_includes(folder / name)

    def _as_input(self, path: Path) -> str | None:
        """The source or data file behind a path that was opened; `None` for a by-product."""
        if path.suffix == ".pyc" and path.parent.name == "__pycache__":
            path = Path(source_from_cache(str(path)))
        parts = path.relative_to(self.root).parts
        if any(part.startswith(".") or part in ("_build", "__pycache__") for part in parts):
            return None
        return None if path.is_relative_to(sys.prefix) else "/".join(parts)


@cache
def is_available(name: str) -> bool:
    from hookfit.datasets import DataUnavailable, fetch

    try:
        fetch(name)
    except DataUnavailable:
        return False
    return True


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@cache
def _environment() -> list[str]:
    packages = {f"{package.name} {package.version}" for package in distributions()}
    compilers = (path.name for path in Path(sys.prefix, "conda-meta").glob("cmdstan-*"))
    return [sys.version, *sorted(packages), *compilers]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _fingerprint(path: Path, unchanged_since: float = float("inf")) -> str:
    if path.is_dir():
        names = sorted(entry.name for entry in path.iterdir() if entry.name != "__pycache__")
        return _digest(json.dumps(names).encode())
    if not path.exists():
        return "missing"
    if unchanged_since < path.stat().st_mtime <= time.time():
        return "edited during the run"
    return _digest(path.read_bytes())
