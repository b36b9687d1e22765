"""JSON and JSON Lines."""

import json
import re
from typing import Any

from tdir_core.sources.catalogues.limits import MAX_NESTING, MAX_ROWS, check_limit
from tdir_core.sources.catalogues.records import Problem, UnreadableCatalogue
from tdir_core.sources.catalogues.table import Table, table_of_records
from tdir_core.sources.catalogues.trees import flatten

# Outside strings: comments, and the comma that an editor left before a closing bracket
_SLIPS = re.compile(r'("(?:[^"\\]|\\.)*+"?)|(?://|#|```)[^\n]*|,(?=\s*+[\]}])')
# Numbers stay as they were written: an id keeps its digits.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def parse_json(text: str) -> Any:
    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError as error:
            if error.msg == "Extra data" and text[error.pos] == "{":
                raise  # JSON Lines
            return _DECODER.decode(_SLIPS.sub(lambda slip: slip[1] or "", text))
    except RecursionError:
        check_limit(MAX_NESTING + 1, MAX_NESTING, "levels of nesting")
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableCatalogue(f"it is not valid JSON at {place}: {error.msg}") from None


def read_json_lines(text: str) -> Table | None:
    """One record a line, or None if most lines are not records."""
    check_limit(text.count("\n"), 10 * MAX_ROWS, "lines")
    records, problems = [], []
    for number, line in enumerate(text.split("\n"), 1):
        # Also an array written a record to a line, so that one bad record costs only itself
        line = line.strip().lstrip("[\x1e").rstrip(",]")
        if not line:
            continue
        try:
            record = parse_json(line)
        except UnreadableCatalogue:
            record = None
        if not isinstance(record, dict):
            problems.append(Problem("row", number, "it is not a JSON record and was left out."))
        elif cells := flatten(record):
            records.append((number, cells))
        if len(problems) > len(records) + 20:
            return None
    if not records or len(problems) > len(records):
        return None
    return table_of_records(records, "JSON Lines", problems)
