"""Unpack a ZIP that somebody sent: only inside its folder, and only up to stated limits."""

import lzma
import re
import shutil
import stat
import zipfile
import zlib
from pathlib import Path

from tdir_core.errors import TdirError
from tdir_core.sources.folders import Skipped
from tdir_core.sources.whole_files import written_whole

MAX_FILES = 200_000
MAX_BYTES = 100 * 10**9
MAX_RATIO = 200  # a blank scan may shrink more, but never a whole box of them
SPARE_BYTES = 200 * 10**6  # left free on the disk, for the archive's own database

_ANY_RATIO_UP_TO = 100 * 10**6
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"|?*]|[ .]+$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_BROKEN = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)


class UnusableZip(TdirError):
    """A ZIP of which nothing is unpacked."""


def place_inside(folder: Path, name: str) -> Path | None:
    """Where a file sent under this name goes, on any system; None if the name leads outside."""
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
        return None
    parts = [_NOT_IN_NAMES.sub("_", part) for part in parts]
    return folder.joinpath(*(f"_{part}" if _DEVICE.match(part) else part for part in parts))


def unzip(file: Path, folder: Path, name: str) -> list[Skipped]:
    """Unpack `file`, known to its owner as `name`, and list the members that were left out."""
    try:
        zipped = zipfile.ZipFile(file)
    except (*_BROKEN, ValueError, NotImplementedError) as error:
        raise UnusableZip(f"{name} is not a ZIP, or it is cut short.") from error
    with zipped:
        members = [member for member in zipped.infolist() if not member.filename.endswith("/")]
        _check_limits(members, file, name)
        outcomes = ((_name_of(each), _unpack(zipped, each, folder)) for each in members)
        return [Skipped(f"{name}/{member}", reason) for member, reason in outcomes if reason]


def _check_limits(members: list[zipfile.ZipInfo], file: Path, name: str) -> None:
    """The stated sizes can be trusted, as `zipfile` never reads a member past its own."""
    size = sum(member.file_size for member in members)
    if len(members) > MAX_FILES:
        raise UnusableZip(f"{name} holds more than {MAX_FILES:,} files, which is the limit.")
    if size > MAX_BYTES:
        raise UnusableZip(f"{name} unpacks to more than {MAX_BYTES // 10**9} GB, the limit.")
    if size > max(_ANY_RATIO_UP_TO, MAX_RATIO * file.stat().st_size):
        raise UnusableZip(f"{name} unpacks to more than {MAX_RATIO} times its size, the limit.")
    if size + SPARE_BYTES > shutil.disk_usage(file.parent).free:
        raise UnusableZip(f"{name} unpacks to {size / 10**9:.1f} GB, and the disk has no room.")


def _unpack(zipped: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> str:
    """Why it was left out, if it was."""
    place = place_inside(folder, _name_of(member))
    if place is None:
        return "its name leads outside the ZIP's folder"
    if stat.S_ISLNK(member.external_attr >> 16):
        return "it is a link, not a file"
    if member.flag_bits & _ENCRYPTED:
        return "it is locked with a password"
    try:
        if place.exists():
            return "another file has the same name"
        with zipped.open(member) as source, written_whole(place) as target:
            shutil.copyfileobj(source, target)
    except NotImplementedError:
        return "it is packed in a way that TDIR does not read; unpack the ZIP and add the folder"
    except (*_BROKEN, ValueError):
        return "it is damaged in the ZIP"
    except OSError as error:
        return f"it cannot be unpacked ({error.strerror or error})"
    return ""


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so."""
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename
