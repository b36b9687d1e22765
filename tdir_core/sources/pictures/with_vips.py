"""Decoding by libvips, which reduces a master while it reads, a few rows at a time."""

import logging
from functools import partial
from typing import Any, BinaryIO

import numpy as np
import pyvips
from PIL import Image

from tdir_core.sources.pictures.limits import check_pixels
from tdir_core.sources.pictures.pixels import Decoded, eight_bits

_LOADERS = {"TIFF": "tiffload_source", "PNG": "pngload_source", "JPEG": "jpegload_source"}
_MODES = {1: "L", 3: "RGB", 4: "CMYK"}

# Each file is read once; the cache would only hold on to its memory.
pyvips.cache_set_max(0)
logging.getLogger("pyvips").setLevel(logging.CRITICAL)


def decode(file: BinaryIO, kind: str, max_side: int, *, salvage: bool = False) -> Decoded:
    """With `salvage`, what is missing from the file is left blank instead of being an error."""
    file.seek(0)
    # Reading through Python works for every name on every system, UTF-8 or not.
    source = pyvips.SourceCustom()
    source.on_read(file.read)
    source.on_seek(partial(_seek, file))
    fail_on = "none" if salvage else "error"
    image = pyvips.Operation.call(
        _LOADERS[kind], source, access="sequential", fail_on=fail_on, unlimited=True
    )
    size = image.width, image.height
    check_pixels(*size, streamed=not _field(image, "interlaced"))
    orientation, profile = _field(image, "orientation") or 1, _field(image, "icc-profile-data")
    if image.coding == "labq":
        image = image.LabQ2LabS()
    # A box filter never overshoots, so the brightest sample still tells the bit depth.
    if (factor := max(size) // max_side) > 1:
        image = image.shrink(min(factor, image.width), min(factor, image.height))
    if image.interpretation in ("lab", "labs"):
        image, profile = image.colourspace("srgb"), None
    return Decoded(_to_pillow(image), size, orientation, profile)


def _seek(file: BinaryIO, offset: int, whence: int) -> int:
    try:
        return file.seek(offset, whence)
    except (OSError, OverflowError):  # a bad tag can point anywhere
        return -1


def _field(image: pyvips.Image, name: str) -> Any:
    return image.get(name) if image.get_typeof(name) else None


def _to_pillow(image: pyvips.Image) -> Image.Image:
    colours = 4 if image.interpretation == "cmyk" else 3 if image.bands >= 3 else 1
    samples = image.numpy().reshape(image.height, image.width, image.bands)
    pixels = np.ascontiguousarray(eight_bits(samples[..., :colours]))
    result = Image.frombytes(_MODES[colours], (image.width, image.height), pixels.tobytes())
    if colours < 4 and image.bands > colours:
        alpha = eight_bits(samples[..., colours])
        if alpha.any():  # an empty extra channel is a saved selection, not transparency
            result.putalpha(Image.fromarray(alpha))
    return result
