"""The only pictures that the server gives out: reductions of a photograph, by its id."""

import hashlib
from typing import Literal
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse, Response

from tdir_app.web.access import Access, CurrentAccess, CurrentArchive
from tdir_core.archive.records.previews import as_jpeg

_CROP_SIDE = 1000

router = APIRouter(tags=["pictures"])


def picture_address(photograph: int, key: str, size: str = "thumbnail") -> str:
    """Relative, so that it holds wherever the page is mounted."""
    return f"pictures/{photograph}/{size}?{urlencode({'archive': key})}"


def for_other_websites(access: Access) -> dict[str, str]:
    """Headers that let a IIIF viewer elsewhere read an answer, if anybody may see it anyway."""
    return {} if access.editor else {"Access-Control-Allow-Origin": "*"}


def _caching(access: Access) -> dict[str, str]:
    """No proxy, and no visitor's browser, may go on showing a photograph once it is restricted."""
    return {"Cache-Control": f"private, {'max-age=600' if access.editor else 'no-cache'}"}


@router.get("/pictures/{photograph_id}/{size}", response_class=FileResponse)
def picture(
    photograph_id: int,
    size: Literal["thumbnail", "preview"],
    request: Request,
    archive: CurrentArchive,
    access: CurrentAccess,
) -> Response:
    """A JPEG of at most 400 or 1,536 pixels a side."""
    file = (archive.preview if size == "preview" else archive.thumbnail)(photograph_id)
    if file is None:
        raise HTTPException(404, "The picture is out of reach.")
    content = hashlib.sha256(file.name.encode()).hexdigest()[:16]
    headers = _caching(access) | for_other_websites(access) | {"ETag": f'"{content}"'}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return FileResponse(file, headers=headers)


@router.get("/pictures/{photograph_id}/lines/{line_id}", response_class=Response)
def line(
    photograph_id: int, line_id: int, archive: CurrentArchive, access: CurrentAccess
) -> Response:
    """A JPEG of one line of the writing on it or on its back, turned to be read."""
    crop = archive.writing.crop(photograph_id, line_id)
    return Response(as_jpeg(crop, _CROP_SIDE), headers=_caching(access), media_type="image/jpeg")
