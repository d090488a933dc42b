"""A results folder: who may write to it, and what may be replaced.

`hookfit.json` is the record. It names the finished screen, if there is one, and holds the hash of
every file written for people. A file is entered there before it is moved into place, so after a
kill at any moment each file is still known to be ours.
"""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hookfit.errors import HookfitError, InputError
from hookfit.store.archive import FORMAT
from hookfit.store.chunks import LEARNT_PATTERN, PATTERN
from hookfit.store.files import PARTIAL, sha256, write_atomically
from hookfit.store.keys import ANY_DIGEST, digest

MANIFEST = "hookfit.json"
DRAWS = "draws"
NOTES = "summary_notes.txt"
_TABLES = (
    "summary",
    "times",
    "runs",
    "variation",
    "drift",
    "selectivity",
    "plate_qc",
    "left_out",
    "learnt",
)
FILES = (NOTES, *(f"{name}.csv" for name in _TABLES))
"""All that a fit may write for people to read."""
REPORT_FILES = ("report", "results.xlsx", "figures")
_SCREEN = f"screen-{ANY_DIGEST}.npz"


def _files_within(path: Path) -> Iterator[Path]:
    return filter(Path.is_file, (path, *path.rglob("*")))


def _check_not_open(file: Path) -> None:
    """Windows lets no one replace a file that Excel has open. Say so before anything changes."""
    try:
        file.open("r+b").close()
    except PermissionError:
        raise InputError(
            f"{file} cannot be replaced: it is open in Excel or another program, or read-only. "
            "Close it and repeat the command. The earlier results and finished fits are kept."
        ) from None


class Folder:
    """Read it at any time; change it only inside `writing`."""

    def __init__(self, path: str | Path, *, overwrite: bool = False):
        self.path = Path(path).expanduser().resolve()
        self.draws = self.path / DRAWS
        self.overwrite = overwrite
        self.manifest = self._read_manifest()

    def _read_manifest(self) -> dict[str, Any]:
        file = self.path / MANIFEST
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; results need a folder.")
        empty: dict[str, Any] = {"format": FORMAT, "request": None, "screen": None, "files": {}}
        if not file.exists():
            return empty
        try:
            manifest = json.loads(file.read_bytes())
            if (version := manifest["format"]) in range(1, FORMAT + 1):
                return {name: manifest[name] for name in empty} | {"format": FORMAT}
        except ValueError, KeyError, TypeError:
            self._check_recoverable(file)
            return empty | {"files": self._files_as_found()}
        raise InputError(
            f"{self.path} holds results in format {version}, and this version of hookfit reads "
            f"formats up to {FORMAT}. Upgrade hookfit, or use another folder."
        )

    def _check_recoverable(self, damaged: Path) -> None:
        """With the record lost, the draws beside it show that the folder is one of ours."""
        if not any(self.draws.glob(f"*-{ANY_DIGEST}.npz")):
            raise InputError(f"{damaged} is not hookfit's. Move it, or use another folder.")
        if not self.overwrite:
            raise InputError(
                f"{damaged} is damaged. Repeat the command that made these results with "
                "--overwrite, which writes the tables again and keeps the finished fits."
            )

    def _files_as_found(self) -> dict[str, list[str]]:
        """The files that bear our names, taken to be ours."""
        found = (
            file for name in (*FILES, *REPORT_FILES) for file in _files_within(self.path / name)
        )
        return {file.relative_to(self.path).as_posix(): [sha256(file)] for file in found}

    def _record(self, **changes: Any) -> None:
        self.manifest |= changes
        content = json.dumps(self.manifest, indent=1).encode()
        write_atomically(self.path / MANIFEST, content, self.draws)

    @property
    def screen(self) -> Path:
        """The finished screen's file."""
        if self.manifest["screen"]:
            return self.draws / self.manifest["screen"]["file"]
        if self.manifest["request"]:
            raise InputError(f"The run in {self.path} has not finished. Repeat it to resume.")
        raise InputError(f"{self.path} holds no results: it has no {MANIFEST}.")

    def holds(self, request: dict[str, str]) -> bool:
        """Are the finished results those of this request?"""
        return (self.manifest["screen"] or {}).get("request") == request

    @contextmanager
    def writing(self) -> Iterator[Folder]:
        """Hold the folder's lock, which the system releases even after a kill."""
        self.draws.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.draws / "hookfit.lock").acquire(timeout=0)
        except Timeout:
            raise HookfitError(
                f"Another run is writing to {self.path}. Wait for it, or use another folder."
            ) from None
        with lock:
            self.manifest = self._read_manifest()
            for left in self.draws.glob(f"hookfit-*{PARTIAL}"):
                shutil.rmtree(left) if left.is_dir() else left.unlink()
            yield self

    @contextmanager
    def claiming(
        self, request: dict[str, str], names: Iterable[str], may_differ: Iterable[str] = ()
    ) -> Iterator[Folder]:
        """Begin or resume `request` (a hash of each of its parts), which will write `names`.

        Earlier results are replaced only if nothing but the parts in `may_differ` has changed.
        """
        if not self.draws.exists():
            self.check_replaceable(names)  # a refusal then leaves nothing behind
        with self.writing():
            self._check_same({k: v for k, v in request.items() if k not in may_differ})
            self.check_replaceable(names)
            self._record(request=request)
            yield self

    def _check_same(self, request: dict[str, str]) -> None:
        earlier = [self.manifest["screen"]["request"]] if self.manifest["screen"] else []
        if self.manifest["request"] and any(self.draws.glob(PATTERN)):
            earlier.append(self.manifest["request"])
        changed = [part for part in request if any(e[part] != request[part] for e in earlier)]
        if changed and not self.overwrite:
            raise InputError(
                f"{self.path} holds earlier results, made with different {' and '.join(changed)}. "
                "Use another folder, or add --overwrite to replace them."
            )

    def check_replaceable(self, names: Iterable[str]) -> None:
        """Refuse unless each of these files, or all within these folders, is ours as we left it."""
        for name in names:
            top = self.path / name
            for file in _files_within(top):
                hashes = self.manifest["files"].get(file.relative_to(self.path).as_posix())
                if hashes is None and (file == top or not self._has_files_in(name)):
                    raise InputError(
                        f"{top} was not written by hookfit, which will not replace it. "
                        "Move it, or use another folder."
                    )
                _check_not_open(file)
                if hashes and not self.overwrite and sha256(file) not in hashes:
                    raise InputError(
                        f"{file} has been edited since hookfit wrote it. "
                        "Move it, or add --overwrite to replace it."
                    )

    def is_replaceable(self, name: str) -> bool:
        """Is there no such file, or is it ours as we left it?"""
        file = self.path / name
        return not file.exists() or sha256(file) in self.manifest["files"].get(name, ())

    def _has_files_in(self, name: str) -> bool:
        return any(known.startswith(f"{name}/") for known in self.manifest["files"])

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty directory on the same file system, for files that are not ready to be seen."""
        with tempfile.TemporaryDirectory(PARTIAL, "hookfit-", self.draws) as directory:
            yield Path(directory)

    def publish(self, staging: Path, *, alone: bool = False) -> None:
        """Move the staged files in, and remove our earlier ones that they make out of date.

        Those are the others in the same subfolders or, with `alone`, all others.
        """
        staged = {
            file.relative_to(staging).as_posix(): sha256(file)
            for file in sorted(staging.rglob("*"))
            if file.is_file()
        }
        self.check_replaceable(staged)
        known = self.manifest["files"]
        self._record(files=known | {k: [*known.get(k, ()), v] for k, v in staged.items()})
        for name in staged:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(self.path / name)

        tops = {name.split("/")[0] for name in staged}
        stale = {k for k in known if k not in staged and (alone or k.split("/")[0] in tops)}
        for name in stale:
            self._remove(name)
        kept = {name: hashes for name, hashes in known.items() if name not in stale}
        self._record(files=kept | {name: [found] for name, found in staged.items()})

    def _remove(self, name: str) -> None:
        file = self.path / name
        # The record may have come from someone else, so it cannot point out of the folder.
        inside = file.resolve().is_relative_to(self.path)
        if inside and file.is_file() and sha256(file) in self.manifest["files"][name]:
            file.unlink()
            with suppress(OSError):
                for parent in Path(name).parents[:-1]:
                    (self.path / parent).rmdir()

    def finish(
        self, screen: bytes, tables: dict[str, bytes], chunks: Iterable[str], provenance: Any
    ) -> None:
        """Make the claimed request the folder's results. Until now, earlier ones still load."""
        request = self.manifest["request"]
        name = f"screen-{digest(None, screen)}.npz"
        write_atomically(self.draws / name, screen)
        with self.staging() as staging:
            for table, content in tables.items():
                write_atomically(staging / table, content)
            self.publish(staging, alone=not self.holds(request))
        self._record(screen={"file": name, "request": request, "provenance": provenance})
        needed = {name, *chunks}
        for pattern in (PATTERN, LEARNT_PATTERN, _SCREEN):
            for file in self.draws.glob(pattern):
                if file.name not in needed:
                    file.unlink()
