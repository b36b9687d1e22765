"""A head from the encoder's text alone, for an encoder that no head was trained for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tdir_core.arrays import unit
from tdir_core.model.checkpoint import sealed
from tdir_core.model.head import Head
from tdir_core.model.prompts import encode_prompts
from tdir_core.model.space import DIMENSIONS, Space, main_axes
from tdir_core.model.text_dater import TextDater
from tdir_core.progress import Progress, silent

if TYPE_CHECKING:
    from tdir_core.vision.encoder import Encoder


def text_head(encoder: Encoder, categories: Sequence[str], progress: Progress = silent) -> Head:
    """Its proxies are the prompts, carried into 1,024 dimensions by a random rotation."""
    prompts = encode_prompts(encoder, categories, progress)
    width = prompts.categories.shape[1]
    random = np.random.default_rng(0).standard_normal((max(width, DIMENSIONS), DIMENSIONS), "f4")
    rotation = np.linalg.qr(random)[0][:width]
    space = Space(
        projection=np.concatenate([rotation, np.zeros_like(rotation)]),
        offset=np.zeros(DIMENSIONS, np.float32),
        category_proxies=prompts.categories @ rotation,
        period_proxies=unit(prompts.periods @ rotation),
        residual_length=1.0,
        paces=np.ones(len(categories), np.float32),
        objects_seen=np.zeros(len(categories), np.float32),
        centre=np.zeros(width, np.float32),
        period_axes=main_axes(prompts.timeline, 4),
    )
    dater = TextDater.from_prompts(prompts)
    return sealed(Head("text", encoder.identity, tuple(categories), space, prompts, dater))
