"""What visitors may see: restrictions, the public part of a record, and a copy to publish."""

from __future__ import annotations

import json
import shutil
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Literal

from tdir_core.archive import vector_index
from tdir_core.archive.likeness import copies_of, update_copies
from tdir_core.archive.photographs import Photograph, require_photographs
from tdir_core.archive.store import Store, id_list
from tdir_core.archive.text.lines import copy_writing, shows_backs
from tdir_core.jobs import Job
from tdir_core.progress import Progress, silent

if TYPE_CHECKING:
    from tdir_core.archive.archive import Archive

MARKED, COVERED, HELD = 1, 2, 3  # in photographs.restricted
Reason = Literal["catalogue", "editor", "another_scan", "not_compared"]

_REASONS: dict[int, Reason] = {MARKED: "editor", COVERED: "another_scan", HELD: "not_compared"}
_AMONG = "id IN (SELECT value FROM json_each(?))"
_CREDIT = ("title", "creator", "collection", "institution", "rights", "record_url")
_SHARED_META = ("objects", "layout")


def restrict(store: Store, photograph_ids: Iterable[int], restricted: bool = True) -> list[int]:
    """Set or lift the mark; the catalogue's stays. Returns the ids of all that it concerns.

    The scans of one record go along, as they would give the picture away, and so do other scans
    of the same picture. Lifting the mark from one of those releases it alone.
    """
    rows = store.db.execute(
        "WITH chosen AS (SELECT value FROM json_each(?)) "
        "SELECT id FROM photographs "
        "WHERE digest IN (SELECT digest FROM photographs WHERE id IN chosen) "
        "UNION SELECT photograph_id FROM records "
        "WHERE item IN (SELECT item FROM records WHERE photograph_id IN chosen)",
        (id_list(require_photographs(store, photograph_ids)),),
    )
    ids = [row[0] for row in rows]
    with store.transaction() as db:
        copies = copies_of(store, ids)
        _mark(store, ids, MARKED if restricted else 0)
        if restricted:
            others = id_list(each for group in copies.values() for each in group)
            db.execute(
                f"UPDATE photographs SET released = 0 WHERE released AND {_AMONG}", (others,)
            )
            return ids + cover_other_scans(store)
        closed = {*_restricted(store, f"p.restricted = {MARKED} OR r.restricted")}
        still = {each for each, group in copies.items() if closed.intersection(group)}
        _mark(store, still, 0, released=True)
        freed = {each for one, group in copies.items() if one not in still for each in group}
        freed = {*freed, *_backs(store, freed)} & {*_restricted(store, f"p.restricted = {COVERED}")}
        _mark(store, freed, 0)
    return [*ids, *sorted(freed)]


def cover_other_scans(store: Store) -> list[int]:
    """Restrict the known copies of what is restricted, and the backs of both; list the new ones."""
    with store.snapshot() as db:
        closed = _restricted(store, f"p.restricted IN ({MARKED}, {COVERED}) OR r.restricted")
        scans = {each for group in copies_of(store, closed).values() for each in group}
        scans -= {row[0] for row in db.execute("SELECT id FROM photographs WHERE released")}
        covered = sorted((scans | _backs(store, {*closed, *scans})).difference(closed))
    _mark(store, covered, COVERED)
    return covered


def seek_copies(store: Store, progress: Progress = silent, workers: int | None = None) -> int:
    """Look for copies of the photographs that are new, and keep those of restricted ones hidden.

    Returns how many were out of reach. It may be stopped at any time, and carries on from there.
    """
    waiting = _restricted(store, f"p.restricted = {HELD}")
    out_of_reach = update_copies(store, progress, workers)
    cover_other_scans(store)
    _mark(store, {*waiting} & {*_restricted(store, f"p.restricted = {HELD}")}, 0)
    return out_of_reach


def seek_copies_meanwhile(store: Store) -> Job:
    """The same on one core, in the background: for an archive of an earlier release, above all."""

    def work(progress: Progress) -> None:
        if not store.read_only:
            seek_copies(store, progress, workers=1)

    job = Job()
    job.start(work)
    return job


def hold(store: Store, photograph_ids: Iterable[int]) -> None:
    """Hide new pictures until `seek_copies` has compared them with the restricted ones."""
    store.db.execute(
        f"UPDATE photographs SET restricted = {HELD}, released = 0 "
        f"WHERE NOT restricted AND {_AMONG}",
        (id_list(photograph_ids),),
    )


def restriction_of(store: Store, photograph_id: int) -> Reason | None:
    """Why visitors cannot see it, if they cannot."""
    listed, mark = store.db.execute(
        "SELECT r.restricted, p.restricted FROM photographs p "
        "LEFT JOIN records r ON r.photograph_id = p.id WHERE p.id = ?",
        require_photographs(store, [photograph_id]),
    ).fetchone()
    return "catalogue" if listed else _REASONS.get(mark)


def count_covered(store: Store) -> int:
    return len(_restricted(store, f"p.restricted = {COVERED}"))


def _restricted(store: Store, condition: str) -> list[int]:
    rows = store.db.execute(
        "SELECT id FROM photographs p LEFT JOIN records r ON r.photograph_id = p.id "
        f"WHERE {condition}"
    )
    return [row[0] for row in rows]


def _backs(store: Store, fronts: Iterable[int]) -> set[int]:
    rows = store.db.execute(
        "SELECT back.photograph_id FROM records front JOIN records back USING (item) "
        "WHERE back.is_back AND NOT front.is_back "
        "AND front.photograph_id IN (SELECT value FROM json_each(?))",
        (id_list(fronts),),
    )
    return {row[0] for row in rows}


def _mark(store: Store, ids: Collection[int], mark: int, released: bool = False) -> None:
    if ids:
        with store.transaction() as db:
            marked = f"UPDATE photographs SET restricted = ?, released = ? WHERE {_AMONG}"
            for some in store.in_turns(sorted(ids)):
                db.execute(marked, (mark, released, id_list(some)))


def restricted_photographs(store: Store) -> list[int]:
    """The ids of all that visitors cannot see, by either mark."""
    return _restricted(store, "p.restricted OR r.restricted ORDER BY file")


def as_visitors_see(photograph: Photograph, fields: Collection[str]) -> Photograph:
    """The title, date and credit, and of the other columns only `fields`.

    Folder names and picture addresses can say as much as a private column, so they go too.
    """
    return replace(
        photograph,
        file=PurePosixPath(photograph.file).name,
        address=None,
        back_id=photograph.back_id if shows_backs(fields) else None,
        fields={name: text for name, text in photograph.fields.items() if name in fields},
    )


def publish(
    archive: Archive, fields: Collection[str], folder: Path, progress: Progress = silent
) -> int:
    """Write the copy, with its previews, and return how many photographs it has.

    It is built up from an empty archive: one that was cut down would keep traces of what was cut.
    """
    if restricted_photographs(archive.store):
        seek_copies(archive.store, progress)
    visitors = archive.for_visitors(fields)
    shown = sorted(visitors.photographs(), key=lambda photograph: photograph.id)
    source = archive.store
    with Store.create(folder, source.encoder, source.dimensions) as copy:
        copy.db.execute("ATTACH ? AS source", (source.address,))
        with copy.transaction() as db:
            items: dict[str, int] = {}
            for photograph in shown:
                item = photograph.item and items.setdefault(photograph.item, photograph.id)
                _add(copy, photograph, item)
            for table in ("entries", "estimates", "layout", "compared"):
                db.execute(
                    f"INSERT INTO main.{table} SELECT * FROM source.{table} "
                    "WHERE photograph_id IN (SELECT id FROM main.photographs)"
                )
            db.execute(
                "INSERT INTO main.copies SELECT * FROM source.copies "
                "WHERE photograph_id IN (SELECT id FROM main.photographs) "
                "AND copy_id IN (SELECT id FROM main.photographs)"
            )
            db.executemany(
                "DELETE FROM main.estimates WHERE photograph_id = ?",
                [(photograph.id,) for photograph in shown if photograph.rejected],
            )
            copy_writing(copy, fields)
            # An archive's own head holds the features of the photographs that it learned from.
            keep_head = len(shown) == source.count()
            if keep_head:
                db.execute(
                    "INSERT INTO main.heads SELECT * FROM source.heads WHERE id = ?",
                    (source.get("head"),),
                )
            for key in (*_SHARED_META, "head") if keep_head else _SHARED_META:
                if (value := source.get(key)) is not None:
                    copy.set(key, value)
        copy.db.execute("DETACH source")
        vector_index.update(copy, progress)
    for done, photograph in enumerate(shown, 1):
        for file in filter(
            None, {visitors.thumbnail(photograph.id), visitors.preview(photograph.id)}
        ):
            place = folder / file.relative_to(source.folder)
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, place)
        progress("Copying previews", done, len(shown))
    return len(shown)


def _add(copy: Store, photograph: Photograph, item: int | str | None) -> None:
    """The date that stands is copied; who decided it, and why, is not."""
    copy.db.execute(
        "INSERT INTO main.photographs (id, file, digest, width, height, damaged, objects_sought) "
        "SELECT id, ?, digest, width, height, damaged, objects_sought "
        "FROM source.photographs WHERE id = ?",
        (photograph.file, photograph.id),
    )
    dated = photograph.date_source != "estimate"
    record = {
        "photograph_id": photograph.id,
        **{name: getattr(photograph, name) for name in (*_CREDIT, "date_text", "is_back")},
        "year_from": photograph.year_from if dated else None,
        "year_to": photograph.year_to if dated else None,
        "approximate": photograph.approximate,
        "date_source": photograph.date_source if dated else None,
        "item": item,
        "fields": json.dumps(photograph.fields),
    }
    values = ", ".join(f":{column}" for column in record)
    copy.db.execute(f"INSERT INTO main.records ({', '.join(record)}) VALUES ({values})", record)
