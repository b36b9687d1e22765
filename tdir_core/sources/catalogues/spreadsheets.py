"""XLSX, XLS and ODS workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from tdir_core.sources.catalogues.limits import MAX_BYTES, MAX_CELLS, check_limit
from tdir_core.sources.catalogues.records import Problem, UnreadableCatalogue
from tdir_core.sources.catalogues.table import (
    HEADER_SEARCH_ROWS,
    Line,
    Table,
    known_names,
    table_of_lines,
)

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*?\br=[\"']([A-Z]{1,3})(\d{1,9})[\"'][^<>/]*>")
_CHUNK = 1 << 22


def read_workbook(data: bytes) -> Table:
    """The sheet that is most like a catalogue, followed by the others that have its columns."""
    tables = {
        name: table_of_lines(lines[:HEADER_SEARCH_ROWS], lines[HEADER_SEARCH_ROWS:], "", [])
        for name, lines in _sheets(data).items()
        if lines
    }
    if not tables:
        raise UnreadableCatalogue("it is empty")
    best = max(tables.values(), key=lambda t: (min(known_names(t.header), 2), len(t.records)))
    alike = [name for name, table in tables.items() if set(table.header) == set(best.header)]
    records, problems = list(tables[alike[0]].records), list(best.problems)
    for name in alike[1:]:
        offset = records[-1][0] if records else 0
        records += [(offset + number, cells) for number, cells in tables[name].records]
        problems.append(Problem("file", None, f'Row 1 of sheet "{name}" counts as {offset + 1}.'))
    problems += [
        Problem("file", None, f'Sheet "{name}" has other columns and was not read.')
        for name in tables
        if name not in alike
    ]
    return Table(best.header, records, f"spreadsheet ({', '.join(alike)})", problems)


def _sheets(data: bytes) -> dict[str, list[Line]]:
    from python_calamine import CalamineWorkbook

    try:
        if data.startswith(SIGNATURES[0]):
            _check_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            name: list(_lines(workbook.get_sheet_by_name(name))) for name in workbook.sheet_names
        }
    except (UnreadableCatalogue, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise UnreadableCatalogue(
            f"it is a damaged or password-protected spreadsheet, or none at all ({error})"
        ) from error


def _check_size(data: bytes) -> None:
    """A sheet is held as a full grid, so one far-off cell in a tiny file would fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = [part for part in package.infolist() if part.filename.endswith((".xml", ".bin"))]
        check_limit(sum(part.file_size for part in parts), MAX_BYTES, "bytes once unzipped")
        for part in parts:
            rows = columns = 0
            with package.open(part) as stream:
                tail = b""
                while chunk := stream.read(_CHUNK):
                    cells = _FILLED_CELL.findall(tail + chunk)
                    rows = max([rows, *(int(row) for _, row in cells)])
                    columns = max([columns, *map(_column_number, {name for name, _ in cells})])
                    check_limit(rows * columns, MAX_CELLS, "cells up to its last filled one")
                    tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _lines(sheet: Any) -> Iterator[Line]:
    grid = sheet.to_python(skip_empty_area=False)
    # A date merged down several rows is the date of each.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = grid[top][left]
    for number, row in enumerate(grid, 1):
        cells = [value.strip() if isinstance(value, str) else _text(value) for value in row]
        if any(cells):
            yield number, cells


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).lower() if isinstance(value, bool) else str(value)
