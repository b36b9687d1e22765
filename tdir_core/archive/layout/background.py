"""Keeping an archive's map ready for those who look at it, by a process of its own.

UMAP compiles itself for up to a few minutes, holding the interpreter's lock, and then keeps
hundreds of megabytes. In the page's process, either would be felt by every visitor.
"""

import atexit
import json
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import tdir_core
from tdir_core.archive.layout.drawing import layout_is_due
from tdir_core.archive.layout.view import MapView
from tdir_core.archive.store import Store
from tdir_core.archive.tables import PhotographTable
from tdir_core.arrays import Mask
from tdir_core.errors import TdirError
from tdir_core.jobs import Job, Step
from tdir_core.progress import Progress

_REST_SECONDS = 20  # between two updates; while photographs pour in, one is always due


@dataclass(frozen=True)
class MapStatus:
    text: str
    pending: bool  # whether the map may yet change by itself
    edition: str  # changes when it has


class MapCache:
    """Never fits anything itself: it starts the process that does, and reads what is stored."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._job = Job(state="done")
        self._views: dict[int, MapView] = {}  # by audience
        self._due = (-1, False)  # at which revision it was last asked, and the answer
        self._rested_at = 0.0
        self._lock = threading.Lock()

    def view(self, facts: PhotographTable, shown: Mask, audience: int) -> MapView:
        with self._lock:
            if audience not in self._views or self._views[audience].facts is not facts:
                self._views[audience] = MapView(self._store, facts, shown)
            return self._views[audience]

    def refresh(self) -> MapStatus:
        """Start an update if one is due, and say how things stand."""
        store = self._store
        with self._lock:
            if self._due[0] != (revision := store.revision()):
                self._due = revision, not store.read_only and layout_is_due(store)
            due = self._due[1]
            if due and not self._job.active and time.monotonic() >= self._rested_at:
                self._job = Job(step=Step("Reading the archive"))
                self._job.start(partial(update_in_another_process, store.folder))
                self._rested_at = time.monotonic() + _REST_SECONDS
        active, step, problem = self._job.active, self._job.step, self._job.problem
        placed = store.db.execute("SELECT count(*), total(x) FROM layout").fetchone()
        edition = str(hash(tuple(placed)))
        if active:
            done = f" {step.done / step.total:.0%}" if step.total else ""
            return MapStatus(f"{step.stage}…{done} You can go on working.", True, edition)
        if problem and due:
            return MapStatus(f"The map could not be brought up to date. {problem}", False, edition)
        return MapStatus("" if due or placed[0] else "There are no photographs yet.", due, edition)


def update_in_another_process(folder: Path, progress: Progress) -> None:
    """The stored map is whole at every moment, so the process may be ended at any."""
    with subprocess.Popen(
        [sys.executable, "-m", __package__, folder],
        cwd=Path(tdir_core.__file__).parents[1],  # found even where it is not installed
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        atexit.register(process.kill)
        try:
            for report in map(json.loads, process.stdout or ()):
                if "error" in report:
                    raise TdirError(report["error"])
                progress(report["stage"], report["done"], report["total"])
            if status := process.wait():
                raise TdirError(f"The process that draws the map ended with status {status}.")
        finally:
            process.kill()
            atexit.unregister(process.kill)
