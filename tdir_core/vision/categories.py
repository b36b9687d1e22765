"""The list of objects that the detector looks for."""

from __future__ import annotations

from pathlib import Path

from tdir_core.errors import TdirError

DEFAULT_CATEGORIES = Path(__file__).with_name("categories.txt")


def read_categories(path: Path | str | None = None) -> tuple[str, ...]:
    """The categories in a text file, one a line, in lower case; `#` starts a comment."""
    file = DEFAULT_CATEGORIES if path is None else Path(path)
    try:
        raw = file.read_bytes()
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise TdirError(f"The category list {file} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise TdirError(f"The category list {file} is not UTF-8 text. Save it as that.") from error
    names = (" ".join(line.partition("#")[0].lower().split()) for line in text.splitlines())
    categories = tuple(dict.fromkeys(name for name in names if name))
    if not categories:
        raise TdirError(f"The category list {file} is empty. Write one category a line.")
    return categories
