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


@pytest.fixture(autouse=True, scope="session")
def _own_data_folder(tmp_path_factory):
    """Archives that tests add on the page stay out of the user's own."""
    os.environ["TDIR_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def sample_archive(tmp_path):
    """The folder of an archive of sixty drawn photographs; see `tests.archives`."""
    from tests.archives import make_archive

    return make_archive(tmp_path)


@pytest.fixture(scope="session")
def manual(tmp_path_factory):
    """What each example in docs/commands.md printed with --json."""
    from tests.manual import run_reference

    return run_reference(tmp_path_factory.mktemp("manual"))
