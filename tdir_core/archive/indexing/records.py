"""Make a photograph's record from its catalogue row, its own metadata and its name."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from datetime import date

from tdir_core.sources.catalogues import Row
from tdir_core.sources.dates import UnreadableDate, YearRange, read_date
from tdir_core.sources.embedded import Embedded

_FIRST_PHOTOGRAPH = 1826
_YEARS_IN_NAME = re.compile(r"(?<![^\W_])(\d{4})(?:\s*[-–]\s*(\d{4})|(s)|[01]\d[0-3]\d)?(?![^\W_])")
_COUNTER = re.compile(r"(?i)(?<![a-z])(img|dsc[a-z]?|pict?|scan|image|no|nr)[ _.-]*\d+")


@dataclass(frozen=True)
class Listing:
    """A photograph's place in the catalogue."""

    row: Row
    item: str | None = None
    is_back: bool = False


@dataclass(frozen=True)
class Record:
    """A row of the table `records`."""

    title: str
    date_text: str
    year_from: int | None
    year_to: int | None
    approximate: bool
    date_source: str | None
    creator: str
    collection: str
    institution: str
    rights: str
    record_url: str
    item: str | None
    is_back: bool
    restricted: bool
    fields: str


_COLUMNS = ", ".join(each.name for each in fields(Record))
_PLACES = ", ".join(f"?{n + 2}" for n in range(len(fields(Record))))
_UPSERT = (
    f"INSERT INTO records (photograph_id, {_COLUMNS}) VALUES (?1, {_PLACES}) "
    f"ON CONFLICT (photograph_id) DO UPDATE SET ({_COLUMNS}) = ({_PLACES}) "
    f"WHERE ({_COLUMNS}) IS NOT ({_PLACES})"
)


def make_record(listing: Listing | None, embedded: Embedded, dated_name: str = "") -> Record:
    """The catalogue has the last word. `dated_name` is a path to take years from, failing all."""
    listing = listing or Listing(Row(0))
    row = listing.row
    dates = _dates(row, embedded, dated_name)
    source, text, years = next(dates, (None, row.date or embedded.date, YearRange(None, None)))
    extra = {"description": embedded.description, "keywords": embedded.keywords}
    return Record(
        title=row.title or embedded.title,
        date_text=text,
        year_from=years.year_from,
        year_to=years.year_to,
        approximate=years.approximate,
        date_source=source,
        creator=row.creator or embedded.creator,
        collection=row.collection,
        institution=row.institution or embedded.institution,
        rights=row.rights or embedded.rights,
        record_url=row.record_url,
        item=listing.item,
        is_back=listing.is_back,
        restricted=row.restricted,
        fields=json.dumps(row.fields or {k: v for k, v in extra.items() if v}, ensure_ascii=False),
    )


def write_record(db: sqlite3.Connection, photograph_id: int, record: Record) -> bool:
    """Whether that changed anything."""
    return db.execute(_UPSERT, (photograph_id, *astuple(record))).rowcount > 0


def years_in_name(path: str) -> tuple[str, YearRange] | None:
    """The year, range or decade in the file's name, else in the nearest folder's that has one."""
    for name in reversed(path.split("/")):
        found = {}
        for match in _YEARS_IN_NAME.finditer(_COUNTER.sub(" ", name)):
            first = int(match[1])
            last = int(match[2]) if match[2] else first + 9 * bool(match[3])
            if _FIRST_PHOTOGRAPH <= first <= min(last, date.today().year) and last < 2100:
                found[YearRange(first, last)] = match[0]
        if len(found) == 1:
            years, text = found.popitem()
            return text, years
    return None


def _dates(row: Row, embedded: Embedded, dated_name: str) -> Iterator[tuple[str, str, YearRange]]:
    """(source, text, years) in the order of trust."""
    accepted = row.estimate if row.estimate_accepted else _years(embedded.accepted_estimate)
    # An accepted estimate was made within the catalogue's open-ended date, and says more.
    if row.years and (row.years.closed or not accepted):
        yield "catalogue", row.date, row.years
    if (years := _years(embedded.date)) and (years.closed or not accepted):
        yield "embedded", embedded.date, years
    if accepted:
        yield "accepted_estimate", row.date, accepted
    if dated_name and (named := years_in_name(dated_name)):
        yield "filename", *named


def _years(text: str) -> YearRange | None:
    with suppress(UnreadableDate):
        return read_date(text) if text else None
    return None
