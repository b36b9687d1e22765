"""Which computer may write to an archive on a network share.

SQLite's own locks do not reach other computers on every share. So whoever opens such an archive
for writing keeps a file in its folder, and renews that file's time. The claim of a computer that
crashed or fell asleep lapses by itself.
"""

import os
import secrets
import socket
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

THIS_COMPUTER = socket.gethostname()
LAPSE_SECONDS = 300

_RENEW_SECONDS = 20
_PREFIX = "open-on-"


class Claim:
    """Two computers may claim at once, so ask `other_computer` again afterwards."""

    def __init__(self, folder: Path) -> None:
        # This is how a computer that wakes up learns that another may have written meanwhile.
        for lapsed in _files(folder, live=False):
            lapsed.unlink(missing_ok=True)
        name = f"{_PREFIX}{quote(THIS_COMPUTER, safe='')}.{secrets.token_hex(4)}.lock"
        self._file, released = folder / name, threading.Event()
        self._file.touch()
        _renew(self._file)
        # It is also called as the program ends.
        self.release = weakref.finalize(self, _release, self._file, released)
        threading.Thread(target=_keep, args=(self._file, released), daemon=True).start()

    @property
    def stands(self) -> bool:
        return self._file.exists()


def computers(folder: Path) -> set[str]:
    """Those whose claims have not lapsed."""
    names = (file.name.removeprefix(_PREFIX) for file in _files(folder, live=True))
    return {unquote(name.rsplit(".", 2)[0]) for name in names}


def other_computer(folder: Path) -> str | None:
    return min(computers(folder) - {THIS_COMPUTER}, default=None)


def _files(folder: Path, *, live: bool) -> list[Path]:
    found = []
    for file in folder.glob(f"{_PREFIX}*.lock"):
        with suppress(FileNotFoundError):  # released just now
            if (time.time() - file.stat().st_mtime < LAPSE_SECONDS) == live:
                found.append(file)
    return found


def _keep(file: Path, released: threading.Event) -> None:
    while not released.wait(_RENEW_SECONDS):
        _renew(file)


def _renew(file: Path) -> None:
    """By this computer's clock, as a file server's is more often wrong."""
    with suppress(OSError):
        os.utime(file, (time.time(),) * 2)


def _release(file: Path, released: threading.Event) -> None:
    released.set()
    with suppress(OSError):
        file.unlink()
