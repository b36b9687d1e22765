"""Learning in the background, so that it outlives the page that asked for it."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from tdir_core.archive.store import Store
from tdir_core.errors import TdirError
from tdir_core.progress import Progress, Stopped

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LearnerState:
    running: bool = False
    stage: str = ""
    done: int = 0
    total: int = 0  # 0 while unknown
    outcome: str = ""  # how the last run ended, in a sentence or two
    failed: bool = False


@dataclass(frozen=True)
class Learned:
    """How the active head measured when it was learned: mean errors in years, held out."""

    dated: int
    error_before: float
    error_after: float


def read_learned(store: Store) -> Learned | None:
    """None if the active head was not learned here, and so cannot be undone."""
    row = store.db.execute(
        "SELECT json_extract(report, '$.dated'), json_extract(report, '$.error_before'), "
        "json_extract(report, '$.error_after') FROM heads WHERE id = ?",
        (store.get("head"),),
    ).fetchone()
    return Learned(*row) if row and None not in row else None


class Learner:
    """One run at a time for one archive. Any thread may start it, stop it or read `state`."""

    def __init__(self, store: Store) -> None:
        self.state = LearnerState()
        self._store = store
        self._starting = threading.Lock()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def learn(self) -> None:
        from tdir_core.archive.learning import learn

        self._start(lambda progress: str(learn(self._store, progress)))

    def undo(self) -> None:
        from tdir_core.archive.learning import undo_learning

        self._start(
            lambda progress: (
                f"The archive is dated by {undo_learning(self._store, progress)} again."
            )
        )

    def stop(self) -> None:
        """Stop, unless the model has changed already: then every estimate must follow it."""
        self._stopping.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _start(self, work: Callable[[Progress], str]) -> None:
        with self._starting:
            if self.state.running:
                raise TdirError("This archive is already learning. Wait for that, or stop it.")
            self._stopping.clear()
            self.state = LearnerState(running=True, stage="Starting")
            self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
            self._thread.start()

    def _run(self, work: Callable[[Progress], str]) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            if self._stopping.is_set() and self._store.get("head") == head_before:
                raise Stopped("Stopped. The model is as it was.")
            self.state = LearnerState(True, stage, done, total)

        try:
            head_before = self._store.get("head")
            self.state = LearnerState(outcome=work(progress))
        except TdirError as error:
            self.state = LearnerState(outcome=str(error), failed=not isinstance(error, Stopped))
        except Exception as error:  # else the page would show a run that never ends
            _log.exception("Learning failed in %s", self._store.folder)
            self.state = LearnerState(outcome=f"Learning failed: {error!r}.", failed=True)
