"""Batches of a compound, and the user's own columns about it, in the tables that people read.

Inside hookfit each batch goes by a name of its own, such as `A-1 (batch 02)`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from hookfit.assay import Assay
from hookfit.assay.tables.roles import EXTRA
from hookfit.curves import Curve
from hookfit.flags import Flag
from hookfit.pooling.reproducibility import disagreements
from hookfit.wording import Row

_OF_BATCHES = frozendict(
    runs_disagree_on_activity="batches_differ_in_activity",
    runs_disagree_on_potency="batches_differ_in_potency",
    runs_disagree_on_depth="batches_differ_in_depth",
)


def batch_flags(
    rows: Mapping[str, Row], batch_of: Mapping[str, tuple[str, ...]], direction: str
) -> dict[str, list[Flag]]:
    """For the pooled rows of one group, by name: how the batches of each compound differ."""
    batches: dict[str, dict[str, str]] = defaultdict(dict)
    for name, (parent, batch) in batch_of.items():
        batches[parent][name] = batch or "not given"
    flags: dict[str, list[Flag]] = {}
    for names in batches.values():
        as_runs = [{**rows[name], "run": batch} for name, batch in names.items()]
        found = disagreements(as_runs, direction)
        flags |= {name: [Flag(_OF_BATCHES[f.kind], **f.figures) for f in found] for name in names}
    return flags


def usual_batch(compound: str, curves: Sequence[Curve]) -> str:
    """The name of the compound's batch that is in most runs; its own name if it has only one."""
    runs: dict[str, set[object]] = defaultdict(set)
    for curve in curves:
        if curve.batch_of[:1] == (compound,):
            runs[curve.compound].add((curve.group, curve.run))
    return max(sorted(runs), key=lambda name: len(runs[name]), default=compound)


def with_annotations(table: pd.DataFrame, assay: Assay | None) -> pd.DataFrame:
    """The table with `batch` after `compound`, and the user's own columns at its end."""
    if assay is None or assay.compounds.empty:
        return table
    table, known = table.copy(), assay.compounds.set_index("compound")
    if known.batch.any():
        table.insert(1, _free("batch", table), table.compound.map(known.batch))
    for column in known.columns.drop(["parent", "batch"]):
        table[_free(column.removeprefix(EXTRA), table)] = table.compound.map(known[column])
    return table


def _free(header: str, table: pd.DataFrame) -> str:
    return _free(f"{header} (as given)", table) if header in table else header


def as_typed(table: pd.DataFrame, assay: Assay | None) -> pd.DataFrame:
    """The table with each batch's name taken apart again, into `compound` and `batch`."""
    if assay is None or assay.compounds.empty or "compound" not in table:
        return table
    known = assay.compounds.set_index("compound")
    if (known.parent == known.index).all():
        return table
    names = table.compound
    table = table.assign(compound=names.map(known.parent).fillna(names))
    if "batch" not in table:
        table.insert(list(table).index("compound") + 1, "batch", names.map(known.batch).fillna(""))
    return table
