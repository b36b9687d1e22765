"""Finds the records in nested data, as JSON and XML both give it, and flattens each to a row."""

from collections.abc import Iterator
from typing import Any

from tdir_core.sources.catalogues.cells import names_picture
from tdir_core.sources.catalogues.column_names import roles_of_name
from tdir_core.sources.catalogues.limits import MAX_NESTING, check_limit
from tdir_core.sources.catalogues.records import Problem, UnreadableCatalogue
from tdir_core.sources.catalogues.table import (
    HEADER_SEARCH_ROWS,
    Table,
    table_of_lines,
    table_of_records,
)

_NAME_KEYS = ("label", "name", "key", "field")


def table_of_tree(tree: Any, format: str, problems: list[Problem]) -> Table:
    if grid := _grid(tree):
        lines = [(number, [as_text(cell) for cell in row]) for number, row in enumerate(grid, 1)]
        lines = [line for line in lines if any(line[1])]
        top, rest = lines[:HEADER_SEARCH_ROWS], lines[HEADER_SEARCH_ROWS:]
        return table_of_lines(top, rest, format, problems)
    records = []
    for number, record in enumerate(find_records(tree), 1):
        if not isinstance(record, dict):
            if record:
                problems.append(Problem("row", number, "it is not a record and was left out."))
        elif cells := flatten(record):
            records.append((number, cells))
    if not records:
        raise UnreadableCatalogue("it holds no records")
    return table_of_records(records, format, problems)


def find_records(node: Any, depth: int = 0) -> list[Any]:
    """The longest list of records, however it is wrapped or grouped."""
    check_limit(depth, MAX_NESTING, "levels of nesting")
    if isinstance(node, list):
        if not any(isinstance(item, dict) for item in node):
            return [{"file": item} for item in node if names_picture(as_text(item))]
        return [record for item in node for record in _ungrouped(item, depth + 1)]
    if not isinstance(node, dict) or not node:
        return []
    if all(names_picture(key) for key in node) or _is_keyed(node):
        return [
            {"key": key} | (value if isinstance(value, dict) else {"value": value})
            for key, value in node.items()
        ]
    inner = max((find_records(value, depth + 1) for value in node.values()), key=_weight)
    is_record = any(isinstance(value, str) and names_picture(value) for value in node.values())
    if (
        is_record
        and _weight([node])[0]
        and not any({"file", "address"} & _roles(r) for r in inner[:5])
    ):
        return [node]
    if inner and (_weight(inner)[0] > 1 or (not is_record and _weight(inner) >= _weight([node]))):
        return inner
    return [node]


def _roles(record: Any) -> set[str]:
    names = flatten(record) if isinstance(record, dict) else ()
    return {role for name in names for role in roles_of_name(name)}


def _weight(records: list[Any]) -> tuple[int, int]:
    """Records count if they name a picture or a date, unlike a list of keywords or people."""
    roles = {role for record in records[:20] for role in _roles(record)}
    telling = len(roles & {"file", "address", "date", "year_from"})
    return len(records) * (telling > 0 and len(roles) > 1), telling + len(records)


def _is_keyed(node: dict[str, Any]) -> bool:
    """Whether this is records by their ids: {"A-1": {...}, "A-2": {...}}."""
    values = list(node.values())
    if len(values) < 2 or not all(isinstance(value, dict) for value in values):
        return False
    return bool(values[0].keys() & values[1].keys()) and not any(map(roles_of_name, node))


def _ungrouped(item: Any, depth: int) -> list[Any]:
    """A box or an album that lists dated photographs gives them its own fields too."""
    check_limit(depth, MAX_NESTING, "levels of nesting")
    for name, value in item.items() if isinstance(item, dict) else ():
        if isinstance(value, str):
            continue
        members = value if isinstance(value, list) else [value]
        own = {role for key in _keys(members) for role in roles_of_name(key)}
        named = any(isinstance(cell, str) and names_picture(cell) for cell in item.values())
        if "date" in own and own & {"file", "address"} and not named:
            shared = {key: cell for key, cell in item.items() if key != name}
            return [shared | member for member in members if isinstance(member, dict)]
    return [item]


def _keys(members: list[Any]) -> Iterator[str]:
    return (key for member in members if isinstance(member, dict) for key in member)


def flatten(record: dict[str, Any]) -> dict[str, str]:
    """Nested names are joined by dots, and repeated values by bars."""
    cells: dict[str, list[str]] = {}
    _collect(record, "", cells, 0)
    return {name: " | ".join(values) for name, values in cells.items()}


def _collect(node: Any, name: str, cells: dict[str, list[str]], depth: int) -> None:
    check_limit(depth, MAX_NESTING, "levels of nesting")
    if isinstance(node, list):
        for item in node:
            _collect(item, name, cells, depth + 1)
    elif not isinstance(node, dict):
        if text := as_text(node):
            cells.setdefault(as_text(name) or "value", []).append(text)
    elif "@value" in node and depth:
        _collect(node["@value"], name, cells, depth + 1)
    elif depth and "value" in node and (label := next(filter(None, map(node.get, _NAME_KEYS)), 0)):
        _collect(node["value"], as_text(label), cells, depth + 1)
    else:
        for key, value in node.items():
            inner = ".".join(filter(None, (name, key)))
            _collect(value, inner, cells, depth + 1)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        # JSON can spell half a character, which no database will store.
        text = value if value.isascii() else value.encode("utf-8", "replace").decode()
        return text.strip()
    if isinstance(value, list | dict):
        return " | ".join(flatten({"": value}).values())
    return "" if value is None else str(value).lower()


def _grid(tree: Any) -> list[list[Any]]:
    """Rows as lists: bare, under their column names, or column by column."""
    if isinstance(tree, list):
        return tree if all(isinstance(row, list) for row in tree) else []
    if not isinstance(tree, dict):
        return []
    values = list(tree.values())
    for rows in values:
        if isinstance(rows, list) and rows and all(isinstance(row, list) for row in rows):
            names = tree.get("columns") or tree.get("fields") or tree.get("header")
            return [names, *rows] if isinstance(names, list) else rows
    columns = [list(value.values()) if isinstance(value, dict) else value for value in values]
    plain = all(
        isinstance(column, list)
        and len(column) == len(columns[0])
        and not any(isinstance(cell, dict | list) for cell in column)
        for column in columns
    )
    if plain and sum(bool(roles_of_name(name)) for name in tree) > 1:
        return [list(tree), *map(list, zip(*columns, strict=True))]
    return []
