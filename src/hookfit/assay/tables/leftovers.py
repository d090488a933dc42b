"""Refuse numbers that may be readings but belong to no table."""

from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.tables.captions import is_estimate
from hookfit.assay.tables.finding import PREAMBLE_ROWS
from hookfit.assay.tables.roles import role_of_name
from hookfit.errors import InputError

_BLOCK_ROWS = 3
_BLOCK_NUMBERS = 8


def check_leftover(part: Sheet) -> None:
    """Cells outside every table may be titles, settings or earlier results, but not wells."""
    counts, names_controls, has_estimates = [], False, False
    for row in part.cells[:PREAMBLE_ROWS].tolist():
        texts = [text for text in row if text and not is_number(text)]
        numbers = sum(map(bool, row)) - len(texts)
        has_estimates |= any(map(is_estimate, texts))
        names_controls |= any(role_of_name(text) == "vehicle" for text in texts[:1])
        # A label with one number is a setting, and what follows "DC50" is a result.
        if numbers > bool(texts) and not has_estimates:
            counts.append(numbers)
    if (len(counts) >= _BLOCK_ROWS and sum(counts) >= _BLOCK_NUMBERS) or (
        names_controls and counts
    ):
        raise InputError(
            f"{part.extent}: these numbers belong to no table. If they are wells, give them a "
            'header that names their doses, such as "Dose (nM)" (0 for vehicle). If not, delete '
            "them or move them to another sheet."
        )
