"""Whether the pixels of two pictures agree, once one is laid on the other."""

from contextlib import suppress
from enum import IntEnum
from typing import Any

import cv2
import numpy as np
from PIL import Image

from tdir_core.arrays import Floats, Mask
from tdir_core.vision.derivatives_features import MIDDLE
from tdir_core.vision.derivatives_matches import Overlay
from tdir_core.vision.local_features import Grey, nudged

_COMPARED_SIDES = 64, 160  # no finer than the coarser picture, nor so fine that grain counts
_CELL = 11
_FLAT = 0.1, 1.5  # the lesser of this share of its mean squared contrast, and squared grey levels
_AGREES = 0.7  # the correlation within a cell
_MARGINS = 0.1, 0.5 - MIDDLE  # of each side: outside the inner part, and outside the middle

# Shares of what either picture shows, in which they agree.
_WORTH_NUDGING, _MUCH, _MOST, _NEARLY_ALL, _ALL = 0.3, 0.45, 0.6, 0.85, 0.96
_SURE_MATCHES, _SURE_CELLS, _SURE_OVERLAP = 8, 8, 0.7
_PART_MATCHES, _NARROW = 10, 0.25
_SAME_SPOT, _LARGEST_STAMP = 0.1, 0.2  # of each side, and of the area


class Verdict(IntEnum):
    UNRELATED = 0
    UNSURE = 1
    SURE = 2


def compare(one: Image.Image, other: Image.Image, overlay: Overlay) -> Verdict:
    """They are compared in the frame of whichever shows less."""
    move, here = overlay.move, overlay.matched
    there = here @ move[:2, :2].T + move[:2, 2]
    if np.prod(one.size) * _zoom(move) ** 2 > np.prod(other.size):
        one, other, here, there, move = other, one, there, here, np.linalg.inv(move)
    zoom = np.clip(max(one.size) * min(1, _zoom(move)), *_COMPARED_SIDES) / max(one.size)
    size = np.ceil(zoom * np.array(one.size)).astype(int).tolist()
    scale = np.diag([zoom, zoom, 1])
    back = scale @ np.linalg.inv(move)
    shared: Any = cv2.warpAffine(np.ones(other.size[::-1], np.uint8), back[:2], size)
    if shared.sum() < 4 * _CELL**2:
        return Verdict.UNRELATED
    first = _relief(one, scale, size)
    second = _relief(other, back, size) * (-1 if overlay.negative else 1)
    agrees, shows = _cells(first, second, shared > 0)

    def agreement(region: Mask) -> float:
        return float((agrees & shows & region).sum() / max((shows & region).sum(), _CELL**2))

    inner, middle = (_within(shared, margin) for margin in _MARGINS)
    if _WORTH_NUDGING < agreement(inner) < _ALL:
        with suppress(cv2.error):
            closer, _ = _cells(first, nudged(second, first), shared > 0)
            agrees = max(agrees, closer, key=lambda each: (each & shows).sum())

    enough = (shows & inner).sum() >= _SURE_CELLS * _CELL**2 and shared.mean() >= _SURE_OVERLAP
    if agreement(inner) >= _ALL and enough and not 0 < len(here) < _SURE_MATCHES:
        return Verdict.SURE
    # A mount agrees all round the middle, and a watermark nowhere else.
    if agreement(inner) >= (_MUCH if agreement(middle) >= _MOST else _NEARLY_ALL):
        return Verdict.UNSURE
    if len(here) >= _PART_MATCHES:  # neither need hold the other: a detail, mounted on a page
        hull = cv2.convexHull(np.rint(here * zoom).astype(np.int32))
        part = cv2.fillConvexPoly(np.zeros_like(shared), hull, 1) > 0
        narrow, long = sorted(cv2.minAreaRect(hull)[1])
        centres = np.array([here.mean(axis=0) / one.size, there.mean(axis=0) / other.size])
        # Lettering is narrow, a colour chart is at the edge of both, a stamp at one spot of both.
        central = abs(centres - 0.5).max(axis=1).min() < MIDDLE
        stamp = np.ptp(centres, axis=0).max() < _SAME_SPOT and part.mean() < _LARGEST_STAMP
        if agreement(part) >= _NEARLY_ALL and narrow > _NARROW * long and central and not stamp:
            return Verdict.UNSURE
    return Verdict.UNRELATED


def _zoom(move: Floats) -> float:
    return float(np.sqrt(abs(np.linalg.det(move))))


def _relief(picture: Image.Image, move: Floats, size: list[int]) -> Floats:
    """The picture moved, with neither its grain nor its broad light and shade."""
    smooth = cv2.GaussianBlur(np.asarray(picture, np.float32), (0, 0), 0.8 / _zoom(move))
    moved: Any = cv2.warpAffine(smooth, move[:2], size, borderMode=cv2.BORDER_REPLICATE)
    return moved - cv2.GaussianBlur(moved, (0, 0), 2.5)


def _cells(first: Floats, second: Floats, shared: Mask) -> tuple[Mask, Mask]:
    """Around each pixel: whether the two agree, and whether either shows anything."""
    shows, evened = np.zeros_like(shared), []
    for relief in (first, second):
        flat = min(_FLAT[0] * float(np.mean(relief[shared] ** 2)), _FLAT[1]) + 0.01
        contrast = cv2.blur(relief * relief, (5, 5))
        shows |= contrast > flat
        # Or the edge of a mount would outweigh all that lies beside it.
        evened.append(relief / np.sqrt(contrast + 4 * flat))
    a, b = evened
    aa, bb, ab = (cv2.blur(each, (_CELL, _CELL)) for each in (a * a, b * b, a * b))
    return ab > _AGREES * np.sqrt(abs(aa * bb)), shows


def _within(shared: Grey, margin: float) -> Mask:
    sides = cv2.boundingRect(shared)[:1:-1]
    kernel = np.ones([2 * round(margin * side) + 1 for side in sides], np.uint8)
    return cv2.erode(shared, kernel, borderValue=0) > 0
