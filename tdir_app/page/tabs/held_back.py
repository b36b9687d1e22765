"""The tab Held back: what TDIR hides from visitors because it cannot tell, for an editor to say."""

from collections.abc import Sized
from typing import Annotated

import gradio as gr
from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse, HTMLResponse

from tdir_app.page.markup import bare_html, render
from tdir_app.page.modules import module_call
from tdir_app.page.tabs import Page, Tab
from tdir_app.web.access import Access, computers_user

_EXAMPLES = 3  # of the photographs that have a wording


def build(page: Page, tab: gr.Tab) -> None:
    bare_html(value='<div id="held-back-view"></div>')
    tab.select(None, js=module_call("held_back.js", "show"))


def routes(access: Access) -> APIRouter:
    router = APIRouter(prefix="/held-back", default_response_class=HTMLResponse)

    @router.get("/questions")
    def questions(request: Request, count: Annotated[int, Query(ge=1)]) -> str:
        """The first `count` of each kind."""
        archive, user = access.archive(request), access.user(request)
        found = archive.restrictions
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
            "held_back.html",
            **kinds,
            count=count,
            more=any(len(each) > count for each in kinds.values()),
            examples=examples,
            photographs={each.id: each for each in archive.photographs(ids)},
            unscreened=found.count_unscreened(),
            key=access.key(request),
            user=user or computers_user(),
            signed_in=bool(user),
        )

    @router.get("/removed/{photograph_id}")
    def removed(request: Request, photograph_id: int) -> FileResponse:
        return FileResponse(access.archive(request).restrictions.removed_thumbnail(photograph_id))

    @router.get("/count")
    def count(request: Request) -> str:
        questions = access.archive(request).restrictions.count_questions()
        return render("question_count.html", questions=questions)

    return router


TAB = Tab("held-back", "Held back", 35, build, routes, editors_only=True)
