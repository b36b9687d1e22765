"""What the index is made of: segments, each for a run of entries, in files that never change.

The list of segments lives in the database, so a new one takes over with a commit. Nothing is ever
written over a file that a server has mapped, which Windows would refuse.
"""

import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from tdir_core.archive.store import Store
from tdir_core.arrays import Ints

Run = tuple[int, int]  # the first and the last entry id

_KEY = "vector_index"
_LAST_ID = 2**63 - 1
_BLOCK = 1 << 20


@dataclass(frozen=True)
class Segment:
    first: int
    last: int
    size: int  # how many entries the run held when it was indexed
    codes: str  # the file of the FAISS index
    owners: str  # the file of each entry's id, photograph and label
    head: str = ""
    categories: str = ""  # the file of that head's log P(category); all else suits any head


def index_folder(store: Store) -> Path:
    return store.folder / "vectors"


def listed_segments(store: Store) -> tuple[Segment, ...]:
    return tuple(Segment(**each) for each in store.get(_KEY, []))


def list_segments(store: Store, segments: Iterable[Segment]) -> None:
    ordered = tuple(sorted(segments, key=lambda segment: segment.first))
    if ordered != listed_segments(store):
        store.set(_KEY, [asdict(each) for each in ordered])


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


def add_file(folder: Path, suffix: str, write: Callable[[Path], object]) -> str:
    """Have a file written, and give it a name that is new and ends in its checksum."""
    draft = folder / f"{secrets.token_hex(6)}{suffix}"
    write(draft)
    return draft.rename(draft.with_stem(f"{draft.stem}-{_checksum(draft)}")).name


def is_intact(folder: Path, *names: str) -> bool:
    try:
        return all(Path(name).stem.endswith(_checksum(folder / name)) for name in names)
    except OSError:
        return False


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"
