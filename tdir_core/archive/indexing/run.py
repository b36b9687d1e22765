"""One run of indexing: survey, recognise, catalogue, encode photographs, encode their objects.

Every step commits as it goes and starts from what is in the archive, so a run that is cut short
needs no mending: the next one carries on.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tdir_core.archive import previews
from tdir_core.archive.indexing import forecast, objects, survey, writing
from tdir_core.archive.indexing.cataloguing import Cataloguer
from tdir_core.archive.indexing.finishing import estimate, finish
from tdir_core.archive.indexing.lock import sole_indexer
from tdir_core.archive.indexing.options import IndexOptions
from tdir_core.archive.indexing.recognition import recognise
from tdir_core.archive.indexing.report import IndexReport
from tdir_core.archive.indexing.request import Request, check_encoder, understand
from tdir_core.archive.indexing.roots import find_root, keep_root
from tdir_core.archive.indexing.work import Failed, Job, Outcome, Task, WholePhotographs, run_here
from tdir_core.archive.store import ArchiveError, Store, pack
from tdir_core.progress import Progress, silent
from tdir_core.sources.folders import Skipped
from tdir_core.vision.encoder import DEFAULT_ENCODER, EncoderId, load_encoder

_TO_ENCODE = "fate IS NULL"
_RECOGNISED = "fate IN ('touched', 'moved', 'copy')"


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
    request = understand(folder, photos, options or IndexOptions(), progress)
    options = request.options
    if options.dry_run and not Store.exists(folder):
        with TemporaryDirectory() as empty, Store.create(empty, DEFAULT_ENCODER, 1) as store:
            return _Run(store, request, progress).rehearse()
    try:
        with nullcontext() if options.dry_run else sole_indexer(folder):
            opened = nullcontext(archive) if isinstance(archive, Store) else _open(folder, options)
            with opened as store:
                check_encoder(store, options.encoder and _resolved(options.encoder))
                run = _Run(store, request, progress)
                return run.rehearse() if options.dry_run else run.perform()
    except (OSError, sqlite3.OperationalError) as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":  # wrong SQL is our bug
            raise
        raise ArchiveError(
            f"Indexing into {folder} had to stop: {error}. What was stored is safe; "
            "mend that and run the same command to carry on."
        ) from error


def _open(folder: Path, options: IndexOptions) -> Store:
    if Store.exists(folder):
        return Store(folder)
    encoder = _resolved(options.encoder or DEFAULT_ENCODER)
    return Store.create(folder, encoder, load_encoder(encoder, options.device).dimensions)


def _resolved(encoder: EncoderId) -> EncoderId:
    """The same model must have the same name, from whichever directory it was asked for."""
    if encoder == EncoderId(DEFAULT_ENCODER.name):
        return DEFAULT_ENCODER
    path = Path(encoder.name)
    return EncoderId(str(path.resolve()), encoder.revision) if path.is_dir() else encoder


class _Run:
    def __init__(self, store: Store, request: Request, progress: Progress) -> None:
        self.store, self.options, self.progress = store, request.options, progress
        self.report = IndexReport()
        self.root = find_root(store, request.folder) if request.folder else None
        self.root_id = self.root.id if self.root else None
        self.cataloguer = Cataloguer(store, self.root, self.options, request.catalogue, progress)
        self.objects = objects.objects_job(store, self.options) if self.options.objects else None
        survey.begin_survey(store)
        if self.root:
            if self.root.path != request.folder:
                self.report.notes.append(f"All of {self.root.path} is read, as it was before.")
            self.report.skipped = survey.survey_folder(store, self.root, progress)
            recognise(store, self.root, progress)

    def perform(self) -> IndexReport:
        self._bring_up_to_date()
        self._count()
        self._encode_photographs()
        self._encode_objects()
        if self.store.get("unfinished"):
            finish(self.store, self.options.learn, self.progress)
            self.store.set("unfinished", False)
        return self.report

    def rehearse(self) -> IndexReport:
        """Count and predict. Only temporary tables are written, and no model is loaded."""
        store, report = self.store, self.report
        self.cataloguer.catalogue()
        self._survey_addresses()
        self._count()
        report.indexed = looks = survey.count_found(store, _TO_ENCODE)
        if self.objects and objects.settings_differ(store, self.objects):
            looks += report.unchanged
        else:
            looks += objects.count_unsought(store, self.root_id, self.options)
        if self.options.objects_limit is not None:
            looks = min(looks, self.options.objects_limit)
        counts = {"photographs": report.indexed, "objects": looks if self.objects else 0}
        some = store.db.execute(
            "SELECT * FROM found WHERE address IS NULL ORDER BY random() LIMIT 4"
        )
        sample = [Path(writing.source_of(self.root, found)[0]) for found in some]
        report.predicted_seconds, basis = forecast.predict(store, counts, sample)
        report.notes.append(f"The time is predicted from {basis}.")
        return report

    def _bring_up_to_date(self) -> None:
        """Everything that needs no encoding: moves, copies, what is missing, and the records."""
        store, cataloguer = self.store, self.cataloguer
        files = survey.count_found(store)
        stale = not cataloguer.is_applied(files) or survey.count_found(store, _RECOGNISED) > 0
        if stale:
            cataloguer.catalogue()  # one that cannot be read must change nothing
        with store.transaction():
            if self.root:
                keep_root(store, self.root)
                stale |= writing.mark_missing(store, self.root.id) > 0
            if not stale:
                return
            cataloguer.mark_unapplied()
            store.set("unfinished", True)
        self._write_recognised()
        self._survey_addresses()
        if self.options.fetch and not cataloguer.lost:
            self._mark_missing_addresses()
        self._write_records()
        cataloguer.mark_applied(files)

    def _write_recognised(self) -> None:
        if self.root is None:
            return
        done, total = 0, survey.count_found(self.store, _RECOGNISED)
        for page in survey.pages(self.store, "found", _RECOGNISED, size=200):
            with self.store.transaction():
                for found in page:
                    writing.write_recognised(self.store, self.root, found)
            done += len(page)
            self.progress("Following moved files", done, total)
        with self.store.transaction() as db:
            for absorbed in self.root.absorbs:
                db.execute("UPDATE photographs SET missing = 1 WHERE root_id = ?", (absorbed,))
            db.execute(
                "DELETE FROM roots WHERE id != ? "
                "AND id NOT IN (SELECT root_id FROM photographs WHERE root_id IS NOT NULL)",
                (self.root.id,),
            )

    def _survey_addresses(self) -> None:
        if rows := self.cataloguer.addresses:
            names = ((address, row.file or address) for address, row in rows.items())
            survey.survey_addresses(self.store, names)

    def _mark_missing_addresses(self) -> None:
        """Only where one catalogue gave all the addresses can it tell that one is withdrawn."""
        with self.store.transaction():
            givers = self.store.get("address_givers", [])
            if givers == [self.cataloguer.key]:
                writing.mark_missing(self.store, None)
            self.store.set("address_givers", sorted({*givers, self.cataloguer.key}))

    def _write_records(self) -> None:
        store, done = self.store, 0
        ours = "(root_id = ? OR id IN (SELECT photograph_id FROM found WHERE address IS NOT NULL))"
        if self.cataloguer.lost:
            ours += " AND id NOT IN (SELECT photograph_id FROM records)"
        unestimated = "NOT EXISTS (SELECT 1 FROM estimates WHERE photograph_id = photographs.id)"
        table = f"(SELECT *, {unestimated} AS unestimated FROM photographs)"
        for page in survey.pages(store, table, ours, self.root_id):
            with store.transaction():
                changed = [
                    row for row in page if self.cataloguer.describe(row) or row["unestimated"]
                ]
                estimate(store, [row["id"] for row in changed])
            done += len(page)
            self.progress("Updating records", done, 0)

    def _count(self) -> None:
        store, report = self.store, self.report
        fates = dict(store.db.execute("SELECT fate, count(*) FROM found GROUP BY fate").fetchall())
        report.found = sum(fates.values()) + len(report.skipped)
        report.unchanged = sum(count for fate, count in fates.items() if fate)
        report.moved, report.copies = fates.get("moved", 0), fates.get("copy", 0)
        (report.missing,) = store.db.execute(
            "SELECT count(*) FROM photographs WHERE iif(root_id IS NULL, missing AND :fetch, "
            "root_id = :root AND iif(:dry, id NOT IN "
            "(SELECT photograph_id FROM found WHERE photograph_id IS NOT NULL), missing))",
            {"root": self.root_id, "fetch": self.options.fetch, "dry": self.options.dry_run},
        ).fetchone()
        if self.root and not fates:
            report.notes.append(f"No photograph is in {self.root.path}. Is its drive mounted?")
        self.cataloguer.report_to(report)

    def _encode_photographs(self) -> None:
        store, report = self.store, self.report
        waiting = chain.from_iterable(survey.pages(store, "found", _TO_ENCODE))
        tasks = (Task(found["id"], *writing.source_of(self.root, found)) for found in waiting)
        job = WholePhotographs(store.encoder, self.options.device)
        total = survey.count_found(store, _TO_ENCODE)
        for batch in self._batches("photographs", job, tasks, total):
            written, replaced = [], []
            with store.transaction() as db:
                for result in batch:
                    found = db.execute("SELECT * FROM found WHERE id = ?", (result.key,)).fetchone()
                    if isinstance(result, Failed):
                        report.skipped.append(Skipped(found["file"], result.reason))
                        continue
                    assert result.scan is not None
                    if found["photograph_id"]:
                        replaced.append(self._photograph(found["photograph_id"])["digest"])
                    features = pack(result.features)
                    written.append(
                        writing.write_encoded(store, self.root, found, result.scan, features)
                    )
                    self.cataloguer.describe(self._photograph(written[-1]))
                    if result.scan.damaged:
                        report.damaged.append(found["file"])
                if written:
                    estimate(store, written)
                    store.set("unfinished", True)
            report.indexed += len(written)
            for digest in replaced:
                previews.discard(store, digest)

    def _encode_objects(self) -> None:
        store, report = self.store, self.report
        if self.objects is None:
            return
        if objects.settings_differ(store, self.objects):
            objects.keep_settings(store, self.objects)
        total = objects.count_unsought(store, self.root_id, self.options)
        tasks = islice(objects.object_tasks(store, self.root_id, self.options), total)
        for batch in self._batches("objects", self.objects, tasks, total):
            with store.transaction():
                for result in batch:
                    if isinstance(result, Failed):
                        file = self._photograph(result.key)["file"]
                        report.notes.append(f"No objects were sought in {file}: {result.reason}.")
                        continue
                    writing.write_objects(store, result)
                    report.objects_sought += 1
                    report.objects_found += len(result.detections)
                store.set("unfinished", True)

    def _batches(
        self, stage: str, job: Job, tasks: Iterable[Task], total: int
    ) -> Iterator[list[Outcome]]:
        if not total:
            return
        label = {"photographs": "Encoding photographs", "objects": "Finding objects"}[stage]
        self.progress(label, 0, total)
        done, first, started = 0, 0, 0.0
        with closing(run_here(job, tasks)) as batches:
            for batch in batches:
                yield batch
                done += len(batch)
                if not first:  # the first batch includes loading the model
                    first, started = done, time.perf_counter()
                self.progress(label, done, total)
        forecast.keep_pace(self.store, stage, done - first, time.perf_counter() - started)

    def _photograph(self, photograph_id: int) -> sqlite3.Row:
        query = "SELECT * FROM photographs WHERE id = ?"
        row: sqlite3.Row = self.store.db.execute(query, (photograph_id,)).fetchone()
        return row
