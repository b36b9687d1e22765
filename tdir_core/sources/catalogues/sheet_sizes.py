"""Measures a zipped workbook before it is opened.

A sheet is held as a full grid, so one far-off or much repeated cell in a tiny file would fill the
memory.
"""

import io
import re
import zipfile
from collections.abc import Iterator

from tdir_core.sources.catalogues.limits import MAX_BYTES, MAX_CELLS, MAX_SPARSE_CELLS, check_limit

_XLSX_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*?\br=[\"']([A-Z]{1,3})(\d{1,9})[\"'][^<>/]*>")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"-repeated=[\"'](\d{1,18})")
_CHUNK = 1 << 22
_EMPTY_PER_FILLED = 20

Extent = tuple[int, int]  # the cells up to the last filled one, and those that were written out


def check_package(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = [part for part in package.infolist() if part.filename.endswith((".xml", ".bin"))]
        check_limit(sum(part.file_size for part in parts), MAX_BYTES, "bytes once unzipped")
        for part in parts:
            extents = _ods_extents if part.filename == "content.xml" else _xlsx_extents
            for area, written in extents(_pieces(package, part)):
                limit = min(MAX_CELLS, max(MAX_SPARSE_CELLS, _EMPTY_PER_FILLED * written))
                check_limit(area, limit, "cells up to its last filled one")


def _pieces(package: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """The part's XML, cut between tags."""
    with package.open(part) as stream:
        rest = b""
        while chunk := stream.read(_CHUNK):
            whole, end, rest = (rest[-_CHUNK:] + chunk).rpartition(b">")
            yield whole + end


def _xlsx_extents(pieces: Iterator[bytes]) -> Iterator[Extent]:
    rows = columns = written = 0
    for piece in pieces:
        cells = _XLSX_CELL.findall(piece)
        rows = max([rows, *(int(row) for _, row in cells)])
        columns = max([columns, *map(_column_number, {name for name, _ in cells})])
        written += len(cells)
        yield rows * columns, written


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _ods_extents(pieces: Iterator[bytes]) -> Iterator[Extent]:
    row = column = widest = written = 0
    for piece in pieces:
        for kind, attributes in _ODS_TAG.findall(piece):
            repeat = _ODS_REPEAT.search(attributes)
            count = int(repeat[1]) if repeat else 1
            if kind == b"-cell":
                column += count
                if b"value" in attributes:
                    widest, written = max(widest, column), written + 1
                    yield row * widest, written
            else:
                row, column = row + count if kind else 0, 0
