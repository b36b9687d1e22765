"""What an archivist can tell the model: dates to learn from, and the span of a folder or series."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from tdir_app.api.editing.shapes import Body, Counted, Id
from tdir_app.api.shapes import ArchiveChoice
from tdir_app.web.access import Access
from tdir_core.archive import CloserOffer, Learned, Learner, LearnerState, Question, Scope
from tdir_core.archive.review import Span, SpanKind


class NewSpan(Body):
    kind: SpanKind
    name: str = Field(description="Of the folder or series. The top folder's is empty.")
    date: str = Field(description="Any date text, such as `1950-1965` or `after 1945`.")


class SpanParameters(ArchiveChoice):
    kind: SpanKind
    name: str


class Automatic(Body):
    automatic: bool = Field(description="Whether each new date is learned from at once.")


class QuestionParameters(ArchiveChoice):
    k: int = Field(10, ge=1, le=200)
    folder: str = Field("", description="Only this folder and those below it.")
    collection: str = Field("", description="Only this series.")


class Skipped(Body):
    photographs: list[Id] = Field(min_length=1, description="Their ids.")


def routes(access: Access) -> APIRouter:
    router = APIRouter(tags=["teaching"])

    def learner(request: Request) -> Learner:
        return access.archive(request).learning.background

    @router.get("/learning")
    def progress(request: Request, _: Annotated[ArchiveChoice, Query()]) -> LearnerState:
        """How far learning is, or how it ended."""
        return learner(request).state

    @router.post("/learning", status_code=202)
    def learn(request: Request, _: Annotated[ArchiveChoice, Query()]) -> LearnerState:
        """Start learning from the archive's dates. The result is kept unless it is worse."""
        learner(request).learn()
        return learner(request).state

    @router.post("/learning/stop", status_code=202)
    def stop(request: Request, _: Annotated[ArchiveChoice, Query()]) -> LearnerState:
        learner(request).stop()
        return learner(request).state

    @router.post("/learning/undo", status_code=202)
    def undo(request: Request, _: Annotated[ArchiveChoice, Query()]) -> LearnerState:
        """Start going back to the model that was there before."""
        learner(request).undo()
        return learner(request).state

    @router.get("/learning/result")
    def result(request: Request, _: Annotated[ArchiveChoice, Query()]) -> Learned | None:
        """The error to expect on the undated, or a `caveat` instead; `null` before any learning."""
        return access.archive(request).learning.learned()

    @router.get("/learning/automatic")
    def is_automatic(request: Request, _: Annotated[ArchiveChoice, Query()]) -> Automatic:
        return Automatic(automatic=access.archive(request).learning.is_automatic())

    @router.put("/learning/automatic")
    def set_automatic(
        request: Request, new: Automatic, _: Annotated[ArchiveChoice, Query()]
    ) -> Automatic:
        """Switched on, it first learns from the dates that came meanwhile."""
        access.archive(request).learning.set_automatic(new.automatic)
        return new

    @router.get("/learning/closer-look")
    def closer_offer(request: Request, _: Annotated[ArchiveChoice, Query()]) -> CloserOffer | None:
        """What a closer look would take, in seconds and bytes; `null` if none is waiting."""
        return access.archive(request).learning.closer_offer()

    @router.post("/learning/closer-look", status_code=202)
    def look_closer(request: Request, _: Annotated[ArchiveChoice, Query()]) -> LearnerState:
        """Start it, with its download if need be. `/learning` follows it, and stops it."""
        archive = access.archive(request)
        learner(request).start(partial(archive.learning.look_closer, archive.device))
        return learner(request).state

    @router.delete("/learning/closer-look", status_code=204)
    def decline_closer_look(request: Request, _: Annotated[ArchiveChoice, Query()]) -> None:
        """The page stops offering it unasked."""
        access.archive(request).learning.decline_closer_look()

    @router.get("/questions")
    def questions(
        request: Request, asked: Annotated[QuestionParameters, Query()]
    ) -> list[Question]:
        """The undated photographs whose dates would help the rest most, the best first."""
        return access.archive(request).learning.ask(asked.k, Scope(asked.folder, asked.collection))

    @router.post("/questions/skipped", status_code=204)
    def skip(request: Request, skipped: Skipped, _: Annotated[ArchiveChoice, Query()]) -> None:
        """Nobody can date these: the next best take their place."""
        access.archive(request).learning.skip(skipped.photographs)

    @router.post("/questions/unskipped")
    def unskip(request: Request, skipped: Skipped, _: Annotated[ArchiveChoice, Query()]) -> Counted:
        """Take back the skipping of these."""
        return Counted(count=access.archive(request).learning.ask_again(skipped.photographs))

    @router.delete("/questions/skipped")
    def ask_again(request: Request, _: Annotated[ArchiveChoice, Query()]) -> Counted:
        return Counted(count=access.archive(request).learning.ask_again())

    @router.get("/spans")
    def all_spans(request: Request, _: Annotated[ArchiveChoice, Query()]) -> list[Span]:
        return access.archive(request).review.spans()

    @router.get("/estimates/outdated")
    def outdated(request: Request, _: Annotated[ArchiveChoice, Query()]) -> Counted:
        """How many estimates have yet to follow a new span or model; 0 but during such work."""
        return Counted(count=access.archive(request).review.count_outdated())

    @router.put("/spans")
    def give_span(request: Request, new: NewSpan, _: Annotated[ArchiveChoice, Query()]) -> Counted:
        """Keep the estimates of a folder or series within these years. Known dates stay."""
        review = access.archive(request).review
        return Counted(count=review.give_span(new.kind, new.name, new.date))

    @router.delete("/spans")
    def remove_span(request: Request, asked: Annotated[SpanParameters, Query()]) -> Counted:
        review = access.archive(request).review
        return Counted(count=review.remove_span(asked.kind, asked.name))

    return router
