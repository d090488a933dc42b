"""Rows that stand among a table's wells but hold none: titles, notes and results."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import key, words
from hookfit.assay.tables.doses import is_dose
from hookfit.assay.tables.headers import field_of, is_about_the_run, is_only_a_label
from hookfit.assay.tables.roles import role_of_name

TITLE_LINES = 5
_ESTIMATE = re.compile(
    r"(?i)(?<![a-z])(?:(?:log|p|abs|rel)?(?:[dei]c|gi|ld) ?[59]0|[de]max)(?![\d-])"
)
_ESTIMATE_NAMES = frozenset(
    [
        "hill",
        "hillslope",
        "slope",
        "top",
        "bottom",
        "span",
        "r2",
        "rsquared",
        "auc",
        "zprime",
        "zfactor",
    ]
)


@lru_cache(maxsize=4096)
def is_estimate(label: str) -> bool:
    """Whether a label names the result of an earlier fit, such as DC50."""
    return bool(_ESTIMATE.search(label)) or key(label) in _ESTIMATE_NAMES or label in ("Z'", "Z′")


def may_start_caption(text: str) -> bool:
    """Whether a row that starts so may be a label and its value, as `Plate`, `2` is."""
    is_label = field_of(text)[0] in ("plate", "run", "compound") or is_only_a_label(text)
    is_label |= is_about_the_run(text) and len(words(text)) == 1
    return text.endswith(":") or (is_label and not role_of_name(text))


def caption(row: Sequence[str]) -> str:
    """A row's text if it is one title, or a label and its value; else empty."""
    texts = list(dict.fromkeys(filter(None, row)))  # a merged cell repeats its text
    if len(texts) == 1:
        return "" if is_dose(texts[0]) else texts[0]
    if not texts or not may_start_caption(label := texts[0]):
        return ""
    if field_of(texts[1])[0] or is_estimate(texts[1]):
        return ""  # a header
    # A compound may be called "PROTAC" or "No cells", and have a dose or a reading but not both.
    is_counted = field_of(label)[0] in ("plate", "run") or is_about_the_run(label)
    is_pair = len(texts) == 2 and (is_counted or not is_reading(texts[1]))
    # A name may end in a colon too, but only a well has more numbers than labels.
    labels = sum(text.endswith(":") for text in texts)
    is_pair |= label.endswith(":") and sum(map(is_reading, texts)) <= labels
    return f"{label.rstrip(': ')}: {' '.join(texts[1:])}" if is_pair else ""


def title_above(sheet: Sheet, top: int) -> str:
    """The nearest run of lines above a header, other than names over its columns."""
    lines: list[str] = []
    for row in range(top - 1, max(top - 1 - TITLE_LINES, -1), -1):
        if lines and sheet.lines[row] < sheet.lines[row + 1] - 1:
            break
        cells = sheet.cells[row].tolist()
        texts = list(dict.fromkeys(filter(None, cells)))
        if row < top - 1 or cells[0] or len(texts) == 1:
            lines.insert(0, caption(cells) or " ".join(texts))
    return "\n".join(lines)
