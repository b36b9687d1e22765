"""The sizes past which a picture is refused before any of it is decoded."""

from tdir_core.errors import TdirError

MAX_FILE_BYTES = 8 * 1024**3
MAX_SIDE = 250_000
MAX_PIXELS = 1_000_000_000
# Progressive JPEG, interlaced PNG, WebP and the like cannot be decoded a few rows at a time.
MAX_PIXELS_AT_ONCE = 260_000_000


class UnreadablePicture(TdirError):
    """A file that gives no picture. `reason` is the message without the file's name."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name}: {reason}")
        self.name, self.reason = name, reason

    def __reduce__(self) -> tuple[type["UnreadablePicture"], tuple[str, str]]:
        return type(self), (self.name, self.reason)


class TooLarge(Exception):
    """Raised by a decoder, so that no other decoder is tried."""


def check_pixels(width: int, height: int, *, streamed: bool) -> None:
    if max(width, height) > MAX_SIDE:
        raise TooLarge(f"{width:,} x {height:,} pixels is over the limit of {MAX_SIDE:,} a side")
    limit = MAX_PIXELS if streamed else MAX_PIXELS_AT_ONCE
    if width * height > limit:
        raise TooLarge(
            f"{width:,} x {height:,} pixels is over the limit of {limit // 10**6:,} megapixels"
            f"{'' if streamed else ' for this kind of file'}; use a smaller copy"
        )
