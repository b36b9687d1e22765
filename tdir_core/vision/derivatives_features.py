"""What is kept of a thumbnail to find its derivatives: the same in a negative and in a mirror."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from tdir_core.arrays import Floats, unit
from tdir_core.files import recall, remember

Points = NDArray[Any]

MIRRORED, NEGATIVE = 1, 2  # the bits of a point's flips
LENGTH = 127  # of a code. Products of whole numbers are exact, however BLAS splits them.
MIDDLE = 0.3  # of each side, from the centre
_SIDE = 320
_MOST_POINTS = 800
_SKETCH = 12
_FORMAT = "features-1"  # to be renamed with any change to what is computed

# The 24 waves over SIFT's bins that vary most in photographs: down, across, and around the compass.
_CHOSEN = (
    "003 012 002 004 103 022 032 005 014 010 203 013 "
    "113 104 112 213 102 105 122 015 303 100 024 123"
)
_POINT = np.dtype(
    [
        ("place", "<f2", 2),
        ("arrow", "<f2", 2),  # as long as the point is wide, the way that it faces
        ("flips", "u1"),
        ("outer", "?"),
        ("code", "i1", 24),
    ]
)


def _basis() -> tuple[Floats, Floats]:
    """The waves [24, 128], and their signs [4, 24] under each value of the flips.

    A mirror or a negative only reorders the bins, which at most changes the sign of each wave.
    """
    across = np.cos(np.outer(range(4), np.arange(0.5, 4)) * np.pi / 4)
    around = [wave(k * np.arange(8) * np.pi / 4) for k in (0, 1, 2) for wave in (np.cos, np.sin)]
    digits = (map(int, each) for each in _CHOSEN.split())
    waves = np.array([np.einsum("i,j,k", across[i], across[j], around[k]) for i, j, k in digits])
    mirror = waves[:, ::-1, :, -np.arange(8)]
    flipped = np.array([waves, mirror, waves[:, ::-1, ::-1], mirror[:, ::-1, ::-1]])
    rows = unit(flipped.reshape(4, -1, 128))
    return rows[0].astype(np.float32), np.rint((rows * rows[0]).sum(axis=2))


_WAVES, _SIGNS = _basis()


@dataclass(frozen=True)
class Features:
    thumbnail: Path
    size: tuple[int, int]
    sketch: NDArray[np.uint8]  # [12, 12]: the whole picture, for those that have few points
    points: Points  # [n], in the thumbnail's pixels


def read_grey(thumbnail: Path) -> Image.Image | None:
    try:
        with Image.open(thumbnail) as image:
            return image.convert("L")
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def features_of(thumbnail: Path, cache: Path | None) -> Features:
    """One that cannot be read counts as blank, and is not remembered."""
    file = cache and cache / thumbnail.name[:2] / f"{thumbnail.stem}.npz"
    if file:
        with suppress(Exception):  # damage to a header raises all manner of errors
            return _unpacked(thumbnail, recall(file)[_FORMAT])
    grey = read_grey(thumbnail)
    stored = _packed(grey or Image.new("L", (1, 1)))
    if file and grey:
        remember(file, **{_FORMAT: stored})
    return _unpacked(thumbnail, stored)


def _unpacked(thumbnail: Path, stored: NDArray[np.uint8]) -> Features:
    size, sketch, points = np.split(stored, [4, 4 + _SKETCH**2])
    width, height = size.view("<u2").tolist()
    return Features(thumbnail, (width, height), sketch.reshape(_SKETCH, -1), points.view(_POINT))


def _packed(grey: Image.Image) -> NDArray[np.uint8]:
    """One array of bytes, which is read several times as fast as an array for each field."""
    sketch = ImageOps.autocontrast(grey).resize((_SKETCH, _SKETCH), Image.Resampling.BOX)
    fields = np.array(grey.size, "<u2"), sketch, _points(grey)
    return np.frombuffer(b"".join(each.tobytes() for each in fields), np.uint8)


def _points(grey: Image.Image) -> Points:
    width, height = (max(1, round(side * _SIDE / max(grey.size))) for side in grey.size)
    pixels = np.asarray(ImageOps.autocontrast(grey.resize((width, height))))
    sift = cv2.SIFT.create(contrastThreshold=0.01, enable_precise_upscale=True)
    found, bins = sift.detectAndCompute(pixels, None)
    if not found:
        return np.zeros(0, _POINT)
    table = np.array([(*each.pt, each.size, each.angle) for each in found])
    # The largest, not the strongest: they outlast a reduction, and lie in faint parts as well.
    kept = np.argsort(-table[:, 2], kind="stable")[:_MOST_POINTS]
    table, codes = table[kept], unit(np.sqrt(bins[kept]) @ _WAVES.T)
    points = np.zeros(len(kept), _POINT)
    # Each is flipped until its first two waves are positive, so one search finds all four ways.
    points["flips"] = flips = MIRRORED * (codes[:, 0] < 0) + NEGATIVE * (codes[:, 1] < 0)
    points["code"] = np.rint(LENGTH * codes * _SIGNS[flips])
    zoom, angles = np.divide(grey.size, (width, height)), np.radians(table[:, 3])
    angles += np.pi * (codes[:, 1] < 0)
    points["place"] = zoom * (table[:, :2] + 0.5) - 0.5
    points["outer"] = (abs(points["place"] / grey.size - 0.5) > MIDDLE).any(axis=1)
    points["arrow"] = zoom * table[:, 2:3] * np.column_stack([np.cos(angles), np.sin(angles)])
    return points
