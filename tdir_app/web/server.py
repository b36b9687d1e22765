"""The web application, and running it."""

import logging
import webbrowser
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from tdir_app.page.blocks import mount_page
from tdir_app.web import pictures
from tdir_app.web.desk import Desk
from tdir_app.web.library import Library
from tdir_core import NotFound, TdirError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    archive: Path | None = None  # None is the demo
    host: str = "127.0.0.1"
    port: int = 7860
    public: bool = False
    public_fields: tuple[str, ...] = ()
    device: str = "auto"


def create_app(settings: Settings) -> FastAPI:
    library = Library(settings.archive, settings.device)
    return _site(Desk(library, not settings.public, settings.public_fields))


def serve(settings: Settings, *, open_browser: bool = False) -> None:
    app = create_app(settings)
    address = f"http://{settings.host}:{settings.port}/"
    _log.info("TDIR is at %s", address)
    if open_browser:
        webbrowser.open(address)
    uvicorn.run(app, host=settings.host, port=settings.port, log_level="warning")


def _site(desk: Desk) -> FastAPI:
    """The page, its pictures and the API, as one desk sees them."""
    app = FastAPI(title="TDIR", docs_url=None, redoc_url=None)

    @app.exception_handler(TdirError)
    def refuse(request: Request, error: TdirError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 404 if isinstance(error, NotFound) else 400)

    app.include_router(pictures.routes(desk))
    mount_page(app, desk, max_file_size=2**30)
    return app
