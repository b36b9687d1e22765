import pytest

from tests.reading_room import reading_room


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with reading_room(tmp_path_factory.mktemp("room")) as room:
        yield room
