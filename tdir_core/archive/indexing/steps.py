"""Indexing from start to end: survey, update, encode the photographs, encode their objects.

Every step commits as it goes and starts from what is in the archive, so a run that is cut short
needs no mending: the next one carries on.
"""

import sqlite3
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from tdir_core.archive import vector_index
from tdir_core.archive.indexing.cluster import cluster_runner
from tdir_core.archive.indexing.forecast import rehearse
from tdir_core.archive.indexing.lock import sole_indexer
from tdir_core.archive.indexing.options import IndexOptions
from tdir_core.archive.indexing.passes import encode_objects, encode_photographs
from tdir_core.archive.indexing.report import IndexReport
from tdir_core.archive.indexing.request import check_encoder, understand
from tdir_core.archive.indexing.run import Run
from tdir_core.archive.indexing.updating import bring_up_to_date
from tdir_core.archive.indexing.work import run_here
from tdir_core.archive.learning import learn_if_first
from tdir_core.archive.store import ArchiveError, Store
from tdir_core.progress import Progress, silent
from tdir_core.vision.encoder import DEFAULT_ENCODER, load_encoder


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
            return rehearse(Run(store, request, progress))
    try:
        with (
            nullcontext() if options.dry_run else sole_indexer(folder),
            nullcontext(archive) if isinstance(archive, Store) else _open(folder, options) as store,
        ):
            check_encoder(store, options.encoder)
            run = Run(store, request, progress)
            return rehearse(run) if options.dry_run else _perform(run)
    except (OSError, sqlite3.OperationalError) as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":  # wrong SQL is our bug
            raise
        raise ArchiveError(
            f"Indexing into {folder} had to stop: {error}. What was stored is safe; "
            "mend that and run the same command to carry on."
        ) from error


def _perform(run: Run) -> IndexReport:
    options = run.options
    run.survey_folder()
    bring_up_to_date(run)
    run.count()
    where = cluster_runner(options.ray, options.device) if options.ray else nullcontext(run_here)
    with where as runner:
        encode_photographs(run, runner)
        encode_objects(run, runner)
    if options.learn and (learned := learn_if_first(run.store, run.progress)):
        run.report.notes.append(str(learned))
    vector_index.update(run.store, run.progress)
    return run.report


def _open(folder: Path, options: IndexOptions) -> Store:
    if Store.exists(folder):
        return Store(folder)
    encoder = options.encoder or DEFAULT_ENCODER
    return Store.create(folder, encoder, load_encoder(encoder, options.device).dimensions)
