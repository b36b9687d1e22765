"""Learning from an archive's own dates, with no picture encoded again.

`learn` makes a whole head: it corrects the years, and with enough dates trains the space. Between
two such runs, each change of the dates replaces only the active head's correction, which is quick.
"""

import hashlib
import json
import threading
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from filelock import FileLock

from tdir_core.archive import vector_index
from tdir_core.archive.curves import pack_curves
from tdir_core.archive.dating import (
    active_head,
    adopt_corrections,
    adopt_head,
    refresh_estimates,
    starting_head,
    stored_head,
)
from tdir_core.archive.samples import count_dates, has_more_dates_than, read_samples, read_undated
from tdir_core.archive.store import Store, id_list
from tdir_core.arrays import Floats
from tdir_core.errors import TdirError
from tdir_core.evaluation.dating import (
    Coverage,
    DatingScores,
    calibration,
    score_dating,
    scores_by_decade,
)
from tdir_core.jobs import Job, Work
from tdir_core.model.checkpoint import corrected_head, shipped_head
from tdir_core.model.head import Head
from tdir_core.model.object_dates import CategoryDatingScore, score_categories
from tdir_core.model.ranges import year_and_range
from tdir_core.model.samples import Samples
from tdir_core.model.training.own_dates import Corrected, correct
from tdir_core.model.training.recipes import TooFewDates, archive_head, can_train, with_categories
from tdir_core.progress import Progress, Stopped, silent
from tdir_core.vision.encoder import load_encoder

MOST_DATES_AT_ONCE = 500  # with more, one date changes little and learning takes too long to wait
_MOST_DATED_AGAIN = 3000  # photographs, after one typed date
_GROWTH = 0.1  # by which more dates than that must change before indexing learns again
_HEADS_KEPT = 5


@dataclass(frozen=True)
class LearningReport:
    """Errors are in years, and those to expect on the undated photographs.

    They are measured on held-out dates, and None where those cannot tell: `caveat` then says why.
    """

    head: str  # the one that is active afterwards
    kept: bool  # whether that is the new one
    dated: int
    objects: int
    error_before: float | None
    error_after: float | None
    scores: DatingScores | None  # this and the next two are the new head's
    by_decade: dict[str, DatingScores]
    calibration: list[Coverage]
    witnesses: list[CategoryDatingScore]
    caveat: str = ""

    def __str__(self) -> str:
        measured = self.caveat or (
            f"Mean error to expect on undated ones: {self.error_before:.1f} years before, "
            f"{self.error_after:.1f} after."
        )
        outcome = "" if self.kept else " That is worse, so the model stays as it was."
        dated = f"{self.dated:,} dated photograph{'s' * (self.dated != 1)}"
        return f"Learned from {dated}. {measured}{outcome}"


def learn(store: Store, progress: Progress = silent, seed: int = 0) -> LearningReport:
    """Learn from every date, keep the result unless it is clearly worse, and date everything again.

    Raises `TooFewDates` if there is none. Stopping is safe: see `refresh_estimates`.
    """
    store.check_writable()
    progress("Reading the dates", 0, 0)
    samples, counted = read_samples(store, seed=seed), _dates_digest(store)
    if not len(samples):
        raise TooFewDates(
            "Too few dates to learn from: 0 dated photographs. Type one, or see `tdir ask`. "
            "Estimates and ranges of many decades do not count."
        )
    start, whole = stored_head(store), can_train(samples)
    if whole and start.own_dater and start.encoder == shipped_head().encoder:
        start = starting_head(start.encoder)  # a head of format 1 has an older text timeline
    corrected = correct(start, samples, read_undated(store), seed, progress)
    report = replace(_judge(store, start, samples, corrected), witnesses=score_categories(samples))
    if not report.kept:
        return report
    head = corrected_head(start, corrected.corrections)
    if whole:
        start = with_categories(
            start, set(samples.categories.tolist()), load_encoder(store.encoder)
        )
        head = archive_head(start, samples, corrected.corrections, seed, progress)
    report = replace(report, head=head.name)
    with store.transaction():
        _keep_held_out(store, head, samples, corrected.curves)
        if whole:
            years = year_and_range(corrected.curves, head.years)[0].tolist()
            held_out = list(zip(samples.ids.tolist(), years, strict=True))
            adopt_head(store, head, asdict(report) | {"held_out_years": held_out})
            _forget_old_heads(store)
        else:
            adopt_corrections(store, head, asdict(report))
        store.set("learned_from", counted)
        refresh_estimates(store, progress=progress)
    vector_index.update(store, progress)
    return report


def learns_by_itself(store: Store) -> bool:
    return bool(store.get("automatic_learning", True))


def set_automatic(store: Store, automatic: bool, progress: Progress = silent) -> None:
    """Whether the archive learns from each new date unasked. What it has learned stays."""
    store.set("automatic_learning", automatic)
    learn_if_changed(store, progress)


def learn_from_typed(store: Store, photograph_ids: Iterable[int]) -> None:
    """After these photographs' dates were typed or undone: learn, if that takes only a moment."""
    if learns_by_itself(store) and not has_more_dates_than(store, MOST_DATES_AT_ONCE):
        # So that of two dates typed at once, the later has the last word.
        with FileLock(store.folder / "learning.lock"):
            _correct_again(store, _nearest_in_the_folders(store, photograph_ids), silent)


def learn_if_changed(store: Store, progress: Progress = silent) -> LearningReport | None:
    """After indexing: learn, if the dates are not those that were last learned from."""
    now, last = _dates_digest(store), store.get("learned_from")
    if not learns_by_itself(store) or now == last or not (last or now["dated"]):
        return None
    if now["dated"] > MOST_DATES_AT_ONCE:
        if last is None and stored_head(store).own_dater:
            last = {"dated": now["dated"], "closer": 0}
        if last and all(abs(now[n] - last[n]) <= _GROWTH * last[n] for n in ("dated", "closer")):
            return None
    return _correct_again(store, None, progress)


def learn_after_indexing(store: Store, progress: Progress = silent) -> LearningReport | None:
    """An archive's first indexing also trains its space, if it has the dates for that."""
    if not store.count():
        return None
    first = not store.get("first_learning_past") and store.get("head") is None
    if first and learns_by_itself(store) and has_more_dates_than(store, 0):
        report: LearningReport | None = learn(store, progress)
    else:
        report = learn_if_changed(store, progress)
    store.set("first_learning_past", True)
    return report


def undo_learning(store: Store, progress: Progress = silent, *, whole: bool = False) -> str:
    """Go back to the head before the last learning, and return its name.

    All that was learned date by date since the last whole head counts as one step. With
    `whole`, that head goes too.
    """
    counted = _dates_digest(store)
    with store.transaction() as db:
        if whole or active_head(store).name == stored_head(store).name:
            stored = _head_report(store)
            if "dated" not in stored:
                raise TdirError(f"There is nothing to undo: {store.folder} uses no learned head.")
            db.execute("DELETE FROM heads WHERE id = ?", (store.get("head"),))
            store.set("head", stored["replaced"])
        store.set("first_learning_past", True)
        store.set("learned_from", counted)
        _drop_corrections(store, progress)
    vector_index.update(store, progress)
    return active_head(store).name


def _correct_again(
    store: Store, photograph_ids: list[int] | None, progress: Progress
) -> LearningReport | None:
    """Replace the active head's correction, and date these photographs, or all, again."""
    # Where only some are dated again, the next indexing sees to the rest.
    counted = _dates_digest(store) | ({} if photograph_ids is None else {"digest": ""})
    samples, start = read_samples(store, objects=False), stored_head(store)
    report = None
    if len(samples):
        corrected = correct(start, samples, read_undated(store), progress=progress)
        report = _judge(store, start, samples, corrected)
    with store.transaction():
        if stored_head(store).name != start.name:  # a whole head was learned meanwhile
            return None
        if report is None or not report.kept:
            store.set("learned_from", counted)
            if active_head(store).name != start.name:
                _drop_corrections(store, progress)
            return None
        head = corrected_head(start, corrected.corrections)
        report = replace(report, head=head.name)
        _keep_held_out(store, head, samples, corrected.curves)
        adopt_corrections(store, head, asdict(report))
        store.set("learned_from", counted)
        refresh_estimates(store, photograph_ids, progress)
    return report


def _judge(store: Store, start: Head, samples: Samples, corrected: Corrected) -> LearningReport:
    """The report of a head that is yet to be named."""
    counts = len(samples), len(samples.objects)
    report = LearningReport(active_head(store).name, True, *counts, None, None, None, {}, [], [])
    if corrected.caveat:
        return replace(report, caveat=corrected.caveat)
    rows, close = corrected.stand_ins, samples.measurable
    curves, truth = corrected.curves[rows], samples.years[rows]
    scores = replace(score_dating(curves, start.years, truth), photographs=int(close.sum()))
    before = np.abs(_held_out_years(store, samples)[rows] - truth)
    worse_by = np.abs(year_and_range(curves, start.years)[0] - truth) - before
    # Within two standard errors the newer head wins, as it knows the newer dates.
    chance = 2 * worse_by.std() / np.sqrt(len(np.unique(samples.groups[close])))
    return replace(
        report,
        kept=bool(worse_by.mean() <= chance),
        error_before=float(before.mean()),
        error_after=scores.error,
        scores=scores,
        by_decade=scores_by_decade(corrected.curves[close], start.years, samples.years[close]),
        calibration=calibration(curves, start.years, truth),
    )


def _held_out_years(store: Store, samples: Samples) -> Floats:
    """The stored head's year for each sample; where it trained on one, its held-out year."""
    head, held_out = stored_head(store), dict(_head_report(store).get("held_out_years", []))
    years = np.array([held_out.get(each, np.nan) for each in samples.ids.tolist()], float)
    unseen = samples.subset(np.isnan(years))
    curves = head.year_curves(unseen.photographs, unseen.closer)
    years[np.isnan(years)] = year_and_range(curves, head.years)[0]
    return years


def _keep_held_out(store: Store, head: Head, samples: Samples, curves: Floats) -> None:
    """They come before the head, as they are blind to their dates under the old one too."""
    rows = list(zip(pack_curves(curves, head.calendar), samples.ids.tolist(), strict=True))
    for some in store.in_turns(rows):
        store.db.executemany(
            "UPDATE estimates SET held_out_curve = ? WHERE photograph_id = ?", some
        )
    store.db.execute(
        "UPDATE estimates SET held_out_curve = NULL "
        "WHERE held_out_curve NOT NULL AND photograph_id NOT IN (SELECT value FROM json_each(?))",
        (id_list(samples.ids),),
    )


def _drop_corrections(store: Store, progress: Progress) -> None:
    store.db.execute("DELETE FROM corrections")
    # Under a learned head they stay: they too come from models blind to their dates.
    if "dated" not in _head_report(store):
        store.db.execute("UPDATE estimates SET held_out_curve = NULL WHERE held_out_curve NOT NULL")
    refresh_estimates(store, progress=progress)


def _nearest_in_the_folders(store: Store, photograph_ids: Iterable[int]) -> list[int] | None:
    """None in an archive that can be dated again in a moment; else the files beside these."""
    if store.count() <= _MOST_DATED_AGAIN:
        return None
    chosen = "SELECT file FROM photographs WHERE id IN (SELECT value FROM json_each(?))"
    files = [row[0] for row in store.db.execute(chosen, (id_list(photograph_ids),))]
    rows = store.db.execute(
        "SELECT * FROM (SELECT id FROM photographs WHERE file < ?1 ORDER BY file DESC LIMIT ?2) "
        "UNION SELECT * FROM (SELECT id FROM photographs WHERE file >= ?1 ORDER BY file LIMIT ?2)",
        (min(files, default=""), _MOST_DATED_AGAIN // 2),
    )
    return [row[0] for row in rows]


def _dates_digest(store: Store) -> dict[str, Any]:
    dated, closer, listed = count_dates(store)
    digest = hashlib.sha256(listed.encode()).hexdigest()[:16]
    return {"dated": dated, "closer": closer, "digest": digest}


def _forget_old_heads(store: Store) -> None:
    """A head is some 10 MB. Undoing past the oldest that is kept leads to the starting head."""
    learned = store.db.execute(
        "SELECT id, json_extract(report, '$.replaced') FROM heads "
        "WHERE json_extract(report, '$.dated') IS NOT NULL ORDER BY id DESC"
    ).fetchall()
    for old, replaced in learned[_HEADS_KEPT:]:
        store.db.execute(
            "UPDATE heads SET report = json_set(report, '$.replaced', ?) "
            "WHERE json_extract(report, '$.replaced') = ?",
            (replaced, old),
        )
        store.db.execute("DELETE FROM heads WHERE id = ?", (old,))


def stored_teachers(store: Store) -> set[int] | None:
    """The photographs that the stored head learned from; None if it does not say."""
    listed = _head_report(store).get("held_out_years")
    return None if listed is None else {each for each, _ in listed}


def _head_report(store: Store) -> dict[str, Any]:
    row = store.db.execute("SELECT report FROM heads WHERE id = ?", (store.get("head"),)).fetchone()
    return json.loads(row[0]) if row else {}


@dataclass(frozen=True)
class Learned:
    """How the active head measured when it was learned, as in `LearningReport`."""

    dated: int
    error_before: float | None
    scores: DatingScores | None
    caveat: str


def read_learned(store: Store) -> Learned | None:
    """None if the active head was not learned here, and so cannot be undone."""
    name = active_head(store).name
    row = store.db.execute("SELECT report FROM corrections WHERE name = ?", (name,)).fetchone()
    report = json.loads(row[0]) if row else _head_report(store)
    if "dated" not in report:
        return None
    scores = report["scores"] and DatingScores(**report["scores"])
    return Learned(report["dated"], report["error_before"], scores, report.get("caveat", ""))


@dataclass(frozen=True)
class LearnerState:
    running: bool = False
    stage: str = ""
    done: int = 0
    total: int = 0  # 0 while unknown
    outcome: str = ""  # how the last run ended, in a sentence or two
    failed: bool = False


class Learner:
    """One run at a time for one archive, in the background. Any thread may start or stop it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._job = Job(state="done")
        self._starting = threading.Lock()

    @property
    def state(self) -> LearnerState:
        job = self._job
        if job.active:
            return LearnerState(True, job.step.stage, job.step.done, job.step.total)
        if job.state == "stopped":
            return LearnerState(outcome="Stopped. Nothing is lost.")
        return LearnerState(outcome=job.problem or job.outcome, failed=job.state == "failed")

    def learn(self) -> None:
        self.start(lambda progress: str(learn(self._store, progress)))

    def undo(self) -> None:
        def work(progress: Progress) -> str:
            undo_learning(self._store, progress)
            return "The archive is dated by the model before again."

        self.start(work)

    def stop(self) -> None:
        """Stop, unless the model has changed already: then every estimate must follow it."""
        self._job.stop()

    def wait(self) -> None:
        self._job.wait()

    def start(self, work: Work) -> None:
        """Any work that changes the estimates, such as a closer look."""

        def report(stage: str, done: int, total: int) -> None:
            try:
                self._job.advance(stage, done, total)
            except Stopped:
                if active_head(self._store).name == head_before:
                    raise

        with self._starting:
            if self._job.active:
                raise TdirError("This archive is already learning. Wait for that, or stop it.")
            head_before, self._job = active_head(self._store).name, Job()
            self._job.start(lambda _: work(report))
