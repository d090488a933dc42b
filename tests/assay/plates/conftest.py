"""Read plates as far as their readings, and apply the advice of a message."""

import shlex
from pathlib import Path

import pytest

from hookfit.assay.cells.files import Inputs
from hookfit.assay.options import ReadOptions
from hookfit.assay.plates.readers import read_plates
from hookfit.assay.plates.reuse import Reuse


@pytest.fixture
def simulated():
    return Path(__file__).parent / "simulated"


@pytest.fixture(scope="session")
def readings():
    """Every reading in a reader's file, with no plate map."""

    def read(path, **options):
        inputs = Inputs(ReadOptions(**options), [path])
        sheets = [sheet for sheet in inputs.open(path) if len(sheet.cells)]
        return read_plates([sheets], [], Reuse(None), inputs)

    return read


@pytest.fixture
def advised():
    """The value that an error's message gives for an option."""

    def value(error, option):
        words = shlex.shlex(str(error.value).rpartition(f"{option} ")[2], posix=True)
        words.whitespace, words.whitespace_split = " ,;", True
        return next(words).removesuffix(".")

    return value
