"""Parses JSON, XML and MARC. In what follows no standard, guesses the records and flattens them."""

import json
import logging
import re
import sys
from collections import Counter
from collections.abc import Iterator
from html.entities import html5
from typing import Any
from xml.etree.ElementTree import Element, SubElement, TreeBuilder
from xml.parsers import expat

from tdir_core.sources.catalogues.access import conditions, under
from tdir_core.sources.catalogues.access_columns import ABOVE, kind_of
from tdir_core.sources.catalogues.column_names import local_name, roles_of_name
from tdir_core.sources.catalogues.records import (
    Problem,
    UnreadableCatalogue,
    check_limit,
    lost_record,
    note,
)
from tdir_core.sources.catalogues.standards import read_standard
from tdir_core.sources.catalogues.table import Table, names_picture

_NAME_KEYS = ("label", "name", "key", "field")

# Outside strings: comments, and the comma that an editor left before a closing bracket
_JSON_SLIPS = re.compile(r'("(?:[^"\\]|\\.)*+"?)|(?://|#|```)[^\n]*|,(?=\s*+[\]}])')
# Numbers stay as they were written: an id keeps its digits.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)

# Exports that were made by joining strings leave these in.
_XML_SLIPS = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|(&(?!#?\w+;))|[\x01-\x08\x0b\x0c\x0e-\x1f]", re.S
)
_NAMING_ATTRIBUTES = ("name", "key", "element", "label")
_GENERIC_TAG = re.compile("field|column|col|cell|property|attribute|dcvalue|meta|str")
_INLINE_TAGS = {"b", "i", "u", "em", "strong", "emph", "span", "br", "lb", "p", "sup", "sub", "hi"}
_IGNORED_ATTRIBUTES = ("xmlns", "xml:", "xsi:", "rdf:datatype")
_MAX_ENTITY_LENGTH = 200


def read_json(document: Any) -> Table:
    first = document[0] if isinstance(document, list) and document else document
    keys = first if isinstance(first, dict) else {}
    if "leader" in keys and "fields" in keys:
        return _read_marc(document if isinstance(document, list) else [document], "JSON")
    tropy = "tropy.org" in as_text([keys.get("@context"), keys.get("template")])
    if tropy or "adlibjson" in map(local_name, keys):
        root = Element("tropy" if tropy else "json")
        _add_elements(root, "document", document, 0)
        if table := read_standard(root, "JSON", []):
            return table
    return _guess(document, "JSON", [])


def _add_elements(parent: Element, name: str, value: Any, depth: int) -> None:
    check_limit(depth, "levels of nesting")
    if isinstance(value, dict) and value.keys() & {"@value", "@list"}:
        _add_elements(parent, name, value.get("@list", value.get("@value")), depth + 1)
    elif isinstance(value, list):
        for item in value:
            _add_elements(parent, name, item, depth + 1)
    elif isinstance(value, dict):
        element = SubElement(parent, name, type=as_text(value.get("@type")))
        for key in (key for key in value if key not in ("@context", "@type")):
            _add_elements(element, key, value[key], depth + 1)
    else:
        SubElement(parent, name).text = as_text(value)


def read_binary_marc(data: bytes) -> Table:
    records = (each.lstrip() for each in data.rstrip(b"\x1a\0\r\n ").split(b"\x1d"))
    return _read_marc([each + b"\x1d" for each in records if each], "binary")


def _read_marc(records: list[Any], format: str) -> Table:
    import pymarc

    logging.getLogger("pymarc").setLevel(logging.ERROR)
    root, problems = Element("collection"), []
    for number, each in enumerate(records, 1):
        try:
            if isinstance(each, bytes):
                record = pymarc.Record(each, hide_utf8_warnings=True, utf8_handling="replace")
            else:
                record = next(iter(pymarc.JSONReader(json.dumps(each))))
            root.append(pymarc.record_to_xml_node(record))
        except Exception as error:  # pymarc raises all sorts of things on a broken record
            text = each.decode("utf-8", "replace") if isinstance(each, bytes) else as_text(each)
            problems.append(lost_record(number, f"it is broken ({error}) and was left out.", text))
            SubElement(SubElement(root, "record"), "datafield", {"tag": ""})  # keeps the numbering
    if table := read_standard(root, format, problems):
        return table
    raise UnreadableCatalogue("none of its MARC records can be read")


def _guess(tree: Any, format: str, problems: list[Problem]) -> Table:
    if grid := _grid(tree):
        lines = [(number, [as_text(cell) for cell in row]) for number, row in enumerate(grid, 1)]
        return Table.of_lines((line for line in lines if any(line[1])), format, problems)
    records = []
    for number, record in enumerate(find_records(tree), 1):
        if not isinstance(record, dict):
            if record:
                message = "it is not a record and was left out."
                problems.append(lost_record(number, message, as_text(record)))
        elif cells := flatten(record):
            records.append((number, cells))
    if not records:
        raise UnreadableCatalogue("it holds no records")
    table = Table.of_records(records, f"{format} of no known standard, read by a guess", problems)
    if len(records) == 1 or any("." in name for name in table.header):
        message = "It follows no standard that TDIR knows: its records and columns are a guess."
        problems.append(note(message))
    return table


def find_records(node: Any, depth: int = 0) -> list[Any]:
    """The longest list of records, however it is wrapped or grouped."""
    check_limit(depth, "levels of nesting")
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
    pictures_inside = any({"file", "address"} & _roles(record) for record in inner[:5])
    if is_record and _weight([node])[0] and not pictures_inside:
        return [node]
    if inner and (_weight(inner)[0] > 1 or (not is_record and _weight(inner) >= _weight([node]))):
        # The status beside a list of records is that of the server's reply.
        return _under({key: v for key, v in node.items() if key.lower() != "status"}, inner)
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
    check_limit(depth, "levels of nesting")
    for name, value in item.items() if isinstance(item, dict) else ():
        if isinstance(value, str):
            continue
        members = value if isinstance(value, list) else [value]
        own = {role for key in _keys(members) for role in roles_of_name(key)}
        named = any(isinstance(cell, str) and names_picture(cell) for cell in item.values())
        if "date" in own and own & {"file", "address"} and not named:
            shared = {key: cell for key, cell in item.items() if key != name}
            return _under(shared, [shared | each for each in members if isinstance(each, dict)])
    return [item]


def _under(holder: dict[str, Any], records: list[Any]) -> list[Any]:
    """The records, each with the conditions of access of what holds them."""
    above = conditions(flatten({key: value for key, value in holder.items() if kind_of(key)}))
    return [
        each | {ABOVE: under(above, flatten(each)).get(ABOVE)}
        if above and isinstance(each, dict)
        else each
        for each in records
    ]


def _keys(members: list[Any]) -> Iterator[str]:
    return (key for member in members if isinstance(member, dict) for key in member)


def flatten(record: dict[str, Any]) -> dict[str, str]:
    """Nested names are joined by dots, and repeated values by bars."""
    cells: dict[str, list[str]] = {}
    _collect(record, "", cells, 0)
    return {name: " | ".join(values) for name, values in cells.items()}


def _collect(node: Any, name: str, cells: dict[str, list[str]], depth: int) -> None:
    check_limit(depth, "levels of nesting")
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


def parse_json(text: str) -> Any:
    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError as error:
            if error.msg == "Extra data" and text[error.pos] == "{":
                raise  # JSON Lines
            return _DECODER.decode(_JSON_SLIPS.sub(lambda slip: slip[1] or "", text))
    except RecursionError:
        check_limit(sys.getrecursionlimit(), "levels of nesting")
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableCatalogue(f"it is not valid JSON at {place}: {error.msg}") from None


def read_json_lines(text: str) -> Table | None:
    """One record a line, or None if most lines are not records."""
    check_limit(text.count("\n"), "lines")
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
            problems.append(lost_record(number, "it is not a JSON record and was left out.", line))
        elif record:
            records.append((number, record))
        if len(problems) > len(records) + 20:
            return None
    if not records or len(problems) > len(records):
        return None
    if all("leader" in record and "fields" in record for _, record in records):
        table = _read_marc([record for _, record in records], "JSON Lines")
        table.problems.extend(problems)
        return table
    rows = [(number, cells) for number, record in records if (cells := flatten(record))]
    return Table.of_records(rows, "JSON Lines", problems)


def read_xml(text: str, encoding: str) -> Table:
    if re.match(r"\s*(<!doctype html|<html)", text, re.IGNORECASE):
        raise UnreadableCatalogue("it is a web page; save its table as CSV or XLSX")
    if re.search("<(Workbook|FMPXMLRESULT)\\b", text[:2000]):
        raise UnreadableCatalogue("it is an Excel 2003 or FileMaker XML table; save it as XLSX")
    text = _XML_SLIPS.sub(lambda slip: slip[1] or ("&amp;" if slip[2] else " "), text.lstrip())
    problems: list[Problem] = []
    try:
        root = _parse_xml(text)
    except expat.ExpatError as error:
        if (salvaged := _salvage(text, problems)) is None:
            raise UnreadableCatalogue(f"it is not well-formed XML: {error}") from None
        root = salvaged
    if table := read_standard(root, f"XML, {encoding}", problems):
        return table
    if root.tag == "oai-pmh":  # a record's header dates and names the record, not the photograph
        tree: Any = [_as_tree(each)[1] for each in root.iterfind(".//record/metadata/*")]
    else:
        tree = _as_tree(root)[1]
    return _guess(tree, f"XML ({encoding})", problems)


def _salvage(text: str, problems: list[Problem]) -> Element | None:
    """Reads a broken file a record at a time, taking for a record the outermost repeated tag."""
    counts = Counter(re.findall(r"<([^\W\d][\w:.-]*)", text))
    most = max(counts.values(), default=0)
    tag = next((tag for tag, count in counts.items() if count > 1 and 20 * count > most), None)
    if tag is None or "archdesc" in map(local_name, counts):  # a component needs those around it
        return None
    root = Element(next(iter(counts)))
    records = SubElement(root, "recordlist")
    head, *pieces = re.split(rf"(?=<{re.escape(tag)}[\s>/])", text)
    between = [head]
    for number, piece in enumerate(pieces, 1):
        record, closing, rest = piece.partition(f"</{tag}>")
        try:
            records.append(_parse_xml(record + closing))
        except expat.ExpatError as error:
            message = f"its XML is broken ({expat.ErrorString(error.code)}); it was left out."
            problems.append(lost_record(number, message, record + closing))
            SubElement(records, tag)
        between.append(rest)
    if 2 * len(problems) > len(records):
        return None
    # A record whose opening tag is broken ends up between the others.
    strays = [rest.strip() for rest in between if f"</{tag}>" in rest]
    for rest in strays or [""] * (not problems):
        message = "The XML around the records is broken or cut short."
        problems.append(Problem("file", None, message, text=rest))
    return root


def _parse_xml(text: str) -> Element:
    """Prefixes stay in the names, so that one that was never declared does no harm."""
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    opened: list[Element] = []
    lengths: dict[str, int] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        opened.append(builder.start(tag, attributes))
        check_limit(len(opened), "levels of nesting")

    def declare(name: str, _: bool, value: str | None, *source: object) -> None:
        """An entity with a notation only names a file, such as a finding aid's logo."""
        lengths[name] = len(value or "")
        if lengths[name] > _MAX_ENTITY_LENGTH or re.search("[&<]", value or "<" * (not source[-1])):
            plain = f"a plain text of at most {_MAX_ENTITY_LENGTH} characters, which is the limit"
            raise UnreadableCatalogue(f'its XML entity "{name}" is not {plain}')

    def check_growth() -> None:
        used = re.findall(r"&([^&;]+);", text)
        if sum(lengths.get(name, 0) for name in used) > len(text) + 100_000:
            raise UnreadableCatalogue("its XML entities more than double it, which is the limit")

    parser.buffer_text, parser.CharacterDataHandler = True, builder.data
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(opened.pop().tag)
    parser.EntityDeclHandler, parser.EndDoctypeDeclHandler = declare, check_growth
    # Lets &eacute; through as a skipped entity. No DTD is ever fetched.
    parser.UseForeignDTD(True)
    parser.SkippedEntityHandler = lambda name, _: builder.data(html5.get(f"{name};", f"&{name};"))
    parser.Parse(text.encode("utf-8", "replace"), True)
    return builder.close()


def _as_tree(element: Element, depth: int = 0) -> tuple[str, Any]:
    """An element's name, with its text or a dict of its attributes and children."""
    tag, text = element.tag, element.text or ""
    fields: Any = {k: v for k, v in element.items() if not k.startswith(_IGNORED_ATTRIBUTES)}
    naming = next((name for name in _NAMING_ATTRIBUTES if name in fields), None)
    if naming and _GENERIC_TAG.fullmatch(local_name(tag)):
        tag = fields.pop(naming)
    if fields.get("qualifier", "none") != "none":
        tag = f"{tag}.{fields.pop('qualifier')}"
    elif "date" in tag.lower() and "type" in fields:
        tag = f"{tag} ({fields.pop('type')})"
    children: dict[str, list[Any]] = {}
    for child in element:
        name, value = _as_tree(child, depth + 1)
        if name in _INLINE_TAGS and isinstance(value, str) and depth > 1:
            text += value or " "
        else:
            children.setdefault(name, [fields[name]] if name in fields else []).append(value)
        text += (child.tail or "") if text.strip() or (child.tail or "").strip() else ""
    fields |= {name: each[0] if len(each) == 1 else each for name, each in children.items()}
    return tag, ({"": text} | fields if text.strip() else fields) if fields else text
