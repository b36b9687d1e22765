"""Everything that changes an archive. The page's own scripts call these same routes."""

from fastapi import APIRouter

from tdir_app.api.editing import decisions, lists, restrictions, teaching, writing
from tdir_app.web.access import Access


def routes(access: Access) -> APIRouter:
    """None of them exists on a visitor's site."""
    router = APIRouter(prefix="/api")
    if access.editor:
        for module in (decisions, lists, restrictions, teaching, writing):
            router.include_router(module.routes(access))
    return router
