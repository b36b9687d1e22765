"""A tower is one half of a model, pictures or texts, as a function from a batch to an array."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from PIL.Image import Image

from tdir_core.arrays import Floats

PictureTower = Callable[[Sequence[Image]], Floats]
TextTower = Callable[[Sequence[str]], Floats]

T = TypeVar("T")


@dataclass(frozen=True)
class PictureTowers:
    """Two ways into one space: crops are many and small, so theirs may be the cheaper."""

    photographs: PictureTower
    crops: PictureTower


class Lazy(Generic[T]):
    """A value made at the first call, once, however many threads ask. A failure is not kept."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: list[T] = []
        self._lock = threading.Lock()

    def __call__(self) -> T:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
            return self._made[0]
