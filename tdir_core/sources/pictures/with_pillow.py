"""Decoding by Pillow: the cheap way for JPEG, and the way for formats that libvips lacks."""

import pkgutil
import warnings
from typing import BinaryIO

from PIL import ExifTags, Image, ImageFile

from tdir_core.sources.pictures.limits import check_pixels
from tdir_core.sources.pictures.pixels import Decoded

# Opening through the plugin puts our pixel limits in place of Pillow's process-wide one.
_PLUGINS = {
    "JPEG": "PIL.JpegImagePlugin:JpegImageFile",
    "TIFF": "PIL.TiffImagePlugin:TiffImageFile",
    "PNG": "PIL.PngImagePlugin:PngImageFile",
    "WebP": "PIL.WebPImagePlugin:WebPImageFile",
    "GIF": "PIL.GifImagePlugin:GifImageFile",
    "JPEG 2000": "PIL.Jpeg2KImagePlugin:Jpeg2KImageFile",
    "AVIF": "PIL.AvifImagePlugin:AvifImageFile",
    "HEIC": "pillow_heif:HeifImageFile",
    "BMP": "PIL.BmpImagePlugin:BmpImageFile",
    "Photoshop": "PIL.PsdImagePlugin:PsdImageFile",
    "Netpbm": "PIL.PpmImagePlugin:PpmImageFile",
}
_USUAL_JPEG_2000_LEVELS = 5

# Junk in EXIF is everyday fare, and Pillow's warning does not name the file.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")


def open_header(file: BinaryIO, kind: str) -> ImageFile.ImageFile:
    """The picture's size and metadata, with no pixel decoded yet."""
    file.seek(0)
    image: ImageFile.ImageFile = pkgutil.resolve_name(_PLUGINS[kind])(file)
    return image


def decode(file: BinaryIO, kind: str, max_side: int) -> Decoded:
    image = open_header(file, kind)
    width, height = image.size
    check_pixels(width, height, streamed=kind == "JPEG" and "progressive" not in image.info)
    factor = max(width, height) // max_side
    if kind == "JPEG 2000":
        image = _load_jpeg_2000(file, min(factor.bit_length() - 1, _USUAL_JPEG_2000_LEVELS))
    elif kind == "JPEG" and factor > 1:
        image.draft(None, (max(width // factor, 1), max(height // factor, 1)))
    image.load()
    return Decoded(image, (width, height), _orientation(image), image.info.get("icc_profile"))


def is_plain_ycbcr(tiff: BinaryIO) -> bool:
    """libvips takes such a TIFF for RGB without complaint, unless it is JPEG-compressed."""
    try:
        tags = open_header(tiff, "TIFF").getexif()
    except Exception:  # libvips reads more kinds of TIFF than Pillow opens
        return False
    ycbcr, jpeg = 6, 7
    colours = tags.get(ExifTags.Base.PhotometricInterpretation)
    return colours == ycbcr and tags.get(ExifTags.Base.Compression) != jpeg


def _load_jpeg_2000(file: BinaryIO, halvings: int) -> ImageFile.ImageFile:
    """Decode a lower resolution level. Pillow cannot say which exist, so try them in turn."""
    for level in range(halvings, 0, -1):
        image = open_header(file, "JPEG 2000")
        image.reduce = level  # type: ignore[method-assign, assignment]
        try:
            image.load()
        except (OSError, ValueError):
            continue
        image.reduce = 0  # type: ignore[method-assign, assignment]
        return image
    return open_header(file, "JPEG 2000")


def _orientation(image: Image.Image) -> int:
    """Asked after loading: the TIFF and HEIC plugins turn the picture and clear the tag."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # whatever is wrong with the EXIF, the pixels are good
        return 1
