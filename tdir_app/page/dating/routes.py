"""The pieces of HTML that the Dating tab and a photograph's view fetch."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from tdir_app.page.dating.evidence import stored_evidence
from tdir_app.page.shared.markup import render
from tdir_app.web.access import Access, computers_user
from tdir_core import Archive
from tdir_core.archive.editing.queues import Queue
from tdir_core.archive.learning.asking import FIRST_QUESTIONS
from tdir_core.archive.learning.learning import MOST_DATES_AT_ONCE
from tdir_core.archive.records.scopes import Scope

Count = Annotated[int, Query(ge=1, le=2000)]
View = Queue | Literal["ask"]


def routes(access: Access) -> APIRouter:
    router = APIRouter(prefix="/dating", default_response_class=HTMLResponse)

    def parts(request: Request) -> dict[str, object]:
        archive = access.archive(request)
        folders = archive.sources.folders() if access.editor else []
        return {"folders": folders, "collections": archive.collections()}

    def signature(request: Request) -> dict[str, object]:
        user = access.user(request)
        return {"user": user or computers_user(), "signed_in": bool(user)}

    @router.get("/choices")
    def choices(request: Request) -> str:
        if not access.editor:
            return render("dating/choices.html", **parts(request), editor=False, first="review")
        archive = access.archive(request)
        counts = archive.counts()
        new_box = counts.photographs - counts.undated < FIRST_QUESTIONS < counts.undated
        offer = None if archive.learner.state.running else archive.closer_look.offer()
        return render(
            "dating/choices.html",
            **parts(request),
            **signature(request),
            editor=True,
            first="ask" if new_box else "review",
            offer=offer,
        )

    @router.get("/review-panel")
    def review_panel(queue: View) -> str:
        return render("dating/review_panel.html", queue=queue, editor=access.editor)

    @router.get("/queue")
    def waiting(request: Request, queue: View, folder: str = "", collection: str = "") -> str:
        archive = access.archive(request)
        if not access.editor:  # folders' names, and what archivists doubt, are not public
            queue, folder = "review", ""
        if queue == "ask":
            return _questions(archive, Scope(folder, collection))
        ids = archive.queues.waiting(queue, Scope(folder, collection))
        return render(
            "dating/queue.html",
            queue=queue,
            total=len(ids),
            ids=ids,
            narrowed=bool(folder or collection),
            editor=access.editor,
        )

    @router.get("/evidence/{photograph_id}")
    def evidence(request: Request, photograph_id: int, brief: bool = False) -> str:
        return stored_evidence(
            access.archive(request), photograph_id, access.key(request), brief=brief
        )

    if not access.editor:
        return router

    @router.get("/decisions")
    def decisions(request: Request, count: Count) -> str:
        archive = access.archive(request)
        acts = archive.review.latest(count + 1)
        shown = archive.photographs(act.decision.photograph_id for act in acts)
        return render(
            "dating/decisions.html",
            acts=acts[:count],
            more=len(acts) > count,
            photographs={each.id: each for each in shown},
            key=access.key(request),
        )

    @router.get("/teaching")
    def teaching(request: Request) -> str:
        archive = access.archive(request)
        counts = archive.counts()
        return render(
            "dating/teaching.html",
            **parts(request),
            report=archive.learning.learned(),
            automatic=archive.learning.is_automatic(),
            most_at_once=MOST_DATES_AT_ONCE,
            offer=archive.closer_look.offer(),
            dated=counts.photographs - counts.undated,
            spans=archive.spans.all(),
        )

    @router.get("/actions/{photograph_id}")
    def actions(request: Request, photograph_id: int) -> str:
        archive = access.archive(request)
        return render(
            "photograph/actions.html",
            **signature(request),
            photograph=archive.photograph(photograph_id),
            history=archive.review.history(photograph_id),
            lists=archive.lists.holding(photograph_id),
            restriction=archive.restrictions.reason(photograph_id),
            back=archive.held_back.back_choice(photograph_id),
            places=archive.sources.places(photograph_id),
            is_demo=archive.is_demo,
        )

    return router


def _questions(archive: Archive, scope: Scope) -> str:
    """The first ten count down as they are answered; after those there are always ten more."""
    counts = archive.counts()
    left = FIRST_QUESTIONS - (counts.photographs - counts.undated)
    return render(
        "dating/questions.html",
        questions=archive.questions.ask(left if left > 0 else FIRST_QUESTIONS, scope),
        further=left <= 0,
        narrowed=scope != Scope(),
        skipped=archive.questions.count_skipped(),
    )
