"""Boxes, and choosing the few objects of a photograph that are worth encoding."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

# Two boxes that overlap this much are one object, if they name the same category or any two.
_SAME_CATEGORY_OVERLAP = 0.4
_ANY_CATEGORY_OVERLAP = 0.7
# Each object already chosen from a category multiplies the worth of the next by this.
_REPEAT_DISCOUNT = 0.4


@dataclass(frozen=True)
class Box:
    """Edges as fractions of the upright picture, so that a box fits a copy of any size."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return max(0.0, self.right - self.left) * max(0.0, self.bottom - self.top)

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        shared = Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        ).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def crop(self, image: Image) -> Image:
        """That part of a picture, never less than one pixel."""
        width, height = image.size
        left = min(max(math.floor(self.left * width), 0), width - 1)
        top = min(max(math.floor(self.top * height), 0), height - 1)
        right = min(max(math.ceil(self.right * width), left + 1), width)
        bottom = min(max(math.ceil(self.bottom * height), top + 1), height)
        return image.crop((left, top, right, bottom))


@dataclass(frozen=True)
class Detection:
    category: str
    confidence: float
    box: Box


def without_duplicates(detections: Iterable[Detection]) -> list[Detection]:
    """Non-maximum suppression: each object's most confident box, the most confident first."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda found: -found.confidence):
        if not any(_same_object(detection, other) for other in kept):
            kept.append(detection)
    return kept


def most_varied(detections: Sequence[Detection], count: int) -> list[Detection]:
    """Up to `count` objects, so chosen that a crowd does not push out the one tram."""
    worth, seen = {}, dict.fromkeys((found.category for found in detections), 0)
    for detection in sorted(detections, key=lambda found: -found.confidence):
        worth[detection] = detection.confidence * _REPEAT_DISCOUNT ** seen[detection.category]
        seen[detection.category] += 1
    chosen = set(sorted(worth, key=lambda found: -worth[found])[:count])
    return [detection for detection in worth if detection in chosen]


def _same_object(one: Detection, other: Detection) -> bool:
    limit = _SAME_CATEGORY_OVERLAP if one.category == other.category else _ANY_CATEGORY_OVERLAP
    return one.box.overlap(other.box) > limit
