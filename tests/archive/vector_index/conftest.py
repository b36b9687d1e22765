import shutil

import pytest

from tdir_core import Archive
from tdir_core.archive import vector_index
from tests.indexed import exact_twin, lower_limits, make_store


@pytest.fixture(autouse=True)
def _low_limits(monkeypatch):
    lower_limits(monkeypatch)


@pytest.fixture(scope="session")
def indexed_folder(tmp_path_factory):
    """6,000 entries in three segments. Not to be changed."""
    folder = tmp_path_factory.mktemp("Gemeentearchief België")
    with pytest.MonkeyPatch.context() as monkeypatch, make_store(folder, 2000) as store:
        lower_limits(monkeypatch)
        vector_index.update(store)
    return folder


@pytest.fixture
def large(indexed_folder, tmp_path):
    with Archive.open(shutil.copytree(indexed_folder, tmp_path / "large")) as archive:
        yield archive


@pytest.fixture(scope="session")
def pair(indexed_folder, tmp_path_factory):
    """The indexed archive and its exact twin. Not to be changed."""
    twin = tmp_path_factory.mktemp("exact") / "twin"
    with Archive.open(indexed_folder) as large, exact_twin(large.store, twin) as exact:
        yield large, exact
