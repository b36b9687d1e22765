"""The tab Held back: what TDIR hides from visitors because it cannot tell, for an editor to say."""

from collections.abc import Sized
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse, HTMLResponse

from tdir_app.page.shared.markup import render
from tdir_app.web.access import Access, computers_user

_EXAMPLES = 3  # of the photographs that have a wording


def routes(access: Access) -> APIRouter:
    router = APIRouter(prefix="/held-back", default_response_class=HTMLResponse)

    @router.get("/questions")
    def questions(request: Request, count: Annotated[int, Query(ge=1)]) -> str:
        """The first `count` of each kind."""
        archive, user = access.archive(request), access.user(request)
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
            key=access.key(request),
            user=user or computers_user(),
            signed_in=bool(user),
        )

    @router.get("/removed/{photograph_id}")
    def removed(request: Request, photograph_id: int) -> FileResponse:
        return FileResponse(access.archive(request).held_back.removed_thumbnail(photograph_id))

    @router.get("/count")
    def count(request: Request) -> str:
        questions = access.archive(request).held_back.count_questions()
        return render("shell/question_count.html", questions=questions)

    return router
