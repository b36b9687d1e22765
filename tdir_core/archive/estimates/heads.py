"""The head that an archive dates and searches with."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from tdir_core.archive.store.database import Store
from tdir_core.errors import TdirError
from tdir_core.model.checkpoint import (
    backbone_head,
    corrections_from_bytes,
    head_from_bytes,
    head_to_bytes,
    shipped_head,
    text_head,
)
from tdir_core.model.head import Head
from tdir_core.vision.detector import read_categories
from tdir_core.vision.encoder import EncoderId, load_encoder

_read_heads: WeakKeyDictionary[Store, Head] = WeakKeyDictionary()
_corrected_heads: WeakKeyDictionary[Store, Head] = WeakKeyDictionary()


def active_head(store: Store) -> Head:
    """The stored head, corrected by the dates that were given since it was made.

    Cheap enough to call for every search: a head is read once.
    """
    with store.snapshot() as db:
        head, latest = stored_head(store), "FROM corrections WHERE head = ?"
        row = db.execute(f"SELECT name {latest}", (head.name,)).fetchone()
        if row is None:
            return head
        corrected = _corrected_heads.get(store)
        if corrected is None or corrected.name != row["name"]:
            weights = db.execute(f"SELECT weights {latest}", (head.name,)).fetchone()[0]
            found = corrections_from_bytes(weights, f"The head {row['name']} in {store.folder}")
            corrected = _corrected_heads[store] = replace(head, name=row["name"], corrections=found)
    return corrected


def stored_head(store: Store) -> Head:
    """The archive's own head; else the shipped one; else one from another encoder's text."""
    active = "FROM heads WHERE id = (SELECT value FROM meta WHERE key = 'head')"
    with store.snapshot() as db:
        row = db.execute(f"SELECT name {active}").fetchone()
        head = _read_heads.get(store)
        if row and (head is None or head.name != row["name"]):
            weights = db.execute(f"SELECT weights {active}").fetchone()[0]
            head = head_from_bytes(weights, f"The head {row['name']} in {store.folder}")
            if head.own_dater and head.encoder == shipped_head().encoder:  # format 1 had none
                head = replace(head, closer_look=shipped_head().closer_look)
            _read_heads[store] = head
    return head if row and head else starting_head(store.encoder)


@cache
def starting_head(encoder: EncoderId) -> Head:
    """The head of an archive that has learned nothing."""
    if encoder == shipped_head().encoder:
        return shipped_head()
    return backbone_head(encoder) or text_head(load_encoder(encoder), read_categories())


def adopt_head(store: Store, head: Head, report: Mapping[str, Any] | None = None) -> None:
    """Store a head and make it the active one. The caller then refreshes the estimates."""
    if head.encoder != store.encoder:
        raise TdirError(
            f"The head {head.name} is for {head.encoder.name}, but {store.folder} was made with "
            f"{store.encoder.name}."
        )
    with store.transaction() as db:
        report = {**(report or {}), "replaced": store.get("head")}
        made_at = datetime.now(UTC).isoformat(timespec="seconds")
        added = db.execute(
            "INSERT INTO heads (name, made_at, report, weights) VALUES (?, ?, ?, ?)",
            (head.name, made_at, json.dumps(report), head_to_bytes(head)),
        )
        store.set("head", added.lastrowid)
        db.execute("DELETE FROM corrections")


def adopt_corrections(store: Store, head: Head, report: Mapping[str, Any]) -> None:
    """The same for the stored head with other corrections, of which only those are written."""
    assert head.corrections
    with store.transaction() as db:
        db.execute("DELETE FROM corrections")
        db.execute(
            "INSERT INTO corrections VALUES (?, ?, ?, ?)",
            (head.space_name, head.name, json.dumps(report), head_to_bytes(head.corrections)),
        )
