"""Plates that share a barcode, told apart by the `file` column of `--plates`."""

from collections import defaultdict
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from hookfit.assay.cells.text import Cells, name_key, quoted, some
from hookfit.errors import InputError

FILE_HEADERS = frozenset(["file", "filename", "readerfile", "datafile"])


class Reuse:
    """The barcodes that the `--plates` table gives to several plates."""

    def __init__(self, plates: pd.DataFrame | None) -> None:
        self.files: dict[str, dict[str, str]] = defaultdict(dict)
        rows = [] if plates is None else plates[["plate", "barcode", "file"]].to_numpy()
        for plate, barcode, file in rows:
            if plate != barcode:
                self.files[name_key(barcode)][file] = plate

    def plate(self, barcode: str, file: str) -> str:
        """The name of the plate that has this barcode in this file."""
        if not (listed := self.files.get(name_key(barcode))):
            return barcode
        fits = [plate for typed, plate in listed.items() if is_same_file(typed, file)]
        if len(fits) != 1:
            raise InputError(
                f"{file}: the --plates table has {'several rows' if fits else 'no row'} for plate "
                f"{quoted(barcode)} in this file; it lists {some(listed)}. Give it one row, with "
                f"{quoted(file)} in the file column."
            )
        return fits[0]


def own_names(barcodes: Cells, files: Cells) -> Cells:
    """A name for each plate: its barcode, and its file in brackets if the barcode was reused."""
    used_in = defaultdict(set)
    for barcode, file in zip(barcodes, files, strict=True):
        used_in[name_key(barcode)].add(file)
    names = []
    for barcode, file in zip(barcodes, files, strict=True):
        others = [_parts(other) for other in used_in[name_key(barcode)] - {file, ""}]
        if not (file and others):
            names.append(barcode)
            continue
        # The name reaches the report, so it gives no more of the path than it must.
        parts = _parts(file)
        counts = range(1, len(parts))
        count = next((n for n in counts if all(o[-n:] != parts[-n:] for o in others)), len(parts))
        names.append(f"{barcode} ({'/'.join(parts[-count:])})")
    return np.array(names, dtype=object)


def barcode_of(plate: str) -> str:
    """The barcode in a name that `own_names` gave."""
    return name_key(plate.partition(" (")[0])


def file_of(place: str) -> str:
    """The file in a well's `source`."""
    return place.partition(", row ")[0].partition(', sheet "')[0]


def is_same_file(typed: str, file: str) -> bool:
    """Whether one path is the end of the other. The typed one may lack its extension."""
    own, other = (list(PureWindowsPath(path.casefold()).parts) or [""] for path in (typed, file))
    if own[-1] == PureWindowsPath(other[-1]).stem:
        own[-1] = other[-1]
    return all(a == b for a, b in zip(reversed(own), reversed(other), strict=False))


def _parts(file: str) -> tuple[str, ...]:
    """The folders and name of a file, with either kind of slash."""
    path = PureWindowsPath(file)
    return path.parts[1:] if path.anchor else path.parts
