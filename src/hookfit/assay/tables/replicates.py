"""Read the headers of a table whose replicates, or compounds, stand side by side."""

import re
from collections import defaultdict
from typing import NamedTuple

from hookfit.assay.cells.text import some, words
from hookfit.assay.tables.headers import COMPOUND_WORDS, RESPONSE_WORDS
from hookfit.errors import InputError

_COUNTED = re.compile(
    r"(?:(.*?)[\s_.,:(\[-]+)??(rep(?:licate|eat)?|r|n|y|well|run|exp(?:eriment|t)?|plate)"
    r"(?:[\s_.#=-]*(\d{1,2})|[\s_.-]+([a-h]))[)\]]?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.*?)([\s_.#(]*)(\d{1,2})\)?")
_REPLICATE = re.compile(r"(?i)(?:^|[\s_.,:(\[-]+)rep(?:licate|eat)?[\s_.#-]*\d{1,2}[)\]]?$")
# Things that a lab numbers, as in "CDK9 glue 2".
_KINDS = COMPOUND_WORDS.union(
    words("glue analog analogue derivative inhibitor ligand binder warhead linker hit lead"),
    words("candidate probe peptide antibody isomer enantiomer diastereomer example chimera"),
)


class Series(NamedTuple):
    """What one column of readings is of. An empty name is the table's own compound."""

    name: str = ""
    run: str = ""
    plate: str = ""
    is_inferred: bool = False
    """Whether it is a replicate by its number alone, as `MZ1_2` is."""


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
        name, run, plate, is_inferred = header, "", "", False
        if found := _COUNTED.fullmatch(header):
            name, word, count = found[1] or "", found[2].lower(), found[3] or found[4]
            run = count if word.startswith(("run", "exp")) else ""
            plate = count if word == "plate" else ""
            is_inferred = len(word) == 1
        elif (found := _NUMBERED.fullmatch(header)) and found[1] in counted:
            stem, gap = found[1], found[2]
            is_repeated = len(numbers[stem]) > 1
            if gap == "." and stem in headers:  # as pandas renames repeated headers
                name = stem
            elif is_repeated and is_reading_word(stem) and (stem or are_named):
                name = ""
            elif is_repeated and (gap or not stem) and not _KINDS.intersection(words(stem)[-1:]):
                is_code = re.search(r"\d", stem) or _all_counted(numbers, counted)
                # "BRD4 VHL 1" and "BRD4 VHL 2" may as well be the compounds of a series.
                is_phrase = " " in stem and not gap.strip()
                if not are_named and (is_phrase or not is_code):
                    raise in_doubt(where, headers)
                name, is_inferred = stem, True
        elif are_named and re.fullmatch(r"[A-Ha-h]", header):
            name = ""
        series.append(Series("" if is_reading_word(name) else name, run, plate, is_inferred))
    return series


def in_doubt(where: str, headers: list[str]) -> InputError:
    """The error for numbered headers that could mean either."""
    return InputError(
        f"{where}: {some(headers)} could be replicates or different compounds. Head replicates "
        '"NAME rep 1", "NAME rep 2", and compounds "NAME-1", "NAME-2".'
    )


def without_replicate(name: str) -> str:
    """`MZ1` for `MZ1 rep 2`."""
    return _REPLICATE.sub("", name) if "rep" in name.casefold() else name


def _all_counted(numbers: dict[str, list[int]], counted: set[str]) -> bool:
    return len(numbers) > 1 and set(numbers) == counted
