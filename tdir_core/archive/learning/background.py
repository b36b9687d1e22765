"""Learning without keeping anybody waiting."""

from dataclasses import dataclass
from functools import partial

from tdir_core.archive.estimates.heads import active_head
from tdir_core.archive.learning.learning import Learning
from tdir_core.archive.records.visibility import ForEditors
from tdir_core.errors import TdirError
from tdir_core.jobs import Work
from tdir_core.progress import Progress, Stopped

_JOB = "estimates"


@dataclass(frozen=True)
class LearnerState:
    running: bool = False
    stage: str = ""
    done: int = 0
    total: int = 0  # 0 while unknown
    outcome: str = ""  # how the last run ended, in a sentence or two
    failed: bool = False


class Learner(ForEditors):
    """Runs whatever changes the estimates, one thing at a time. Any thread may start or stop it."""

    @property
    def state(self) -> LearnerState:
        job = self.store.jobs.latest(_JOB)
        if job.active:
            return LearnerState(True, job.step.stage, job.step.done, job.step.total)
        if job.state == "stopped":
            return LearnerState(outcome="Stopped. Nothing is lost.")
        return LearnerState(outcome=job.problem or job.outcome, failed=job.state == "failed")

    def learn(self) -> None:
        self.start(lambda progress: str(Learning(self.store).learn(progress)))

    def undo(self) -> None:
        def work(progress: Progress) -> str:
            Learning(self.store).undo(progress)
            return "The archive is dated by the model before again."

        self.start(work)

    def stop(self) -> None:
        """Stop, unless the model has changed already: then every estimate must follow it."""
        self.store.jobs.latest(_JOB).stop()

    def wait(self) -> None:
        self.store.jobs.latest(_JOB).wait()

    def start(self, work: Work) -> None:
        store, head_before = self.store, active_head(self.store).name

        def report(progress: Progress, stage: str, done: int, total: int) -> None:
            try:
                progress(stage, done, total)
            except Stopped:
                if store.jobs.closed or active_head(store).name == head_before:
                    raise

        if not store.jobs.start_if_idle(_JOB, lambda progress: work(partial(report, progress))):
            raise TdirError(
                "This archive is already learning, or taking a closer look. "
                "Wait for that, or stop it."
            )
