"""What an archivist can tell the model: dates to learn from, and spans of years."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from tdir_app.api.editing.shapes import Body, Counted, Id
from tdir_app.web.access import CurrentArchive
from tdir_core.archive import CloserOffer, Learned, LearnerState, Question, Scope
from tdir_core.archive.review import Span, SpanKind


class NewSpan(Body):
    kind: SpanKind
    name: str = Field(description="Of the folder or collection. The top folder's is empty.")
    date: str = Field(description="Any date text, such as `1950-1965` or `after 1945`.")


class Automatic(Body):
    automatic: bool = Field(description="Whether each new date is learned from at once.")


class Skipped(Body):
    photographs: list[Id] = Field(min_length=1, description="Their ids.")


router = APIRouter(tags=["teaching"])


@router.get("/learning")
def progress(archive: CurrentArchive) -> LearnerState:
    """How far learning is, or how it ended."""
    return archive.learning.background.state


@router.post("/learning", status_code=202)
def learn(archive: CurrentArchive) -> LearnerState:
    """Start learning from the archive's dates. The result is kept unless it is worse."""
    archive.learning.background.learn()
    return archive.learning.background.state


@router.post("/learning/stop", status_code=202)
def stop(archive: CurrentArchive) -> LearnerState:
    archive.learning.background.stop()
    return archive.learning.background.state


@router.post("/learning/undo", status_code=202)
def undo(archive: CurrentArchive) -> LearnerState:
    """Start going back to the model that was there before."""
    archive.learning.background.undo()
    return archive.learning.background.state


@router.get("/learning/result")
def result(archive: CurrentArchive) -> Learned | None:
    """The error to expect on the undated, or a `caveat` instead; `null` before any learning."""
    return archive.learning.learned()


@router.get("/learning/automatic")
def is_automatic(archive: CurrentArchive) -> Automatic:
    return Automatic(automatic=archive.learning.is_automatic())


@router.put("/learning/automatic")
def set_automatic(archive: CurrentArchive, new: Automatic) -> Automatic:
    """Switched on, it first learns from the dates that came meanwhile."""
    archive.learning.set_automatic(new.automatic)
    return new


@router.get("/learning/closer-look")
def closer_offer(archive: CurrentArchive) -> CloserOffer | None:
    """What a closer look would take, in seconds and bytes; `null` if none is waiting."""
    return archive.learning.closer_offer()


@router.post("/learning/closer-look", status_code=202)
def look_closer(archive: CurrentArchive) -> LearnerState:
    """Start it, with its download if need be. `/learning` follows it, and stops it."""
    archive.learning.background.start(partial(archive.learning.look_closer, archive.device))
    return archive.learning.background.state


@router.delete("/learning/closer-look", status_code=204)
def decline_closer_look(archive: CurrentArchive) -> None:
    """The page stops offering it unasked."""
    archive.learning.decline_closer_look()


@router.get("/questions")
def questions(
    archive: CurrentArchive,
    k: Annotated[int, Query(ge=1, le=200)] = 10,
    folder: Annotated[str, Query(description="Only this folder and those below it.")] = "",
    collection: Annotated[str, Query(description="Only this collection.")] = "",
) -> list[Question]:
    """The undated photographs whose dates would help the rest most, the best first."""
    return archive.learning.ask(k, Scope(folder, collection))


@router.post("/questions/skipped", status_code=204)
def skip(archive: CurrentArchive, skipped: Skipped) -> None:
    """Nobody can date these: the next best take their place."""
    archive.learning.skip(skipped.photographs)


@router.post("/questions/unskipped")
def unskip(archive: CurrentArchive, skipped: Skipped) -> Counted:
    """Take back the skipping of these."""
    return Counted(count=archive.learning.ask_again(skipped.photographs))


@router.delete("/questions/skipped")
def ask_again(archive: CurrentArchive) -> Counted:
    return Counted(count=archive.learning.ask_again())


@router.get("/spans")
def all_spans(archive: CurrentArchive) -> list[Span]:
    return archive.review.spans()


@router.get("/estimates/outdated")
def outdated(archive: CurrentArchive) -> Counted:
    """How many estimates have yet to follow a new span or model; 0 but during such work."""
    return Counted(count=archive.review.count_outdated())


@router.put("/spans")
def give_span(archive: CurrentArchive, new: NewSpan) -> Counted:
    """Keep the estimates of a folder or collection within these years. Known dates stay."""
    return Counted(count=archive.review.give_span(new.kind, new.name, new.date))


@router.delete("/spans")
def remove_span(archive: CurrentArchive, kind: SpanKind, name: str) -> Counted:
    return Counted(count=archive.review.remove_span(kind, name))
