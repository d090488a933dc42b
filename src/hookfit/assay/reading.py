"""The way from files to an `Assay`."""

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.gathering import gather
from hookfit.assay.options import ReadOptions, Source, listed
from hookfit.assay.plates.maps import check_mapped_wells
from hookfit.assay.reads import choose_read
from hookfit.assay.second_reads import divide, pair_reads
from hookfit.assay.traces.reads import find_times, separate_reads
from hookfit.assay.wells.assay import Assay
from hookfit.assay.wells.rescaling import undo_logarithms
from hookfit.assay.wells.roles import assign_roles
from hookfit.assay.wells.tidying import tidy
from hookfit.errors import InputError
from hookfit.settings import options_of, takes_options


@takes_options(options_of(ReadOptions))
def read(*sources: Source | Sequence[Source], **keywords: Any) -> Assay:
    """Read tables, Prism files or plate-reader exports into one table of normalised wells.

    Anything unreadable or in doubt raises `InputError`, whose message names place and remedy.
    Repeatable options take one value or a list; `columns` and `roles` also take a dictionary.

    Args:
        sources: Paths (CSV, TSV, gzipped, Excel, Prism) or DataFrames.
    """
    options = ReadOptions(**keywords)
    given = [source for group in sources for source in listed(group)]
    apart = listed(options.controls) + listed(options.plates) + listed(options.exclude)
    if not given:
        raise InputError("No input was given. Name at least one file.")
    for source in (*given, *options.layout, *apart):
        if not isinstance(source, str | os.PathLike | pd.DataFrame):
            raise InputError(f"An input is a {type(source).__name__}; give a path or a DataFrame.")
    inputs = Inputs(options, [*given, *options.layout, *apart])
    wells = undo_logarithms(assign_roles(gather(given, inputs), options), inputs)
    wells = choose_read(pair_reads(find_times(wells, inputs), inputs), inputs)
    check_mapped_wells(wells)
    wells = divide(wells, inputs)
    return tidy(*separate_reads(wells, inputs), inputs)
