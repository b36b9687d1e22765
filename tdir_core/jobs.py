"""Long work in the background, so that it outlives the page that asked for it."""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal
from weakref import WeakSet

from tdir_core.errors import TdirError
from tdir_core.progress import Progress, Stopped

State = Literal["waiting", "running", "stopping", "stopped", "failed", "done"]
Work = Callable[[Progress], str | None]

_SECONDS_BEFORE_A_FORECAST = 3
_SECONDS_TO_END = 30  # that closing waits for work which reports no progress
_log = logging.getLogger(__name__)
_changing_state = threading.Lock()


@dataclass(frozen=True)
class Step:
    """How far a stage has come. Its pace counts from the first result, after a model's loading."""

    stage: str = "Getting ready"
    done: int = 0
    total: int = 0
    at: float = 0
    first_done: int = 0
    first_at: float = 0

    def then(self, stage: str, done: int, total: int, now: float) -> "Step":
        if stage == self.stage and 0 < self.first_done <= done:
            return replace(self, done=done, total=total, at=now)
        return Step(stage, done, total, now, done, now)

    @property
    def seconds_left(self) -> float | None:
        steps, seconds = self.done - self.first_done, self.at - self.first_at
        if not (self.total and steps) or seconds < _SECONDS_BEFORE_A_FORECAST:
            return None
        return (self.total - self.done) * seconds / steps


@dataclass(kw_only=True)
class Job:
    """One run of some work, on a thread of its own. Any thread may read it or stop it."""

    state: State = "waiting"
    step: Step = field(default_factory=Step)
    outcome: str = ""  # what the work returned, or said when it was stopped
    problem: str = ""  # why it failed

    def __post_init__(self) -> None:
        self._thread: threading.Thread | None = None

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running", "stopping")

    def start(self, work: Work, after: Sequence["Job"] = ()) -> None:
        """Returns at once. The work begins when the jobs `after` have ended."""
        if self.state == "waiting" and not after:
            self.state = "running"
        self._thread = threading.Thread(target=self._run, args=(work, after), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """The work ends at its next report of progress."""
        with _changing_state:
            if self.active:
                self.state = "stopped" if self.state == "waiting" else "stopping"

    def wait(self, most_seconds: float | None = None) -> None:
        if self._thread:
            self._thread.join(most_seconds)

    def advance(self, stage: str, done: int, total: int) -> None:
        """The work's progress callback."""
        self.step = self.step.then(stage, done, total, time.monotonic())
        if self.state == "stopping":
            raise Stopped("Stopped.")

    def end(self, state: State) -> None:
        self.state = state

    def _run(self, work: Work, after: Sequence["Job"]) -> None:
        for job in after:
            job.wait()
        with _changing_state:
            if self.state == "stopped":
                return
            if self.state == "waiting":
                self.state = "running"
        ending: State = "failed"
        try:
            self.outcome, ending = work(self.advance) or "", "done"
        except Stopped as error:
            self.outcome, ending = str(error), "stopped"
        except TdirError as error:
            self.problem = str(error)
        except Exception as error:  # else the page would show a job that never ends
            _log.exception("A job failed")
            self.problem = f"TDIR ran into a fault of its own ({error!r}). What was stored is safe."
        with _changing_state:
            self.end(ending)


class Jobs:
    """Owns background work, and ends it on closing. Jobs of one name run in turn."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[Job]] = {}
        self._lock = threading.RLock()
        self._closing = threading.Event()
        _owners.add(self)

    def start(self, name: str, work: Work, job: Job | None = None) -> Job:
        job = job or Job()
        with self._lock:
            if self.closed:
                job.stop()
            ahead = [each for each in self._by_name.get(name, []) if each.active]
            self._by_name[name] = [*ahead, job]
            job.start(work, ahead)
        return job

    def start_if_idle(self, name: str, work: Work) -> Job | None:
        with self._lock:
            return None if self.latest(name).active else self.start(name, work)

    def latest(self, name: str) -> Job:
        """Where there has been none, one that is done."""
        return self._by_name.get(name, [Job(state="done")])[-1]

    @property
    def closed(self) -> bool:
        return self._closing.is_set()

    def sleep(self, seconds: float) -> None:
        """For work that is due later. Closing stops it meanwhile."""
        if self._closing.wait(seconds):
            raise Stopped("Stopped.")

    def close(self) -> None:
        with self._lock:
            self._closing.set()
            jobs = [job for named in self._by_name.values() for job in named]
        for job in jobs:
            job.stop()
        deadline = time.monotonic() + _SECONDS_TO_END
        for job in jobs:
            job.wait(1)
            if job.state == "stopping":
                _log.warning("Waiting for this to stop: %s.", job.step.stage)
            job.wait(max(0, deadline - time.monotonic()))


_owners: WeakSet[Jobs] = WeakSet()


@atexit.register
def _close_all() -> None:
    """Or the interpreter would end under a thread that is loading FAISS, or writing."""
    for jobs in list(_owners):
        jobs.close()
