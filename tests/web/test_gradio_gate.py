import os
import time
from pathlib import Path

import httpx
import pytest

from benchmarks.page_client import PageClient, file_value
from tdir_app.web import uploads
from tests.scans import scan


@pytest.fixture
def page(room):
    return PageClient(room.address)


def test_an_upload_is_private_and_nobody_can_fetch_it(room, page):
    path = page.upload("mine.jpg", scan(1))
    assert Path(path).read_bytes() == scan(1) and uploads.is_upload(path)
    if os.name == "posix":
        assert uploads.uploads_folder().stat().st_mode & 0o077 == 0
    for route in (f"file={path}", f"file/{path}", f"proxy={room.address}health", "deep_link"):
        for client in (room.visitor, room.editor):
            assert client.get(f"gradio_api/{route}").status_code == 404


def test_an_upload_is_soon_deleted_with_its_name(page):
    old, fresh = (Path(page.upload("a.jpg", scan(seed))) for seed in (2, 3))
    os.utime(old, (0, time.time() - uploads.KEPT_SECONDS - 1))
    assert uploads.sweep() >= len(scan(3))
    assert fresh.exists() and not old.exists()


def test_uploads_cannot_fill_the_disk(page, monkeypatch):
    page.upload("a.jpg", scan(4))
    monkeypatch.setattr(uploads, "MOST_BYTES_HELD", 100)
    with pytest.raises(httpx.HTTPStatusError, match="503"):
        page.upload("b.jpg", scan(5))


def test_a_path_or_an_address_is_not_taken_for_an_upload(room, page):
    restricted = room.archive.parent / "photos" / "sealed" / "informer.jpg"
    folder = uploads.uploads_folder()
    by_way_of_uploads = os.path.join(folder, os.path.relpath(restricted, folder))
    for path in (str(restricted), by_way_of_uploads, f"{room.address}pictures/2/preview"):
        for value in ([file_value(path)], file_value(path)):
            with pytest.raises(httpx.HTTPStatusError, match="403"):
                page.act("map-drop", "upload", {"map-drop": value})


def test_the_other_ways_to_call_a_listener_are_closed(room):
    for route in ("run/respond", "api/respond", "call/respond", "call/v2/respond"):
        assert room.visitor.post(f"gradio_api/{route}", json={"data": []}).status_code == 404
    assert room.visitor.post("gradio_api/queue/join", content="[").status_code == 400
