"""Nested data as one NumPy `.npz` file: a JSON index, with arrays beside it. Nothing is pickled."""

import io
import json
import zipfile
from compression.zstd import ZstdError
from pathlib import Path
from typing import Any

import numpy as np

from hookfit.errors import HookfitError

FORMAT = 2
INDEX = "index.json"
DAMAGE = (zipfile.BadZipFile, ZstdError, EOFError, KeyError, ValueError)
"""What reading a file that was cut short or altered may raise."""


def pack(index: dict[str, Any], arrays: dict[str, Any]) -> bytes:
    """The file's content. Its index says which format it is in."""
    file = io.BytesIO()
    text = np.frombuffer(json.dumps(index | {"format": FORMAT}).encode(), np.uint8)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_ZSTANDARD, compresslevel=1) as archive:
        for name, values in {INDEX: text, **arrays}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)
    return file.getvalue()


def unpack(path: Path, *names: str) -> tuple[Any, ...]:
    """The named members, each checked against its CRC; `INDEX` comes back parsed."""
    with path.open("rb") as file, np.load(file) as members:
        return tuple(
            json.loads(members[name].tobytes()) if name == INDEX else members[name]
            for name in names
        )


def read_stored(path: Path, *names: str) -> tuple[Any, ...]:
    """`unpack`, for a file that finished results depend on."""
    try:
        return unpack(path, *names)
    except (FileNotFoundError, *DAMAGE) as error:
        raise HookfitError(
            f"{path} is missing or damaged. If the results were replaced, load them again; "
            "otherwise repeat the command that made them, which refits only what is lost."
        ) from error
