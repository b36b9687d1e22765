"""Keeping an archive's map ready for those who look at it, by a process of its own.

UMAP compiles itself for up to a few minutes, holding the interpreter's lock, and then keeps
hundreds of megabytes. In the page's process, either would be felt by every visitor.
"""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from tdir_core.archive.exploring.map_drawing import fit_layout, layout_is_due, update_layout
from tdir_core.archive.exploring.map_view import MapView
from tdir_core.archive.records.visibility import check_editor
from tdir_core.archive.search.searcher import Searcher
from tdir_core.errors import TdirError
from tdir_core.jobs import Job
from tdir_core.progress import Progress, silent

_JOB = "map"
_POLL_SECONDS = 0.2
_REST_SECONDS = 20  # between two updates; while photographs pour in, one is always due


@dataclass(frozen=True)
class MapStatus:
    text: str
    pending: bool  # whether the map may yet change by itself
    edition: str  # changes when it has


@dataclass
class MapMemory:
    """What lasts from one look at an archive's map to the next."""

    views: dict[int, MapView] = field(default_factory=dict)  # by audience
    due: tuple[int, bool] = (-1, False)  # at which revision it was last asked, and the answer
    rested_at: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Map:
    """The archive as a map: photographs that look alike, and of one time, lie close together."""

    def __init__(self, searcher: Searcher, memory: MapMemory) -> None:
        self.searcher, self.store, self._memory = searcher, searcher.store, memory

    def view(self) -> MapView:
        table, audience, views = self.searcher.table, self.searcher.audience, self._memory.views
        with self._memory.lock:
            if audience not in views or views[audience].table is not table:
                views[audience] = MapView(self.store, table, self.searcher.in_results(table))
            return views[audience]

    def update(self, progress: Progress = silent, *, afresh: bool = False) -> int:
        """In this process. Returns how many photographs are on the map."""
        check_editor(self.store)
        (fit_layout if afresh else update_layout)(self.store, progress)
        return int(self.store.db.execute("SELECT count(*) FROM layout").fetchone()[0])

    def refresh(self) -> MapStatus:
        """Start an update in the background if one is due, and say how things stand."""
        store, memory = self.store, self._memory
        with memory.lock:
            if memory.due[0] != (revision := store.revision()):
                memory.due = revision, not store.read_only and layout_is_due(store)
            due, work = memory.due[1], partial(update_in_another_process, store.folder)
            if (
                due
                and time.monotonic() >= memory.rested_at
                and store.jobs.start_if_idle(_JOB, work)
            ):
                memory.rested_at = time.monotonic() + _REST_SECONDS
        job = store.jobs.latest(_JOB)
        active, step, problem = job.active, job.step, job.problem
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
        [sys.executable, "-m", f"{__package__}.map_process", folder],
        cwd=Path(__file__).parents[3],  # found even where it is not installed
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        lines: SimpleQueue[str] = SimpleQueue()
        listener = Job()
        listener.start(lambda _: _pass_on(process.stdout or (), lines))
        step = ("Reading the archive", 0, 0)
        try:
            while listener.active or not lines.empty():
                with suppress(Empty):  # UMAP is silent for minutes, and can be stopped meanwhile
                    if "error" in (report := json.loads(lines.get(timeout=_POLL_SECONDS))):
                        raise TdirError(report["error"])
                    step = report["stage"], report["done"], report["total"]
                progress(*step)
            if status := process.wait():
                raise TdirError(f"The process that draws the map ended with status {status}.")
        finally:
            process.kill()
            listener.wait()


def _pass_on(lines: Iterable[str], queue: SimpleQueue[str]) -> None:
    for line in lines:
        queue.put(line)
