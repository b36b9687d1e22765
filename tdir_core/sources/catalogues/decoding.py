"""Finds out how a text file is encoded."""

import codecs
import re

from tdir_core.sources.catalogues.records import UnreadableCatalogue

_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding=[\"']([\w-]+)")
_WESTERN = ("Windows-1252", "MacRoman", "cp850")  # a tie goes to the first
_LETTERS = "àáâäåæçèéêëìíîïñòóôöøœùúûüß"
_PLAUSIBLE = re.compile(
    rf"[{_LETTERS}]|(?<![a-z])[{_LETTERS[:-1].upper()}]|[’—·]"
    r"|(?<![a-zA-Z])[“”„‘«»–…€£°©®§½¿¡\xa0]|[“”«»–…€°ºª\xa0](?![a-z])"
)
_SAMPLE = 200_000
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def decode(data: bytes) -> tuple[str, str]:
    """The text of a file, with every line ending as a newline, and its encoding's name."""
    text, encoding = _decode(data)
    if len(re.findall("[\0-\x08\x0e-\x19]", text[:4000])) > len(text[:4000]) / 50 + 1:
        raise UnreadableCatalogue("it is not text, nor a spreadsheet that TDIR knows")
    for old, new in (("\r\r\n", "\n"), ("\r\n", "\n"), ("\r", "\n"), ("\0", ""), ("\ufeff", "")):
        text = text.replace(old, new)
    return text.rstrip("\x1a"), encoding


def _decode(data: bytes) -> tuple[str, str]:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, "replace"), encoding
    start = data[:2000]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if abs(even - odd) > len(start) / 4:
        return data.decode("utf-16-le" if odd > even else "utf-16-be", "replace"), "UTF-16"
    try:
        return data.decode("utf-8"), "UTF-8"
    except UnicodeDecodeError as error:
        sample = data[max(0, error.start - _SAMPLE) : error.start + _SAMPLE]
    as_utf8 = sample.decode("utf-8", "ignore")
    if sum(not letter.isascii() for letter in as_utf8) * 10 > len(sample) - len(as_utf8.encode()):
        # Rows pasted from an older file into a UTF-8 one
        text = data.decode("utf-8", "surrogateescape")
        return _STRAY_BYTE.sub(_as_windows, text), "UTF-8 mixed with Windows-1252"
    encoding = _declared(data) or _single_byte(sample)
    return data.decode(encoding, "replace"), encoding


def _as_windows(stray: re.Match[str]) -> str:
    return bytes([ord(stray[0]) - 0xDC00]).decode("cp1252", "replace")


def _declared(data: bytes) -> str | None:
    match = _DECLARED.match(data)
    name = match[1].decode() if match else "utf-8"
    try:
        b"a".decode(name, "replace")
    except (LookupError, UnicodeError):
        return None
    return None if name.lower().startswith(("utf", "iso-8859-1", "us-")) else name


def _single_byte(sample: bytes) -> str:
    high = len(re.findall(rb"[\x80-\xff]", sample))
    if 2 * sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample))) > high:
        # Whole words outside ASCII are another alphabet, where statistics work well.
        from charset_normalizer import from_bytes

        if guess := from_bytes(sample).best():
            return guess.encoding
    fits = {name: len(_PLAUSIBLE.findall(sample.decode(name, "replace"))) for name in _WESTERN}
    return _WESTERN[0] if fits[_WESTERN[0]] >= 0.8 * high else max(fits, key=fits.__getitem__)
