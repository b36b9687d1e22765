"""What one kind of user may reach. The page and the API see archives only through this.

A route asks for what it needs, so one router serves both the editors' site and the visitors':

    @router.get("/card/{photograph_id}")
    def card(photograph_id: int, archive: CurrentArchive, key: ArchiveKey, access: CurrentAccess):
        return render("card.html", found=archive.photograph(photograph_id), key=key,
                      editor=access.editor)

    @router.put("/lines/{line_id}")
    def correct(line_id: int, new: Correction, archive: CurrentArchive, editor: Editor):
        archive.writing.correct(line_id, new.text, by=editor.name(new.by))

These find the site's `Access` in `app.state.access`. A Gradio listener has no dependencies, and
gives its request to the methods of `Access`.
"""

import getpass
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from tdir_app.web.registry import ArchiveRef, ArchiveRegistry
from tdir_core import Archive


@dataclass(frozen=True)
class Access:
    """An editor has every archive, whole. A visitor has the first, less what is private."""

    registry: ArchiveRegistry
    editor: bool
    public_fields: tuple[str, ...] = ()

    def key(self, request: Any) -> str:
        """The archive that a Gradio or FastAPI request is about: its `archive` parameter."""
        asked = request.query_params.get("archive") if self.editor else None
        return asked or self.registry.first.key

    def archive(self, request: Any) -> Archive:
        archive = self.registry.archive(self.key(request))
        return archive if self.editor else archive.for_visitors(self.public_fields)

    def fields_to_publish(self, key: str) -> tuple[str, ...]:
        """The operator's choice holds only for the archive that visitors get."""
        return self.public_fields if key == self.registry.first.key else ()

    def refs(self) -> list[ArchiveRef]:
        return self.registry.refs() if self.editor else [self.registry.first]

    def user(self, request: Any) -> str | None:
        """The editor who signed in; None where nobody has to."""
        return getattr(request.state, "editor", None)


@dataclass(frozen=True)
class Signer:
    signed_in: str | None  # None where nobody has to

    def name(self, typed: str = "") -> str:
        """What a change is signed with. An account's name outranks a typed one."""
        return self.signed_in or typed.strip() or computers_user()


def computers_user() -> str:
    """Who decides, where nobody signs in and no name is given."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number that has no name
        return "editor"


# Those that never wait are `async`, which spares each request a change of threads.
async def _access(request: Request) -> Access:
    return request.app.state.access


CurrentAccess = Annotated[Access, Depends(_access)]


async def _key(request: Request, access: CurrentAccess) -> str:
    return access.key(request)


def _archive(request: Request, access: CurrentAccess) -> Archive:
    return access.archive(request)


async def current_editor(request: Request, access: CurrentAccess) -> Signer:
    """A route that asks for this is not there for visitors, even if their site includes it."""
    if not access.editor:
        raise HTTPException(404)
    return Signer(access.user(request))


ArchiveKey = Annotated[str, Depends(_key)]
CurrentArchive = Annotated[Archive, Depends(_archive)]
Editor = Annotated[Signer, Depends(current_editor)]
