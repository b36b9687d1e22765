"""Archives on disks that SQLite cannot use as they are: read-only or full ones, and shares."""

import errno
import hashlib
import logging
import os
import re
import secrets
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import psutil

from tdir_core.archive.store import claims
from tdir_core.files import draft_of
from tdir_core.locations import cache_folder

READ_ONLY = (
    "This archive's folder is read-only, so it can be searched but not changed. "
    "To work on it, copy it to a disk that you can write to."
)
FULL = (
    "This archive's disk is full, so it can be searched but takes no changes until there is room."
)
OPEN_ELSEWHERE = (
    "This archive is open on {}, so here it can be searched but not changed. On a network share, "
    "one computer at a time may write: close TDIR there."
)
# SQLite then keeps the log's index in memory, and no connection of this process can write.
INDEX_IN_MEMORY = "&readonly_shm=1"

_BUSY_SECONDS = 60
_LEAST_ROOM = os.urandom(256 * 1024)  # which a disk that compresses cannot make smaller
_SHARES = ("nfs", "cifs", "smb", "afpfs", "webdav", "davfs", "sshfs", "rclone", "9p", "afs", "ceph")

_log = logging.getLogger(__name__)


def hindrance(database: Path) -> str:
    """Why this computer cannot write to the database just now; empty if it can."""
    # SQLite writes its log beside the database, so the folder counts too.
    if not (os.access(database, os.W_OK) and os.access(database.parent, os.W_OK)):
        return READ_ONLY
    if computer := claims.other_computer(database.parent):
        return OPEN_ELSEWHERE.format(f"the computer {computer}")
    return FULL if _is_full(database.parent) else ""


def is_read_only(database: Path) -> bool:
    """For any reason, also a passing one."""
    return bool(hindrance(database))


def state_of(database: Path) -> list[tuple[int, int]]:
    """Differs once anybody has written to the database. A reader may leave an empty log."""
    return [(each.st_size, each.st_mtime_ns) for each in _filled(database, *_logs_of(database))]


def has_log(database: Path) -> bool:
    """A write-ahead log is there for as long as anybody has the database open with one."""
    return _logs_of(database)[0].exists()


def read_only_uri(database: Path) -> str:
    # SQLite takes no host in a URI, so that of a Windows share becomes part of the path.
    return re.sub("^file://(?!/)", "file:////", database.absolute().as_uri()) + "?mode=ro"


def address_for_reading(database: Path) -> str | None:
    """The URI by which a read-only database is read whole where it lies, if there is one."""
    address, logged = read_only_uri(database), _filled(*_logs_of(database))
    # The log's index is shared memory, which does not work over a network.
    if not (has_log(database) and is_share(database.parent)):
        if _can_be_read(address):
            return address
        if logged and _can_be_read(address + INDEX_IN_MEMORY):
            return address + INDEX_IN_MEMORY
    # `immutable` needs no index, but would overlook the log.
    return None if logged else f"{address}&immutable=1"


def cached_copy(database: Path) -> Path:
    """A copy with its log, made once for each state of the original. Earlier copies go."""
    copies = cache_folder() / "read-only" / hashlib.sha256(bytes(database)).hexdigest()[:16]
    folder = copies / hashlib.sha256(repr(state_of(database)).encode()).hexdigest()[:16]
    if not folder.exists():
        _log.info("%s is read-only, and is copied to %s to be opened.", database, folder)
        shutil.rmtree(copies, ignore_errors=True)
        with draft_of(folder) as draft:
            draft.mkdir()
            for path in filter(Path.exists, (database, *_logs_of(database))):
                shutil.copyfile(path, draft / path.name)
    return folder / database.name


@cache
def is_share(folder: Path) -> bool:
    place = folder.resolve()
    around = [d for d in psutil.disk_partitions(all=True) if place.is_relative_to(d.mountpoint)]
    # Of mounts on one folder the last counts, such as a share that `autofs` has mounted.
    disk = max(reversed(around), key=lambda each: len(each.mountpoint), default=None)
    return place.drive.startswith("\\\\") or (
        disk is not None
        and (
            disk.fstype.removeprefix("fuse.").startswith(_SHARES)
            or "remote" in disk.opts.split(",")
        )
    )


@cache
def share_warning(folder: Path) -> str:
    """Empty for a folder on one of this computer's own disks. It is also logged, once."""
    if not is_share(folder):
        return ""
    warning = (
        "This archive is on a network share, so one computer at a time can change it. "
        "On a local disk it is faster and safer; the photographs may stay on the share."
    )
    _log.warning("%s: %s", folder, warning)
    return warning


def _is_full(folder: Path) -> bool:
    """By trying: reported free space leaves out quotas, and some shares report none."""
    trial = folder / f".{secrets.token_hex(8)}.part"
    try:
        trial.write_bytes(_LEAST_ROOM)
    except OSError as error:
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    finally:
        with suppress(OSError):
            trial.unlink()
    return False


def _can_be_read(address: str) -> bool:
    try:
        with closing(sqlite3.connect(address, _BUSY_SECONDS, uri=True)) as db:
            db.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        return False
    return True


def _logs_of(database: Path) -> list[Path]:
    """The write-ahead log and the rollback journal. Without either, the database is not whole."""
    return [database.with_name(f"{database.name}-{kind}") for kind in ("wal", "journal")]


def _filled(*files: Path) -> list[os.stat_result]:
    found = []
    for file in files:
        with suppress(FileNotFoundError):  # logs come and go
            found.append(file.stat())
    return [each for each in found if each.st_size]
