"""How a date or a count is put into words, the same on the page and on the command line."""

from tdir_core import Photograph, Query
from tdir_core.archive.search.query import Count
from tdir_core.sources.dates import UnreadableDate, to_edtf

_SOURCES = {
    "archivist": "dated by an archivist",
    "catalogue": "from the catalogue",
    "embedded": "from the file's own description",
    "filename": "from the file's name",
    "accepted_estimate": "an estimate that an archivist accepted",
    "estimate": "an estimate: four times in five, the true year is in this range",
}


def date_label(photograph: Photograph) -> str:
    """`1956`, `c. 1950–1959`, `estimated 1948–1961`: an estimate always says that it is one."""
    if photograph.rejected:
        return "estimate rejected"
    if photograph.year_from is None or photograph.year_to is None:
        return "not dated yet"
    years = "–".join(map(str, dict.fromkeys((photograph.year_from, photograph.year_to))))
    if photograph.date_source == "accepted_estimate":
        return f"accepted estimate {years}"
    if photograph.estimated:
        return f"estimated {years}"
    if photograph.date_source == "archivist":
        years = day_or_month(photograph).rstrip("~") or years
    return f"c. {years}" if photograph.approximate else years


def date_source_label(photograph: Photograph) -> str:
    if photograph.rejected:
        return "undated: an archivist turned the model's estimate down"
    return _SOURCES[photograph.date_source]


def day_or_month(photograph: Photograph) -> str:
    """`1949-06-12` or `1949-06~`, if the known date was written that closely; else empty."""
    if photograph.estimated or photograph.year_from != photograph.year_to:
        return ""
    try:
        written = to_edtf(photograph.date_text) or ""
    except UnreadableDate:  # it took the rest of its column to read it
        return ""
    return written if written.startswith(f"{photograph.year_from}-") else ""


def count_label(query: Query, count: Count) -> str:
    """A count that rests on a model always says so."""
    total = count.total if count.in_period is None else count.in_period
    said = f"{'' if count.complete else 'At least '}{total:,} photograph{'s' * (total != 1)}"
    if total < count.total:
        said += " from that time"
    if query.is_judged:
        verb = "closely resemble{} it" if query.like and not query.same_place else "fit{}"
        verb = "may show that place" if query.same_place else verb
        said += f" {verb.format('s' * (total == 1))}, by the model’s judgement"
    if total < count.total:
        said += f", and {count.total - total:,} from nearby years"
    return f"{said}."


def withheld_note(restricted: int, backs: int) -> str:
    """Empty for none."""
    counts = {"restricted photograph": restricted, "back": backs}
    parts = [f"{count:,} {what}{'s' * (count != 1)}" for what, count in counts.items() if count]
    were = "was" if restricted + backs == 1 else "were"
    return f"{' and '.join(parts)} {were} left out." if parts else ""
