"""Everything that changes an archive. The page's own scripts call these same routes."""

from fastapi import APIRouter

from tdir_app.api.editing import decisions, lists, teaching
from tdir_app.web.desk import Desk


def routes(desk: Desk) -> APIRouter:
    """None of them exists on a visitor's desk."""
    router = APIRouter(prefix="/api")
    if desk.editor:
        for module in (decisions, lists, teaching):
            router.include_router(module.routes(desk))
    return router
