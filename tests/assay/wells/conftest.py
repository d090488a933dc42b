"""Simulated wells whose right answer is known, and a way to follow a message's advice."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hookfit.assay import read
from hookfit.errors import InputError

DOSES_NM = 10_000 / 3.0 ** np.arange(10)
_KEYWORDS = {
    "--by": "by",
    "--column": "columns",
    "--ignore-column": "ignore_columns",
    "--role": "roles",
    "--response": "response",
}


class Lab:
    """Makes tables of raw signal, and checks what is read from them."""

    samples = Path(__file__).with_name("simulated")

    def __init__(self):
        self.rng = np.random.default_rng(7)

    @staticmethod
    def left(doses_nm, dc50, dmax):
        return 1 - dmax / 100 * doses_nm / (doses_nm + dc50)

    def series(self, name, dc50=30, dmax=90, gain=50_000, wells=2, zeros=0, cv=0.03, **columns):
        """One compound, with `zeros` wells of its own at dose 0."""
        doses = np.r_[np.zeros(zeros), DOSES_NM.repeat(wells)]
        signal = gain * self.left(doses, dc50, dmax) * self.rng.normal(1, cv, len(doses))
        table = {"compound": name, "concentration_nM": doses, "signal": signal}
        return pd.DataFrame(table | columns)

    def vehicle(self, gain=50_000, wells=8, cv=0.03, **columns):
        return self.series("DMSO", gain=gain, wells=0, zeros=wells, cv=cv, **columns)

    @staticmethod
    def table(*parts):
        return pd.concat(parts, ignore_index=True)

    def check(self, curve, dc50=30, dmax=90, points=9):
        """The curve's wells follow this truth."""
        truth = 100 * self.left(10 ** (curve.doses + 9), dc50, dmax) - 100
        assert len(truth) > 3
        np.testing.assert_allclose(curve.dose_medians, truth, atol=points)

    @staticmethod
    def advice(source, match, **options):
        """Each option that the refusal advises, with the assay that it gives."""
        with pytest.raises(InputError, match=match) as refusal:
            read(source, **options)
        advised = re.findall(r'(--[a-z-]+) (?:"([^"]+)"|(\w+=\w+))', str(refusal.value))
        return {
            f"{flag} {quoted or bare}": read(source, **options, **{_KEYWORDS[flag]: quoted or bare})
            for flag, quoted, bare in advised
        }


@pytest.fixture
def lab():
    return Lab()
