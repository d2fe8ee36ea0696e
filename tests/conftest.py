import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")

DATA = Path(os.environ.get("FORTE_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


@pytest.fixture(scope="session")
def data():
    """The folder of real topics, judgments and formulas, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("the benchmark data is absent; set FORTE_TEST_DATA to its folder")
    return DATA
