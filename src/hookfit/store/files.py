"""Files that appear whole or not at all."""

import hashlib
import os
import uuid
from pathlib import Path

PARTIAL = ".partial"


def write_atomically(path: Path, content: bytes, scratch: Path | None = None) -> None:
    """Write under another name, in `scratch` or else beside `path`, and then rename."""
    partial = (scratch or path.parent) / f"hookfit-{uuid.uuid4().hex}{PARTIAL}"
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
