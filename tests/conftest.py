import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of other people's data, which is never part of this repository."""
    folder = os.environ.get("HOOKFIT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("HOOKFIT_DATA does not name a folder of public data")
    return Path(folder).resolve()
