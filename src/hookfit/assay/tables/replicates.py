"""Read the headers of a table whose replicates, or compounds, stand side by side."""

import re
from collections import defaultdict
from typing import NamedTuple

from hookfit.assay.cells.text import key, some, words
from hookfit.assay.tables.headers import COMPOUND_WORDS, RESPONSE_WORDS
from hookfit.errors import InputError

_COUNTED = re.compile(
    r"(?:(.*?)[\s_.,:(\[-]+)??(rep(?:licate|eat)?|r|n|y|well|run|exp(?:eriment|t)?|plate)"
    r"(?:[\s_.#=-]*(\d{1,2})|[\s_.-]+([a-h]))[)\]]?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.*?)([\s_.#(]*)(\d{1,2})\)?")


class Series(NamedTuple):
    """What one column of readings is of. An empty name is the table's own compound."""

    name: str = ""
    run: str = ""
    plate: str = ""


def fill_across(labels: list[str]) -> list[str]:
    """Repeat each label over the empty ones to its right."""
    result: list[str] = []
    for label in labels:
        result.append(label or (result[-1] if result else ""))
    return result


def is_unheaded(header: str) -> bool:
    """Whether the header is empty, or what pandas puts in place of an empty one."""
    return not header or header.startswith("Unnamed: ")


def is_reading_word(label: str) -> bool:
    """Whether a label only says what was measured, as "% remaining" does."""
    return set(words(label)) <= RESPONSE_WORDS | {"of", "control", "dmso", "vehicle", "data"} and (
        not label or bool(RESPONSE_WORDS.intersection(words(label)))
    )


def read_series(headers: list[str], *, are_named: bool, where: str) -> list[Series]:
    """Split headers into names and replicates. With `are_named`, names are known from elsewhere."""
    headers = fill_across(["" if is_unheaded(header) else header for header in headers])
    numbers = defaultdict(list)
    for header in dict.fromkeys(headers):
        if (found := _NUMBERED.fullmatch(header)) and not _COUNTED.fullmatch(header):
            numbers[found[1]].append(int(found[3]))
    counted = {
        stem for stem, seen in numbers.items() if sorted(seen) == list(range(1, len(seen) + 1))
    }
    series = []
    for header in headers:
        name, run, plate = header, "", ""
        if found := _COUNTED.fullmatch(header):
            name, word, count = found[1] or "", found[2].lower(), found[3] or found[4]
            run = count if word.startswith(("run", "exp")) else ""
            plate = count if word == "plate" else ""
        elif (found := _NUMBERED.fullmatch(header)) and found[1] in counted:
            stem, gap = found[1], found[2]
            is_repeated = len(numbers[stem]) > 1
            if gap == "." and stem in headers:  # as pandas renames repeated headers
                name = stem
            elif is_repeated and is_reading_word(stem) and (stem or are_named):
                name = ""
            elif is_repeated and (gap or not stem) and key(stem) not in COMPOUND_WORDS:
                if not (are_named or re.search(r"\d", stem) or _all_counted(numbers, counted)):
                    raise InputError(
                        f"{where}: {some(headers)} could be replicates or different compounds. "
                        'Head replicates "NAME rep 1", "NAME rep 2", and compounds "NAME-1", '
                        '"NAME-2".'
                    )
                name = stem
        elif are_named and re.fullmatch(r"[A-Ha-h]", header):
            name = ""
        series.append(Series("" if is_reading_word(name) else name, run, plate))
    return series


def _all_counted(numbers: dict[str, list[int]], counted: set[str]) -> bool:
    return len(numbers) > 1 and set(numbers) == counted
