"""What the text of one cell is: a picture's name, an address, a list, a yes or a no."""

import re

from tdir_core.sources.dates.tokens import fold

_EXTENSIONS = "jpe?g|jpe|jfif|png|tiff?|gif|bmp|webp|jp2|j2k|jpx|jpf|hei[cf]|avif|psd|dng|jxl"
PICTURE_EXTENSION = re.compile(rf"\.(?:{_EXTENSIONS})$", re.IGNORECASE)
_PICTURE = re.compile(rf"\.(?:{_EXTENSIONS})(?:$|\?| ?[|;])", re.IGNORECASE)
_MAY_BE_LIST = re.compile(r"[|\n;,]")
_LIST_SEPARATOR = re.compile(rf"[|\n]|(\.(?:{_EXTENSIONS}))\s*[;,]", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(?:(?:null|none|#?n/a|nan|\\n|[.-])(?:\||$))+", re.IGNORECASE)
_YES = "yes y true 1 x ja j wahr oui vrai waar si verdadero cert vero sant ✓ ✔"
_NO = "no n false 0 nein falsch non faux nee onwaar falso fals nej falskt"
_ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def is_address(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def names_picture(text: str) -> bool:
    return _PICTURE.search(text) is not None


def meaningful(text: str) -> str:
    """The text, or nothing where it is a database's way of writing nothing."""
    return "" if _PLACEHOLDER.fullmatch(text) else text


def listed_names(text: str) -> list[str]:
    """The files or addresses in a cell that may list several."""
    if not _MAY_BE_LIST.search(text):
        return [text] if meaningful(text) else []
    lines = _LIST_SEPARATOR.sub(lambda match: f"{match[1] or ''}\n", text).split("\n")
    return [name for line in lines if (name := meaningful(line.strip()))]


def yes_or_no(text: str) -> bool | None:
    return _ANSWERS.get(fold(text))
