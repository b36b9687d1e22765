"""What a visitor sees of a catalogue record."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from tdir_core.archive.photographs import Photograph


def as_visitors_see(photograph: Photograph, fields: Collection[str]) -> Photograph:
    """The title, date and credit, and of the other columns only `fields`.

    Folder names and picture addresses can say as much as a private column, so they go too.
    """
    return replace(
        photograph,
        file=PurePosixPath(photograph.file).name,
        address=None,
        fields={name: text for name, text in photograph.fields.items() if name in fields},
    )
