"""What a visitor may see and do. The rule itself is the view `visibility` in schema.sql."""

import sqlite3
import threading
from collections.abc import Collection
from typing import Any

from tdir_core.archive.store.database import Store
from tdir_core.errors import NotFound

PublicFields = Collection[str] | None  # the columns that visitors may see; None for an editor

# Among those columns, this one stands for the backs: their pictures and their writing.
BACKS_TEXT = "tdir_text"

# Audiences. Each sees what those before it see.
EVERYBODY, WITH_BACKS, EDITORS = range(3)


def audience_of(public_fields: PublicFields) -> int:
    if public_fields is None:
        return EDITORS
    return WITH_BACKS if BACKS_TEXT in public_fields else EVERYBODY


def is_shown(photograph_id: str, audience: int) -> str:
    """SQL: whether this audience may see the photograph. Name the id's column with its table."""
    if audience == EDITORS:
        return "1"
    return f"(SELECT audience FROM visibility WHERE photograph_id = {photograph_id}) <= {audience}"


class VisitorsStore(Store):
    """Another store's database, through connections on which SQLite itself refuses every write."""

    def __init__(self, owner: Store) -> None:
        self._owner, self._local = owner, threading.local()

    def __getattr__(self, name: str) -> Any:
        """All but the connections are the owner's, so this follows when that opens again."""
        return getattr(self._owner, name)

    def revision(self) -> int:
        return self._owner.revision()

    def check_writable(self) -> None:
        check_editor(self)

    def close(self) -> None:
        if db := vars(self._local).pop("db", None):
            db.close()

    def _connect(self, check_same_thread: bool = True) -> sqlite3.Connection:
        db = super()._connect(check_same_thread)
        db.execute("PRAGMA query_only = ON")
        return db


def check_editor(store: Store) -> None:
    if isinstance(store, VisitorsStore):
        raise NotFound("That is for editors.")


class ForEditors:
    """A part of an archive that visitors may not even read."""

    def __init__(self, store: Store) -> None:
        check_editor(store)
        self.store = store
