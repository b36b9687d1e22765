"""Which runtime runs a tower."""

from __future__ import annotations

from pathlib import Path

from tdir_core.vision.devices import choose_device
from tdir_core.vision.towers import PictureTower, PictureTowers, TextTower


def picture_towers(folder: Path, device: str) -> PictureTowers:
    from tdir_core.vision import torch_runtime

    tower = torch_runtime.picture_tower(folder, choose_device(device))
    return PictureTowers(tower, tower)


def text_tower(folder: Path, device: str) -> TextTower:
    from tdir_core.vision import torch_runtime

    return torch_runtime.text_tower(folder, choose_device(device))


def detector_tower(folder: Path, device: str) -> PictureTower:
    from tdir_core.vision import torch_runtime

    return torch_runtime.detector_tower(folder, choose_device(device))
