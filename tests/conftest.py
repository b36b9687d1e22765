import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

# No test may ask for a picture's public address. Loopback tests lift this for themselves.
os.environ["TDIR_OFFLINE"] = "1"

settings.register_profile("tdir", derandomize=True, deadline=None, database=None)
settings.load_profile("tdir")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the sample material in ../shared")
    return SHARED
