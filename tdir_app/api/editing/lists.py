"""Named lists."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from tdir_app.api.editing.shapes import LARGEST_ID, Body, Changed, Counted, Id
from tdir_app.api.shapes import ArchiveChoice
from tdir_app.web.access import Access
from tdir_core.archive import ListEntry, NamedList


class ListParameters(ArchiveChoice):
    # Not part of the path, where a name with a slash or of two dots would not survive.
    name: str


class Addition(Body):
    name: str = Field(description="A list that is not there yet is made.")
    photographs: list[Id] = Field(min_length=1)


class Removal(Body):
    name: str
    photographs: list[Id] | None = Field(None, description="Without it, the whole list goes.")


class Renaming(Body):
    name: str
    new_name: str


class Sorting(Body):
    name: str


class Move(Body):
    name: str
    photograph: Id
    place: int = Field(ge=0, le=LARGEST_ID, description="The first is 0.")


class Caption(Body):
    name: str
    photograph: Id
    caption: str


class Pair(Body):
    name: str
    photograph: Id
    other: Id | None = Field(description="With null, the photograph leaves its pair.")


class Entry(Body):
    photograph_id: Id
    caption: str = ""
    paired_with: Id | None = None


class Restoration(Body):
    name: str
    entries: list[Entry] = Field(min_length=1)


def routes(access: Access) -> APIRouter:
    router = APIRouter(tags=["lists"])

    @router.get("/lists")
    def all_lists(request: Request, _: Annotated[ArchiveChoice, Query()]) -> list[NamedList]:
        return access.archive(request).lists.all()

    @router.get("/lists/photographs")
    def members(request: Request, asked: Annotated[ListParameters, Query()]) -> list[int]:
        """The ids on a list, in its order."""
        return access.archive(request).lists.members(asked.name)

    @router.post("/lists/add")
    def add(request: Request, new: Addition, _: Annotated[ArchiveChoice, Query()]) -> Counted:
        """Counts those that were not on the list yet."""
        archive = access.archive(request)
        return Counted(count=archive.lists.add(new.name, new.photographs))

    @router.post("/lists/remove")
    def remove(request: Request, old: Removal, _: Annotated[ArchiveChoice, Query()]) -> Changed:
        """The photographs themselves stay in the archive."""
        archive = access.archive(request)
        return Changed(photographs=archive.lists.remove(old.name, old.photographs))

    @router.post("/lists/rename", status_code=204)
    def rename(request: Request, change: Renaming, _: Annotated[ArchiveChoice, Query()]) -> None:
        access.archive(request).lists.rename(change.name, change.new_name)

    @router.get("/lists/entries")
    def entries(request: Request, asked: Annotated[ListParameters, Query()]) -> list[ListEntry]:
        """A list in its order, with its captions and pairs."""
        return access.archive(request).lists.entries(asked.name)

    @router.put("/lists/entries", status_code=204)
    def restore(request: Request, old: Restoration, _: Annotated[ArchiveChoice, Query()]) -> None:
        """Makes a list begin with these entries. Any others on it follow them."""
        given = [ListEntry(**entry.model_dump()) for entry in old.entries]
        access.archive(request).lists.restore(old.name, given)

    @router.post("/lists/move", status_code=204)
    def move(request: Request, change: Move, _: Annotated[ArchiveChoice, Query()]) -> None:
        access.archive(request).lists.move(change.name, change.photograph, change.place)

    @router.post("/lists/sort", status_code=204)
    def sort(request: Request, change: Sorting, _: Annotated[ArchiveChoice, Query()]) -> None:
        """By date, the earliest first."""
        access.archive(request).lists.sort_by_date(change.name)

    @router.post("/lists/caption", status_code=204)
    def caption(request: Request, change: Caption, _: Annotated[ArchiveChoice, Query()]) -> None:
        access.archive(request).lists.caption(change.name, change.photograph, change.caption)

    @router.post("/lists/pair", status_code=204)
    def pair(request: Request, change: Pair, _: Annotated[ArchiveChoice, Query()]) -> None:
        """An exhibit shows a pair as one picture with a slider."""
        access.archive(request).lists.pair(change.name, change.photograph, change.other)

    return router
