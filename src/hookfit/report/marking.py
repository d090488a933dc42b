"""What the page needs to turn marked wells into an `--exclude` file, and the command to refit."""

from pathlib import Path
from typing import Any

from hookfit.results.protocol import PROTOCOLS
from hookfit.wording import Row
lazy from hookfit.assay import Assay

FILE = "marked-wells.csv"
_EXCLUDED = "excluded"


def refit_command(folder: Path | None) -> str:
    """To be run in the results folder, so it names no path; empty if that holds no protocol."""
    # The second name is written only where the user's own file has the first.
    for name in reversed(PROTOCOLS):
        if folder and (folder / name).is_file():
            return f"hookfit report --protocol {name} --exclude {FILE} -o . --overwrite"
    return ""


class Marking:
    """The file's `columns` name a plate by no more than it takes to tell its wells from others."""

    def __init__(self, assay: Assay):
        self.wells = assay.wells
        placed = self.wells[self.wells["well"] != ""]
        self.columns = ["plate"]
        # Controls that groups share are listed once in each, but were read once: by their source.
        for column in ("run", *assay.by):
            read = placed.drop_duplicates([*self.columns, "well", "source"])
            if (read.groupby([*self.columns, "well"])[column].nunique() > 1).any():
                self.columns.append(column)

    def plate_cells(self, row: Row) -> list[str]:
        """What the file says of the plate of a well, or of a row of the QC table."""
        return [row[column] for column in self.columns]

    @property
    def data(self) -> dict[str, Any]:
        """The file's heading and its first rows. It replaces any earlier file, so repeats that."""
        return {
            "heading": [*self.columns, "compound", "wells", "reason"],
            "earlier": list(dict.fromkeys(self._earlier())),
        }

    def _earlier(self) -> list[tuple[str, ...]]:
        is_excluded = self.wells["left_out"].str.startswith(_EXCLUDED)
        # A well with no position can be named only with all of its compound's on that plate.
        keys = [self.wells[column] for column in (*self.columns, "compound")]
        with_all = is_excluded.groupby(keys).transform("all") & (self.wells["compound"] != "")
        wells = self.wells[is_excluded & (with_all | (self.wells["well"] != ""))]
        return [
            (
                *self.plate_cells(well),
                "" if well["well"] else well["compound"],
                well["well"],
                well["left_out"].removeprefix(_EXCLUDED).removeprefix(": "),
            )
            for well in wells.to_dict("records")
        ]
