"""Work out what was asked for, and refuse what cannot be done, before anything is written."""

from dataclasses import dataclass, replace
from itertools import islice
from os.path import isfile
from pathlib import Path

from tdir_core.archive.indexing.cluster import check_cluster
from tdir_core.archive.indexing.known_catalogues import remembered, remembered_columns
from tdir_core.archive.indexing.options import IndexOptions
from tdir_core.archive.indexing.rejudging import open_store
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.errors import ArchiveError
from tdir_core.errors import TdirError
from tdir_core.progress import Progress
from tdir_core.sources.addresses import is_address
from tdir_core.sources.catalogues import Catalogue, read_catalogue
from tdir_core.sources.folders import readable_name
from tdir_core.sources.pictures import HEADER_BYTES, format_of
from tdir_core.vision.devices import check_device
from tdir_core.vision.encoder import EncoderId


@dataclass(frozen=True)
class Request:
    folder: Path | None  # None: everything is at addresses
    options: IndexOptions  # with the catalogue as an absolute path or an address
    catalogue: Catalogue | None = None  # if it had to be read already


def resolve_request(
    archive: Path, photos: Path | str | None, options: IndexOptions, progress: Progress
) -> Request:
    """`photos` is a folder, or a catalogue that says where its photographs are, or None."""
    check_device(options.device)
    if options.encoder and not options.encoder.revision:  # a folder, or the default's bare name
        options = replace(options, encoder=EncoderId.parse(options.encoder.name))
    request = _sources(archive, photos, options, progress)
    if options.ray:
        if request.options.fetch:
            raise TdirError("--ray is for folders: a whole cluster must not fetch from one server.")
        check_cluster(options.ray)
    return request


def _sources(
    archive: Path, photos: Path | str | None, options: IndexOptions, progress: Progress
) -> Request:
    folder, named = None, options.catalogue
    if photos is not None:
        path = Path(photos).expanduser()
        if not (is_address(str(photos)) or path.is_file()):
            folder = _checked_folder(path, archive)
        elif named is not None:
            raise TdirError(f"{photos} is not a folder. Give a folder, or one catalogue alone.")
        else:
            named = photos
    if named is not None and not options.read_catalogues:
        raise TdirError(f"{named} is a catalogue, and --no-catalogue says to read none.")
    if named is None:
        if folder is None:
            raise TdirError("Say what to index: a folder of photographs, or a catalogue.")
        return Request(folder, options)
    file = _catalogue_file(named)
    options = replace(options, catalogue=file)
    if Store.exists(archive):
        with open_store(archive) as store:
            if options.columns is None:
                options = replace(options, columns=remembered_columns(store, file))
            if folder and any(each.location == file for each in remembered(store.db)):
                return Request(folder, options)
    catalogue = read_catalogue(file, options.columns, progress)
    fetch = (options.fetch or not folder) and any(row.address for row in catalogue.rows)
    folder = folder or _folder_beside(file, catalogue)
    if folder is None and not fetch:
        raise TdirError(
            f"{named} gives no picture's address, and its files are not beside it. "
            f"Name their folder: tdir index PHOTOS --catalogue {named}"
        )
    return Request(folder, replace(options, fetch=fetch), catalogue)


def check_encoder(store: Store, wanted: EncoderId | None) -> None:
    have = store.encoder
    if wanted and (wanted.name != have.name or wanted.revision not in ("", have.revision)):
        names = [f"{each.name}@{each.revision}".rstrip("@") for each in (have, wanted)]
        raise ArchiveError(
            f"{store.folder} was made with the encoder {names[0]}, and vectors from {names[1]} "
            "cannot be mixed with its own. Leave out --encoder, or index into a new archive."
        )


def _checked_folder(path: Path, archive: Path) -> Path:
    if not path.is_dir():
        raise TdirError(
            f"There is no folder {path}. If it is on a drive, is that mounted? Nothing was changed."
        )
    folder = path.resolve()
    if folder == archive.resolve():
        raise TdirError(f"The archive needs a folder of its own, not the photographs' {path}.")
    try:
        str(folder).encode()
    except UnicodeEncodeError:
        raise TdirError(
            f"The path {readable_name(str(folder))} is not UTF-8. Rename it, or index the folder "
            "above it: names inside a photo folder may be anything."
        ) from None
    return folder


def _catalogue_file(named: Path | str) -> Path | str:
    if is_address(str(named)):
        return str(named)
    path = Path(named).expanduser().resolve()
    try:
        with path.open("rb") as stream:
            if format_of(stream.read(HEADER_BYTES)):
                raise TdirError(f"{named} is a picture, not a catalogue. Index its folder.")
    except OSError as error:
        raise TdirError(f"The catalogue {named} cannot be read: {error.strerror}.") from error
    return path


def _folder_beside(file: Path | str, catalogue: Catalogue) -> Path | None:
    """The catalogue's own folder, if the files that it names are there."""
    if isinstance(file, str):
        return None
    names = (row.file.replace("\\", "/").lstrip("/") for row in catalogue.rows if row.file)
    return file.parent if any(isfile(file.parent / n) for n in islice(names, 100)) else None
