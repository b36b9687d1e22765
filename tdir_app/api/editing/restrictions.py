"""What is kept from visitors, and editors' answers where TDIR cannot tell."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from tdir_app.api.editing.shapes import Body, Changed, Counted, Id, Signed
from tdir_app.api.shapes import ArchiveChoice
from tdir_app.web.access import Access
from tdir_core.archive import Comparison, Wording
from tdir_core.archive.screening import PATIENCE_SECONDS

Choice = Annotated[ArchiveChoice, Query()]


class Restriction(Body):
    photographs: list[Id] = Field(min_length=1)
    restricted: bool = Field(description="False lifts the mark, but not the catalogue's own.")


class HeldBack(BaseModel):
    wordings: list[Wording] = Field(description="With those that have been answered.")
    comparisons: list[Comparison]
    backs: list[int] = Field(description="Scans that look like backs, and are not paired.")
    unscreened: int = Field(
        description="Restricted photographs whose derivatives are still sought."
    )


class WordingAnswer(Signed):
    text: str = Field(max_length=1_000_000)
    is_open: bool | None = Field(description="With null, it is asked about again.")


class ComparisonAnswer(Signed):
    photograph_id: Id
    other_id: Id
    kind: Literal["resembles", "replaces"]
    same: bool | None = Field(description="With null, it is asked about again.")


class Answered(BaseModel):
    run: int | None = Field(description="If work has moved, the run whose undoing moves it back.")


class BackAnswer(Signed):
    photographs: list[Id] = Field(min_length=1)
    shown: bool | None = Field(description="With null, they go as backs do in general.")


def routes(access: Access) -> APIRouter:
    router = APIRouter(tags=["restrictions"])

    @router.put("/restrictions")
    def restrictions(request: Request, change: Restriction, _: Choice) -> Changed:
        """The other scans of a record, copies and derivatives go along."""
        ids = access.archive(request).restrictions.set(
            change.photographs, change.restricted, patience=PATIENCE_SECONDS
        )
        return Changed(photographs=ids)

    @router.get("/held-back")
    def held_back(request: Request, _: Choice) -> HeldBack:
        """What is hidden from visitors because TDIR cannot tell."""
        found = access.archive(request).restrictions
        return HeldBack(
            wordings=found.wordings(),
            comparisons=found.comparisons(),
            backs=found.unpaired_backs(),
            unscreened=found.count_unscreened(),
        )

    @router.put("/wordings")
    def answer_wording(request: Request, answer: WordingAnswer, _: Choice) -> Counted:
        """Call a catalogue's wording on access open or closed."""
        count = access.archive(request).restrictions.answer_wording(
            answer.text, answer.is_open, by=answer.name(access, request), patience=PATIENCE_SECONDS
        )
        return Counted(count=count)

    @router.put("/comparisons")
    def answer_comparison(request: Request, answer: ComparisonAnswer, _: Choice) -> Answered:
        """Say whether two are the same picture. One that `replaces` another gets its work."""
        archive, pair = access.archive(request), (answer.photograph_id, answer.other_id)
        if answer.kind == "replaces" and answer.same and archive.photographs([answer.other_id]):
            archive.sources.hand_over(*reversed(pair))
            return Answered(run=archive.sources.runs()[0].id)
        by = answer.name(access, request)
        archive.restrictions.answer_comparison(*pair, answer.kind, answer.same, by=by)
        return Answered(run=None)

    @router.put("/backs")
    def show_backs(request: Request, answer: BackAnswer, _: Choice) -> Changed:
        """Show or hide backs by themselves, whatever the server allows of backs in general."""
        access.archive(request).restrictions.show_backs(
            answer.photographs, answer.shown, by=answer.name(access, request)
        )
        return Changed(photographs=answer.photographs)

    return router
