"""Matching points: of many pictures to nominate a few, and of two to lay one on the other.

The index is plain numpy, since on macOS FAISS cannot share a process with torch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tdir_core.arrays import Floats, Ints, Mask, unit
from tdir_core.vision.derivatives_features import LENGTH, MIRRORED, NEGATIVE, Features, Points

Poses = NDArray[np.complexfloating[Any, Any]]

_ALIKE, _ROUGHLY_ALIKE, _SKETCHES_ALIKE = 0.88, 0.8, 0.95  # cosines
_CELLS_A_POINT = 3
_NEAREST = 3  # more than one, as the sources may be copies of each other
_SLACK = 0.3  # in the turn and zoom of two matches, which allows for a squeeze
_WINDOW = 12
_LEAST_SUPPORT, _LEAST_VOTES, _LEAST_MATCHES = 2, 3, 5
_OVERLAYS = 3  # the best may be that of a watermark
_MOST_ZOOM, _MOST_SQUEEZE = 8, 1.6
_TOLERANCE = 0.01  # of the length
# The eight ways [3, 3] to lay a square on itself, the first as it is.
_TURNS = np.array(
    [
        np.diag([x, y, 1.0])[rows]
        for rows in ([0, 1, 2], [1, 0, 2])
        for x in (1, -1)
        for y in (1, -1)
    ]
)


@dataclass(frozen=True)
class Overlay:
    move: Floats  # [3, 3], from the pixels of one picture to those of the other
    negative: bool
    matched: Floats  # [m, 2], in the first; none if they are laid frame on frame


class Index:
    """The points of many pictures, in cells of those that are alike."""

    def __init__(self, pictures: list[Features], asking: int) -> None:
        self._pictures = pictures
        self._sketches = _sketches(pictures, _TURNS).reshape(8 * len(pictures), -1)
        self._points, self._codes, self._owners = _joined(pictures)
        # So many cells that choosing one costs as much as searching it, for `asking` pictures.
        cells = int(np.sqrt(_CELLS_A_POINT * len(self._codes) / (len(pictures) / asking + 1))) + 1
        sample = self._codes[:: len(self._codes) // (32 * cells) + 1].astype(np.float32)
        self._centres = sample[:: len(sample) // cells + 1]
        for _ in range(4):
            sums = np.zeros_like(self._centres)
            np.add.at(sums, _nearest(sample, self._centres, 1)[0].ravel(), sample)
            self._centres = np.rint(LENGTH * unit(sums))
        self._cells = self._in_cells(self._codes, _CELLS_A_POINT)

    def nominees(self, pictures: list[Features]) -> list[list[Features]]:
        """For each of these, the indexed pictures that it may line up with, the likeliest first."""
        found: list[list[int]] = [[] for _ in pictures]
        sketches = _sketches(pictures, _TURNS[:1])[:, 0]
        for sign in (1, -1):
            nearest, cosines = _nearest(sign * sketches, self._sketches, _NEAREST)
            for row, rank in np.argwhere(cosines > _SKETCHES_ALIKE):
                found[row].append(nearest[row, rank] // len(_TURNS))

        points, codes, owners = _joined(pictures)
        matches = []
        for ours, theirs in zip(self._cells, self._in_cells(codes, 1), strict=True):
            nearest, cosines = _nearest(codes.take(theirs, 0), self._codes.take(ours, 0), _NEAREST)
            rows, ranks = np.nonzero(cosines > _ALIKE)
            matches.append([ours[nearest[rows, ranks]], theirs[rows]])
        here, there = np.hstack(matches)
        pairs = owners[there] * len(self._pictures) + self._owners[here]
        support = _support(self._points.take(here), points.take(there), pairs)
        pairs, votes = np.unique(pairs[support >= _LEAST_SUPPORT], return_counts=True)
        order = np.argsort(-votes, kind="stable")
        for pair in pairs[order[votes[order] >= _LEAST_VOTES]].tolist():
            found[pair // len(self._pictures)].append(pair % len(self._pictures))
        return [[self._pictures[each] for each in dict.fromkeys(rows)] for rows in found]

    def _in_cells(self, codes: Ints, each: int) -> list[Ints]:
        cells = _nearest(codes, self._centres, each)[0].astype(np.uint16)
        rows = (np.argsort(cells, axis=None, kind="stable") // cells.shape[1]).astype(np.int32)
        ends = np.bincount(cells.ravel(), minlength=len(self._centres)).cumsum()
        return np.split(rows, ends[:-1])


def overlays(one: Features, other: Features) -> Iterator[Overlay]:
    """The ways in which one may lie on the other: by their points, and then frame on frame."""
    nearest, cosines = _nearest(other.points["code"], one.points["code"], 1)
    rows, ranks = np.nonzero(cosines > _ROUGHLY_ALIKE)
    first, second = one.points[nearest[rows, ranks]], other.points[rows]
    here, there = first["place"].astype(np.float32), second["place"].astype(np.float32)
    poses, flips = _poses(first, second)
    support, tolerance = _support(first, second, 0), _TOLERANCE * max(other.size)
    for _ in range(_OVERLAYS):
        if support.max(initial=0) < _LEAST_SUPPORT:
            break
        seed = support.argmax()
        near = _agree(poses[:, [seed]], poses) & (flips == flips[seed])
        near[seed] = True
        support[near] = 0
        move, _ = cv2.estimateAffine2D(here[near], there[near], None, cv2.RANSAC, tolerance, 200)
        if move is None or not np.isfinite(move).all():
            continue
        fits = np.hypot(*(here @ move[:, :2].T + move[:, 2] - there).T) < tolerance
        fits &= flips == flips[seed]
        support[fits] = 0
        matched = np.unique(here[fits], axis=0)  # SIFT gives a spot once for each way that it faces
        most, least = np.linalg.svd(move[:, :2], compute_uv=False) * max(one.size) / max(other.size)
        plausible = least > 1 / _MOST_ZOOM and most < min(_MOST_ZOOM, _MOST_SQUEEZE * least)
        if plausible and len(matched) >= _LEAST_MATCHES:
            yield Overlay(np.vstack([move, [0, 0, 1]]), bool(flips[seed] & NEGATIVE), matched)

    cosines = _sketches([one], _TURNS)[0] @ _sketches([other], _TURNS[:1])[0, 0] / LENGTH**2
    if abs(cosines[best := abs(cosines).argmax()]) > _SKETCHES_ALIKE:
        move = _framed(other.size) @ _TURNS[best] @ np.linalg.inv(_framed(one.size))
        yield Overlay(move, cosines[best] < 0, here[:0])


def _framed(size: tuple[int, int]) -> Floats:
    """[3, 3]: from a square about zero, of side two, to a picture's pixels."""
    x, y = np.divide(size, 2)
    return np.array([[x, 0, x - 0.5], [0, y, y - 0.5], [0, 0, 1]])


def _sketches(pictures: list[Features], turns: Floats) -> Floats:
    """[pictures, turns, 144], without the broad light and shade that many pictures share."""
    sketches = [each.sketch.astype(np.float32) for each in pictures]
    reliefs = np.array([each - cv2.GaussianBlur(each, (0, 0), 1) for each in sketches])
    turned = []
    for turn in turns.astype(int):
        x, y = turn[:2, :2].sum(axis=1)
        turned.append((reliefs if turn[0, 0] else reliefs.swapaxes(1, 2))[:, ::y, ::x])
    return np.rint(LENGTH * unit(np.stack(turned, 1).reshape(len(pictures), len(turns), -1)))


def _joined(pictures: list[Features]) -> tuple[Points, Ints, Ints]:
    """All their points, the codes of those by themselves, and whose each is."""
    points = np.frombuffer(
        b"".join(each.points.data for each in pictures), pictures[0].points.dtype
    )
    owners = np.repeat(np.arange(len(pictures)), [len(each.points) for each in pictures])
    return points, points["code"].copy(), owners


def _nearest(asked: NDArray[Any], among: NDArray[Any], count: int) -> tuple[Ints, Floats]:
    """The rows [asked, up to `count`] of the codes that are most like each, and their cosines."""
    nearest = np.zeros((len(asked), min(count, len(among))), np.int32)
    best, columns = np.zeros(nearest.shape, np.float32), among.astype(np.float32).T
    step = max(32, 2**17 // (len(among) + 1))  # the products stay in the processor's cache
    for start in range(0, len(asked), step):
        part = slice(start, start + step)
        products = asked[part].astype(np.float32) @ columns
        for rank in range(nearest.shape[1]):  # for so few, many times as fast as a partition
            nearest[part, rank] = products.argmax(axis=1)
            chosen = np.arange(len(products)), nearest[part, rank]
            best[part, rank], products[chosen] = products[chosen] / LENGTH**2, -np.inf
    return nearest, best


def _poses(one: Points, other: Points) -> tuple[Poses, Ints]:
    """Of each match, as complex numbers [3, m]: its places, and its turn and zoom; its flips."""
    flips = one["flips"] ^ other["flips"]
    first, second = (
        np.array([each["place"], each["arrow"]], np.float32).view(np.complex64)[..., 0]
        for each in (one, other)
    )
    first = np.where(flips & MIRRORED, first.conj(), first)
    return np.array([first[0], second[0], second[1] / first[1]]), flips


def _agree(first: Poses, second: Poses) -> Mask:
    """Whether two matches, of different spots, ask for the same turn, zoom and shift."""
    (here, there, change), turn = first - second, (first[2] + second[2]) / 2
    return (abs(change) < _SLACK * abs(turn)) & (abs(turn * here - there) < _SLACK * abs(there))


def _support(one: Points, other: Points, pairs: Ints | int) -> Ints:
    """How many agree with each match, of the few in its pair of pictures that turn most like it."""
    poses, flips = _poses(one, other)
    # A mount or a chart is at the edge of both and of one size. A copy matches further in too.
    telling = ~(one["outer"] & other["outer"] & (abs(abs(poses[2]) - 1) < _SLACK))
    keys = 8.0 * (4 * pairs + flips) + np.angle(poses[2] * (1 + 1j))  # wraps where no scan lies
    order = np.flatnonzero(telling)[np.argsort(keys[telling], kind="stable")]
    poses, keys = poses.take(order, 1), keys[order]
    support, rows = np.zeros(len(one), int), np.arange(len(keys))
    for step in range(1, _WINDOW + 1):
        rows = rows[rows + step < len(keys)]
        rows = rows[keys[rows + step] - keys[rows] < _SLACK]
        agreed = rows[_agree(poses.take(rows, 1), poses.take(rows + step, 1))]
        support[order[agreed]] += 1
        support[order[agreed + step]] += 1
    return support
