import csv
import io

import pandas as pd
import pytest

from hookfit.store.spreadsheet import csv_bytes


def written(name):
    content = csv_bytes(pd.DataFrame({name: [name], "value": [-1.5]})).decode()
    (header, _), (cell, value) = csv.reader(io.StringIO(content, newline=""))
    assert (header, value) == (cell, "-1.5")
    return cell


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\t=1", "\r=1", "=\n1"])
def test_formulas_are_disarmed(name):
    assert written(name) == f"'{name}"


@pytest.mark.parametrize(
    "name", ["007", "NA", "1E5", "(+)-JQ1", "+", "-", "=", "-20", "a,b", 'a"b', "a\r=1", "µ", "<b>"]
)
def test_other_names_stay_as_typed(name):
    assert written(name) == name
