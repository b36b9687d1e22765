"""The files that a restricted or an unread record may mean, though they did not join it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from posixpath import basename, dirname, splitext
from typing import TypeVar

from tdir_core.sources.catalogues.accents import other_spellings
from tdir_core.sources.catalogues.file_names import (
    PART_ENDING,
    SCANNER_ENDING,
    SIDE_ENDING,
    bare_id,
    folder_of,
    plain_name,
    stem_of,
)
from tdir_core.sources.catalogues.records import Catalogue, Row, Unread
from tdir_core.sources.catalogues.table import PICTURE_EXTENSION, PICTURE_IN_TEXT

_CELL_END = re.compile(r"[,;|\"<>\t\n\x1d\x1e]|\x1f.")
_WORD_START = re.compile(r"(?:^|(?<=[\s,;|\"'<>=(\[*#])|(?<=\x1f.))(?=[^\s,;|\"<>])")
_LONGEST_NAME = 200
_FURTHER_WORDS = 2  # by which a scan's name may exceed its record's, as in A12_2_web.jpg
Key = TypeVar("Key")


def files_in_doubt(
    catalogue: Catalogue,
    files: Sequence[str],
    found: Mapping[str, list[int]],
    guessed: Collection[str],
) -> dict[str, tuple[str, ...]]:
    """Each with its wordings.

    `found` has the places of each file's rows; the `guessed` files joined theirs as further scans.
    """
    doubts: dict[str, dict[str, None]] = defaultdict(dict)
    folder = _Folder(catalogue.rows, files, found, guessed)
    rows = catalogue.rows if folder.uncertain else ()
    restricted = {place: row for place, row in enumerate(rows) if row.restricted}
    for place in restricted:
        for file, wordings in folder.meant_by_row(place):
            doubts[file] |= dict.fromkeys(wordings)
    for place, row in restricted.items():
        for file in folder.mistyped_in(place):
            slip = f"A restricted row names {row.file}, which is not here and may be mistyped"
            doubts.setdefault(file, dict.fromkeys(row.unclear or [slip]))
    nameless = []
    for record in catalogue.unread:
        meant = folder.meant_by_unread(record)
        nameless += [record.wording] * (meant is None)
        for file in meant or ():
            doubts[file][record.wording] = None
    if len(nameless) > 1:  # one question will do, and no file carries a wording for each
        nameless = [_several(nameless)]
    for file in files if nameless else ():
        if file not in found:
            doubts[file][nameless[0]] = None
    return {file: tuple(wordings) for file, wordings in doubts.items()}


def _several(wordings: list[str]) -> str:
    digest = hashlib.sha256("\n".join(sorted(wordings)).encode()).hexdigest()[:6]
    return f"{min(wordings)} (and {len(wordings) - 1:,} more that name no file [{digest}])"


def _key(name: str) -> str:
    """Of a plain name."""
    return bare_id(stem_of(basename(name)))


def _slips(key: str) -> set[str]:
    """Two keys share one of these if a character is wrong, missing or swapped with the next."""
    return {key, *(key[:place] + key[place + 1 :] for place in range(len(key)))}


def _record_keys(name: str) -> set[str]:
    """The keys of the records of which a file of this plain name may be a further scan."""
    stem = stem_of(basename(name))
    keys = {bare_id(ending.sub("", stem)) for ending in (SIDE_ENDING, PART_ENDING, SCANNER_ENDING)}
    words = bare_id(stem).split()
    starts = (" ".join(words[:-count]) for count in range(1, _FURTHER_WORDS + 1))
    return keys | {start for start in starts if re.search(r"\d", start)}


def _pictures_in(text: str) -> Iterator[list[str]]:
    """For each picture that a text names, what its name may be, the longest first."""
    start = 0
    for extension in PICTURE_IN_TEXT.finditer(text):
        before = text[max(start, extension.start() - _LONGEST_NAME) : extension.end()]
        yield [before[each.start() :] for each in _WORD_START.finditer(before)]
        start = extension.end()


class _Folder:
    def __init__(
        self,
        rows: Sequence[Row],
        files: Sequence[str],
        found: Mapping[str, list[int]],
        guessed: Collection[str],
    ) -> None:
        self._rows, self._files, self._found = rows, files, found
        self._boxes: dict[str, dict[str, set[str]]] = {}
        self._asked: set[tuple[str, tuple[str, ...]]] = set()
        self.uncertain = [file for file in files if file not in found or file in guessed]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        return _grouped((_key(plain_name(file)), file) for file in self._files)

    def _boxes_with(self, key: str) -> dict[str, set[str]]:
        """By extension, the folders that have a file of this key."""
        if key not in self._boxes:
            files = self._by_key.get(key, ())
            groups = _grouped((splitext(file)[1].lower(), dirname(file)) for file in files)
            self._boxes[key] = {extension: set(each) for extension, each in groups.items()}
        return self._boxes[key]

    @cached_property
    def _uncertain_by_key(self) -> dict[str, list[str]]:
        return _grouped((_key(plain_name(file)), file) for file in self.uncertain)

    @cached_property
    def _scans_by_key(self) -> dict[str, list[str]]:
        """Files with no row, by the records that they may be further scans of."""
        rowless = (file for file in self.uncertain if file not in self._found)
        return _grouped((key, f) for f in rowless for key in _record_keys(plain_name(f)))

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        rowless = (file for file in self.uncertain if file not in self._found)
        return _grouped((bare_id(n), f) for f in rowless for n in plain_name(f).split("/")[:-1])

    @cached_property
    def _of_row(self) -> dict[int, list[str]]:
        return _grouped((place, file) for file, places in self._found.items() for place in places)

    @cached_property
    def _by_id(self) -> dict[str, list[str]]:
        ids = ((self._rows[place].record_id, files) for place, files in self._of_row.items())
        return _grouped((name, file) for name, files in ids if name for file in files)

    @cached_property
    def _joined_numbers(self) -> set[int]:
        return {self._rows[place].number for place in self._of_row}

    @cached_property
    def _folder_names(self) -> dict[str, str]:
        return {each: basename(plain_name(each)) for each in set(map(dirname, self._files))}

    @cached_property
    def _folders(self) -> set[str]:
        return set(self._folder_names.values()) - {""}

    def meant_by_row(self, place: int) -> Iterator[tuple[str, Sequence[str]]]:
        row, own = self._rows[place], self._of_row.get(place, [])
        seen = set(own)
        for name in self._names(row, own):
            if not own:  # every box may have a row that is called 0001.jpg
                if (name, row.unclear) in self._asked:
                    continue
                self._asked.add((name, row.unclear))
            same, scans = self._candidates(name, own)
            for file, named in [(f, True) for f in same] + [(f, False) for f in scans]:
                if file in seen:
                    continue
                seen.add(file)
                if named and not own:
                    which = "several files" if len(same) > 1 else "this file"
                    yield file, [f"A restricted row names {name}, which could be {which}"]
                else:
                    scan = f"A restricted row names {name}, of which this may be a scan"
                    yield file, row.unclear or [scan]

    def mistyped_in(self, place: int) -> list[str]:
        """If a row has no file, those with no row whose names are one slip away from its."""
        name = plain_name(self._rows[place].file)
        if place in self._of_row or not name or any(self._candidates(name, ())):
            return []
        near = (
            file for key in _slips(stem_of(basename(name))) for file in self._by_slip.get(key, ())
        )
        box = folder_of(name)
        return sorted({file for file in near if box in ("", folder_of(plain_name(file)))})

    @cached_property
    def _by_slip(self) -> dict[str, list[str]]:
        stems = (
            (stem_of(basename(plain_name(f))), f) for f in self.uncertain if f not in self._found
        )
        return _grouped((key, file) for stem, file in stems for key in _slips(stem) if key)

    def _names(self, row: Row, own: list[str]) -> Iterator[str]:
        listed = [row.file, *row.more_files, row.address.partition("?")[0]]
        listed += [] if own else other_spellings(row.file)
        # A row's id may only count the rows, unless its file is named after it.
        key = f"{bare_id(plain_name(row.record_id))} "
        named_after = any(f"{_key(plain_name(file))} ".startswith(key) for file in own)
        listed += [row.record_id] * (named_after or not own)
        if not PICTURE_EXTENSION.search(row.file):
            listed += map(str.strip, _CELL_END.split(row.file))
        yield from dict.fromkeys(filter(None, listed))
        for cell in row.fields.values():
            for names in _pictures_in(cell) if cell.replace("\\", "/") != row.file else ():
                yield from [name for name in names if any(self._candidates(name, own))][:1]

    def _candidates(self, name: str, own: Sequence[str]) -> tuple[list[str], list[str]]:
        """Of the files with no certain row, those of this name, and its further scans."""
        name = plain_name(name)
        keys = [_key(name)]
        if not PICTURE_EXTENSION.search(name):
            keys.append(bare_id(name))  # the slash in "BA 77/5" parts no folders
        keys = list(filter(None, dict.fromkeys(keys)))
        same = [file for key in keys for file in self._uncertain_by_key.get(key, ())]
        sideless = bare_id(SIDE_ENDING.sub("", stem_of(basename(name))))
        scans = [file for key in {*keys, sideless} for file in self._scans_by_key.get(key, ())]
        if not PICTURE_EXTENSION.search(name) and not own:
            scans += [file for key in keys for file in self._by_folder.get(key, ())]
        if not (same or scans):
            return [], []
        elsewhere = self._other_boxes(name, own)
        same, scans = (
            [file for file in each if file.rpartition("/")[0] not in elsewhere]
            for each in (same, scans)
        )
        return same, sorted(set(scans))

    def _other_boxes(self, name: str, own: Sequence[str]) -> set[str]:
        """Where it is clear which 001.jpg a name means, the folders that have one of their own."""
        joined = [file for file in own if _key(plain_name(file)) == _key(name)]
        boxes = self._boxes_with(_key(name))
        if joined:
            extensions = {splitext(each)[1].lower() for each in (name, *joined)}
            twins = set().union(*(boxes.get(each, ()) for each in extensions))
            return twins - set(map(dirname, joined))
        if (stated := folder_of(name)) not in self._folders:
            return set()
        return {box for each in boxes.values() for box in each if self._folder_names[box] != stated}

    def meant_by_unread(self, record: Unread) -> list[str] | None:
        """None if it could mean any file that has no row."""
        pictures = list(_pictures_in(record.text))
        meant = [file for name in record.names for file in self._named(name)]
        meant += [file for name in record.names for file in self._by_id.get(name, ())]
        for names in pictures:
            meant += next(filter(None, map(self._named, names)), [])
        if pictures and (meant or not record.anything):
            return meant
        # Any cell may be its id, and so a cell counts only for a file that has no row.
        cells = () if record.names else filter(None, map(str.strip, _CELL_END.split(record.text)))
        meant += [file for cell in cells for files in self._candidates(cell, ()) for file in files]
        joined = record.number is not None and record.number in self._joined_numbers
        return meant if meant or pictures or joined or not record.anything else None

    def _named(self, name: str) -> list[str]:
        """A file that has a certain row of its own counts only if the name can mean no other."""
        plain = plain_name(name)
        keys = {_key(plain), "" if PICTURE_EXTENSION.search(plain) else bare_id(plain)} - {""}
        alike = [file for key in keys for file in self._by_key.get(key, ())]
        exact = [file for file in alike if f"/{plain}".endswith(f"/{plain_name(file)}")]
        elsewhere = self._other_boxes(plain, exact)
        sure = exact or [file for file in alike if dirname(file) not in elsewhere]
        sure = sure if len(set(map(dirname, sure))) == 1 else []
        # The other scans of the record that such a file has joined
        places = {place for file in sure for place in self._found.get(file, ())}
        further = [file for place in sorted(places) for file in self._of_row[place]]
        return sure + further + [file for files in self._candidates(name, sure) for file in files]


def _grouped(pairs: Iterable[tuple[Key, str]]) -> dict[Key, list[str]]:
    groups: dict[Key, list[str]] = {}
    for key, file in pairs:
        groups.setdefault(key, []).append(file)
    return groups
