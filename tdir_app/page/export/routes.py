"""The dialog that any Export button opens."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from tdir_app.page.shared.markup import render
from tdir_app.web.access import Access


def routes(access: Access) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/export-dialog", response_class=HTMLResponse)
    def dialog(request: Request) -> str:
        catalogued = access.editor and bool(access.archive(request).catalogue_header())
        return render("export/dialog.html", editor=access.editor, catalogued=catalogued)

    return router
