import pytest

from tests.mapped import empty_store


@pytest.fixture
def store(tmp_path):
    with empty_store(tmp_path / "archive") as store:
        yield store
