"""What the page says of models: those that it has yet to download, and the one on its way."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from tdir_app.page.shared.markup import Render
from tdir_app.web.access import CurrentArchive
from tdir_core.progress import write_size
from tdir_core.vision import DETECTOR, current_download, size_to_download

router = APIRouter()


@router.get("/downloads")
def downloads(archive: CurrentArchive, render: Render) -> HTMLResponse:
    encoder = archive.encoder.identity
    models = {
        "to read new pictures and free words": (encoder.name, encoder.revision),
        "to find objects in new pictures": DETECTOR,
    }
    sizes = {purpose: size_to_download(*model) for purpose, model in models.items()}
    page = render(
        "shell/downloads.html",
        download=current_download(),
        ahead={purpose: size for purpose, size in sizes.items() if size},
        write_size=write_size,
    )
    return HTMLResponse(page.strip(), headers={"Cache-Control": "no-store"})
