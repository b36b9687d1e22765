"""One indexer at a time. The system lets go of the lock however its holder ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tdir_core.archive.store import ArchiveError


class ArchiveBusy(ArchiveError):
    """Somebody else is indexing this archive."""


@contextmanager
def sole_indexer(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / "indexing.lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise ArchiveBusy(
            f"{folder} is already being indexed. Wait for that run to end, or stop it; "
            "searching works meanwhile."
        ) from None
    except OSError as error:
        raise ArchiveError(f"Cannot write to {folder}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
