"""Sizing a picture as a model's own configuration asks."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tdir_core.vision.weights import read_settings


@dataclass(frozen=True)
class Preprocessing:
    """A square of `side` pixels, squashed or cut from the centre; `mean` and `std` are of 0-255."""

    side: int
    resample: int
    centre_crop: bool
    mean: tuple[float, ...]
    std: tuple[float, ...]

    @classmethod
    def of_model(cls, folder: Path) -> Preprocessing:
        settings = read_settings(folder, "preprocessor_config.json")
        size = settings["size"]
        if isinstance(size, dict):
            size = size.get("height") or size["shortest_edge"]
        return cls(
            side=size[0] if isinstance(size, list) else size,
            resample=settings.get("resample", Image.Resampling.BICUBIC),
            centre_crop=bool(settings.get("do_center_crop")),
            mean=tuple(255 * value for value in settings["image_mean"]),
            std=tuple(255 * value for value in settings["image_std"]),
        )

    def settings(self) -> dict[str, Any]:
        """What `of_model` reads back."""
        return {
            "size": self.side,
            "resample": int(self.resample),
            "do_center_crop": self.centre_crop,
            "image_mean": [value / 255 for value in self.mean],
            "image_std": [value / 255 for value in self.std],
        }

    def pixels(self, image: Image.Image) -> NDArray[np.uint8]:
        """[side, side, 3], still in bytes: they are normalised on the device."""
        width, height = image.size
        kept_width, kept_height = (min(image.size),) * 2 if self.centre_crop else image.size
        left, top = (width - kept_width) / 2, (height - kept_height) / 2
        box = (left, top, left + kept_width, top + kept_height)
        rgb = image if image.mode == "RGB" else image.convert("RGB")
        return np.asarray(rgb.resize((self.side, self.side), self.resample, box))
