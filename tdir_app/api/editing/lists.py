"""Named lists. A name is never part of the path, where a slash or two dots would not survive."""

from fastapi import APIRouter
from pydantic import Field

from tdir_app.api.editing.shapes import LARGEST_ID, Body, Changed, Counted, Id
from tdir_app.web.access import CurrentArchive
from tdir_core.archive.editing.lists import ListEntry, NamedList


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


router = APIRouter(tags=["lists"])


@router.get("/lists")
def all_lists(archive: CurrentArchive) -> list[NamedList]:
    return archive.lists.all()


@router.get("/lists/photographs")
def members(archive: CurrentArchive, name: str) -> list[int]:
    """The ids on a list, in its order."""
    return archive.lists.members(name)


@router.post("/lists/add")
def add(archive: CurrentArchive, new: Addition) -> Counted:
    """Counts those that were not on the list yet."""
    return Counted(count=archive.lists.add(new.name, new.photographs))


@router.post("/lists/remove")
def remove(archive: CurrentArchive, old: Removal) -> Changed:
    """The photographs themselves stay in the archive."""
    return Changed(photographs=archive.lists.remove(old.name, old.photographs))


@router.post("/lists/rename", status_code=204)
def rename(archive: CurrentArchive, change: Renaming) -> None:
    archive.lists.rename(change.name, change.new_name)


@router.get("/lists/entries")
def entries(archive: CurrentArchive, name: str) -> list[ListEntry]:
    """A list in its order, with its captions and pairs."""
    return archive.lists.entries(name)


@router.put("/lists/entries", status_code=204)
def restore(archive: CurrentArchive, old: Restoration) -> None:
    """Makes a list begin with these entries. Any others on it follow them."""
    given = [ListEntry(**entry.model_dump()) for entry in old.entries]
    archive.lists.restore(old.name, given)


@router.post("/lists/move", status_code=204)
def move(archive: CurrentArchive, change: Move) -> None:
    archive.lists.move(change.name, change.photograph, change.place)


@router.post("/lists/sort", status_code=204)
def sort(archive: CurrentArchive, change: Sorting) -> None:
    """By date, the earliest first."""
    archive.lists.sort_by_date(change.name)


@router.post("/lists/caption", status_code=204)
def caption(archive: CurrentArchive, change: Caption) -> None:
    archive.lists.caption(change.name, change.photograph, change.caption)


@router.post("/lists/pair", status_code=204)
def pair(archive: CurrentArchive, change: Pair) -> None:
    """An exhibit shows a pair as one picture with a slider."""
    archive.lists.pair(change.name, change.photograph, change.other)
