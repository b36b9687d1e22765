"""Sheets for the importers of AtoM, ArchivesSpace, Omeka S and Tropy, with a row for each item."""

import html
import posixpath
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest

from tdir_app.exports.items import Item, StatedDate, items_of, listed
from tdir_app.exports.request import ExportRequest
from tdir_app.exports.tables import write_table
from tdir_core import Photograph

Cells = dict[str, str]

ATOM_EVENTS = ("eventDates", "eventStartDates", "eventEndDates", "eventActors", "eventTypes")
_CLOSED = "Restricted"
_SUBJECTS = 10  # as many as ArchivesSpace reads
_DC, _TERMS = "http://purl.org/dc/elements/1.1/", "http://purl.org/dc/terms/"
_TROPY = "https://tropy.org/v1/tropy#"


def write_atom(request: ExportRequest) -> None:
    """The columns of the ISAD(G) template for archival descriptions."""

    def cells(item: Item, identifier: str) -> Cells:
        front = item.front
        address = _address(request, front)
        return {
            "legacyId": front.fields.get("legacyId") or str(front.id),
            "parentId": "",
            "qubitParentSlug": request.parent,
            "identifier": identifier,
            "title": front.title,
            "levelOfDescription": "Item",
            "repository": front.institution,
            "scopeAndContent": front.description,
            "accessConditions": _CLOSED * item.restricted,
            "reproductionConditions": front.rights,
            "digitalObjectPath": "" if address else front.file,
            "digitalObjectURI": address,
            "generalNote": f"Series: {front.series}" if front.series else "",
            "subjectAccessPoints": "|".join(listed(front.keywords)),
            "placeAccessPoints": "|".join(listed(front.place)),
            "archivistNote": _note_with_scans(item).replace("|", "/"),  # a bar would part it
            "publicationStatus": "Draft" * item.restricted,  # else the site's own default
            **atom_events({}, item.date, listed(front.creator)),
            "culture": front.fields.get("culture", ""),
        }

    _write(request, cells)


def atom_events(
    cells: Mapping[str, str], date: StatedDate | None, creators: Sequence[str] | None
) -> Cells:
    """AtoM's lists of events, with a new date or new creators. Other events stay as they are.

    The lists run side by side. Each creator is an event of creation, and the first has the date.
    """
    columns = [*dict.fromkeys([*ATOM_EVENTS, *(name for name in cells if name[:5] == "event")])]
    lists = (cells[name].split("|") if cells.get(name) else [] for name in columns)
    events = [dict(zip(columns, each, strict=True)) for each in zip_longest(*lists, fillvalue="")]
    made = [each for each in events if each["eventTypes"].lower() in ("", "null", "creation")]
    for _ in range(max(len(creators or ()), bool(date and date.text)) - len(made)):
        made.append({"eventTypes": "Creation"})
        events.append(made[-1])
    for place, event in enumerate(made):
        if date is not None:
            given = StatedDate() if place else date
            event.update(eventDates=given.text.replace("|", ","))
            event.update(eventStartDates=given.start, eventEndDates=given.end)
        if creators is not None:
            name = creators[place] if place < len(creators) else ""
            if name != event.get("eventActors"):  # a biography belongs to the name beside it
                event.update(eventActors=name, eventActorHistories="")
    values = {name: [event.get(name) or "NULL" for event in events] for name in columns}
    return {name: "|".join(each) * (set(each) != {"NULL"}) for name, each in values.items()}


def write_archivesspace(request: ExportRequest) -> None:
    """The template for loading archival objects into a resource from a spreadsheet."""

    def cells(item: Item, identifier: str) -> Cells:
        front, date = item.front, item.date
        single = date.start and date.start == date.end
        by_uri = request.parent.startswith("/repositories/")
        row = {
            "ArchivesSpace field code": "",  # it marks the header, and is empty in every row
            "ead": "" if by_uri else request.parent,
            "res_uri": request.parent if by_uri else "",
            "title": _as_mixed_content(front.title or identifier),  # required, without a date
            "unit_id": identifier,
            "hierarchy": "1",
            "level": "Item",
            "publish": "FALSE" * item.restricted,
            "restrictions_flag": str(item.restricted).upper(),
            "processing_note": _note_with_scans(item),
            "dates_label": "creation" * bool(date.text),
            "begin": date.start,
            "end": "" if single else date.end,
            "date_type": ("single" if single else "inclusive") * bool(date.text),
            "expression": date.text,
            "date_certainty": date.certainty,
            "digital_object_title": _as_mixed_content(front.title or identifier),
            # Not rep_file_uri, which is published whatever the row says.
            "nonrep_file_uri": _address(request, front) or front.file,
            "n_scopecontent": _as_mixed_content(front.description),
            "n_userestrict": _as_mixed_content(front.rights),
            "n_arrangement": _as_mixed_content(f"Series: {front.series}" * bool(front.series)),
        }
        for number, name in enumerate(listed(front.creator), 1):
            row[f"people_agent_header_{number}"] = name
            row[f"people_agent_role_{number}"] = "creator"
        subjects = [(place, "geographic") for place in listed(front.place)]
        subjects += [(word, "topical") for word in listed(front.keywords)]
        for number, (term, kind) in enumerate(subjects[:_SUBJECTS], 1):
            row |= {f"subject_{number}_term": term, f"subject_{number}_type": kind}
        if further := "; ".join(term for term, _ in subjects[_SUBJECTS:]):
            row["n_odd"] = _as_mixed_content(f"Further subjects: {further}")
        return row

    _write(request, cells)


def write_omeka(request: ExportRequest) -> None:
    """For the module CSV Import, which maps the columns that are named after a property."""

    def cells(item: Item, identifier: str) -> Cells:
        front = item.front
        return {
            "dcterms:identifier": identifier,
            "dcterms:title": front.title,
            "dcterms:description": front.description,
            "dcterms:date": item.date.text,
            "dcterms:creator": "|".join(listed(front.creator)),
            "dcterms:spatial": "|".join(listed(front.place)),
            "dcterms:subject": "|".join(listed(front.keywords)),
            "dcterms:isPartOf": "|".join(filter(None, (front.collection, front.series))),
            "dcterms:publisher": front.institution,
            "dcterms:rights": front.rights,
            "Note": item.note,
            "Visibility": "private" if item.restricted else "public",
            "File": "|".join(_address(request, scan) or scan.file for scan in item.scans),
        }

    _write(request, cells)


def write_tropy(request: ExportRequest) -> None:
    """For the CSV plugin: an item's properties, then a path and a note for each of its scans."""

    def cells(item: Item, identifier: str) -> Cells:
        front = item.front
        row = {
            f"{_DC}type": "Photograph",  # first, as a row that begins with # is passed over
            f"{_DC}title": front.title,
            f"{_DC}description": front.description,
            f"{_DC}date": item.date.text,
            f"{_DC}creator": front.creator,
            f"{_DC}coverage": front.place,
            f"{_DC}subject": front.keywords,
            f"{_DC}source": front.institution,
            f"{_TROPY}collection": front.collection,
            f"{_TERMS}isPartOf": front.series,
            f"{_DC}identifier": identifier,
            f"{_DC}rights": front.rights,
            f"{_TERMS}accessRights": _CLOSED * item.restricted,
        }
        for place, scan in enumerate(item.scans):
            path = request.archive.original(scan.id, fetch=False)
            row[f"{_TROPY}path {place}"] = str(path or scan.address or scan.file)
            row[f"{_TROPY}note {place}"] = "" if place else html.escape(item.note, quote=False)
        return row

    _write(request, cells, heading=lambda name: name.split()[0])


def _write(
    request: ExportRequest,
    cells: Callable[[Item, str], Cells],
    heading: Callable[[str], str] = str,
) -> None:
    sources = request.archive.sources
    reference = {
        photograph_id: row.record_id
        for catalogue in sources.catalogues()
        for photograph_id, row in sources.rows(catalogue.id).items()
        if row.record_id
    }
    rows = [
        cells(item, reference.get(item.front.id) or posixpath.splitext(item.front.file)[0])
        for item in items_of(request.archive, request)
    ]
    header = list(dict.fromkeys(name for row in rows for name in row))
    lines = ([row.get(name, "") for name in header] for row in rows)
    # Tropy and ArchivesSpace would take a byte-order mark for a part of the first column's name.
    write_table(request.destination, [[*map(heading, header)], *lines], for_excel=False)


def _address(request: ExportRequest, scan: Photograph) -> str:
    return scan.address or (request.published(scan.file) if request.base_url else "")


def _note_with_scans(item: Item) -> str:
    """For systems whose sheet has room for one file."""
    others = ", ".join(scan.file for scan in item.scans[1:])
    return f"{item.note} Also scanned as {others}.".strip() if others else item.note


def _as_mixed_content(text: str) -> str:
    """ArchivesSpace reads a title or a note with angle brackets as EAD markup."""
    return html.escape(text, quote=False) if "<" in text else text
