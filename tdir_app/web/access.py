"""What one kind of user may reach. The page and the API see archives only through this."""

import getpass
from dataclasses import dataclass
from typing import Any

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

    def fields_to_publish(self, request: Any) -> tuple[str, ...]:
        """The operator's choice holds only for the archive that visitors get."""
        return self.public_fields if self.key(request) == self.registry.first.key else ()

    def refs(self) -> list[ArchiveRef]:
        return self.registry.refs() if self.editor else [self.registry.first]

    def user(self, request: Any) -> str | None:
        """The editor who signed in; None where nobody has to."""
        return getattr(request.state, "editor", None)


def computers_user() -> str:
    """Who decides, where nobody signs in and no name is given."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number that has no name
        return "editor"
