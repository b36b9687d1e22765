"""Acts that take several commits. If one is cut short, the next opening finishes it."""

import json
import logging
import secrets
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import contextmanager, suppress
from typing import Any

from filelock import FileLock, Timeout

from tdir_core.archive.store import database as stores
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.errors import ArchiveError
from tdir_core.errors import TdirError

Finishers = Mapping[str, Callable[..., object]]  # by name; each takes the store and the arguments

_log = logging.getLogger(__name__)


def takes_turns(items: Sized) -> bool:
    return len(items) > stores.TURN


@contextmanager
def until_done(store: Store, name: str, /, **arguments: Any) -> Iterator[None]:
    """Inside a transaction, around an act: its note is committed with its first turn."""
    token = secrets.token_hex(8)
    with _alive(store, token):
        noted = (token, name, json.dumps(arguments))
        store.db.execute("INSERT INTO unfinished_acts VALUES (?, ?, ?)", noted)
        yield
        store.db.execute("DELETE FROM unfinished_acts WHERE token = ?", (token,))


def finish_acts(store: Store, finishers: Finishers) -> None:
    """Those of these kinds that no living process is at, the earliest first."""
    for token, name, arguments in store.db.execute(
        "SELECT * FROM unfinished_acts ORDER BY rowid"
    ).fetchall():
        if name not in finishers:
            continue
        with suppress(Timeout), _alive(store, token):
            noted = "FROM unfinished_acts WHERE token = ?"
            with store.transaction() as db:  # which waits for the act's last commit, if that is due
                if not db.execute(f"SELECT 1 {noted}", (token,)).fetchone():
                    continue
            _log.warning("Finishing an act that was cut short: %s.", name)
            try:
                finishers[name](store, **json.loads(arguments))
            except ArchiveError:
                raise
            except TdirError as refusal:
                _log.warning("The rest of it was not done. %s", refusal)
            with store.transaction() as db:
                db.execute(f"DELETE {noted}", (token,))


@contextmanager
def _alive(store: Store, token: str) -> Iterator[None]:
    path = store.folder / f"act-{token}.lock"
    with FileLock(path, timeout=0):
        yield
    with suppress(OSError):
        path.unlink()
