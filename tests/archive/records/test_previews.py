import hashlib

import pytest
from PIL import Image

from tdir_core.archive.indexing.storing import add_with_record
from tdir_core.archive.records.previews import as_jpeg, keep_thumbnail, preview, thumbnail
from tdir_core.archive.store.database import Store
from tdir_core.vision.encoder import EncoderId
from tests.loopback import server, status  # noqa: F401
from tests.scans import put, scan
from tests.scenes import scene
from tests.written import jpeg

# ruff: noqa: F811


@pytest.fixture
def store(tmp_path):
    """Photograph 1 is a.jpg in the folder `photos`, which is empty so far."""
    with Store.create(tmp_path / "archive", EncoderId("made-up"), 4) as store:
        store.db.execute("INSERT INTO roots VALUES (1, ?)", (str(tmp_path / "photos"),))
        add_with_record(
            store.db, {"root_id": 1, "file": "a.jpg", "digest": "abc", "width": 1, "height": 1}
        )
        yield store


def give_address(store, address):
    store.db.execute("UPDATE photographs SET address = ?", (address,))


def is_of(store, content):
    digest = hashlib.sha256(content).hexdigest()[:32]
    store.db.execute("UPDATE photographs SET digest = ?", (digest,))
    return content


def size(path):
    with Image.open(path) as image:
        return image.size


def test_both_sizes_are_made_on_demand_and_the_folder_comes_first(store, tmp_path, server):
    put(tmp_path / "photos", {"a.jpg": is_of(store, scan(1, "TIFF", size=(2000, 1000)))})
    give_address(store, server.at("/a.jpg", scan(2)))
    assert (size(thumbnail(store, 1)), size(preview(store, 1))) == ((400, 200), (1536, 768))
    whole = thumbnail(store, 1).read_bytes()
    for damaged in (b"", whole[:-100], bytes(512) + whole[512:]):
        thumbnail(store, 1).write_bytes(damaged)
        assert thumbnail(store, 1).read_bytes() == whole
    assert server.requests == []


def test_nothing_for_an_unknown_id_or_a_lost_file(store):
    assert (thumbnail(store, 1), preview(store, 1), thumbnail(store, 2)) == (None, None, None)


def test_a_missing_photograph_is_not_shown_by_whatever_took_its_name(store, tmp_path):
    put(tmp_path / "photos", {"a.jpg": 1})
    store.db.execute("UPDATE photographs SET missing = 1")
    assert preview(store, 1) is None


def test_an_address_is_fetched_on_first_sight_only(store, server):
    give_address(store, server.at("/a.jpg", is_of(store, scan(1))))
    assert size(thumbnail(store, 1)) == size(preview(store, 1)) == (96, 64)
    assert server.requests == ["/a.jpg"]


@pytest.mark.parametrize("answer", [status(500), b"<html>"], ids=["error", "page"])
def test_a_failure_is_remembered(store, server, answer):
    give_address(store, server.at("/a.jpg", answer))
    assert [thumbnail(store, 1), preview(store, 1)] == [None, None]
    assert server.requests == ["/a.jpg"]


@pytest.mark.parametrize(("served", "side"), [(1, 480), (2, 400)])
def test_an_address_serves_only_if_it_shows_the_same_picture(store, server, served, side):
    keep_thumbnail(store, "abc", as_jpeg(scene(1), 400))
    give_address(store, server.at("/a.jpg", jpeg(scene(served))))
    assert size(preview(store, 1))[0] == side
