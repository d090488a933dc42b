import os
from pathlib import Path

import pytest
from hypothesis import settings

from hookfit import datasets, fitting

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of other people's data, which is never part of this repository."""
    folder = os.environ.get("HOOKFIT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("HOOKFIT_DATA does not name a folder of public data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def paper_files():
    """The authors' compound and controls, from HOOKFIT_DATA or downloaded."""
    try:
        return datasets.paper_compound()
    except datasets.DataUnavailable as error:
        if os.environ.get("GITHUB_ACTIONS"):  # which can always download them
            raise
        pytest.skip(str(error))


@pytest.fixture
def fitted(monkeypatch):
    """The compounds that this process has fitted so far."""
    names, real = [], fitting.fit_curve

    def fit_curve(curve, settings, **options):
        names.append(curve.compound)
        return real(curve, settings, **options)

    monkeypatch.setattr(fitting, "fit_curve", fit_curve)
    return names
