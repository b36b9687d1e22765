import os
import tempfile
import threading
import time
import weakref

import pytest
from cachetools import TTLCache
from fastapi import FastAPI
from fastapi.testclient import TestClient

from tdir_app.web import uploads
from tests.scans import scan

ROUTES = ("search/picture", "dating/dropped", "timeline/dropped", "api/date")


@pytest.mark.parametrize("route", ROUTES)
def test_a_picture_is_read_in_its_lane_from_a_private_file_that_then_goes(
    room, route, monkeypatch, tmp_path
):
    load, seen = uploads.load_picture, []

    def watched(path, side):
        seen.append((threading.current_thread().name, path.parent.stat().st_mode & 0o077, path))
        return load(path, side)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(uploads, "load_picture", watched)
    response = room.visitor.post(route, files={"picture": ("note.jpg", b"words")})
    assert response.status_code == 400 and "note.jpg" in response.json()["detail"]
    [(thread, others_may, path)] = seen
    assert thread.startswith("tdir-decoding") and tmp_path in path.parents
    assert not (others_may and os.name == "posix") and not path.parent.exists()


@pytest.mark.parametrize("route", ROUTES)
def test_an_editors_picture_has_a_limit_too(room, route, monkeypatch):
    monkeypatch.setattr(uploads, "PICTURE_BYTES", 100)
    response = room.editor.post(route, files={"picture": ("large.jpg", scan(1))})
    assert response.status_code == 400 and "large.jpg is too large" in response.json()["detail"]


def test_what_is_remembered_leaves_the_memory_of_an_idle_server(monkeypatch):
    class Picture:
        pass

    now = [0]
    monkeypatch.setattr(uploads, "_remembered", TTLCache(8, ttl=60, timer=lambda: now[0]))
    monkeypatch.setattr(uploads, "_EXPIRING_SECONDS", 0.01)
    kept = weakref.ref(uploads.remembered("digest", Picture))
    assert uploads.remembered("digest", Picture) is kept()
    now[0] = 61
    with TestClient(FastAPI(lifespan=uploads.expiring)):
        deadline = time.monotonic() + 30
        while kept() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert kept() is None
