"""Archives on disks that SQLite cannot use as they are: read-only ones, and network shares."""

import hashlib
import logging
import os
import re
import shutil
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import psutil

from tdir_core.files import draft_of
from tdir_core.locations import cache_folder

_SHARES = ("nfs", "cifs", "smb", "afpfs", "webdav", "davfs", "sshfs", "rclone", "9p", "afs", "ceph")

_log = logging.getLogger(__name__)


def is_read_only(database: Path) -> bool:
    """SQLite writes its log beside the database, so the folder counts too."""
    return not (os.access(database, os.W_OK) and os.access(database.parent, os.W_OK))


def state_of(database: Path) -> list[tuple[int, int]]:
    """Differs once anybody has written to the database, or has opened it for writing."""
    found = (path.stat() for path in (database, _log_of(database)) if path.exists())
    return [(each.st_size, each.st_mtime_ns) for each in found]


def read_only_uri(database: Path) -> str:
    # SQLite takes no host in a URI, so that of a Windows share becomes part of the path.
    return re.sub("^file://(?!/)", "file:////", database.absolute().as_uri()) + "?mode=ro"


def address_for_reading(database: Path) -> str | None:
    """The URI by which a read-only database is read whole where it lies, if there is one."""
    address = read_only_uri(database)
    try:
        with closing(sqlite3.connect(address, uri=True)) as db:
            db.execute("PRAGMA user_version")
    except sqlite3.OperationalError:
        # It may make no index of the log. `immutable` needs none, but would overlook the log.
        log = _log_of(database)
        return None if log.exists() and log.stat().st_size else f"{address}&immutable=1"
    return address


def cached_copy(database: Path) -> Path:
    """A copy with its log, made once for each state of the original. Earlier copies go."""
    copies = cache_folder() / "read-only" / hashlib.sha256(bytes(database)).hexdigest()[:16]
    folder = copies / hashlib.sha256(repr(state_of(database)).encode()).hexdigest()[:16]
    if not folder.exists():
        _log.info("%s is read-only, and is copied to %s to be opened.", database, folder)
        shutil.rmtree(copies, ignore_errors=True)
        with draft_of(folder) as draft:
            draft.mkdir()
            for path in filter(Path.exists, (database, _log_of(database))):
                shutil.copyfile(path, draft / path.name)
    return folder / database.name


@cache
def share_warning(folder: Path) -> str:
    """Empty for a folder on one of this computer's own disks. It is also logged, once."""
    place = folder.resolve()
    around = [d for d in psutil.disk_partitions(all=True) if place.is_relative_to(d.mountpoint)]
    # Of mounts on one folder the last counts, such as a share that `autofs` has mounted.
    disk = max(reversed(around), key=lambda each: len(each.mountpoint), default=None)
    is_share = disk is not None and (
        disk.fstype.removeprefix("fuse.").startswith(_SHARES) or "remote" in disk.opts.split(",")
    )
    if not (is_share or place.drive.startswith("\\\\")):
        return ""
    warning = (
        "This archive is on a network share, where its database can be damaged, above all if two "
        "computers open it. Move the archive's folder to a local disk; the photographs may stay."
    )
    _log.warning("%s: %s", folder, warning)
    return warning


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}-wal")
