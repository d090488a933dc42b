"""A small simulated experiment, and ways to write it down."""

import csv
import io

import numpy as np
import openpyxl
import pytest


class Bench:
    """Writes files into a test's folder, and knows the right answer for them."""

    doses_nm = (0.3, 3, 30, 300, 3000)
    # Percent of vehicle, by compound, dose and replicate.
    remaining = {  # noqa: RUF012
        "MZ1": ((99.5, 96.25), (80.5, 77), (31, 35.5), (9.5, 12), (28, 24.5)),
        "007": ((103, 98.5), (101.5, 95), (88, 91.5), (52.5, 47), (15.5, 18)),
    }
    vehicle = (97.5, 99, 101, 102.5)

    def __init__(self, folder):
        self.folder = folder

    def wells(self):
        """(compound, nM, percent of vehicle) for each well, vehicle last."""
        return [
            (name, dose, value)
            for name, rows in self.remaining.items()
            for dose, row in zip(self.doses_nm, rows, strict=True)
            for value in row
        ] + [("DMSO", 0, value) for value in self.vehicle]

    def long(self, header=("compound", "concentration_nM", "response")):
        return [list(header), *map(list, self.wells())]

    def text(self, name, content, separator=","):
        if not isinstance(content, str):
            out = io.StringIO()
            csv.writer(out, delimiter=separator).writerows(content)
            content = out.getvalue()
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode())
        return path

    def book(self, name, sheets, edit=lambda book: None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(self.folder / name)
        return self.folder / name

    def plate(self):
        """The experiment on a plate: a row a replicate, a column a dose, vehicle in column 6."""
        rows = [(name, r) for name in self.remaining for r in (0, 1)]
        return {
            (letter, column + 1): content
            for letter, (name, r), vehicle in zip("ABCD", rows, self.vehicle, strict=True)
            for column, content in enumerate(
                [(name, d, v[r]) for d, v in zip(self.doses_nm, self.remaining[name], strict=True)]
                + [("DMSO", 0, vehicle)]
            )
        }

    def grid(self, value=lambda well: well[2] * 400, corner="", shape=(8, 12), unused=7):
        plate = self.plate()
        letters = [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AA", "AB", "AC", "AD", "AE", "AF"][: shape[0]]
        columns = range(1, shape[1] + 1)
        return [[corner, *columns]] + [
            [row, *(value(plate[row, c]) if (row, c) in plate else unused for c in columns)]
            for row in letters
        ]

    def map(self, plates=("",)):
        rows = [
            [plate, f"{row}{column}", name, dose]
            for plate in plates
            for (row, column), (name, dose, _) in self.plate().items()
        ]
        rows = [["plate", "well", "compound", "concentration (nM)"], *rows]
        return self.text("map.csv", [row[plates == ("",) :] for row in rows])

    def check(self, curves, *, controls=True):
        """The curves are exactly those of the experiment."""
        assert [curve.compound for curve in curves] == sorted(self.remaining)
        for curve in curves:
            expected = np.sort(np.array(self.remaining[curve.compound]) - 100).ravel()
            doses = np.log10(np.repeat(self.doses_nm, 2)) - 9
            np.testing.assert_array_equal(curve.log10_conc, doses.round(6))
            np.testing.assert_array_equal(curve.response, expected)
            vehicle = np.array(self.vehicle) - 100 if controls else []
            np.testing.assert_array_equal(curve.controls, vehicle)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Bench(tmp_path)
