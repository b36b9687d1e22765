"""The tuned towers: converted once, checked against float32, and read from the cache after that."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tdir_core.arrays import unit
from tdir_core.vision.converted import converted_file
from tdir_core.vision.preprocessing import Preprocessing
from tdir_core.vision.towers import PictureTower, PictureTowers, TextTower
from tdir_core.vision.tuned.samples import sample_picture
from tdir_core.vision.tuned.sessions import Sessions
from tdir_core.vision.weights import Weights, read_settings, tower_settings

log = logging.getLogger(__name__)

# Raise it whenever a graph or a schedule changes, so that cached conversions are made again.
_VERSION = 1
_LEAST_COSINE = 0.98  # to float32, on a few generated pictures

# The share of a picture's patches that each of twelve layers merges away.
Schedule = Mapping[int, float]
_DEPTH = 12
_PHOTOGRAPHS = {5: 0.04, 6: 0.10, 7: 0.06, 8: 0.04, 9: 0.04, 10: 0.04, 11: 0.12}
_CROPS = {5: 0.08, 6: 0.14, 7: 0.10, 8: 0.06, 9: 0.04, 10: 0.04, 11: 0.10}
_DETECTOR = {0: 0.17, 1: 0.11, 2: 0.08, 3: 0.055, 4: 0.055, 5: 0.055, 6: 0.03}


class Unfaithful(Exception):
    """A converted model does not agree with float32 on this processor."""


@dataclass(frozen=True)
class _Network:
    name: str  # of its function in `networks`, which is imported only to convert
    title: str
    schedule: Schedule
    checked_schedule: Schedule
    samples: int


_ENCODER = _Network("siglip_pictures", "picture encoder", _PHOTOGRAPHS, _PHOTOGRAPHS, 4)
# Merging is meant to blur the patches that report nothing, so only the arithmetic is checked.
_OWLVIT = _Network("owlvit_proposals", "object detector", _DETECTOR, {0: 0.0}, 2)


def picture_towers(folder: Path) -> PictureTowers:
    sessions = _checked_sessions(folder, _ENCODER)
    photographs, crops = (_tower(sessions, folder, merges) for merges in (_PHOTOGRAPHS, _CROPS))
    return PictureTowers(
        lambda images: photographs(images)[:, 0], lambda images: crops(images)[:, 0]
    )


def detector_tower(folder: Path) -> PictureTower:
    return _tower(_checked_sessions(folder, _OWLVIT), folder, _DETECTOR)


def text_tower(folder: Path) -> TextTower:
    """In float32: neighbouring years differ by very little. The vocabulary stays on disk."""
    from tokenizers import Tokenizer

    def convert(file: Path) -> None:
        from tdir_core.vision.tuned import networks

        log.info("Preparing the text encoder for this processor. This happens once.")
        file.write_bytes(networks.siglip_texts(folder))

    # One text is quick enough on one core, and a second session would hold the weights again.
    model = converted_file(folder, f"siglip_texts-{_VERSION}.onnx", convert)
    sessions = Sessions(model, threads_for_one=1)
    weights, length = Weights(folder), tower_settings(folder, "text")["max_position_embeddings"]
    padding = read_settings(folder, "tokenizer_config.json")["pad_token"]
    tokeniser = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokeniser.enable_truncation(length)
    tokeniser.enable_padding(pad_id=tokeniser.token_to_id(padding), length=length)
    vocabulary = "text_model.embeddings.token_embedding.weight"

    def inputs_of(text: str) -> dict[str, np.ndarray]:
        return {"words": weights.rows(vocabulary, tokeniser.encode(text).ids)}

    return lambda texts: sessions.run(texts, inputs_of)[:, 0]


def _tower(sessions: Sessions, folder: Path, schedule: Schedule) -> PictureTower:
    preprocessing = Preprocessing.of_model(folder)
    patches = (preprocessing.side // tower_settings(folder, "vision")["patch_size"]) ** 2
    merges = np.array([round(schedule.get(layer, 0) * patches) for layer in range(_DEPTH)])
    fixed = {"merges": merges.astype(np.int64)} if _layers(folder, schedule) else {}
    return lambda images: sessions.run(
        images, lambda image: {"pixels": preprocessing.pixels(image), **fixed}
    )


def _layers(folder: Path, schedule: Schedule) -> list[int]:
    """The layers that merge. The schedules were measured at one depth; another merges nothing."""
    return list(schedule) if tower_settings(folder, "vision")["num_hidden_layers"] == _DEPTH else []


def _checked_sessions(folder: Path, network: _Network) -> Sessions:
    def build(eight_bit: bool, merge_in: list[int]) -> bytes:
        from tdir_core.vision.tuned import networks

        return bytes(getattr(networks, network.name)(folder, eight_bit, merge_in))

    def convert(file: Path) -> None:
        log.info("Preparing the %s for this processor. This happens once.", network.title)
        file.write_bytes(build(True, _layers(folder, network.schedule)))

    def check(file: Path) -> None:
        pictures = [sample_picture(seed) for seed in range(network.samples)]
        exact = _tower(Sessions(build(False, []), threads_for_one=1), folder, {})(pictures)
        tuned = _tower(sessions, folder, network.checked_schedule)(pictures)
        file.write_text(str((unit(exact) * unit(tuned)).sum(axis=-1).mean()), encoding="ascii")

    stem = f"{network.name}-{_VERSION}"
    sessions = Sessions(converted_file(folder, f"{stem}.onnx", convert))
    cosine = float(converted_file(folder, f"{stem}.cosine", check).read_text(encoding="ascii"))
    if not cosine >= _LEAST_COSINE:
        raise Unfaithful(f"its cosine to float32 is {cosine:.3f}, under {_LEAST_COSINE}")
    return sessions
