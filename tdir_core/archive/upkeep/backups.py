"""Rolling backups of an archive's database, finding damage in it, and going back to a backup."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from datetime import date, datetime
from pathlib import Path

import numpy as np

from tdir_core.archive.indexing.rejudging import open_store
from tdir_core.archive.store import claims, disks
from tdir_core.archive.store.database import DATABASE, Store, backups_of, check_sqlite
from tdir_core.archive.store.errors import ArchiveError, damaged, database_trouble, is_damage
from tdir_core.archive.store.migration import copy_database
from tdir_core.archive.store.values import unpack
from tdir_core.archive.upkeep.salvage import Salvaged, salvage
from tdir_core.files import draft_of, scratch_beside, written_whole
from tdir_core.locations import cache_folder

BACKUP_SECONDS = 15 * 60  # the least time between two that are made unasked

_DAYS_KEPT = 3
_VECTORS_AT_ONCE = 1000
_STALE_SECONDS = 24 * 3600  # no draft that is still being written is so old
_JSON_COLUMNS = (
    *("value", "fields", "said", "edits", "embedded", "columns", "header", "report"),
    *("unclear", "work", "arguments"),
)
_LOST = "what-was-lost.txt"
_FILES = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", f"{DATABASE}-journal")


@dataclass(frozen=True)
class Restored:
    backup: Path
    aside: Path  # where the damaged files went
    salvaged: Salvaged

    def __str__(self) -> str:
        found = self.salvaged
        lines = [
            f"The archive is as it was on {made_on(self.backup)}; what was entered since is not "
            "in it. If you added photographs since, index their folder again. "
            f"The damaged files are in {self.aside}, and this report is there as {_LOST}.",
            f"Restricted since, and still: {found.restricted:,}. "
            f"Removed since, and still: {found.removed:,}.",
        ]
        if found.may_lack_restrictions:
            lines.append(
                "Not all restrictions could be read, so visitors see nothing for now. Index each "
                "folder again for its catalogue's, and set your own again. Then open the archive "
                "to them in the page's tab Held back, or with `tdir access`."
            )
        if found.unreadable:
            lines.append(f"Not read in full: {', '.join(found.unreadable)}.")
        if found.lost:
            lines.append("These later decisions could still be read, and need making again:")
            lines += ["  " + "  ".join(filter(None, astuple(each))) for each in found.lost]
        return "\n".join(lines)


def made_on(backup: Path) -> str:
    return f"{datetime.fromtimestamp(backup.stat().st_mtime):%Y-%m-%d at %H:%M}"


@dataclass(frozen=True)
class Backups:
    """Of an archive's folder, and not of its `Store`: a damaged archive may not open."""

    folder: Path

    @property
    def read_only(self) -> bool:
        return disks.is_read_only(self.folder / DATABASE)

    @property
    def hindrance(self) -> str:
        """Why it is read-only; empty if it is not."""
        return disks.hindrance(self.folder / DATABASE)

    def all(self) -> list[Path]:
        """The newest first."""
        return backups_of(self.folder)

    def newest_sound(self) -> Path | None:
        return next((each for each in self.all() if not _damage_in(each)), None)

    def find_damage(self) -> list[str]:
        """What is unreadable, garbled or lost; nothing if the database is sound."""
        check_sqlite()  # an old one takes the schema for damage
        if not Store.exists(self.folder):
            if self.all():
                return [f"{DATABASE} is gone"]
            raise ArchiveError(f"{self.folder} is not a TDIR archive: it has no {DATABASE}.")
        return _damage_in(self.folder / DATABASE) or self._lost_since_backup()

    def back_up(self) -> Path:
        """Replace today's backup. A damaged database never takes the place of a sound one."""
        database = self.folder / DATABASE
        backup = self.folder / "backups" / f"archive-{date.today()}.sqlite"
        self.clear_stale_drafts()
        try:
            if shutil.disk_usage(self.folder).free < 2 * database.stat().st_size:
                raise ArchiveError(f"{self.folder} was not backed up: its disk is nearly full.")
            if self._lost_since_backup():
                raise damaged(self.folder)
            _fold_log(database)
            with draft_of(backup) as draft:
                started = time.time()
                copy_database(database, draft)
                if _damage_in(draft):
                    raise damaged(self.folder)
                os.utime(draft, (started, started))  # what was written meanwhile is still due
        except sqlite3.DatabaseError as error:
            raise database_trouble(error, self.folder) from error
        except OSError as error:
            raise ArchiveError(f"{self.folder} was not backed up: {error.strerror}.") from error
        for old in self.all()[_DAYS_KEPT:]:
            old.unlink(missing_ok=True)
        return backup

    def back_up_if_due(self, least_seconds: float = BACKUP_SECONDS) -> None:
        """If the database has been written since the last backup, and that is old enough."""
        last = max((each.stat().st_mtime for each in self.all()), default=0)
        # Opening an archive makes an empty log, which is no change.
        files = (self.folder / name for name in _FILES[:2])
        stats = [file.stat() for file in files if file.exists()]
        written = max((each.st_mtime for each in stats if each.st_size), default=0)
        if written > last and time.time() - last >= least_seconds:
            self.back_up()

    def restore(self) -> Restored:
        """Put the newest sound backup in place, with the restrictions and removals made since.

        Until its last step the archive has no database, so one that is killed is asked for again.
        """
        if (backup := self.newest_sound()) is None:
            raise ArchiveError(f"{self.folder} has no sound backup, so nothing was changed.")
        self._check_unused()
        try:
            with scratch_beside(self.folder / DATABASE) as draft:
                shutil.copyfile(backup, draft / DATABASE)
                aside = self._set_aside()
                with open_store(draft) as store:
                    salvaged = salvage(aside / DATABASE, store)
                restored = Restored(backup, aside, salvaged)
                with written_whole(aside / _LOST) as file:
                    file.write(f"{restored}\n".encode())
                (draft / DATABASE).replace(self.folder / DATABASE)
        except OSError as error:
            raise ArchiveError(f"{self.folder} could not be restored: {error.strerror}.") from error
        return restored

    def lists_of_losses(self) -> list[Path]:
        """Each restore leaves one, the newest first."""
        return sorted(self.folder.glob(f"backups/damaged-*/{_LOST}"), reverse=True)

    def _set_aside(self) -> Path:
        """The damaged files go to a folder of their own, or to that of a restore that died."""
        aside = self.folder / "backups" / f"damaged-{datetime.now():%Y-%m-%d-%H%M%S-%f}"
        earlier = max(self.folder.glob(f"backups/damaged-*/{DATABASE}"), default=None)
        if earlier and not Store.exists(self.folder):
            since = max(each.stat().st_mtime for each in self.all())
            aside = earlier.parent if earlier.parent.stat().st_mtime >= since else aside
        aside.mkdir(exist_ok=True)
        for name in (*_FILES, "vectors"):  # the index has entries that the backup lacks
            if (self.folder / name).exists() and not (aside / name).exists():
                (self.folder / name).replace(aside / name)
        return aside

    def clear_stale_drafts(self) -> None:
        """Delete what a killed process left half written, here and in the cache."""
        old = time.time() - _STALE_SECONDS
        for folder in (self.folder, cache_folder()):
            for each in list(folder.rglob(f".{'[0-9a-f]' * 16}.part*")):
                with suppress(OSError):  # one that is in use may be renamed at any moment
                    if each.stat().st_mtime < old:
                        shutil.rmtree(each) if each.is_dir() else each.unlink()

    def _lost_since_backup(self) -> list[str]:
        """A database that has lost its log, or been replaced by an old copy, is sound to SQLite."""
        for backup in self.all():  # read first, so that a decision made meanwhile misleads nobody
            with suppress(sqlite3.DatabaseError):
                lost = _decisions_made(backup) > _decisions_made(self.folder / DATABASE)
                if lost and not _damage_in(backup):
                    return [f"it lacks decisions that {backup} has"]
        return []

    def _check_unused(self) -> None:
        """Whoever has it open would go on writing to the file that is set aside."""
        in_use = f"{self.folder} is in use. Stop the server and any indexing, and try again."
        if claims.computers(self.folder):  # on a share, an idle connection holds no lock
            raise ArchiveError(in_use)
        if not Store.exists(self.folder):
            return
        try:
            with closing(
                sqlite3.connect(self.folder / DATABASE, timeout=0, isolation_level=None)
            ) as db:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")
                db.execute("BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise ArchiveError(in_use) from error


def _fold_log(database: Path) -> None:
    """As the file may be copied without its log.

    Before 3.51.3, SQLite can lose a commit that is made during a checkpoint. So this holds the
    lock for writing meanwhile, and leaves it for next time if somebody else has that.
    """
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(database, isolation_level=None)) as writer,
        closing(sqlite3.connect(database)) as db,
    ):
        writer.execute("BEGIN IMMEDIATE")
        db.execute("PRAGMA wal_checkpoint")


def _reading(database: Path) -> sqlite3.Connection:
    if disks.is_read_only(database):
        address = disks.address_for_reading(database) or disks.read_only_uri(database)
        return sqlite3.connect(address, uri=True)
    return sqlite3.connect(database)


def _decisions_made(database: Path) -> int:
    """Ever: it does not fall when some are undone or removed."""
    with closing(_reading(database)) as db:
        ever = "SELECT total(seq) FROM sqlite_sequence WHERE name = 'decisions'"
        return int(db.execute(ever).fetchone()[0])


def _damage_in(database: Path) -> list[str]:
    try:
        with closing(_reading(database)) as db:
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                return ["it is empty"]  # which SQLite takes for a new database
            findings = [row[0] for row in db.execute("PRAGMA integrity_check(5)")]
            return findings if findings != ["ok"] else _garbled_texts(db) or _garbled_vectors(db)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise database_trouble(error, database.parent) from error
        return [str(error)]


def _garbled_texts(db: sqlite3.Connection) -> list[str]:
    """SQLite's check does not look into the values."""
    columns = db.execute(
        "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND c.type = 'TEXT' AND t.schema = 'main' "
        "AND t.name NOT IN ('sqlite_schema', 'run_steps')"
    )
    for table, column in columns.fetchall():
        read = json.loads if column in _JSON_COLUMNS else str
        try:
            for (text,) in db.execute(f'SELECT "{column}" FROM {table} WHERE "{column}" != \'\''):
                read(text)
        except (ValueError, sqlite3.OperationalError) as error:
            if isinstance(error, sqlite3.Error) and not is_damage(error):
                raise
            return [f"a text in {table}.{column} is garbled"]
    return []


def _garbled_vectors(db: sqlite3.Connection) -> list[str]:
    """All are stored with a length of one."""
    for table in ("entries", "closer_features"):
        rows = db.execute(f"SELECT CAST(features AS BLOB) FROM {table}")
        while blobs := [row[0] for row in rows.fetchmany(_VECTORS_AT_ONCE)]:
            for size in set(map(len, blobs)):
                alike = [each[: size // 2 * 2] for each in blobs if len(each) == size]
                vectors = unpack(alike, size // 2)
                if not np.all(abs(np.einsum("ij,ij->i", vectors, vectors) - 1) < 0.1):
                    return [f"a vector in {table} is garbled"]
    return []
