"""What the titles over a sheet's tables mean, and how those tables relate to each other.

Each well comes with the `part` of the sheet that it is in and its `title`.
"""

import re
from collections import Counter

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import each, key, quoted, some
from hookfit.assay.tables.agreement import disagree
from hookfit.assay.tables.finding import HEADING
from hookfit.assay.tables.headers import field_of, is_about_the_run, is_factor, is_summary
from hookfit.assay.tables.melting import PART_LINE
from hookfit.assay.tables.roles import EXTRA, UNNAMED
from hookfit.assay.tables.units import unit_mentioned, without_unit
from hookfit.errors import InputError

_HEADING = EXTRA + HEADING
_COUNTED = re.compile(
    r"(?i)(?<![^\W_])(?:(?P<plate>plate)|(?P<run>run|exp(?:eriment|t)?|bio(?:logical)? ?rep\w*?)"
    r"|(?P<replicate>rep(?:licate|eat)?))[\s#:.]*(?:\d{1,3}|(?<=\s)[A-H])(?![^\W_])"
)
_BARCODE = re.compile(r"(?i)(?:plate(?: id| barcode)?|barcode) (\S*\d\S*)")
_CURVES_COMPARED = 50


def apply_titles(wells: pd.DataFrame, sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    """The wells, with plates, runs, compounds or a `heading` taken from their titles."""
    titles = dict(sorted(wells[["part", "title"]].drop_duplicates().itertuples(index=False)))
    wells["compound"] = each(wells.compound, lambda name: name if name.isprintable() else UNNAMED)
    if len(titles) > 1:
        wells = _without_means(wells, titles, sheet, inputs)
        _label(wells, titles, inputs)
    _use_heading_as_asked(wells, inputs)
    if wells.part.nunique() > 1:
        if not _is_settled(inputs):
            _check_recurrence(wells, inputs)
        _part_plates(wells, inputs)
    return wells.drop(columns=["part", "title"])


def _without_means(
    wells: pd.DataFrame, titles: dict[int, str], sheet: Sheet, inputs: Inputs
) -> pd.DataFrame:
    means = [part for part, title in titles.items() if is_summary(title.rpartition("\n")[2])]
    is_mean = wells.part.isin(means)
    # "Mean luminescence" may also head wells, so their compounds must be found elsewhere.
    if not means or not set(wells.compound[is_mean]) <= set(wells.compound[~is_mean]):
        return wells
    inputs.notes.append(f"{sheet.label}: skipped the table under {some(map(titles.pop, means))}.")
    return wells[~is_mean].reset_index(drop=True)


def _label(wells: pd.DataFrame, titles: dict[int, str], inputs: Inputs) -> None:
    names = wells.groupby("part").compound.agg(set).to_dict()
    meanings: dict[int, dict[str, str]] = {}
    band: dict[int, dict[str, str]] = {}
    for part, lines in _telling_lines(titles).items():
        own = _meaning([line for line in lines if line not in names[part]])
        # A title over the first of several tables side by side is over them all.
        is_shared = not lines and UNNAMED not in names[part]
        leftmost = band.setdefault(part // PART_LINE, own)
        meanings[part] = leftmost if is_shared else own
    for column in dict.fromkeys(name for meaning in meanings.values() for name in meaning):
        values = wells.part.map(
            {part: meaning.get(column, "") for part, meaning in meanings.items()}
        )
        typed = wells.get(column, pd.Series("", wells.index, dtype=object))
        if column == _HEADING:
            wells[column] = (values + " " + typed).str.strip().astype(object)
        else:
            wells[column] = typed.mask(typed.isin(["", UNNAMED]) & (values != ""), values).astype(
                object
            )
    if _HEADING not in wells or _is_settled(inputs):
        return
    unnamed = wells.compound == UNNAMED
    # A remark between the rows of one curve names no compound.
    if len(_recurring(wells[unnamed], ["compound"])):
        wells.loc[unnamed, "compound"] = wells[_HEADING][unnamed].replace("", UNNAMED)
        wells.loc[unnamed, _HEADING] = ""
        if not wells[_HEADING].any():
            del wells[_HEADING]


def _telling_lines(titles: dict[int, str]) -> dict[int, list[str]]:
    """The lines of each title that set it apart from the others."""
    lines = {
        part: [
            without_unit(line) for line in title.split("\n") if line and not _is_dose_caption(line)
        ]
        for part, title in titles.items()
    }
    # What stands over the first table, beyond the length of other titles, is about the sheet.
    first, *rest = lines
    lines[first] = lines[first][::-1][: max(len(lines[part]) for part in rest)][::-1]
    counts = Counter(line for own in lines.values() for line in set(own))
    return {
        part: [line for line in own if counts[line] < len(lines)] for part, own in lines.items()
    }


def _is_dose_caption(line: str) -> bool:
    return field_of(line) == ("concentration", True) or unit_mentioned(line) == line


def _meaning(lines: list[str]) -> dict[str, str]:
    """The columns for which a title stands. Whatever is not understood is the heading."""
    meaning, rest = {}, []
    for line in lines:
        label, _, value = (text.strip() for text in line.partition(":"))
        field = field_of(label)[0]
        if found := list(_COUNTED.finditer(line)):
            for one in found:
                column = one.lastgroup or ""
                column = EXTRA + column if column == "replicate" else column
                # Every file may have its own "Plate 1".
                meaning[column] = (UNNAMED if column == "plate" else "") + one[0].replace(":", "")
            rest.append(_COUNTED.sub("", line).strip(" ,;:-–()_"))
        elif value and field in ("plate", "run", "compound"):
            meaning[field] = value
        elif value and (is_factor(label) or is_about_the_run(label)):
            meaning[EXTRA + label] = value
        elif barcode := _BARCODE.fullmatch(line):
            meaning["plate"] = barcode[1]
        else:
            rest.append(line)
    return meaning | ({_HEADING: " ".join(filter(None, rest))} if any(rest) else {})


def _asked_field(inputs: Inputs) -> str | None:
    return next((f for f, name in inputs.options.columns.items() if key(name) == HEADING), None)


def _is_settled(inputs: Inputs) -> bool:
    """Whether an option says what the headings are."""
    options = inputs.options
    return HEADING in map(key, (*options.by, *options.ignore_columns)) or bool(_asked_field(inputs))


def _headings(wells: pd.DataFrame) -> pd.Series:
    """Each well's heading, or its table's number where it has none."""
    numbers = {part: f"table {n}" for n, part in enumerate(sorted(set(wells.part)), 1)}
    typed = wells.get(_HEADING, pd.Series("", wells.index, dtype=object))
    return typed.where(typed != "", wells.part.map(numbers)).astype(object)


def _use_heading_as_asked(wells: pd.DataFrame, inputs: Inputs) -> None:
    if _is_settled(inputs) and (_HEADING in wells or wells.part.nunique() > 1):
        wells[_HEADING] = _headings(wells)
        if (field := _asked_field(inputs)) in ("plate", "run", "compound"):
            inputs.named_columns_found.add(field)
            wells[field] = wells.pop(_HEADING)


def _recurring(wells: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The samples, numbered by `curve`, of the curves whose doses overlap from part to part."""
    samples = wells[(wells.role == "sample") & (wells.left_out == "")]
    samples = samples.assign(curve=samples.groupby(keys).ngroup())
    spans = samples.groupby(["curve", "part"]).log10_conc.agg(["min", "max", "nunique"])
    spans = spans[spans["nunique"] >= 3].sort_values(["curve", "min"])
    overlaps = spans["min"] < spans["max"].groupby("curve").cummax().groupby("curve").shift()
    return samples[samples.curve.isin(overlaps[overlaps].index.get_level_values("curve"))]


def _check_recurrence(wells: pd.DataFrame, inputs: Inputs) -> None:
    """Stop if the tables hold the same compounds, unless they are untitled and read alike."""
    own = [name for name in wells if name.startswith(EXTRA) and name != _HEADING]
    is_constant = wells.groupby(["part", "compound"])[own].nunique().max() <= 1
    labels = [name for name in own if is_constant[name] or is_factor(name)]
    again = _recurring(wells, ["compound", "run", "plate", *labels])
    if 2 * again.compound.nunique() <= wells.compound[wells.role == "sample"].nunique():
        return
    curves = again[again.curve.isin(again.curve.unique()[:_CURVES_COMPARED])].groupby("curve")
    if _HEADING not in wells and not any(
        disagree(curve.pivot_table("signal", "log10_conc", "part").to_numpy())
        for _, curve in curves
    ):
        inputs.notes.append(
            f"{again.source.iloc[-1]}: took this table for replicates of those above."
        )
        return
    same = again[again.curve == again.curve.iloc[0]]
    name = same.compound.iloc[0]
    raise InputError(
        f"{same.source.iloc[-1]}: {quoted(name) if name != UNNAMED else 'one curve'} is in "
        f"several tables ({some(_headings(wells)[same.index])}). Fit them apart with --by heading, "
        "or pool them as replicates with --ignore-column heading. If they are runs or compounds, "
        "say so with --column run=heading or --column compound=heading. If one is worked out from "
        "another, delete it."
    )


def _part_plates(wells: pd.DataFrame, inputs: Inputs) -> None:
    """Tables that each have vehicle wells are normalised apart, as sheets and files are."""
    used = wells[wells.left_out == ""]
    has_both = used.groupby("part").role.agg(lambda roles: {"vehicle", "sample"} <= set(roles))
    # A table for each compound, starting at dose 0, is how one plate is usually laid out.
    is_by_compound = (used.groupby("part").compound.nunique() == 1).all()
    is_apart = HEADING in map(key, inputs.options.by)
    if has_both.all() and not (
        wells.plate.any() or is_apart or (is_by_compound and _HEADING not in wells)
    ):
        wells["plate"] = UNNAMED + _headings(wells)
