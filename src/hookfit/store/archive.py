"""Nested data as one NumPy `.npz` file: a JSON index, with arrays beside it. Nothing is pickled."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np

INDEX = "index.json"


def pack(index: Any, arrays: dict[str, Any]) -> bytes:
    """The file's content."""
    file = io.BytesIO()
    text = np.frombuffer(json.dumps(index).encode(), np.uint8)
    np.savez(file, **{INDEX: text, **arrays})
    return file.getvalue()


def unpack(path: Path, *names: str) -> tuple[Any, ...]:
    """The named members, each checked against its CRC; `INDEX` comes back parsed."""
    with path.open("rb") as file, np.load(file) as members:
        return tuple(
            json.loads(members[name].tobytes()) if name == INDEX else members[name]
            for name in names
        )
