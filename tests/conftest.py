import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

# No test may ask for a picture's public address. Loopback tests lift this for themselves.
os.environ["TDIR_OFFLINE"] = "1"
# Nor may one download or run the large encoder without asking for it.
os.environ["TDIR_QUICK"] = "1"

settings.register_profile("tdir", derandomize=True, deadline=None, database=None)
settings.load_profile("tdir")

if "PYTEST_XDIST_WORKER" in os.environ:  # or each worker's idle threads spin on the other's core
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# UMAP takes a minute or two to compile itself, in every process that uses it.
_USE_UMAP = ("test_drawing", "test_umap_timeline", "test_docs")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests stay with one worker, and so share their fixtures."""
    for item in items:
        group = "umap" if item.path.stem in _USE_UMAP else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks through all of torch and Gradio again


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the sample material in ../shared")
    return SHARED


@pytest.fixture(autouse=True, scope="session")
def _own_data_folder(tmp_path_factory):
    """Archives that tests add on the page stay out of the user's own."""
    os.environ["TDIR_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(autouse=True, scope="session")
def read_text():
    """The real text reader. Indexing finds no writing unless a test puts this back in place."""
    from tdir_core.vision import text

    real = text.read_text
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "read_text", lambda images, backs: [[] for _ in images])
        yield real


@pytest.fixture
def sample_archive(tmp_path):
    """The folder of an archive of sixty drawn photographs; see `tests.archives`."""
    from tests.archives import make_archive

    return make_archive(tmp_path)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """A server with visitors and editors; see `tests.reading_room`."""
    from tests.reading_room import reading_room

    with reading_room(tmp_path_factory.mktemp("room")) as room:
        yield room
