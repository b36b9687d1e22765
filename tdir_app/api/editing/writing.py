"""Correcting what was read, and pairing fronts with backs."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel, Field

from tdir_app.api.editing.shapes import LARGEST_ID, Body, Changed, Id, Signed
from tdir_app.api.shapes import ArchiveChoice
from tdir_app.web.access import Access

Choice = Annotated[ArchiveChoice, Query()]
LineId = Annotated[int, Path(ge=1, le=LARGEST_ID)]


class Correction(Signed):
    text: str = Field(description="Empty strikes the line out.")


class NewLine(Signed):
    photograph: Id = Field(description="The scan that it is written on.")
    text: str


class Dismissal(Signed):
    dismissed: bool


class Pair(Body):
    back: Id
    front: Id | str = Field(description="Its id, or its file's name.")


class NewPairs(Signed):
    pairs: list[Pair] = Field(min_length=1)


class Backs(Signed):
    photographs: list[Id] = Field(min_length=1, description="The ids of the backs.")


class Offer(BaseModel):
    back: int
    front: int


def routes(access: Access) -> APIRouter:
    router = APIRouter(tags=["writing and backs"])

    @router.post("/lines", status_code=204)
    def add_line(request: Request, new: NewLine, _: Choice) -> None:
        """Type in a line that was not read, such as handwriting."""
        access.archive(request).writing.add(new.photograph, new.text, by=new.name(access, request))

    @router.put("/lines/{line_id}", status_code=204)
    def correct_line(request: Request, line_id: LineId, new: Correction, _: Choice) -> None:
        """Correct a line. Search and the written date follow at once."""
        access.archive(request).writing.correct(line_id, new.text, by=new.name(access, request))

    @router.put("/lines/{line_id}/date", status_code=204)
    def dismiss_date(request: Request, line_id: LineId, new: Dismissal, _: Choice) -> None:
        """Say that the date in a line is not the photograph's, or take that back."""
        access.archive(request).writing.dismiss_date(line_id, new.dismissed)

    @router.get("/pairs/offered")
    def offered(request: Request, _: Choice) -> list[Offer]:
        """The scans that look like backs, each with the scan before it."""
        offers = access.archive(request).writing.offered_pairs()
        return [Offer(back=back, front=front) for back, front in offers.items()]

    @router.post("/pairs")
    def pair(request: Request, new: NewPairs, _: Choice) -> Changed:
        """Make scans the backs of photographs."""
        writing = access.archive(request).writing
        fronts = {
            each.back: writing.find_scan(each.front) if isinstance(each.front, str) else each.front
            for each in new.pairs
        }
        writing.pair(fronts, by=new.name(access, request))
        return Changed(photographs=list(fronts))

    @router.post("/pairs/unpair")
    def unpair(request: Request, backs: Backs, _: Choice) -> Changed:
        """Say that these are no backs. They are not paired or offered again."""
        access.archive(request).writing.unpair(backs.photographs, by=backs.name(access, request))
        return Changed(photographs=backs.photographs)

    @router.post("/pairs/forget")
    def forget(request: Request, backs: Backs, _: Choice) -> Changed:
        """Take back a pairing or an unpairing, so that names, looks and catalogues count again."""
        access.archive(request).writing.forget_pairing(backs.photographs)
        return Changed(photographs=backs.photographs)

    return router
