"""Load any picture upright, in sRGB and no larger than needed."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from tdir_core.sources.pictures import with_pillow
from tdir_core.sources.pictures.formats import HEADER_BYTES, format_of
from tdir_core.sources.pictures.limits import MAX_FILE_BYTES, TooLarge, UnreadablePicture
from tdir_core.sources.pictures.pixels import Decoded, to_srgb

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Picture:
    """`image` is upright RGB, perhaps reduced; `width` and `height` are the upright original's."""

    image: Image.Image
    width: int
    height: int
    damaged: bool = False


def load_picture(path: str | os.PathLike[str], max_side: int = 1536) -> Picture:
    """Read a picture file, whatever its name says, reduced to fit `max_side` and never enlarged.

    Raises `UnreadablePicture` with the reason. A file that is cut short gives what is there,
    marked as `damaged`.
    """
    name = os.fsencode(Path(path).name).decode(errors="replace")
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadablePicture(name, "this is not a file")
        if status.st_size > MAX_FILE_BYTES:
            raise TooLarge(f"the file is over the limit of {MAX_FILE_BYTES // 1024**3} GB")
        with open(path, "rb") as file:
            return _read(file, name, max_side)
    except TooLarge as error:
        raise UnreadablePicture(name, str(error)) from None
    except OSError as error:
        raise UnreadablePicture(name, f"the file cannot be read ({error.strerror})") from error


def _read(file: BinaryIO, name: str, max_side: int) -> Picture:
    header = file.read(HEADER_BYTES)
    if not header:
        raise UnreadablePicture(name, "the file is empty")
    kind = format_of(header)
    if kind is None:
        raise UnreadablePicture(name, "this is not a picture, or not in a format that TDIR reads")
    failure = None
    for decoder in _decoders(file, kind):
        try:
            decoded = _decode(decoder, file, kind, max_side)
            picture = _finish(decoded, max_side, damaged=decoder == "salvage")
        except TooLarge:
            raise
        except Exception as error:  # decoders raise all sorts of things on broken files
            failure = failure or error
            continue
        if not (picture.damaged and picture.image.getcolors(1)):  # one colour: nothing was saved
            return picture
    raise UnreadablePicture(name, f"this {kind} file is too damaged to read") from failure


def _decoders(file: BinaryIO, kind: str) -> tuple[str, ...]:
    """The ways to try, in order."""
    if kind == "JPEG" or (kind == "TIFF" and with_pillow.is_plain_ycbcr(file)):
        return "pillow", "vips", "salvage"
    return ("vips", "pillow", "salvage") if kind in ("TIFF", "PNG") else ("pillow",)


def _decode(decoder: str, file: BinaryIO, kind: str, max_side: int) -> Decoded:
    if decoder == "pillow":
        return with_pillow.decode(file, kind, max_side)
    from tdir_core.sources.pictures import with_vips  # slow to import, and JPEGs rarely need it

    return with_vips.decode(file, kind, max_side, salvage=decoder == "salvage")


def _finish(decoded: Decoded, max_side: int, *, damaged: bool) -> Picture:
    image = to_srgb(decoded.image, decoded.profile)
    width, height = decoded.full_size
    scale = min(max_side / max(width, height), 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    image = image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
    if decoded.orientation in _TURNS:
        image = image.transpose(_TURNS[decoded.orientation])
        if decoded.orientation >= 5:
            width, height = height, width
    image.info = {}  # or a later save would apply the orientation and profile a second time
    return Picture(image, width, height, damaged)
