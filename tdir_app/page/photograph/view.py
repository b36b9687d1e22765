"""A photograph's own view, which any card or point on the page opens."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from tdir_app.page.photograph.sides import writing_of
from tdir_app.page.shared.markup import render
from tdir_app.web.access import Access
from tdir_core import Match, Photograph

_SIMILAR = 8
_SOME_IDS = r"^[0-9]{1,17}(,[0-9]{1,17}){0,1999}$"


def routes(access: Access) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/photograph/{photograph_id}", response_class=HTMLResponse)
    def view(photograph_id: int, request: Request) -> str:
        archive = access.archive(request)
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
            key=access.key(request),
            editor=access.editor,
        )

    @router.get("/cells", response_class=HTMLResponse)
    def cells(request: Request, ids: Annotated[str, Query(pattern=_SOME_IDS)]) -> str:
        """What a grid shows of these photographs."""
        photographs = access.archive(request).photographs(map(int, ids.split(",")))
        key, editor = access.key(request), access.editor
        return render("shared/cells.html", photographs=photographs, key=key, editor=editor)

    return router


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
