"""Which pictures were made from which: negatives, details, retouched copies, pages that hold them.

More lenient than `same_picture`, since a restriction must reach them all. The sources' points are
indexed, each candidate's points nominate a few sources, and their pixels decide.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from threadpoolctl import threadpool_limits

from tdir_core.vision.derivatives_features import Features, features_of, read_grey
from tdir_core.vision.derivatives_matches import Index, overlays
from tdir_core.vision.derivatives_pixels import Verdict, compare
from tdir_core.vision.devices import usable_cores

_INDEXED, _ASKED = 2048, 256  # sources and candidates that are in memory at once
_MISSES = 8  # nominees that may prove to be other pictures before the rest are passed over
_MOST_WORKERS = 8


@dataclass(frozen=True)
class Derivative:
    source: Path
    candidate: Path
    sure: bool


def find_derivatives(
    sources: Sequence[Path],
    candidates: Sequence[Path],
    cache: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    workers: int | None = None,
) -> list[Derivative]:
    """The pairs of thumbnails of which either was made from the other, in the order of their paths.

    None is paired with itself, and one that cannot be read is passed over. Features are kept in
    `cache` under a thumbnail's name, so that must change with its content.
    """
    if not sources or not candidates:
        return []
    blocks, batches = _parts(sources, _INDEXED), _parts(candidates, _ASKED)
    done, total = count(1), sum(map(len, blocks)) + 2 * len(blocks) * sum(map(len, batches))
    found: list[Derivative] = []

    def read(thumbnails: list[Path]) -> list[Features]:
        pictures = []
        for features in pool.map(partial(features_of, cache=cache), thumbnails):
            pictures.append(features)
            progress(next(done), total)
        return pictures

    with _pool(workers) as pool:
        for block in blocks:
            index = Index(read(block), len(candidates))
            for pictures in map(read, batches):
                for confirmed in pool.map(_confirm, pictures, index.nominees(pictures)):
                    found += confirmed
                    progress(next(done), total)
    return sorted(found, key=lambda each: (each.source, each.candidate))


def remember_features(
    thumbnails: Sequence[Path],
    cache: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
    workers: int | None = None,
) -> None:
    """Fill the cache, so that a later search is quick."""
    batches, done = _parts(thumbnails, _ASKED), count(1)
    total = sum(map(len, batches))
    with _pool(workers) as pool:
        for batch in batches:
            for _ in pool.map(partial(features_of, cache=cache), batch):
                progress(next(done), total)


def _parts(thumbnails: Sequence[Path], size: int) -> list[list[Path]]:
    distinct = sorted(set(thumbnails))
    return [distinct[start : start + size] for start in range(0, len(distinct), size)]


@contextmanager
def _pool(workers: int | None) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(workers or min(usable_cores(), _MOST_WORKERS))
    try:
        # The products are small: split over busy cores, they take several times as long.
        with threadpool_limits(1, "blas"):
            yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _confirm(candidate: Features, nominees: list[Features]) -> list[Derivative]:
    found = []
    others = (each for each in nominees if each.thumbnail != candidate.thumbnail)
    for tried, source in enumerate(others, 1):
        if verdict := _judge(source, candidate):
            found.append(Derivative(source.thumbnail, candidate.thumbnail, verdict is Verdict.SURE))
        elif tried - len(found) == _MISSES:
            break
    return found


def _judge(source: Features, candidate: Features) -> Verdict:
    verdict = Verdict.UNRELATED
    for overlay in overlays(source, candidate):
        one, other = read_grey(source.thumbnail), read_grey(candidate.thumbnail)
        if one and other:
            verdict = max(verdict, compare(one, other, overlay))
        if verdict is Verdict.SURE:
            break
    return verdict
