"""What a scan's features say at once: whether it is a back, and how young it can be.

The prompts' vectors ship with TDIR, so that neither indexing nor an upgrade has to load the text
tower. `make demo` writes them.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from tdir_core.arrays import Floats, Ints, Mask
from tdir_core.locations import checkpoints_folder
from tdir_core.model.head import Head
from tdir_core.model.ranges import quantile_years
from tdir_core.vision.encoder import DEFAULT_ENCODER, EncoderId, load_encoder

_PROMPTS = {
    "backs": (
        "the back of a postcard",
        "the back of an old photograph, with handwriting",
        "the blank back of a photograph",
        "the back of a photograph, with a stamp and a label",
    ),
    "fronts": (
        "an old photograph",
        "a picture postcard",
        "a portrait of a person",
        "a view of a street or a landscape",
        "a photograph on a card mount",
        "a blurred colour photograph",
    ),
}
_LEAST_LEAD = 0.015  # of the best prompt for a back, as a cosine
_SURELY_BY = 0.95  # of a picture's curve
PLAINLY_OLDER_YEARS = 15  # between that year and a camera's clock


def like_backs(encoder: EncoderId, features: Floats) -> Mask:
    """[n, d] -> [n]. The lead is known only for the default encoder, so another finds none."""
    if encoder != DEFAULT_ENCODER:
        return np.zeros(len(features), bool)
    back, front = ((features @ _vectors()[side].T).max(axis=1) for side in _PROMPTS)
    found: Mask = back - front > _LEAST_LEAD
    return found


def latest_years(head: Head, features: Floats) -> Ints:
    """[n, d] -> [n]. Give it a head that has not learned from the dates that are to be judged."""
    years: Ints = quantile_years(head.year_curves(features), head.years, [_SURELY_BY])[0]
    return years


def encode_prompts() -> dict[str, Floats]:
    return {side: load_encoder().encode_texts(prompts) for side, prompts in _PROMPTS.items()}


def write_prompts() -> None:
    _file().write_bytes(save(encode_prompts()))


def _file() -> Path:
    return checkpoints_folder() / "sides.safetensors"


@cache
def _vectors() -> dict[str, Floats]:
    return load_file(_file())
