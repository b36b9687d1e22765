"""Whether two pictures line up, detail by detail: as prints of one negative, or views of one place.

The encoder's vectors say only that two pictures are alike. These tests are slower and far surer.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from tdir_core.arrays import Floats

Grey = NDArray[np.uint8]

_SIDE = 320  # every picture is brought to this length, so that no two scales are far apart
_NARROWEST = 40
_CORNERS, _BLOBS = 300, 800
_RATIO = 0.8  # a match must be this much nearer than the next best
_LEAST_MATCHES = 7
_LEAST_IN_VIEW = 15  # a change of perspective fits a few by chance
_FEW_CORNERS = 60
_MOST_ZOOM = 3
# Of the larger picture's area and of the smaller's. Frames of a panorama overlap by less.
_LEAST_SHARED = 0.25, 0.7

_LOOSE_RATIO = 0.9
_LEAST_IN_PLACE = 8
_LEAST_SPREAD = 0.1  # of the side, both ways: one line of lettering is no place

_COMPARED_SIDE = 192  # grain and sharpness differ between prints, so they are compared small
_CELL = 12
_MARGINS = 0.1, 0.25  # of each side, the least and the most that is left to a mount
_FLAT = 0.35  # of a picture's usual contrast
_BLANK = 0.5  # grey levels of contrast
_AGREES = 0.5  # the correlation within a cell
_MOST_DIFFERENT = 0.03  # of the cells: a blot or a tear, but not a sitter who has moved


@dataclass(frozen=True)
class _Points:
    places: Floats  # [n, 2], in pixels
    descriptors: NDArray[Any]  # [n, width]


class Details:
    """A picture in grey. Its features are found when they are first needed."""

    def __init__(self, image: Image.Image) -> None:
        width, height = (max(1, round(side * _SIDE / max(image.size))) for side in image.size)
        grey = image.convert("L").resize((width, height), Image.Resampling.BICUBIC)
        self.grey: Grey = np.asarray(ImageOps.autocontrast(grey, cutoff=1))

    @cached_property
    def mirrored(self) -> "Details":
        return Details(ImageOps.mirror(Image.fromarray(self.grey)))

    @cached_property
    def corners(self) -> _Points:
        """ORB: quick, and enough where the light and the viewpoint are the same."""
        detector = cv2.ORB.create(_CORNERS, 1.25, 5, edgeThreshold=19, fastThreshold=15)
        return _points(detector, self.grey)

    @cached_property
    def blobs(self) -> _Points:
        """RootSIFT: several times slower, and it outlasts a change of both."""
        found = _points(cv2.SIFT.create(_BLOBS), self.grey)
        totals = found.descriptors.sum(axis=1, keepdims=True) + 1e-6
        return _Points(found.places, np.sqrt(found.descriptors / totals))


def same_picture(one: Details, other: Details) -> bool:
    """Whether they are prints of one negative, though cropped, mounted, toned, mirrored or small.

    Matching corners lay one on the other. Two frames of a sitting pass that by their backdrop, so
    all that the two then share must agree as well.
    """
    return any(
        _difference(side, other, *overlay) <= _MOST_DIFFERENT
        for side in (one, one.mirrored)
        if (overlay := _overlay(side, other))
    )


def same_place(one: Details, other: Details) -> float:
    """0 unless enough details keep their arrangement from one to the other; then from 0.5 to 1."""
    a, b = one.blobs, other.blobs
    if min(len(a.places), len(b.places)) < _LEAST_IN_PLACE:
        return 0
    # Windows are all alike, so a match need not be clear, as long as each is the other's best.
    likeness = a.descriptors @ b.descriptors.T
    rows, nearest = np.arange(len(likeness)), likeness.argmax(axis=1)
    best, mutual = likeness[rows, nearest], likeness.argmax(axis=0)[nearest] == rows
    likeness[rows, nearest] = -1
    kept = mutual & (1 - best < _LOOSE_RATIO**2 * (1 - likeness.max(axis=1)))
    # SIFT gives one spot several times, once for each way that it faces.
    pairs = np.unique(np.hstack([a.places[kept], b.places[nearest[kept]]]).round(), axis=0)
    if len(pairs) < _LEAST_IN_PLACE:
        return 0
    here, there = pairs[:, :2].copy(), pairs[:, 2:].copy()
    move, agree = cv2.estimateAffine2D(here, there, ransacReprojThreshold=6, maxIters=500)
    if move is None or agree.sum() < _LEAST_IN_PLACE:
        return 0
    most, least = np.linalg.svd(move[:, :2], compute_uv=False)
    upright = move[0, 0] > 0 and move[1, 1] > 0 and least > 1 / 4 and most < min(4, 2 * least)
    spread = np.ptp(here[agree.ravel() > 0], axis=0).min() >= _LEAST_SPREAD * _SIDE
    return float(1 - _LEAST_IN_PLACE / agree.sum() / 2) if upright and spread else 0


def _points(detector: Any, grey: Grey) -> _Points:
    if min(grey.shape) >= _NARROWEST:
        found, descriptors = detector.detectAndCompute(grey, None)
        if found:
            return _Points(np.asarray(cv2.KeyPoint.convert(found)), descriptors)
    return _Points(np.zeros((0, 2), np.float32), np.zeros((0, 0), np.float32))


def _matches(one: _Points, other: _Points) -> tuple[Floats, Floats]:
    """The places [m, 2] in each of the features that clearly match, each used once."""
    if min(len(one.places), len(other.places)) < 2:
        return one.places[:0], other.places[:0]
    bits = one.descriptors.dtype == np.uint8
    kind, norm = (cv2.CV_32S, cv2.NORM_HAMMING) if bits else (cv2.CV_32F, cv2.NORM_L2)
    distances, nearest = cv2.batchDistance(
        one.descriptors, other.descriptors, kind, normType=norm, K=2
    )
    clear = np.flatnonzero(distances[:, 0] < _RATIO * distances[:, 1])
    clear = clear[np.argsort(distances[clear, 0], kind="stable")]
    clear = clear[np.unique(nearest[clear, 0], return_index=True)[1]]
    return one.places[clear], other.places[nearest[clear, 0]]


def _overlay(one: Details, other: Details) -> tuple[Floats, Floats] | None:
    """The turn, zoom and shift [2, 3] that lay one on the other, and where [m, 2] they match."""
    here, there = _matches(one.corners, other.corners)
    if len(here) >= _LEAST_MATCHES:
        move, agree = cv2.estimateAffinePartial2D(
            here, there, ransacReprojThreshold=3, maxIters=300
        )
        if move is not None and agree.sum() >= _LEAST_MATCHES:
            plausible = 1 / _MOST_ZOOM < np.hypot(*move[0, :2]) < _MOST_ZOOM
            return (np.asarray(move, float), there[agree.ravel() > 0]) if plausible else None
    if min(len(one.corners.places), len(other.corners.places)) < _FEW_CORNERS:
        # Mist or open sea: try them as they lie.
        return np.eye(2, 3), np.array([(0, 0), other.grey.shape[::-1]])
    return None


def _difference(one: Details, other: Details, move: Floats, matched: Floats) -> float:
    """The share of what both show in which they differ, once `move` has laid one on the other."""
    height, width = one.grey.shape
    frame = np.array([[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]]) @ move.T
    start, end = np.clip([frame.min(axis=0), frame.max(axis=0)], 0, other.grey.shape[::-1])
    areas = sorted([other.grey.size, one.grey.size * np.linalg.det(move[:, :2])], reverse=True)
    if (np.prod(end - start) < np.multiply(_LEAST_SHARED, areas)).any():
        return 1
    zoom = _COMPARED_SIDE / (end - start).max()
    # A mount lies over what the other print shows, and beyond the last of the matches.
    least, most = np.outer(_MARGINS, end - start)
    start, end = (
        np.clip(matched.min(axis=0), start + least, start + most),
        np.clip(matched.max(axis=0), end - most, end - least),
    )
    width, height = np.rint((end - start) * zoom).astype(int).tolist()
    if min(width, height) < 2 * _CELL:
        return 1
    cut = zoom * np.column_stack([np.eye(2), -start])
    first = _relief(one.grey, cut @ np.vstack([move, [0, 0, 1]]), (width, height))
    return _share_that_differs(first, _relief(other.grey, cut, (width, height)))


def _relief(grey: Grey, move: Floats, size: tuple[int, int]) -> Floats:
    """The picture moved, with neither its grain nor its broad light and shade."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1 / np.hypot(*move[0, :2]))
    moved: Any = cv2.warpAffine(smooth, move, size, borderMode=cv2.BORDER_REPLICATE)
    return moved - cv2.GaussianBlur(moved, (0, 0), 3)


def nudged(first: Floats, second: Floats) -> Floats:
    """The first, fitted to the second: paper curls, and a print may be photographed at a slant.

    Raises `cv2.error` if they have too little in common to converge.
    """
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-3)
    _, nudge = cv2.findTransformECC(
        second, first, np.eye(3, dtype=np.float32), cv2.MOTION_HOMOGRAPHY, stop
    )
    back = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fitted: Any = cv2.warpPerspective(first, nudge, first.shape[::-1], flags=back)
    return fitted


def _share_that_differs(first: Floats, second: Floats) -> float:
    """Of the cells in which either shows anything."""
    if min(first.std(), second.std()) < _BLANK:
        return 1
    try:
        a = nudged(first, second) / first.std()
    except cv2.error:
        return 1
    b = second / second.std()
    step = _CELL // 2
    aa, bb, ab = (cv2.blur(each, (_CELL, _CELL))[::step, ::step] for each in (a * a, b * b, a * b))
    differs = ab < _AGREES * np.sqrt(abs(aa * bb))
    return float(differs[np.maximum(aa, bb) > _FLAT**2].mean())


def line_up(one: Image.Image, other: Image.Image) -> Floats | None:
    """[3, 3]: from one's pixels to the other's, if they are views from about the same spot."""
    here, there = Details(one), Details(other)
    points = _matches(here.blobs, there.blobs)
    if len(points[0]) < _LEAST_IN_VIEW:
        return None
    move, agree = cv2.findHomography(*points, cv2.USAC_MAGSAC, 3)
    if move is None or agree.sum() < _LEAST_IN_VIEW:
        return None
    if not _MOST_ZOOM**-2 < np.linalg.det(move[:2, :2] / move[2, 2]) < _MOST_ZOOM**2:
        return None
    # A pixel's centre lies at a whole number for OpenCV, and half a pixel further for Pillow.
    first, second = (
        np.array([[x, 0, -0.5], [0, y, -0.5], [0, 0, 1]])
        for details, image in ((here, one), (there, other))
        for x, y in [np.divide(details.grey.shape[::-1], image.size)]
    )
    scaled: Floats = np.linalg.inv(second) @ move @ first
    return scaled
