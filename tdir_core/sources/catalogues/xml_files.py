"""Flat XML and Dublin Core, turned into the nested data that JSON gives."""

import re
from collections import Counter
from html.entities import html5
from typing import Any
from xml.parsers import expat

from tdir_core.sources.catalogues.limits import MAX_ENTITY_LENGTH, MAX_NESTING, check_limit
from tdir_core.sources.catalogues.records import Problem, UnreadableCatalogue
from tdir_core.sources.catalogues.table import Table
from tdir_core.sources.catalogues.trees import table_of_tree

# Exports that were made by joining strings leave these in.
_SLIPS = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|(&(?!#?\w+;))|[\x01-\x08\x0b\x0c\x0e-\x1f]", re.S
)
_NAMING_ATTRIBUTES = ("name", "key", "element", "label")
_GENERIC_TAGS = {
    "field",
    "column",
    "col",
    "cell",
    "property",
    "attribute",
    "dcvalue",
    "meta",
    "str",
}
_INLINE_TAGS = {"b", "i", "u", "em", "strong", "emph", "span", "br", "lb", "p", "sup", "sub", "hi"}
_IGNORED_ATTRIBUTES = ("xmlns", "xml:", "xsi:", "rdf:datatype")
_MAX_EXPANSION = 2


def read_xml(text: str, encoding: str) -> Table:
    if re.match(r"\s*(<!doctype html|<html)", text, re.IGNORECASE):
        raise UnreadableCatalogue("it is a web page; save its table as CSV or XLSX")
    if re.search("<(Workbook|FMPXMLRESULT)\\b", text[:2000]):
        raise UnreadableCatalogue("it is an Excel 2003 or FileMaker XML table; save it as XLSX")
    text = _SLIPS.sub(lambda slip: slip[1] or ("&amp;" if slip[2] else " "), text.lstrip())
    problems: list[Problem] = []
    try:
        tree = _Builder().parse(text)
    except expat.ExpatError as error:
        tree = _salvage(text, problems)
        if tree is None:
            raise UnreadableCatalogue(f"it is not well-formed XML: {error}") from None
    return table_of_tree(tree, f"XML ({encoding})", problems)


def _salvage(text: str, problems: list[Problem]) -> list[Any] | None:
    """Reads a broken file a record at a time, taking for a record the outermost repeated tag."""
    counts = Counter(re.findall(r"<([^\W\d][\w:.-]*)", text))
    most = max(counts.values(), default=0)
    tag = next((tag for tag, count in counts.items() if count > 1 and 20 * count > most), None)
    if tag is None:
        return None
    records: list[Any] = []
    for number, piece in enumerate(re.split(rf"(?=<{re.escape(tag)}[\s>/])", text)[1:], 1):
        record, closing, _ = piece.partition(f"</{tag}>")
        try:
            records.append(_Builder().parse(record + closing))
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            problems.append(
                Problem("row", number, f"its XML is broken ({cause}); it was left out.")
            )
            records.append(None)
    if 2 * sum(isinstance(record, dict) for record in records) < len(records):
        return None
    if not problems:
        problems.append(Problem("file", None, "The XML around the records is broken or cut short."))
    return records


class _Builder:
    """An element becomes its text, or a dict of its attributes and children."""

    def __init__(self) -> None:
        self.open: list[tuple[str, dict[str, Any], list[str]]] = [("", {}, [])]
        self.room = 0

    def parse(self, text: str) -> Any:
        self.room = _MAX_EXPANSION * len(text) + 100_000
        parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._entity
        # Lets &eacute; through as a skipped entity. No DTD is ever fetched.
        parser.UseForeignDTD(True)
        parser.SkippedEntityHandler = lambda name, _: self._text(html5.get(f"{name};", f"&{name};"))
        parser.Parse(text.encode("utf-8", "replace"), True)
        return next(iter(self.open[0][1].values()))

    def _entity(self, name: str, _: bool, value: str | None, *source: object) -> None:
        if value is None or len(value) > MAX_ENTITY_LENGTH or "&" in value or "<" in value:
            raise UnreadableCatalogue(
                f'its XML entity "{name}" is not a plain text of at most {MAX_ENTITY_LENGTH} '
                "characters, which is the limit"
            )

    def _spend(self, characters: int) -> None:
        self.room -= characters
        if self.room < 0:
            raise UnreadableCatalogue("its XML entities more than double it, which is the limit")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        check_limit(len(self.open), MAX_NESTING, "levels of nesting")
        self._spend(sum(map(len, attributes.values())))
        fields = {k: v for k, v in attributes.items() if not k.startswith(_IGNORED_ATTRIBUTES)}
        naming = next((name for name in _NAMING_ATTRIBUTES if name in fields), None)
        if naming and tag.rpartition(":")[2].lower() in _GENERIC_TAGS:
            tag = fields.pop(naming)
        if fields.get("qualifier", "none") != "none":
            tag = f"{tag}.{fields.pop('qualifier')}"
        elif "date" in tag.lower() and "type" in fields:
            tag = f"{tag} ({fields.pop('type')})"
        self.open.append((tag, fields, []))

    def _text(self, text: str) -> None:
        self._spend(len(text))
        self.open[-1][2].append(text)

    def _end(self, _: str) -> None:
        tag, fields, pieces = self.open.pop()
        text = "".join(pieces)
        _, siblings, parent_text = self.open[-1]
        if tag in _INLINE_TAGS and not fields and len(self.open) > 3:
            parent_text.append(text or " ")
            return
        value = ({"": text} | fields if text.strip() else fields) if fields else text
        if tag not in siblings:
            siblings[tag] = value
        elif isinstance(siblings[tag], list):
            siblings[tag].append(value)
        else:
            siblings[tag] = [siblings[tag], value]
