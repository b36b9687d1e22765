"""The tuned towers: converted once, checked against float32, and run on every core."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from tdir_core.arrays import Floats, unit
from tdir_core.vision.devices import usable_cores
from tdir_core.vision.onnx.balancing import BalancedWeights
from tdir_core.vision.towers import Lazy, PictureTower, PictureTowers, Preprocessing, TextTower
from tdir_core.vision.weights import Weights, converted_file, read_settings, tower_settings

Item = TypeVar("Item")
Inputs = Mapping[str, np.ndarray]

log = logging.getLogger(__name__)

# Raise one whenever its graph or a schedule changes, so that cached conversions are made again.
_VERSION, _TEXT_VERSION = 3, 1
_LEAST_COSINE = 0.98  # to float32, on a few generated pictures

# By a model's depth, the share of a picture's patches that each layer merges away. They were
# measured at these depths, and a model of another merges nothing.
Schedules = Mapping[int, Mapping[int, float]]
_LARGE = {9: 0.06, 11: 0.12, 12: 0.08, 14: 0.05, 17: 0.04, 20: 0.04, 22: 0.06, 23: 0.08}
_PHOTOGRAPHS = {12: {5: 0.04, 6: 0.10, 7: 0.06, 8: 0.04, 9: 0.04, 10: 0.04, 11: 0.12}, 24: _LARGE}
_CROPS = {12: {5: 0.08, 6: 0.14, 7: 0.10, 8: 0.06, 9: 0.04, 10: 0.04, 11: 0.10}, 24: _LARGE}
_DETECTOR = {12: {0: 0.17, 1: 0.11, 2: 0.08, 3: 0.055, 4: 0.055, 5: 0.055, 6: 0.03}}

_SIDE = 448


class Sessions:
    """A batch runs as one inference a core: no thread then waits for another, as they would if they
    shared each product. Only a lone item is spread over the cores, because someone is waiting.
    """

    def __init__(self, model: Path | bytes, threads_for_one: int = 8) -> None:
        threads = min(usable_cores(), threads_for_one)
        self._wide = _open(model, threads)  # at once, so that a bad model is known in time
        self._narrow = Lazy(lambda: _open(model, 1) if threads > 1 else self._wide)

    def run(self, items: Sequence[Item], inputs_of: Callable[[Item], Inputs]) -> Floats:
        """The model's outputs, stacked. `inputs_of` runs on the workers too."""
        session = self._wide if len(items) == 1 else self._narrow()

        def infer(item: Item) -> Floats:
            output: Floats = session.run(None, inputs_of(item))[0]
            return output

        if len(items) == 1:  # not in the workers' queue, where an indexing run may be ahead of it
            return infer(items[0])[None]
        return np.stack(list(_workers(usable_cores()).map(infer, items)))


@cache
def _workers(count: int) -> ThreadPoolExecutor:
    """Shared by all the models, so that two at once do not ask for twice the cores."""
    return ThreadPoolExecutor(count, "tdir-infer")


def _open(model: Path | bytes, threads: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class ConversionMismatch(Exception):
    """A converted model does not agree with float32 on this processor."""


@dataclass(frozen=True)
class _Network:
    name: str  # of its function in `networks`, which is imported only to convert
    title: str
    schedules: Schedules
    checked_schedules: Schedules
    samples: int


_ENCODER = _Network("siglip_pictures", "picture encoder", _PHOTOGRAPHS, _PHOTOGRAPHS, 4)
# Merging is meant to blur the patches that report nothing, so only the arithmetic is checked.
_OWLVIT = _Network("owlvit_proposals", "object detector", _DETECTOR, {12: {0: 0.0}}, 2)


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
        from tdir_core.vision.onnx import networks

        log.info("Preparing the text encoder for this processor. This happens once.")
        file.write_bytes(networks.siglip_texts(folder))

    # One text is quick enough on one core, and a second session would hold the weights again.
    model = converted_file(folder, f"siglip_texts-{_TEXT_VERSION}.onnx", convert)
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


def _tower(sessions: Sessions, folder: Path, schedules: Schedules) -> PictureTower:
    preprocessing, settings = Preprocessing.of_model(folder), tower_settings(folder, "vision")
    patches = (preprocessing.side // settings["patch_size"]) ** 2
    schedule = schedules.get(depth := settings["num_hidden_layers"], {})
    merges = np.array([round(schedule.get(layer, 0) * patches) for layer in range(depth)], np.int64)
    fixed = {"merges": merges} if schedule else {}
    return lambda images: sessions.run(
        images, lambda image: {"pixels": preprocessing.pixels(image), **fixed}
    )


def _checked_sessions(folder: Path, network: _Network) -> Sessions:
    def build(weights: Weights, eight_bit: bool, merge_in: Collection[int] = ()) -> bytes:
        from tdir_core.vision.onnx import networks

        return bytes(getattr(networks, network.name)(folder, weights, eight_bit, merge_in))

    @cache
    def in_float32() -> tuple[Floats, dict[str, Floats]]:
        """What the check should get; and, from other pictures, the powers of the channels."""
        session = _open(build(Weights(folder), False), usable_cores())
        names = [each.name for each in session.get_outputs()]
        pixels = map(Preprocessing.of_model(folder).pixels, samples(0) + samples(network.samples))
        outputs = zip(*(session.run(names, {"pixels": each}) for each in pixels), strict=True)
        exact, *powers = map(np.stack, outputs)
        means = (each[network.samples :].mean(axis=0) for each in powers)
        return exact[: network.samples], dict(zip(names[1:], means, strict=True))

    def samples(first: int) -> list[Image.Image]:
        return [sample_picture(first + number) for number in range(network.samples)]

    def convert(file: Path) -> None:
        log.info("Preparing the %s for this processor. This happens once.", network.title)
        schedule = network.schedules.get(tower_settings(folder, "vision")["num_hidden_layers"], {})
        file.write_bytes(build(BalancedWeights(folder, in_float32()[1]), True, schedule))

    def check(file: Path) -> None:
        tuned = _tower(sessions, folder, network.checked_schedules)(samples(0))
        cosine = (unit(in_float32()[0]) * unit(tuned)).sum(axis=-1).mean()
        file.write_text(str(cosine), encoding="ascii")

    stem = f"{network.name}-{_VERSION}"
    sessions = Sessions(converted_file(folder, f"{stem}.onnx", convert))
    cosine = float(converted_file(folder, f"{stem}.cosine", check).read_text(encoding="ascii"))
    if not cosine >= _LEAST_COSINE:
        raise ConversionMismatch(f"its cosine to float32 is {cosine:.3f}, under {_LEAST_COSINE}")
    return sessions


def sample_picture(seed: int) -> Image.Image:
    """By turns grey, colour and sepia; sharp or soft; some with a mount and a caption.

    It follows the "dead leaves" model: overlapping shapes whose sizes obey a power law have much
    the same statistics as natural scenes.
    """
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (_SIDE, _SIDE), (200, 210, 225))
    draw = ImageDraw.Draw(image)
    horizon = random.uniform(0, 0.5) * _SIDE
    for radius in np.sort(np.minimum(4 / random.random(900) ** 0.6, _SIDE / 3))[::-1]:
        x, y = random.uniform(0, _SIDE), random.uniform(horizon, _SIDE)
        wide, tall = radius * random.uniform(0.3, 1.7, 2)
        colour = tuple(int(part) for part in random.integers(0, 200) + random.integers(0, 56, 3))
        shape = draw.ellipse if random.random() < 0.5 else draw.rectangle
        shape((x - wide, y - tall, x + wide, y + tall), colour)
    if seed % 2:
        draw.rectangle((0, 0, _SIDE, _SIDE), outline=(235, 228, 210), width=28)
        draw.text((40, _SIDE - 26), f"No. {seed} High Street", (40, 30, 20), font_size=20)
    if seed % 3 != 1:
        image = ImageOps.colorize(image.convert("L"), "#302010" if seed % 3 else "black", "white")
    soft = np.asarray(image.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 3))))
    grain = random.normal(0, 4, (_SIDE, _SIDE, 1))
    return Image.fromarray((soft + grain).clip(0, 255).astype(np.uint8))
