"""The columns of an export: the catalogue's own, then TDIR's, which the catalogue reader knows."""

from collections import defaultdict
from collections.abc import Sequence

from tdir_app.exports.request import ExportRequest
from tdir_app.wording import day_or_month
from tdir_core import Photograph
from tdir_core.sources.dates import YearRange, iso_as_text

Cells = dict[str, str | int]

_PREFIX = "tdir_"
_ALWAYS = ("file", "date", "year_from", "year_to", "year", "date_source", "date_model")
# Added only where no column of the catalogue says the same
_IF_NEWS = ("date_text", "title", "creator", "collection", "institution", "rights", "record_url")


def edtf(photograph: Photograph) -> str:
    """The date that stands. An estimate is marked approximate, as the range is not certain."""
    if photograph.year_from is None and photograph.year_to is None:
        return ""
    if photograph.date_source == "archivist" and (day := day_or_month(photograph)):
        return iso_as_text(day)
    approximate = photograph.approximate or photograph.estimated
    return YearRange(photograph.year_from, photograph.year_to, approximate).edtf()


def header_of(request: ExportRequest) -> list[str]:
    photographs = request.photographs
    used = dict.fromkeys(name for photograph in photographs for name in photograph.fields)
    # Records keep only their filled cells; the order and the empty columns are the catalogue's.
    remembered = request.archive.catalogue_header(each.id for each in photographs)
    whole = request.archive.public_fields is None and any(name in used for name in remembered)
    original = dict.fromkeys(name for name in remembered if whole or name in used) | used
    ours = [*_ALWAYS]
    ours += [name for name in (*_IF_NEWS, "address") if any(_is_news(p, name) for p in photographs)]
    ours += ["restricted"] * any(photograph.restricted for photograph in photographs)
    ours += ["text", "written_date"]
    ours += ["edited"] * (
        request.archive.public_fields is None and any(p.edited for p in photographs)
    )
    ours += ["back"] * any(photograph.back_id for photograph in photographs)
    return [name for name in original if not name.startswith(_PREFIX)] + [
        _PREFIX + name for name in ours
    ]


def cells_of(photograph: Photograph) -> Cells:
    """Its cells that are not empty. Those of an earlier export are replaced."""
    date = edtf(photograph)
    ours: dict[str, str | int | None] = {
        **{name: getattr(photograph, name) for name in (*_IF_NEWS, "address")},
        "file": photograph.file,
        "date": date,
        "year_from": photograph.year_from,
        "year_to": photograph.year_to,
        "year": photograph.year,
        "date_source": "rejected_estimate"
        if photograph.rejected
        else date and photograph.date_source,
        "date_model": photograph.head,
        "restricted": "yes" if photograph.restricted else "no",
    }
    return {**_original(photograph), **{_PREFIX + name: v for name, v in ours.items() if v}}


def writing_cells(request: ExportRequest) -> dict[int, Cells]:
    """By photograph: what is written on it and on its back, and that back's file."""
    archive, photographs = request.archive, request.photographs
    ids = [photograph.id for photograph in photographs]
    cells: dict[int, Cells] = defaultdict(dict)
    for each, lines in archive.writing.lines(ids).items():
        cells[each][f"{_PREFIX}text"] = " | ".join(line.text for line in lines)
    for each, written in archive.writing.dates(ids).items():
        cells[each][f"{_PREFIX}written_date"] = written.edtf
    backs = archive.photographs(each.back_id for each in photographs if each.back_id)
    files = {back.id: back.file for back in backs}
    for photograph in photographs:
        if photograph.back_id in files:
            cells[photograph.id][f"{_PREFIX}back"] = files[photograph.back_id]
    return cells


def without_backs(photographs: Sequence[Photograph]) -> list[Photograph]:
    """A pair is one row, its front's. A back that is here without its front keeps its own."""
    fronts = {each.item for each in photographs if each.item and not each.is_back}
    return [each for each in photographs if not (each.is_back and each.item in fronts)]


def _original(photograph: Photograph) -> dict[str, str]:
    return {name: text for name, text in photograph.fields.items() if not name.startswith(_PREFIX)}


def _is_news(photograph: Photograph, name: str) -> bool:
    value = getattr(photograph, name)
    return bool(value) and value not in _original(photograph).values()
