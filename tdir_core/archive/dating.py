"""An archive's head and the estimates that it makes, of its own photographs or of any file."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from PIL.Image import Image

from tdir_core.archive.curves import pack_curves
from tdir_core.archive.store import Store, id_list, unpack
from tdir_core.arrays import Floats, Ints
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
from tdir_core.model.ranges import Bounds, summarise
from tdir_core.model.samples import Photographs
from tdir_core.progress import Progress, silent
from tdir_core.sources.dates import YearRange
from tdir_core.sources.pictures import UnreadablePicture, load_picture
from tdir_core.timeline.methods import fit_method
from tdir_core.timeline.year_vectors import DEFAULT_FIRST_YEAR, DEFAULT_PROMPT, encode_years
from tdir_core.vision.detector import read_categories
from tdir_core.vision.encoder import Encoder, EncoderId, load_encoder
from tdir_core.vision.weights import local_folder

CIRCA_YEARS = 3  # how far beyond its ends an approximate date may reach, for training and bounds
SPAN_KINDS = ("folder", "collection")

_read_heads: WeakKeyDictionary[Store, Head] = WeakKeyDictionary()
_corrected_heads: WeakKeyDictionary[Store, Head] = WeakKeyDictionary()

_FILES_AT_ONCE = 16

Years = tuple[int, int | None, int | None]
Dater = Callable[[Floats], list[Years]]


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


def read_features(
    store: Store, head: Head, photograph_ids: Iterable[int]
) -> tuple[Ints, Photographs]:
    """The ids in rising order, and all that the head dates those photographs by."""
    entries = store.entries(photograph_ids, objects=False)
    order = np.argsort(entries.photograph_ids)
    ids = entries.photograph_ids[order]
    return ids, Photographs(entries.features[order], read_closer_features(store, head, ids))


def read_closer_features(store: Store, head: Head, photograph_ids: Ints) -> Floats | None:
    """As in `Photographs`; None if none of these has had a closer look."""
    rows = store.db.execute(
        "SELECT wanted.key, features FROM json_each(?) wanted "
        "JOIN photographs p ON p.id = wanted.value "
        "JOIN closer_features c ON c.photograph_id = p.id AND c.digest = p.digest AND encoder = ?",
        (id_list(photograph_ids), head.closer_look and head.closer_look.encoder.name),
    ).fetchall()
    if not rows:
        return None
    places, blobs = zip(*rows, strict=True)
    features = np.zeros((len(photograph_ids), len(blobs[0]) // 2), np.float32)
    features[list(places)] = unpack(blobs, features.shape[1])
    return features


def closer_curve(store: Store, head: Head, picture: Image | int, device: str) -> Floats | None:
    """[Y], for a photograph or any picture; None where the quick look has to serve.

    A new picture gets a closer look only in an archive that has had one, and never a download.
    """
    if not (head.closer_look and head.dates_closely):
        return None
    encoder, features = head.closer_look.encoder, None
    if isinstance(picture, int):
        features = read_closer_features(store, head, np.array([picture]))
    elif store.db.execute("SELECT 1 FROM closer_features").fetchone() and local_folder(
        encoder.name, encoder.revision
    ):
        features = load_encoder(encoder, device).encode_pictures([picture.convert("RGB")])
    return None if features is None else head.closer_curves(features)[0]


def refresh_estimates(
    store: Store, photograph_ids: Iterable[int] | None = None, progress: Progress = silent
) -> None:
    """Date these photographs, or all, by the active head. Call it last in a transaction.

    Many take several turns. They are noted in the first, so `finish_dating` can do the rest.
    """
    with store.transaction() as db:
        if photograph_ids is None:
            photograph_ids = (row[0] for row in db.execute("SELECT id FROM photographs"))
        ids = list(photograph_ids)
        mark_outdated(store, ids)
        for some in store.in_turns(ids, "Dating", progress):
            _date(store, some)
    if ids:
        progress("Dating", len(ids), len(ids))


def mark_outdated(store: Store, photograph_ids: Iterable[int]) -> None:
    marking = "INSERT OR IGNORE INTO outdated_estimates SELECT value FROM json_each(?)"
    store.db.execute(marking, (id_list(photograph_ids),))


def count_outdated(store: Store) -> int:
    """How many estimates have yet to follow a new head or span."""
    return int(store.db.execute("SELECT count(*) FROM outdated_estimates").fetchone()[0])


def finish_dating(store: Store, progress: Progress = silent) -> None:
    """Date whatever a stopped or killed job left with an earlier head's or span's estimate."""
    if ids := [row[0] for row in store.db.execute("SELECT * FROM outdated_estimates")]:
        refresh_estimates(store, ids, progress)


def _date(store: Store, photograph_ids: Sequence[int]) -> None:
    """Those of these that no other job has dated meanwhile."""
    due = store.db.execute(
        "DELETE FROM outdated_estimates WHERE photograph_id IN (SELECT value FROM json_each(?)) "
        "RETURNING photograph_id",
        (id_list(photograph_ids),),
    ).fetchall()
    head = active_head(store)
    found_ids, photographs = read_features(store, head, (row[0] for row in due))
    if not (ids := found_ids.tolist()):
        return
    curves = head.year_curves(photographs.features, photographs.closer)
    bounds = known_bounds(store, ids)
    estimates = summarise(curves, head.years, [bounds.get(each) for each in ids])
    store.db.executemany(
        "INSERT INTO estimates (photograph_id, head, year, low, high, curve) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
        "ON CONFLICT DO UPDATE SET (head, year, low, high, curve) = (?2, ?3, ?4, ?5, ?6)",
        [
            (each, head.name, found.year, found.low, found.high, curve)
            for each, found, curve in zip(
                ids, estimates, pack_curves(curves, head.calendar), strict=True
            )
        ],
    )


def known_bounds(store: Store, photograph_ids: Iterable[int]) -> dict[int, Bounds]:
    """What is known short of a date: "after 1945" in the catalogue, and the archivist's spans.

    Where two contradict each other, the one that says more of this photograph stands: its own
    record, then its folder from the innermost out, then its collection.
    """
    spans = read_spans(store)
    rows = store.db.execute(
        "SELECT p.id, file, collection, s.year_from, s.year_to, s.approximate FROM photographs p "
        "JOIN stated_dates s ON s.photograph_id = p.id "
        "LEFT JOIN records r ON r.photograph_id = p.id "
        "WHERE p.id IN (SELECT value FROM json_each(?))",
        (id_list(photograph_ids),),
    )
    found = {}
    for photograph_id, file, collection, *stated in rows:
        own = YearRange(*stated).widened(CIRCA_YEARS)
        bounds: Bounds = (None, None) if own.closed else (own.year_from, own.year_to)
        parts = file.split("/")[:-1]
        folders = [("folder", "/".join(parts[:depth])) for depth in range(len(parts), -1, -1)]
        for key in (*folders, ("collection", collection)):
            if key in spans:
                bounds = _narrowed(bounds, spans[key])
        if bounds != (None, None):
            found[photograph_id] = bounds
    return found


def read_spans(store: Store) -> dict[tuple[str, str], Bounds]:
    """By kind and name."""
    rows = store.db.execute("SELECT kind, name, year_from, year_to FROM spans ORDER BY kind, name")
    return {(kind, name): (first, last) for kind, name, first, last in rows}


def set_span(
    store: Store,
    kind: str,
    name: str,
    first: int | None,
    last: int | None,
    progress: Progress = silent,
) -> int:
    """Say that a folder ("" is the top one) or a collection lies within these years.

    Two open ends remove the span. Returns how many photographs it covers, which are dated again.
    """
    if kind not in SPAN_KINDS:
        raise TdirError(f"A span is for a folder or a collection, not for a {kind}.")
    if first is not None and last is not None and first > last:
        raise TdirError(f"The span {first} to {last} ends before it starts.")
    if kind == "folder":
        name = "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
        members = "SELECT id FROM photographs WHERE :name = '' OR instr(file, :name || '/') = 1"
    else:
        members = "SELECT photograph_id FROM records WHERE collection = :name"
    with store.transaction() as db:
        ids = [row[0] for row in db.execute(members, {"name": name})]
        db.execute("DELETE FROM spans WHERE kind = ? AND name = ?", (kind, name))
        if (first, last) != (None, None):
            if not ids:
                raise TdirError(f"{store.folder} has no photograph in the {kind} {name!r}.")
            db.execute("INSERT INTO spans VALUES (?, ?, ?, ?)", (kind, name, first, last))
        refresh_estimates(store, ids, progress)
    return len(ids)


def _narrowed(bounds: Bounds, span: Bounds) -> Bounds:
    first = max((year for year in (bounds[0], span[0]) if year is not None), default=None)
    last = min((year for year in (bounds[1], span[1]) if year is not None), default=None)
    return bounds if first is not None and last is not None and first > last else (first, last)


@dataclass(frozen=True)
class DatedFile:
    file: str
    year: int
    low: int | None  # the 80% range; the paper's methods give none
    high: int | None


def head_dater(head: Head, within: tuple[int, int] | None = None, closer: bool = False) -> Dater:
    """With `closer`, it takes the features of `head.closer_look.encoder`."""

    def date(photographs: Floats) -> list[Years]:
        curves = head.closer_curves(photographs) if closer else head.year_curves(photographs)
        found = summarise(curves, head.years, [within] * len(photographs))
        return [(each.year, each.low, each.high) for each in found]

    return date


def method_dater(
    head: Head,
    encoder: Encoder,
    method: str,
    prompt: str | None = None,
    within: tuple[int, int] | None = None,
    progress: Progress = silent,
) -> Dater:
    """One of the methods of A Matter of Time. Of the head, only its encoder's text is used."""
    if head.prompts is None:
        raise TdirError(f"{head.encoder.name} has no text tower, which {method!r} needs.")
    first, last = within or (DEFAULT_FIRST_YEAR, None)
    years = encode_years(encoder, prompt or DEFAULT_PROMPT, first, last, progress)
    timeline = fit_method(method, years, progress)
    return lambda photographs: [(round(y), None, None) for y in timeline.date(photographs).tolist()]


def date_files(
    files: Sequence[str], encoder: Encoder, dater: Dater, progress: Progress = silent
) -> tuple[list[DatedFile], list[UnreadablePicture]]:
    """Those that could be read, in order, and an error for each of the others."""
    dated, unreadable = [], []
    for start in range(0, len(files), _FILES_AT_ONCE):
        names, images = [], []
        for file in files[start : start + _FILES_AT_ONCE]:
            try:
                images.append(load_picture(file).image)
                names.append(file)
            except UnreadablePicture as error:
                unreadable.append(error)
        if images:
            found = dater(encoder.encode_pictures(images))
            dated += [DatedFile(name, *years) for name, years in zip(names, found, strict=True)]
        if len(files) > _FILES_AT_ONCE:
            progress("Dating", min(start + _FILES_AT_ONCE, len(files)), len(files))
    return dated, unreadable
