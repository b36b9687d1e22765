"""The questions, and the picture of a restricted photograph that has left the archive."""

from collections.abc import Sized
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, HTMLResponse

from tdir_app.page.shared.markup import Render
from tdir_app.web.access import CurrentArchive

_EXAMPLES = 3  # of the photographs that have a wording

router = APIRouter(prefix="/held-back", default_response_class=HTMLResponse)


@router.get("/questions")
def questions(archive: CurrentArchive, render: Render, count: Annotated[int, Query(ge=1)]) -> str:
    """The first `count` of each kind."""
    found = archive.held_back
    wordings, comparisons, backs = found.wordings(), found.comparisons(), found.unpaired_backs()
    unanswered = [each for each in wordings if each.is_open is None]
    kinds: dict[str, Sized] = {
        "wordings": unanswered,
        "answered": wordings[len(unanswered) :],
        "replacing": [each for each in comparisons if each.kind == "replaces"],
        "resembling": [each for each in comparisons if each.kind == "resembles"],
        "backs": backs,
    }
    examples = {each.text: found.worded(each.text, _EXAMPLES) for each in unanswered[:count]}
    ids = [*backs[:count], *(each for some in examples.values() for each in some)]
    ids += [each for pair in comparisons for each in (pair.photograph_id, pair.other_id)]
    return render(
        "held_back/questions.html",
        **kinds,
        count=count,
        more=any(len(each) > count for each in kinds.values()),
        examples=examples,
        photographs={each.id: each for each in archive.photographs(ids)},
        unscreened=archive.restrictions.count_unscreened(),
    )


@router.get("/removed/{photograph_id}")
def removed(archive: CurrentArchive, photograph_id: int) -> FileResponse:
    return FileResponse(archive.held_back.removed_thumbnail(photograph_id))
