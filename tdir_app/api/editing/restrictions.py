"""What is kept from visitors, and editors' answers where TDIR cannot tell."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tdir_app.api.editing.shapes import Body, Changed, Counted, Id, Signed
from tdir_app.web.access import CurrentArchive, Editor
from tdir_core import NotFound
from tdir_core.archive.restrictions.held_back import Comparison, Wording
from tdir_core.archive.restrictions.screening import PATIENCE_SECONDS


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


router = APIRouter(tags=["restrictions"])


@router.put("/restrictions")
def restrictions(archive: CurrentArchive, change: Restriction) -> Changed:
    """The other scans of a record, copies and derivatives go along."""
    ids = archive.restrictions.set(change.photographs, change.restricted, patience=PATIENCE_SECONDS)
    return Changed(photographs=ids)


@router.get("/held-back")
def held_back(archive: CurrentArchive) -> HeldBack:
    """What is hidden from visitors because TDIR cannot tell."""
    found = archive.held_back
    return HeldBack(
        wordings=found.wordings(),
        comparisons=found.comparisons(),
        backs=found.unpaired_backs(),
        unscreened=archive.restrictions.count_unscreened(),
    )


@router.put("/wordings")
def answer_wording(archive: CurrentArchive, editor: Editor, answer: WordingAnswer) -> Counted:
    """Call a catalogue's wording on access open or closed."""
    count = archive.held_back.answer_wording(
        answer.text, answer.is_open, by=editor.name(answer.by), patience=PATIENCE_SECONDS
    )
    return Counted(count=count)


@router.put("/comparisons")
def answer_comparison(
    archive: CurrentArchive, editor: Editor, answer: ComparisonAnswer
) -> Answered:
    """Say whether two are the same picture. One that `replaces` another gets its work."""
    pair = (answer.photograph_id, answer.other_id)
    if answer.kind == "replaces" and answer.same and archive.photographs([answer.other_id]):
        asked = archive.held_back.comparisons()
        if (*pair, answer.kind) not in [(c.photograph_id, c.other_id, c.kind) for c in asked]:
            raise NotFound("Those two are no longer asked about.")
        archive.removal.hand_over(*reversed(pair))
        return Answered(run=archive.sources.runs()[0].id)
    by = editor.name(answer.by)
    archive.held_back.answer_comparison(*pair, answer.kind, answer.same, by=by)
    return Answered(run=None)


@router.put("/backs")
def show_backs(archive: CurrentArchive, editor: Editor, answer: BackAnswer) -> Changed:
    """Show or hide backs by themselves, whatever the server allows of backs in general."""
    archive.held_back.show_backs(answer.photographs, answer.shown, by=editor.name(answer.by))
    return Changed(photographs=answer.photographs)
