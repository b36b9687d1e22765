"""Learning from an archive's own dates, with no picture encoded again.

`learn` makes a whole head: it corrects the years, and with enough dates trains the space. Between
two such runs, each change of the dates replaces only the active head's correction, which is quick.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from filelock import FileLock

from tdir_core.archive import vector_index
from tdir_core.archive.estimates.curves import pack_curves
from tdir_core.archive.estimates.dating import refresh_estimates
from tdir_core.archive.estimates.heads import (
    active_head,
    adopt_corrections,
    adopt_head,
    starting_head,
    stored_head,
)
from tdir_core.archive.learning.samples import (
    count_dates,
    has_more_dates_than,
    read_samples,
    read_undated,
)
from tdir_core.archive.records.visibility import ForEditors
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.values import id_list
from tdir_core.arrays import Floats
from tdir_core.errors import TdirError
from tdir_core.evaluation.dating import (
    Coverage,
    DatingScores,
    calibration,
    score_dating,
    scores_by_decade,
)
from tdir_core.model.checkpoint import corrected_head, shipped_head
from tdir_core.model.head import Head
from tdir_core.model.object_dates import CategoryDatingScore, score_categories
from tdir_core.model.ranges import year_and_range
from tdir_core.model.samples import Samples
from tdir_core.model.training.own_dates import Corrected, correct
from tdir_core.model.training.recipes import TooFewDates, archive_head, can_train, with_categories
from tdir_core.progress import Progress, silent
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
    category_scores: list[CategoryDatingScore]
    caveat: str = ""

    def __str__(self) -> str:
        measured = self.caveat or (
            f"Mean error to expect on undated ones: {self.error_before:.1f} years before, "
            f"{self.error_after:.1f} after."
        )
        outcome = "" if self.kept else " That is worse, so the model stays as it was."
        dated = f"{self.dated:,} dated photograph{'s' * (self.dated != 1)}"
        return f"Learned from {dated}. {measured}{outcome}"


@dataclass(frozen=True)
class Learned:
    """How the active head measured when it was learned, as in `LearningReport`."""

    dated: int
    error_before: float | None
    scores: DatingScores | None
    caveat: str


class Learning(ForEditors):
    """The archive's own head."""

    def learn(self, progress: Progress = silent, seed: int = 0) -> LearningReport:
        """Learn from every date, keep the result unless clearly worse, and date everything again.

        Raises `TooFewDates` if there is none. Stopping is safe: see `refresh_estimates`.
        """
        self.store.check_writable()
        progress("Reading the dates", 0, 0)
        samples, counted = read_samples(self.store, seed=seed), _dates_digest(self.store)
        if not len(samples):
            raise TooFewDates(
                "Too few dates to learn from: 0 dated photographs. Type one, or see `tdir ask`. "
                "Estimates and ranges of many decades do not count."
            )
        start, whole = stored_head(self.store), can_train(samples)
        if whole and start.own_dater and start.encoder == shipped_head().encoder:
            start = starting_head(start.encoder)  # a head of format 1 has an older text timeline
        corrected = correct(start, samples, read_undated(self.store), seed, progress)
        report = replace(
            _judge(self.store, start, samples, corrected), category_scores=score_categories(samples)
        )
        if not report.kept:
            return report
        head = corrected_head(start, corrected.corrections)
        if whole:
            start = with_categories(
                start, set(samples.categories.tolist()), load_encoder(self.store.encoder)
            )
            head = archive_head(start, samples, corrected.corrections, seed, progress)
        report = replace(report, head=head.name)
        with self.store.transaction():
            _keep_held_out(self.store, head, samples, corrected.curves)
            if whole:
                years = year_and_range(corrected.curves, head.years)[0].tolist()
                held_out = list(zip(samples.ids.tolist(), years, strict=True))
                adopt_head(self.store, head, asdict(report) | {"held_out_years": held_out})
                _forget_old_heads(self.store)
            else:
                adopt_corrections(self.store, head, asdict(report))
            self.store.set("learned_from", counted)
            refresh_estimates(self.store, progress=progress)
        vector_index.update(self.store, progress)
        return report

    def undo(self, progress: Progress = silent, *, whole: bool = False) -> str:
        """Go back to the head before the last learning, and return its name.

        All that was learned date by date since the last whole head counts as one step. With
        `whole`, that head goes too.
        """
        counted = _dates_digest(self.store)
        with self.store.transaction() as db:
            if whole or active_head(self.store).name == stored_head(self.store).name:
                stored = _head_report(self.store)
                if "dated" not in stored:
                    raise TdirError(
                        f"There is nothing to undo: {self.store.folder} uses no learned head."
                    )
                db.execute("DELETE FROM heads WHERE id = ?", (self.store.get("head"),))
                self.store.set("head", stored["replaced"])
            self.store.set("first_learning_past", True)
            self.store.set("learned_from", counted)
            _drop_corrections(self.store, progress)
        vector_index.update(self.store, progress)
        return active_head(self.store).name

    def is_automatic(self) -> bool:
        return bool(self.store.get("automatic_learning", True))

    def set_automatic(self, automatic: bool, progress: Progress = silent) -> None:
        """Whether the archive learns from each new date unasked. What it has learned stays."""
        self.store.set("automatic_learning", automatic)
        self.if_changed(progress)

    def after_typing(self, photograph_ids: Iterable[int]) -> None:
        """After these dates were typed or undone: learn, if that takes only a moment."""
        if self.is_automatic() and not has_more_dates_than(self.store, MOST_DATES_AT_ONCE):
            # So that of two dates typed at once, the later has the last word.
            with FileLock(self.store.folder / "learning.lock"):
                _correct_again(
                    self.store, _nearest_in_the_folders(self.store, photograph_ids), silent
                )

    def if_changed(self, progress: Progress = silent) -> LearningReport | None:
        """After indexing: learn, if the dates are not those that were last learned from."""
        now, last = _dates_digest(self.store), self.store.get("learned_from")
        if not self.is_automatic() or now == last or not (last or now["dated"]):
            return None
        if now["dated"] > MOST_DATES_AT_ONCE:
            if last is None and stored_head(self.store).own_dater:
                last = {"dated": now["dated"], "closer": 0}
            if last and all(
                abs(now[n] - last[n]) <= _GROWTH * last[n] for n in ("dated", "closer")
            ):
                return None
        return _correct_again(self.store, None, progress)

    def after_indexing(self, progress: Progress = silent) -> LearningReport | None:
        """An archive's first indexing also trains its space, if it has the dates for that."""
        if not self.store.count():
            return None
        first = not self.store.get("first_learning_past") and self.store.get("head") is None
        if first and self.is_automatic() and has_more_dates_than(self.store, 0):
            report: LearningReport | None = self.learn(progress)
        else:
            report = self.if_changed(progress)
        self.store.set("first_learning_past", True)
        return report

    def learned(self) -> Learned | None:
        return read_learned(self.store)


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


def read_learned(store: Store) -> Learned | None:
    """None if the active head was not learned here, and so cannot be undone."""
    name = active_head(store).name
    row = store.db.execute("SELECT report FROM corrections WHERE name = ?", (name,)).fetchone()
    report = json.loads(row[0]) if row else _head_report(store)
    if "dated" not in report:
        return None
    scores = report["scores"] and DatingScores(**report["scores"])
    return Learned(report["dated"], report["error_before"], scores, report.get("caveat", ""))
