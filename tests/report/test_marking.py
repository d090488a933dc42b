"""A marked well's row in the `--exclude` file must name that well, and no other."""

import numpy as np
import pandas as pd
import pytest

import hookfit
from hookfit.report.marking import Marking
from hookfit.simulate import hill

EFFECTS = {"a": hill(80, -8), "b": hill(60, -7)}


@pytest.mark.parametrize(
    "plates",
    [
        [{"plate": "007"}, {"plate": "7 b"}],
        [{"plate": "P", "run": "1"}, {"plate": "P", "run": "2"}],
        [{"plate": "P", "cell line": "A"}, {"plate": "P", "cell line": "B"}],
        [{"plate": "", "run": run, "cell line": line} for run in "12" for line in "AB"],
    ],
    ids=["barcodes", "a barcode in two runs", "a barcode in two groups", "no barcodes"],
)
def test_marks_and_earlier_exclusions_leave_out_just_those_wells(make_wells, plates):
    wells = pd.concat(make_wells(EFFECTS, seed).assign(**own) for seed, own in enumerate(plates))
    options = {"response": "change", "by": "cell line" if "cell line" in wells else None}
    assay = hookfit.read(wells, **options)
    rng, left_out = np.random.default_rng(1), []
    for position in rng.choice(len(assay.wells), 3, replace=False):
        marking, well = Marking(assay), assay.wells.iloc[position]
        rows = [*marking.data["earlier"], (*marking.plate_cells(well), "", well["well"], "bubble")]
        exclude = pd.DataFrame(rows, columns=marking.data["heading"])
        assay = hookfit.read(wells, exclude=exclude, **options)
        left_out.append(position)
        assert np.flatnonzero(assay.wells["left_out"] != "").tolist() == sorted(left_out)
