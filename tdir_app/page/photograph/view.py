"""A photograph's own view, which any card or point on the page opens."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from tdir_app.page.photograph.sides import writing_of
from tdir_app.page.shared.markup import Render
from tdir_app.web.access import CurrentArchive
from tdir_core import Match, Photograph

_SIMILAR = 8

router = APIRouter(default_response_class=HTMLResponse)
for_editors = APIRouter(default_response_class=HTMLResponse)


@router.get("/photograph/{photograph_id}")
def view(photograph_id: int, archive: CurrentArchive, render: Render) -> str:
    photograph = archive.photograph(photograph_id)
    scans = [Match(scan, 0) for scan in archive.other_scans(photograph)]
    return render(
        "photograph/view.html",
        photograph=photograph,
        objects=archive.objects(photograph_id),
        copies=len(archive.copies.of(photograph_id)) - 1,
        facts=_facts(photograph),
        writing=writing_of(archive, photograph),
        rows=[
            ("Other scans of this record", scans),
            ("Similar", archive.similar(photograph_id, _SIMILAR)),
        ],
    )


@for_editors.get("/photograph/{photograph_id}/actions")
def actions(photograph_id: int, archive: CurrentArchive, render: Render) -> str:
    return render(
        "photograph/actions.html",
        photograph=archive.photograph(photograph_id),
        history=archive.review.history(photograph_id),
        lists=archive.lists.holding(photograph_id),
        restriction=archive.restrictions.reason(photograph_id),
        back=archive.held_back.back_choice(photograph_id),
        places=archive.sources.places(photograph_id),
        is_demo=archive.is_demo,
    )


def _facts(photograph: Photograph) -> list[tuple[str, str]]:
    """What TDIR understands first, then every other column of the catalogue."""
    understood = {
        "Date as written": photograph.date_text,
        "Creator": photograph.creator,
        "Held by": photograph.institution,
        "Collection": photograph.collection,
        "Rights": photograph.rights or "Not stated",
        "Record": photograph.record_url,
        "File": photograph.file,
        "Size": f"{photograph.width:,} × {photograph.height:,} pixels",
        "Condition": "The file is damaged; part of it was read." if photograph.damaged else "",
        "Missing": "The file was not there at the last indexing." if photograph.missing else "",
    }
    said = {photograph.title, *understood.values()}
    others = [(name, text) for name, text in photograph.fields.items() if text not in said]
    return [*understood.items(), *others]
