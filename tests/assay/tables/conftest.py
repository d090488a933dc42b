"""Simulated curves with known wells, and the tables that people make of them."""

import re
import shlex

import numpy as np
import pytest

from hookfit.assay import read
from hookfit.errors import InputError

PER_NM = {"pM": 1000, "nM": 1, "uM": 1e-3, "µM": 1e-3}
_KEYWORDS = {"column": "columns", "ignore-column": "ignore_columns", "role": "roles"}


class Compound:
    """Two replicates of percent remaining, at dose 0 and down a dilution series."""

    def __init__(self, name, dc50=30, top=10_000, fold=3, doses=8, seed=0):
        self.name = name
        self.nm = [0, *(float(f"{top / fold**n:.5g}") for n in range(doses))]
        truth = np.array([100 - 90 * dose / (dose + dc50) for dose in self.nm])
        noise = np.random.default_rng(seed).normal(0, 2, (len(truth), 2))
        self.readings = (truth[:, None] + noise).round(1).tolist()

    def doses(self, unit):
        return [float(f"{dose * PER_NM[unit]:.5g}") for dose in self.nm]

    def down(self, unit="nM", headers=None, gain=1):
        headers = headers or [f"{self.name} rep 1", f"{self.name} rep 2"]
        rows = zip(self.doses(unit), self.readings, strict=True)
        return [[f"Dose ({unit})", *headers], *([d, a * gain, b * gain] for d, (a, b) in rows)]

    def long(self, unit="nM", gain=1):
        rows = zip(self.doses(unit), self.readings, strict=True)
        wells = [[self.name if d else "DMSO", d, v * gain] for d, pair in rows for v in pair]
        return [["compound", f"conc ({unit})", "response"], *wells]

    def across(self, unit="nM"):
        rows = ([self.name, *series] for series in zip(*self.readings, strict=True))
        return [[f"Conc ({unit})", *self.doses(unit)], *rows]

    def wells(self):
        rows = zip(self.nm[1:], self.readings[1:], strict=True)
        return sorted((self.name, dose, value) for dose, pair in rows for value in pair)


class Lab:
    """Lays tables out on a sheet, and checks what is read from it."""

    Compound = Compound

    def __init__(self):
        self.a = Compound("MZ1", dc50=100, seed=1)
        self.b = Compound("dBET6", dc50=3, top=1000, doses=7, seed=2)

    @staticmethod
    def beside(*tables, gap=1):
        rows = [[] for _ in range(max(map(len, tables)))]
        for table in tables:
            width = max(map(len, table)) + gap
            for number, row in enumerate(rows):
                own = table[number] if number < len(table) else []
                row += [*own, *[None] * (width - len(own))]
        return rows

    @staticmethod
    def under(*tables, gap=1):
        return [row for table in tables for row in (*table, *[[]] * gap)]

    @staticmethod
    def check(assay, *compounds, gains=None):
        """The samples are exactly the wells of these compounds."""
        used = assay.wells[(assay.wells.role == "sample") & (assay.wells.left_out == "")]
        signal = used.signal / used.compound.map(gains or {}).fillna(1)
        found = sorted(zip(used.compound, 10 ** (used.log10_conc + 9), signal, strict=True))
        expected = sorted(well for compound in compounds for well in compound.wells())
        assert [well[0] for well in found] == [well[0] for well in expected]
        np.testing.assert_allclose([w[1:] for w in found], [w[1:] for w in expected], rtol=1e-4)

    @staticmethod
    def advice(source, match, **options):
        """The options that the refusal of `source` advises, each as keywords for `read`."""
        with pytest.raises(InputError, match=match) as refusal:
            read(source, **options)
        found = re.findall(r'--([a-z-]+) ("[^"]+"|[\w=]+)', str(refusal.value))
        return [
            options | {_KEYWORDS.get(flag, flag.replace("-", "_")): shlex.split(value)[0]}
            for flag, value in found
        ]


@pytest.fixture
def lab():
    return Lab()
