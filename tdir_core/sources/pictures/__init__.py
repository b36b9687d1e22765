"""One loader for every picture, whether it lies in a folder or is dropped on the page."""

from tdir_core.sources.pictures.limits import MAX_FILE_BYTES, MAX_PIXELS, UnreadablePicture
from tdir_core.sources.pictures.loader import Picture, load_picture

__all__ = ["MAX_FILE_BYTES", "MAX_PIXELS", "Picture", "UnreadablePicture", "load_picture"]
