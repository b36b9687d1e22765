"""Tell a picture's format from its first bytes, since names lie."""

import re

HEADER_BYTES = 32
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "JPEG 2000": rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51",
    "AVIF": rb"....ftyp(avi[fs]|mif1.*avif)",
    "HEIC": rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    "BMP": rb"BM....\x00\x00\x00\x00",
    "Photoshop": rb"8BPS",
    "Netpbm": rb"P[1-6]\s+[#\d]",
}


def format_of(header: bytes) -> str | None:
    """The format's name, or None for anything that TDIR does not read."""
    for name, signature in _SIGNATURES.items():
        if re.match(signature, header, re.DOTALL):
            return name
    return None
