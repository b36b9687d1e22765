"""Finishing what a stopped or killed process left half done."""

import logging
from contextlib import suppress

from tdir_core.archive.dating import finish_dating
from tdir_core.archive.indexing.changes import Tally
from tdir_core.archive.indexing.removal import finish_removing
from tdir_core.archive.indexing.settling import ArchiveBusy, index_lock, settle
from tdir_core.archive.restriction import cover_other_scans
from tdir_core.archive.review import decisions, describing
from tdir_core.archive.store import ArchiveError, Store
from tdir_core.archive.unfinished import finish_acts
from tdir_core.progress import Progress, silent

_log = logging.getLogger(__name__)


def finish_on_opening(store: Store) -> None:
    """What people asked for, and what decides who sees what. The estimates can follow later."""
    try:
        _finish_acts(store, silent)
    except ArchiveError as error:  # it can still be searched
        _log.warning("Work that was cut short could not be finished. %s", error)


def finish_stopped_work(store: Store, progress: Progress = silent) -> None:
    """Bring up to date the acts, records and estimates that a stopped or killed job left."""
    if not store.read_only:
        _finish_acts(store, progress)
        finish_dating(store, progress)


def _finish_acts(store: Store, progress: Progress) -> None:
    if store.read_only:
        return
    finish_acts(store, {**decisions.FINISHERS, **describing.FINISHERS})
    with suppress(ArchiveBusy):  # a job that still runs sees to these
        finish_removing(store)
        if store.db.execute("SELECT 1 FROM stale").fetchone():
            with index_lock(store.folder):
                settle(store, Tally(), progress)
                cover_other_scans(store)
