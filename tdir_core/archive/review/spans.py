"""The years that an archivist gives for a whole folder or series, as they are typed and listed."""

from dataclasses import dataclass
from typing import Literal

from tdir_core.archive.dating import CIRCA_YEARS, read_spans, set_span
from tdir_core.archive.review.decisions import read_typed_date
from tdir_core.archive.store import Store

SpanKind = Literal["folder", "collection"]


@dataclass(frozen=True)
class Span:
    kind: str  # folder or collection
    name: str  # the top folder's is empty
    year_from: int | None
    year_to: int | None


def list_spans(store: Store) -> list[Span]:
    return [Span(*part, *years) for part, years in read_spans(store).items()]


def give_span(store: Store, kind: SpanKind, name: str, date_text: str) -> int:
    """Narrow these photographs' estimates to any date text. Returns how many it covers."""
    years = read_typed_date(date_text).widened(CIRCA_YEARS)
    return set_span(store, kind, name, years.year_from, years.year_to)


def remove_span(store: Store, kind: SpanKind, name: str) -> int:
    return set_span(store, kind, name, None, None)
