"""Generated pictures for checking a conversion, which can count on no photograph.

They follow the "dead leaves" model: overlapping shapes whose sizes obey a power law have much
the same statistics as natural scenes.
"""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

_SIDE = 448


def sample_picture(seed: int) -> Image.Image:
    """By turns grey, colour and sepia; sharp or soft; some with a mount and a caption."""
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
