"""Bringing the index up to date, a segment at a time, so that memory does not grow with it."""

import logging
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from tdir_core.archive.estimates.heads import active_head
from tdir_core.archive.estimates.tables import Vectors
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.errors import ArchiveError
from tdir_core.archive.vector_index.codes import write_codes
from tdir_core.archive.vector_index.files import add_file, changing_files, index_folder, is_intact
from tdir_core.archive.vector_index.segments import (
    Segment,
    entry_ids,
    gaps_between,
    list_segments,
    listed_segments,
    parsed_checksum,
)
from tdir_core.archive.vector_index.stored_tables import store_tables
from tdir_core.arrays import Ints
from tdir_core.model.head import Head
from tdir_core.progress import Progress, silent

INDEX_FROM = 50_000  # entries; a smaller archive is searched exactly
SEGMENT = 100_000
LEAST_SEGMENT = 2_000  # fewer than this are quicker to search than to index
MOST_WAITING = 20_000  # during a long run

_MOST_SHORT_SEGMENTS = 5
_MOST_DELETED = 0.2
_BATCH = 4096
_STAGE = "Building the search index"

_log = logging.getLogger(__name__)


def update(store: Store, progress: Progress = silent) -> None:
    """Index what is new, and mend what is missing, damaged, thinned out or of another head.

    Call it outside any transaction. A small archive is left as it is.
    """
    try:
        _update(store, progress, verify=True)
        store_tables(store)
    except ArchiveError as error:
        _log.warning("%s Search still works, but it may be slower.", error)


def keep_up(store: Store, progress: Progress = silent) -> None:
    """Update if many entries are waiting. Cheap enough to call after every commit."""
    (newest,) = store.db.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()
    if newest - max((each.last for each in listed_segments(store)), default=0) >= MOST_WAITING:
        _update(store, progress, verify=False)


def _update(store: Store, progress: Progress, *, verify: bool) -> None:
    (size,) = store.db.execute("SELECT count(*) FROM entries").fetchone()
    if size < INDEX_FROM and not listed_segments(store):
        return
    with changing_files(store):
        if size < INDEX_FROM:
            list_segments(store, [])
        else:
            _build(store, size, progress, verify)


def _build(store: Store, size: int, progress: Progress, verify: bool) -> None:
    folder, head = index_folder(store), active_head(store)
    listed = listed_segments(store)
    intact = [
        each
        for each in listed
        if (each.head == head.space_name and not verify)
        or is_intact(folder, each.codes, each.owners)
    ]
    kept = _worth_keeping(store, intact, size)
    retiring = [each for each in intact if each not in kept]
    outdated = [
        each
        for each in kept
        if each.head != head.space_name
        or not each.parsed
        or (verify and not is_intact(folder, each.categories))
    ]
    current = [each for each in kept if each not in outdated]
    done, total = 0, size - sum(each.size for each in current)

    def add(segment: Segment) -> None:
        """An old segment serves until its successor is there."""
        nonlocal done
        parsed = parsed_checksum(folder, segment, store.dimensions) or ""
        current.append(_with_categories(store, head, replace(segment, parsed=parsed)))
        waiting = [
            old
            for old in (*outdated, *retiring)
            if all(old.last < new.first or old.first > new.last for new in current)
        ]
        list_segments(store, current + waiting)
        done += segment.size

    for segment in outdated:
        progress(_STAGE, done, max(total, done + segment.size))
        add(segment)
    for ids in entry_ids(store, gaps_between(kept), SEGMENT):
        if len(ids) >= LEAST_SEGMENT:
            progress(_STAGE, done, max(total, done + len(ids)))
            add(_index(store, ids))
    list_segments(store, current)
    if done:
        progress(_STAGE, done, done)


def _worth_keeping(store: Store, segments: list[Segment], size: int) -> list[Segment]:
    """All but those that deletions have thinned, and short ones at the end that can be merged."""
    (newer,) = store.db.execute(
        "SELECT count(*) FROM entries WHERE id > ?", (segments[-1].last if segments else 2**62,)
    ).fetchone()
    if sum(each.size for each in segments) - (size - newer) > LEAST_SEGMENT * _MOST_DELETED:
        count = "SELECT count(*) FROM entries WHERE id BETWEEN ? AND ?"
        segments = [
            each
            for each in segments
            if store.db.execute(count, (each.first, each.last)).fetchone()[0]
            > each.size * (1 - _MOST_DELETED)
        ]
    short = list(takewhile(lambda each: each.size < SEGMENT, reversed(segments)))
    fill_one = sum(each.size for each in short) + newer >= SEGMENT
    if short and (fill_one or len(short) >= _MOST_SHORT_SEGMENTS):
        return segments[: -len(short)]
    return segments


def _index(store: Store, ids: Ints) -> Segment:
    """An entry that is deleted meanwhile keeps its row, and belongs to photograph 0."""
    features = np.zeros((len(ids), store.dimensions), np.float16)
    photograph_ids, labels = np.zeros(len(ids), np.int64), np.zeros(len(ids), np.int16)
    names = {"": 0}
    for start in range(0, len(ids), _BATCH):
        part = ids[start : start + _BATCH]
        entries = store.entries_where("id BETWEEN ? AND ?", int(part[0]), int(part[-1]))
        rows = ids.searchsorted(entries.ids)
        features[rows], photograph_ids[rows] = entries.features, entries.photograph_ids
        labels[rows] = [names.setdefault(name or "", len(names)) for name in entries.categories]

    def write_owners(path: Path) -> None:
        np.savez(path, ids=ids, photograph_ids=photograph_ids, labels=labels, names=list(names))

    folder = index_folder(store)
    codes = add_file(folder, ".faiss", lambda path: write_codes(path, features))
    return Segment(
        int(ids[0]), int(ids[-1]), len(ids), codes, add_file(folder, ".npz", write_owners)
    )


def _with_categories(store: Store, head: Head, segment: Segment) -> Segment:
    folder = index_folder(store)
    with np.load(folder / segment.owners) as owners:
        ids = owners["ids"]
    scores = np.zeros((len(ids), len(head.categories)), np.float16)
    for start in range(0, len(ids), _BATCH):
        part = ids[start : start + _BATCH]
        vectors = Vectors.read(store, head, part)
        own = np.isin(vectors.ids, part)
        scores[ids.searchsorted(vectors.ids[own])] = vectors.category_scores[own]
    # Both ways round: a search reads one category of every entry, then all categories of a few.
    both = np.stack([scores.ravel(), scores.T.ravel()])
    file = add_file(folder, ".npy", lambda path: np.save(path, both))
    return replace(segment, head=head.space_name, categories=file)
