import subprocess
import sys
import time

import pytest

from tdir_core import Archive, TdirError
from tdir_core.archive.exploring.map import update_in_another_process
from tdir_core.progress import silent
from tests.mapped import add, view_of


def test_another_process_draws_the_map(store):
    ids = [add(store, subject, 1900) for subject in range(3)]
    drawn = Archive(store).map
    assert "You can go on working" in drawn.refresh().text
    deadline = time.monotonic() + 300
    while (status := drawn.refresh()).pending and time.monotonic() < deadline:
        time.sleep(0.05)
    assert (status.text, status.pending) == ("", False)
    assert view_of(store).ids.tolist() == ids


def test_its_trouble_is_reported(tmp_path):
    with pytest.raises(TdirError, match="is not a TDIR archive"):
        update_in_another_process(tmp_path, silent)


def test_a_process_that_is_ended_says_so(store, monkeypatch):
    class Killed(subprocess.Popen):
        def __enter__(self):
            self.kill()
            return self

    monkeypatch.setattr(subprocess, "Popen", Killed)
    with pytest.raises(TdirError, match="ended with status"):
        update_in_another_process(store.folder, silent)


def test_closing_the_archive_ends_the_process(store, monkeypatch):
    started = []

    class Silent(subprocess.Popen):
        def __init__(self, _, **options):
            super().__init__([sys.executable, "-c", "import time; time.sleep(600)"], **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Silent)
    add(store, 0, 1900)
    with Archive(store) as archive:
        assert archive.map.refresh().pending
    assert started[0].poll() is not None
    assert archive.jobs.latest("map").state == "stopped"
