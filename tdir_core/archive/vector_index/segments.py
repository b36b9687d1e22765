"""The index's segments, each for a run of entries, and all that are intact as one table of rows."""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from zlib_ng import zlib_ng

from tdir_core.archive.estimates.tables import WHOLE
from tdir_core.archive.store.database import Store
from tdir_core.archive.vector_index.codes import open_codes
from tdir_core.archive.vector_index.files import Inspector
from tdir_core.arrays import Floats, Ints
from tdir_core.model.head import Head
from tdir_core.vision.devices import usable_cores

Run = tuple[int, int]  # the first and the last entry id

_KEY = "vector_index"
_LAST_ID = 2**63 - 1

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Segment:
    first: int
    last: int
    size: int  # how many entries the run held when it was indexed
    codes: str  # the file of the FAISS index
    owners: str  # the file of each entry's id, photograph and label
    head: str = ""
    categories: str = ""  # the file of that head's log P(category); all else suits any head
    parsed: str = ""  # the checksum of as much of `codes` as FAISS reads on opening


def listed_segments(store: Store) -> tuple[Segment, ...]:
    return tuple(Segment(**each) for each in store.get(_KEY, []))


def list_segments(store: Store, segments: Iterable[Segment]) -> None:
    ordered = tuple(sorted(segments, key=lambda segment: segment.first))
    if ordered != listed_segments(store):
        store.set(_KEY, [asdict(each) for each in ordered])


def parsed_checksum(folder: Path, segment: Segment, dimensions: int) -> str | None:
    """Of all that comes before the fine codes, which end the file."""
    try:
        content = np.memmap(folder / segment.codes, np.uint8, "r")
    except (OSError, ValueError):
        return None
    return f"{zlib_ng.crc32(content[: -segment.size * dimensions].data):08x}"


def gaps_between(segments: Iterable[Segment]) -> list[Run]:
    """The runs that no segment covers. The last has no end: new entries arrive there."""
    gaps, first = [], 0
    for segment in sorted(segments, key=lambda segment: segment.first):
        if first < segment.first:
            gaps.append((first, segment.first - 1))
        first = segment.last + 1
    return [*gaps, (first, _LAST_ID)]


def entry_ids(store: Store, runs: Iterable[Run], page: int) -> Iterator[Ints]:
    """The ids in these runs, up to `page` at a time and never of two runs at once."""
    query = "SELECT id FROM entries WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?"
    for first, last in runs:
        while ids := [row[0] for row in store.db.execute(query, (first, last, page))]:
            yield np.array(ids, np.int64)
            first = ids[-1] + 1


@dataclass(frozen=True)
class CategoryScores:
    """Every row's log P(category) under one head, mapped from a file for each segment."""

    by_row: list[Floats]  # each [n, C]
    by_category: list[Floats]  # each [C, n]

    @classmethod
    def read(cls, folder: Path, segments: list[Segment]) -> "CategoryScores":
        by_row, by_category = [], []
        for segment in segments:
            both = np.asarray(np.load(folder / segment.categories, mmap_mode="r"))
            by_row.append(both[0].reshape(segment.size, -1))
            by_category.append(both[1].reshape(-1, segment.size))
        return cls(by_row, by_category)

    def of_category(self, category: int) -> Floats:
        """[all rows]. None is above 0, so shifting bits widens them: 7 times faster than a cast."""
        halves = [part[category].view(np.uint16) for part in self.by_category]
        bits = np.concatenate(halves, dtype=np.uint32)
        bits <<= 13
        bits += np.uint32(0xA800_0000)  # carries the sign to the top, and rebases the exponent
        return bits.view(np.float32)

    def of_rows(self, rows: Ints) -> Floats:
        """[rows, C], for rising `rows`."""
        starts = np.cumsum([0, *map(len, self.by_row[:-1])])
        parts = zip(self.by_row, np.split(rows, rows.searchsorted(starts[1:])), starts, strict=True)
        return np.concatenate([table[part - at] for table, part, at in parts], dtype=np.float32)


class VectorIndex:
    """It may have no rows at all; then FAISS is not even imported."""

    def __init__(self, store: Store, head: Head, inspector: Inspector) -> None:
        self.head = head
        self.listed = listed_segments(store)
        self._folder, self._inspector = inspector.folder, inspector
        with ThreadPoolExecutor(usable_cores()) as pool:
            passed = pool.map(partial(self._passes, store.dimensions), self.listed)
            segments = list(compress(self.listed, passed))
        try:
            self._open(segments)
        except (OSError, RuntimeError, ValueError) as error:  # swept away, or of a newer FAISS
            _log.warning("The search index in %s cannot be opened: %s", self._folder, error)
            self._open([])
        self._damaged = set(inspector.damaged)

    def is_current(self, store: Store, head: Head) -> bool:
        same_files = (
            self.listed == listed_segments(store) and self._damaged == self._inspector.damaged
        )
        return head.space is self.head.space and same_files

    def _open(self, segments: list[Segment]) -> None:
        self.gaps = gaps_between(segments)
        places = {name: place for place, name in enumerate(self.head.categories)} | {"": WHOLE}
        photograph_ids, labels = [np.zeros(0, np.int64)], [np.zeros(0, np.int16)]
        with ThreadPoolExecutor(1) as pool:  # importing FAISS and reading for it take longest
            codes = pool.submit(open_codes, tuple(self._folder / each.codes for each in segments))
            for segment in segments:
                with np.load(self._folder / segment.owners) as owners:
                    photograph_ids.append(owners["photograph_ids"])
                    renamed = np.array([places.get(name, -1) for name in owners["names"]], np.int16)
                    labels.append(renamed.take(owners["labels"]))
        self.codes = codes.result()
        self.photograph_ids: Ints = np.concatenate(photograph_ids)
        self.labels: Ints = np.concatenate(labels)  # as in `Vectors`
        scored = all(
            s.head == self.head.space_name and self._inspector.passes(s.categories, trusting=True)
            for s in segments
        )
        # Without them, the index nominates by looks alone, and more nominees are scored exactly.
        self.category_scores = CategoryScores.read(self._folder, segments) if scored else None

    def _passes(self, dimensions: int, segment: Segment) -> bool:
        """FAISS is never given damage to parse, which could crash it. The rest are bare numbers."""
        sound = segment.parsed == parsed_checksum(self._folder, segment, dimensions)
        codes = self._inspector.passes(segment.codes, trusting=sound)
        return codes and self._inspector.passes(segment.owners)
