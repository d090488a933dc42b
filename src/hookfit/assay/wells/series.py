"""Which wells of a curve were pipetted as one dilution series, and so share their errors."""

import pandas as pd

from hookfit.assay.cells.positions import ROWS, rows_and_columns
from hookfit.assay.cells.text import each, words
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.wells.grouping import TITRATION_DOSES, group_ids

REPLICATE_WORDS = frozenset(["replicate", "replicates", "rep", "repeat"])


def name_series(wells: pd.DataFrame, by: list[str]) -> pd.Series:
    """Each used sample's dilution series, such as `P1 row B`; empty where nothing tells.

    The evidence is, in order: the plate's row or column along which the doses run, the column or
    row of a wide table, a replicate number, and a plate that has each dose once.
    """
    samples = wells[(wells.role == "sample") & (wells.left_out == "")]
    on_plate = pd.Series(group_ids(samples, [*by, "compound", "run", "plate"]), samples.index)
    doses = samples.log10_conc
    names = _plate_lines(samples, on_plate)
    numbers = [c for c in samples if c.startswith(EXTRA) and REPLICATE_WORDS & set(words(c))]
    whole_plate = pd.Series("plate", samples.index)
    for labels in (*(samples[c] for c in ("lane", *numbers) if c in samples), whole_plate):
        if not (is_open := names == "").any():
            break
        labels = labels[is_open]
        keys = pd.DataFrame({"plate": on_plate[is_open], "label": labels, "dose": doses[is_open]})
        fits = ~keys.duplicated() & (labels != "")
        fits = fits.groupby(keys.plate).transform("all")
        fits &= _doses_a_series(keys.dose, keys.plate, labels) >= TITRATION_DOSES
        chosen = keys[fits]
        names[chosen.index] = _numbered(samples.signal[chosen.index], chosen.plate, chosen.label)
    names = (samples.plate + " " + names).str.strip().where(names != "", "")
    return names.reindex(wells.index, fill_value="")


def _plate_lines(samples: pd.DataFrame, on_plate: pd.Series) -> pd.Series:
    """`row B` or `column 3`, unless the doses are scattered over the plate."""
    rows, columns = (pd.Series(at, samples.index) for at in rows_and_columns(samples.well))
    doses = samples.log10_conc
    along, down = (_doses_a_series(doses, on_plate, line) for line in (rows, columns))
    needed = (doses.groupby(on_plate).transform("nunique") / 2).clip(lower=TITRATION_DOSES)
    is_placed = (rows >= 0).groupby(on_plate).transform("all")
    names = pd.Series("", samples.index, dtype=object)
    in_column = is_placed & (down >= needed)
    names[in_column] = each(columns[in_column], lambda at: f"column {at + 1}")
    in_row = is_placed & (along >= needed) & (along >= down)
    names[in_row] = each(rows[in_row], lambda at: f"row {ROWS[at]}")
    return names


def _doses_a_series(doses: pd.Series, on_plate: pd.Series, labels: pd.Series) -> pd.Series:
    """How many doses the typical well's series would have, were the labels its series."""
    return (
        doses.groupby([on_plate, labels]).transform("nunique").groupby(on_plate).transform("median")
    )


def _numbered(signal: pd.Series, on_plate: pd.Series, labels: pd.Series) -> pd.Series:
    """`series 1`, `series 2`: by their readings, so that no layout or row order changes a fit."""
    series = signal.groupby([on_plate, labels])
    keys = pd.DataFrame({"plate": on_plate})
    for statistic in ("median", "min", "max"):
        keys[statistic] = series.transform(statistic)
    order = keys.assign(label=labels).groupby([*keys, "label"]).ngroup()
    return pd.Series(
        each(order - order.groupby(on_plate).transform("min"), lambda n: f"series {n + 1}"),
        signal.index,
    )
