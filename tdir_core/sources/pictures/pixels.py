"""From whatever a decoder gives to eight-bit sRGB."""

import io
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

# Scanners put 10, 12 or 14 bits into 16-bit samples, and no tag reliably says so.
_WHITE_LEVELS = tuple(2**bits - 1 for bits in (8, 10, 12, 14, 16))


@dataclass(frozen=True)
class Decoded:
    """Pixels as stored, perhaps reduced: not yet turned, not yet in sRGB."""

    image: Image.Image
    full_size: tuple[int, int]
    orientation: int
    profile: bytes | None


def eight_bits(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Rescale deep samples so that the white of their apparent bit depth becomes 255."""
    if samples.dtype == np.uint8:
        return samples
    values = np.nan_to_num(samples.astype(np.float32), posinf=0, neginf=0)
    values -= min(float(values.min()), 0)
    brightest = float(values.max())
    if samples.dtype.kind == "f" and brightest < 2:
        white = 1.0
    else:
        white = next((level for level in _WHITE_LEVELS if brightest <= level), brightest)
    return np.asarray(np.clip(values * (255 / white) + 0.5, 0, 255), dtype=np.uint8)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the colour profile, and lay anything transparent on white."""
    if image.mode[0] in "IF":
        image = Image.fromarray(eight_bits(np.asarray(image)))
    alpha = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("L", "LA") else "RGBA")
        alpha = image.getchannel("A")
        image = image.convert(image.mode[:-1])
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return image


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, is broken, or describes other channels."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        description = ImageCms.getProfileDescription(source).lower()
        if description.startswith("srgb") and "linear" not in description:
            return None
        # Without its one-pixel cache a transform can be shared between threads.
        target = ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):
        return None
