"""What goes wrong with a database, in words for its user."""

import sqlite3
from pathlib import Path

from tdir_core.errors import TdirError

GO_BACK = "`tdir check` can go back to a backup."
_OF_THE_DISK = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")


class ArchiveError(TdirError):
    """An archive cannot be opened or written."""


class DatabaseBusy(ArchiveError):
    """Another writer kept the database for too long. Trying again may do."""


class DatabaseDamaged(ArchiveError):
    """Some of the database cannot be read."""


def is_damage(error: sqlite3.Error) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    garbled = str(error).startswith("Could not decode to UTF-8")  # Python's own, and nameless
    return garbled or name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def damaged(archive: Path | str) -> ArchiveError:
    return DatabaseDamaged(
        f"The database of {archive} is damaged and cannot be read in full. {GO_BACK}"
    )


def database_trouble(error: sqlite3.Error, archive: Path | str = "the archive") -> ArchiveError:
    """What to tell the user. An error of ours is raised."""
    name = getattr(error, "sqlite_errorname", "")
    if is_damage(error):
        return damaged(archive)
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return busy(archive)
    if not name.startswith(_OF_THE_DISK):
        raise error
    return cannot_write(archive, error)


def cannot_write(archive: Path | str, cause: object) -> ArchiveError:
    return ArchiveError(
        f"Cannot write to {archive}: {cause}. What was stored before is safe. "
        "See that its disk is connected, writable and not full."
    )


def busy(archive: Path | str) -> DatabaseBusy:
    return DatabaseBusy(f"Other work is writing to {archive}. Try again in a moment.")
