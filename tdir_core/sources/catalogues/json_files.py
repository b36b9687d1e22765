"""JSON and JSON Lines."""

import json
from typing import Any

from tdir_core.sources.catalogues.limits import MAX_NESTING, MAX_ROWS, check_limit
from tdir_core.sources.catalogues.records import Problem, UnreadableCatalogue
from tdir_core.sources.catalogues.table import Table, table_of_records
from tdir_core.sources.catalogues.trees import flatten


def parse_json(text: str) -> Any:
    """Numbers stay as they were written: an id keeps its digits."""
    try:
        return json.loads(
            text, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
        )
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
