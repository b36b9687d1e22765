"""Indexing from start to end: survey, update, then the slow passes.

Every step commits as it goes and starts from what is in the archive, so a run that is cut short
needs no mending: the next one carries on.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tdir_core.archive import restriction, screening, vector_index
from tdir_core.archive.dating import finish_dating
from tdir_core.archive.held_back import count_questions, read_wordings
from tdir_core.archive.indexing.catalogue import (
    Cataloguer,
    Remembered,
    differing_rows,
    keep_catalogue,
    list_as_unread,
    remembered,
    report_catalogues,
)
from tdir_core.archive.indexing.changes import Tally
from tdir_core.archive.indexing.closer_pass import closer_pass
from tdir_core.archive.indexing.cluster import cluster_runner
from tdir_core.archive.indexing.encode import run_here
from tdir_core.archive.indexing.folders import Folder, forget_deserted_roots, keep_folder
from tdir_core.archive.indexing.journal import Rehearsal, added_in, note_head, recording
from tdir_core.archive.indexing.options import IndexOptions, IndexReport
from tdir_core.archive.indexing.passes import (
    dry_run,
    encode_objects,
    encode_photographs,
    objects_job,
)
from tdir_core.archive.indexing.records import count_days_of_copying, describe
from tdir_core.archive.indexing.removal import finish_removing
from tdir_core.archive.indexing.request import Request, check_encoder, resolve_request
from tdir_core.archive.indexing.scan import KNOWN, TO_ENCODE, Fate, Found, Survey
from tdir_core.archive.indexing.settling import index_lock, settle
from tdir_core.archive.indexing.text_pass import pair_backs, read_writing
from tdir_core.archive.indexing.upgrade import give_sources
from tdir_core.archive.indexing.working_copies import WorkingCopies
from tdir_core.archive.indexing.writing import Written, write_recognised
from tdir_core.archive.learning import learn_after_indexing
from tdir_core.archive.store import ArchiveError, Store, database_trouble
from tdir_core.progress import Progress, silent
from tdir_core.sources.folders import Skipped
from tdir_core.vision.encoder import DEFAULT_ENCODER, load_encoder

_RECOGNISED: tuple[Fate, ...] = ("touched", "moved", "copy", "edited")
_REMOVED = "an editor removed this photograph; the Add tab can let it in again"


class Run:
    """One run of indexing. `update` does all but the slow passes, and fills in the rest of this."""

    survey: Survey

    def __init__(self, store: Store, request: Request, progress: Progress) -> None:
        self.store, self.options, self.progress = store, request.options, progress
        self.request, self.report, self.tally = request, IndexReport(), Tally()
        self.objects = objects_job(store, self.options) if self.options.objects else None
        self.root_id: int | None = None
        # A cluster's nodes do not see the archive's folder.
        self.copies = None if self.options.ray else WorkingCopies(store.folder)
        self._cataloguers: list[Cataloguer] = []
        self._returned = 0  # photographs that got their earlier work back
        self._unread: list[Remembered] = []  # the root's other catalogues
        self._holding = False  # whether a new picture could give a restricted one away

    def recording(self) -> AbstractContextManager[int]:
        give_sources(self.store)
        return recording(self.store, f"Adding {self.request.folder or self.options.catalogue}")

    def update(self) -> None:
        """Bring places, listings and records up to date, for all that needs no encoding."""
        store, path = self.store, self.request.folder
        with store.transaction() as db:
            folder = keep_folder(store, path, self.options.years_from_names) if path else None
            named = keep_catalogue(db, folder, self.options.catalogue)
        root = folder.root if folder else None
        self.root_id = root.id if root else None
        self.survey = survey = Survey(store, root, self.progress)
        self._cataloguers = list(self._catalogues(folder, named))
        readable = [each for each in self._cataloguers if not each.lost]
        read = {each.catalogue.id for each in readable}
        self._unread = [
            each
            for each in remembered(store.db)
            if root and each.root_id == root.id and each.id not in read
        ]
        recognised = survey.count(*_RECOGNISED)
        for each in readable:
            if recognised or not each.is_applied:
                each.read()  # one that cannot be read must change nothing
        flipping = survey.lost_or_back()
        with store.transaction() as db:
            if shifted := len(flipping) + recognised + (not self.options.read_catalogues):
                db.execute(
                    "UPDATE catalogues SET applied = NULL "
                    "WHERE folder_id IN (SELECT id FROM folders WHERE root_id = ?)",
                    (self.root_id,),
                )
            for some in store.in_turns(flipping):
                flip = "UPDATE places SET missing = NOT missing WHERE id = ?"
                db.executemany(flip, ((each,) for each in some))
        self._write_recognised(recognised)
        if self.options.fetch:
            rows = {address: row for each in readable for address, row in each.addresses.items()}
            survey.add_addresses((address, row.file or address) for address, row in rows.items())
        for each in readable:
            if shifted or not each.is_applied:
                each.apply()
        settle(store, self.tally, self.progress)
        if folder:
            with store.transaction() as db:
                forget_deserted_roots(db, folder.root)
        self._count(folder)
        for file in survey.in_question():
            self.tally.add("pictures_unclear", file)
        self._holding = bool(survey.count(*TO_ENCODE)) and (
            restriction.has_restrictions(store) or any(each.restricts for each in readable)
        )

    def describe(self, found: Found, written: Written) -> None:
        """Give a file that has just been encoded its record."""
        for each in self._cataloguers:
            if not each.lost:
                each.list_place(written.place_id, found.address or found.file)
        if written.is_new:
            list_as_unread(self.store.db, self._unread, written.place_id, found.file)
        describe(self.store.db, written.photograph_id, self.tally if written.is_copy else None)
        if written.is_copy:
            return
        self._returned += written.took_up_work
        if self._holding or screening.has_met_a_source(self.store):  # restricted just now, perhaps
            restriction.hold(self.store, [written.photograph_id])

    def close_report(self, run: int) -> IndexReport:
        report, db = self.report, self.store.db
        report.added += len(added_in(db, run))
        report.changes = self.tally.changes()
        skipped = {each.file for each in report.skipped}
        report.files_without_row = [f for f in report.files_without_row if f not in skipped]
        report.damaged = self.survey.damaged()
        report.notes += differing_rows(db, self.root_id)
        if self._returned:
            report.notes.append(
                "Removed earlier, and back with the work and restrictions that they had: "
                f"{self._returned:,}."
            )
        if copied := count_days_of_copying(db, added_in(db, run)):
            report.notes.append(
                f"Left undated, as they look far older than the camera's clock says: {copied:,}. "
                "That is taken for the day of copying."
            )
        return report

    def _catalogues(self, folder: Folder | None, named: int | None) -> Iterator[Cataloguer]:
        """The root's catalogues, or the one of addresses. The one that was named comes last."""
        options, root = self.options, folder.root if folder else None
        for each in sorted(remembered(self.store.db), key=lambda each: each.id == named):
            if folder and not options.read_catalogues and folder.prefix.startswith(each.prefix):
                continue
            if each.root_id == root.id if root else each.id == named:
                read = self.request.catalogue if each.id == named else None
                if each.id == named and options.columns is not None:
                    each = replace(each, columns=options.columns)
                elif each.columns:  # it was read without them
                    read = None
                yield Cataloguer(
                    self.store, each, root, self.survey, options.fetch, self.progress, read
                )

    def _write_recognised(self, total: int) -> None:
        done = 0
        for page in self.survey.pages(*_RECOGNISED, size=200):
            with self.store.transaction() as db:
                for found in page:
                    if found.fate == "edited":
                        named = "SELECT file FROM places WHERE id = ?"
                        (before,) = db.execute(named, (found.place_id,)).fetchone()
                        renamed = (before, found.file) * (before != found.file)
                        self.tally.add("pictures_change", found.file, *renamed)
                    write_recognised(db, found)
            done += len(page)
            self.progress("Following moved files", done, total)

    def _count(self, folder: Folder | None) -> None:
        """Fill in all of the report that is known before encoding."""
        survey, report = self.survey, self.report
        report.found = survey.count() + len(survey.skipped)
        removed = (found.file for page in survey.pages("removed") for found in page)
        report.skipped = [*survey.skipped, *(Skipped(file, _REMOVED) for file in removed)]
        report.unchanged, report.copies = survey.count(*KNOWN), survey.count("copy")
        report.moved = survey.count("moved") + (folder.taken_over if folder else 0)
        (report.missing,) = self.store.db.execute(
            "SELECT count(*) FROM photographs "
            "WHERE missing AND iif(root_id IS NULL, ?, root_id = ?)",
            (self.options.fetch, self.root_id),
        ).fetchone()
        if folder and folder.prefix:
            report.notes.append(f"All of {folder.root.path} is read, as it was before.")
        if folder and not survey.count():
            report.notes.append(f"No photograph is in {folder.root.path}. Is its drive mounted?")
        report_catalogues(self.store, self._cataloguers, report)


def index(
    archive: Store | Path | str,
    photos: Path | str | None = None,
    options: IndexOptions | None = None,
    progress: Progress = silent,
) -> IndexReport:
    """Add a folder, or a catalogue of addresses, to an archive, which is made if need be.

    `progress` is called from this thread only, and may raise `Stopped`; what was done stays.
    """
    folder = archive.folder if isinstance(archive, Store) else Path(archive).expanduser()
    request = resolve_request(folder, photos, options or IndexOptions(), progress)
    options = request.options
    try:
        if options.dry_run:
            return _rehearse(folder, request, progress)
        if Store.exists(folder):
            with Store(folder) as earlier:
                finish_removing(earlier)
        with (
            index_lock(folder),
            nullcontext(archive) if isinstance(archive, Store) else _open(folder, options) as store,
        ):
            check_encoder(store, options.encoder)
            return _perform(Run(store, request, progress))
    except sqlite3.DatabaseError as error:
        raise database_trouble(error, folder) from error
    except OSError as error:
        raise ArchiveError(
            f"Indexing into {folder} had to stop: {error}. What was stored is safe; "
            "mend that and run the same command to carry on."
        ) from error


def _rehearse(folder: Path, request: Request, progress: Progress) -> IndexReport:
    with TemporaryDirectory() as empty:
        if new := not Store.exists(folder):
            Store.create(empty, DEFAULT_ENCODER, 1).close()
        with Rehearsal(Path(empty) if new else folder) as store:
            check_encoder(store, None if new else request.options.encoder)
            run = Run(store, request, progress)
            with run.recording() as number:
                run.update()
            run.report.added = run.survey.count("new")
            run.close_report(number)
            return dry_run(run)


def _perform(run: Run) -> IndexReport:
    options, covered = run.options, restriction.count_covered(run.store)
    where = cluster_runner(options.ray, options.device) if options.ray else nullcontext(run_here)
    with where as runner:
        with run.recording() as number:
            run.update()
            restriction.cover_other_scans(run.store)
            encode_photographs(run, runner)
        run.close_report(number)
        finish_dating(run.store, run.progress)
        pair_backs(run)
        if restriction.has_restrictions(run.store) or restriction.held(run.store):  # it cannot wait
            screening.seek_copies(run.store, run.progress)
        read_writing(run, runner)
        closer_pass(run, runner)
        encode_objects(run, runner)
    WorkingCopies(run.store.folder).clear()
    head = run.store.get("head")
    if options.learn and (learned := learn_after_indexing(run.store, run.progress)):
        run.report.notes.append(str(learned))
    if run.store.get("head") != head:
        note_head(run.store)
    vector_index.update(run.store, run.progress)
    screening.seek_copies(run.store, run.progress)
    if run.report.indexed:
        screening.prepare_screening(run.store, run.progress)
    if (covered := restriction.count_covered(run.store) - covered) > 0:
        run.report.notes.append(
            f"Restricted as other scans of restricted photographs: {covered:,}. "
            "An editor can release each."
        )
    run.report.wordings = [each for each in read_wordings(run.store) if each.is_open is None]
    run.report.questions = count_questions(run.store)
    return run.report


def _open(folder: Path, options: IndexOptions) -> Store:
    if Store.exists(folder):
        return Store(folder)
    encoder = options.encoder or DEFAULT_ENCODER
    return Store.create(folder, encoder, load_encoder(encoder, options.device).dimensions)
