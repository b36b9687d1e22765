"""Parses JSON and XML. What is broken is refused with its line: mending it could lose text."""

import json
import re
import sys
from html.entities import html5
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tdir_core.sources.catalogues.records import UnreadableCatalogue, check_limit

# Numbers stay as they were written: an id keeps its digits.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)

_XML_SLIPS = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<!ENTITY\s+(?P<declared>\S+)"
    r"|&(?!#\w+;)(?P<entity>[\w.-]+;|)|(?P<control>[\x01-\x08\x0b\x0c\x0e-\x1f])",
    re.S,
)
_MAX_ENTITY_LENGTH = 200


def parse_json(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        check_limit(sys.getrecursionlimit(), "levels of nesting")
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableCatalogue(f"it is not valid JSON at {place}: {error.msg}") from None


def parse_xml(text: str) -> Element:
    """Opens nothing external. Prefixes stay in the names, so an undeclared one does no harm."""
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
    try:
        parser.Parse(_escaped(text.lstrip()).encode("utf-8", "replace"), True)
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, text.index("<"))
        cause = expat.ErrorString(error.code)
        raise UnreadableCatalogue(f"it is not well-formed XML at line {line}: {cause}") from None
    return builder.close()


def _escaped(text: str) -> str:
    """Exports made by joining strings have a bare &, HTML's &eacute; and control characters."""
    declared = {"amp;", "lt;", "gt;", "quot;", "apos;"}

    def escape(slip: re.Match[str]) -> str:
        if slip["declared"]:
            declared.add(f"{slip['declared']};")
        if slip["entity"] is None or slip["entity"] in declared:
            return " " if slip["control"] else slip[0]
        return "".join(f"&#{ord(letter)};" for letter in html5.get(slip["entity"], slip[0]))

    return _XML_SLIPS.sub(escape, text)
