import pytest

from tdir_core import Archive
from tests.written import written_archive


@pytest.fixture
def archive(tmp_path):
    with Archive.open(written_archive(tmp_path)) as archive:
        yield archive
