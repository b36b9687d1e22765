"""The front door of the exports."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tdir_app.exports import manifest, sidecars, systems
from tdir_app.exports.contact_sheet import write_contact_sheet
from tdir_app.exports.exhibit import write_exhibit
from tdir_app.exports.items import item_of
from tdir_app.exports.original import write_original
from tdir_app.exports.request import CannotWrite, ExportError, ExportRequest
from tdir_app.exports.tables import write_columns
from tdir_core import Archive, Photograph
from tdir_core.archive import ListEntry, without_rejected
from tdir_core.progress import Progress, silent
from tdir_core.sources import is_address

FORMATS = {
    ".xlsx": "Spreadsheet (Excel)",
    ".csv": "Spreadsheet (CSV)",
    ".html": "Contact sheet to print",
    ".zip": "XMP sidecars in a ZIP",
    ".json": "IIIF manifest",
}


@dataclass(frozen=True)
class Preset:
    write: Callable[[ExportRequest], None]
    suffixes: tuple[str, ...]  # the usual one first; none stands for a folder
    for_editors: bool = False  # it holds more than visitors may see, or is too large to ask for
    to_publish: bool = False  # it holds only what visitors may see, whoever makes it


# A name alone stands for the first of these that takes its extension.
PRESETS = {
    "xlsx": Preset(write_columns, (".xlsx",)),
    "csv": Preset(write_columns, (".csv",)),
    "html": Preset(write_contact_sheet, (".html",)),
    "xmp": Preset(sidecars.write_sidecars, (".zip", "", ".xmp")),
    "iiif": Preset(manifest.write_manifest, (".json",)),
    "semicolons": Preset(partial(write_columns, separator=";"), (".csv",)),
    "original": Preset(write_original, (".csv", ".xlsx", ".tsv", ".zip"), for_editors=True),
    "atom": Preset(systems.write_atom, (".csv", ".xlsx"), for_editors=True),
    "archivesspace": Preset(systems.write_archivesspace, (".csv", ".xlsx"), for_editors=True),
    "omeka": Preset(systems.write_omeka, (".csv", ".xlsx"), for_editors=True),
    "tropy": Preset(systems.write_tropy, (".csv", ".xlsx"), for_editors=True),
    "digikam": Preset(partial(sidecars.write_sidecars, whole_names=True), (".zip", "")),
    "embedded": Preset(sidecars.write_copies, (".zip", ""), for_editors=True),
    "iiif-zip": Preset(manifest.write_package, (".zip",), for_editors=True, to_publish=True),
    "exhibit": Preset(write_exhibit, (".html",), to_publish=True),
}


def export(
    archive: Archive,
    photographs: Sequence[Photograph],
    destination: Path | str,
    *,
    title: str = "",
    base_url: str = "",
    picture_address: Callable[[Photograph], str] | None = None,
    progress: Progress = silent,
    preset: str = "",
    only_changed: bool = False,
    parent: str = "",
    entries: Sequence[ListEntry] = (),
    manifest_address: str = "",
) -> Path:
    """Writes the photographs as one of `PRESETS`, or in the format of the extension.

    >>> export(archive, archive.photographs(), "dated.xlsx")
    >>> export(archive, archive.photographs(), "atom.csv", preset="atom", only_changed=True)

    Only what the `Photograph` objects hold is written, so a visitor's view exports nothing private.
    A manifest is to be published under `base_url`; `picture_address` says where a picture that has
    no address of its own is served, and without it previews are copied beside the manifest.
    `parent` is what the items go under in AtoM or ArchivesSpace. A list's `entries` give an exhibit
    its captions and pairs.
    """
    path = Path(destination).expanduser()
    chosen = _preset(preset, path)
    if chosen.for_editors and archive.public_fields is not None and not chosen.to_publish:
        raise ExportError(f"“{preset}” holds what visitors may not see, so it is for editors.")
    if base_url and not is_address(base_url):
        raise ExportError(f'The base address "{base_url}" must begin with http:// or https://.')
    if os.path.isfile(path) and archive.sources.is_catalogue(path):  # its rows may lack pictures
        raise ExportError(f"{path} is the archive's own catalogue. Export under another name.")
    photographs = to_be_written(archive, photographs, preset, only_changed)
    if chosen.to_publish and archive.public_fields is None:
        archive = archive.for_visitors()
        photographs = archive.photographs(photograph.id for photograph in photographs)
    request = ExportRequest(
        archive,
        [without_rejected(photograph) for photograph in photographs],
        path,
        title or "Photographs",
        base_url,
        picture_address,
        progress,
        manifest_address,
        parent.strip(),
        entries,
        only_changed,
    )
    try:
        chosen.write(request)
    except OSError as error:
        raise CannotWrite(path, error) from error
    return path


def to_be_written(
    archive: Archive, photographs: Sequence[Photograph], preset: str, only_changed: bool
) -> list[Photograph]:
    """Those that an export holds. If there are none, the refusal says why."""
    if not photographs:
        raise ExportError("There are no photographs to export.")
    if only_changed:
        if archive.public_fields is not None:
            raise ExportError("What has changed is for editors.")
        photographs = [each for each in photographs if item_of(archive, each).changed]
        if not photographs:
            raise ExportError("None of these photographs has been dated or described here.")
    if preset in PRESETS and PRESETS[preset].to_publish:
        photographs = [each for each in photographs if not each.restricted]
        if not photographs:
            raise ExportError("All these photographs are restricted, so none can be published.")
    return list(photographs)


def count_withheld(
    archive: Archive, photographs: Sequence[Photograph], preset: str, only_changed: bool
) -> int:
    """How many an export to publish leaves out as restricted. A visitor was never given those."""
    if preset not in PRESETS or not PRESETS[preset].to_publish:
        return 0
    return sum(each.restricted for each in to_be_written(archive, photographs, "", only_changed))


def _preset(name: str, path: Path) -> Preset:
    suffix = path.suffix.lower()
    if not name:
        if suffix not in (*FORMATS, "", ".xmp"):
            raise ExportError(
                f"Cannot tell a format from the name {path.name}. "
                f"End it in {', '.join(FORMATS)}, or name a folder for XMP sidecars."
            )
        return next(preset for preset in PRESETS.values() if suffix in preset.suffixes)
    if name not in PRESETS:
        raise ExportError(f"There is no preset “{name}”. There are: {', '.join(PRESETS)}.")
    if suffix not in PRESETS[name].suffixes:
        endings = " or ".join(each or "nothing, for a folder" for each in PRESETS[name].suffixes)
        raise ExportError(f"“{name}” cannot be written as {path.name}. End the name in {endings}.")
    return PRESETS[name]
