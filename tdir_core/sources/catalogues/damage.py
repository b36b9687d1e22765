"""What could not be read as it was meant, and so may hold a restriction that nobody has seen."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence

from tdir_core.sources.catalogues.access import Access, Judge, combined
from tdir_core.sources.catalogues.access_texts import CLOSED, hints_at_closure, judge_flag
from tdir_core.sources.catalogues.columns import assign_roles
from tdir_core.sources.catalogues.records import Unread
from tdir_core.sources.catalogues.table import PICTURE_IN_TEXT, Record, Table, pictures_in

_LONGEST_QUOTE = 200
_FEW = 20  # rows; more that are uneven in the same way, and in a large share, are a habit
_MOST_SHIFTED = 3  # cells
_MARKUP = re.compile(r"<[^<>]*>|^\d{5}[^\x1e]*\x1e|\x1f.|[\0-\x1f]")
_FIELD_NAME = re.compile(r"<([\w:.-]{1,60})|([\w:.-]{1,60})=|\"([^\"]{1,60})\"\s*:")


class Damage:
    """One table's damage. A table with no column on access is silent, however damaged."""

    def __init__(self, table: Table, judge: Judge, accesses: Sequence[Access], named: str | None):
        self._table, self._judge, self._named = table, judge, named
        self._strong = judge.strong_columns
        # A column of rights shows by its cells whether it is used to close records.
        self._closes = bool(self._strong) or any(each.restricted for each in accesses)
        self._misread = dict(self._misread_rows()) if judge.columns else {}

    def access_of(self, number: int, access: Access) -> Access:
        """That of a row, given what its cells say."""
        if (text := self._misread.get(number)) is None or access.closed:
            return access
        # A shifted cell is no wording, but one that the quotation leaves out may be.
        kept = access if len(text) > _LONGEST_QUOTE else Access()
        return combined([Access(True, (_unreadable(text),)), kept])

    def unread(self, margins: Sequence[Record]) -> Iterator[Unread]:
        """`margins` are the rows that were dropped as totals or footnotes."""
        if self._named == "":
            return
        for problem in self._table.problems:
            if problem.text is not None and self._may_close(problem.text):
                yield Unread(_unreadable(problem.text), problem.text, anything=True)
        for number, text in self._misread.items():
            yield Unread(_unreadable(text), text, anything=True, number=number)
        for cells in [cells for _, cells in margins] + [{"": c} for c in self._table.comments]:
            text = ", ".join(cells.values())
            noted = len(cells) == 1 and hints_at_closure(text)
            cut = len(cells) == 1 and self._closes and PICTURE_IN_TEXT.search(text)
            if self._judge.columns and (noted or cut or self._judge.of(cells).restricted):
                yield Unread(f"A row that was left out: {_quoted(text)}", text, anything=noted)
        yield from self._other_sheets()

    def _may_close(self, text: str) -> bool:
        if self._closes or self._table.roles:  # any record of a standard may have a restriction
            return True
        names = () if self._table.separator else map("".join, _FIELD_NAME.findall(text))
        judge = Judge(names, [], self._named)
        speaks = self._judge.columns or judge.columns
        return bool(judge.strong_columns or (speaks and hints_at_closure(text)))

    def _misread_rows(self) -> Iterator[tuple[int, str]]:
        """Those whose cells on access may be missing or in other columns, each with its text."""
        table, header = self._table, self._table.header
        unnamed = 0  # a spreadsheet keeps the cells of a row that is too long, under no name
        while unnamed < len(header) and re.fullmatch(r"Column \d+", header[-1 - unnamed]):
            unnamed += 1
        spare = header[len(header) - unnamed :]
        spilt = {n for n, cells in table.records if spare and not cells.keys().isdisjoint(spare)}
        if len(spilt) > max(_FEW, len(table.records) / 2):
            spilt.clear()
        short = sum(excess < 0 for excess, _ in table.uneven.values())
        ragged = short > len(table.records) / 2 or short > max(_FEW, len(table.records) / 10)
        for number, cells in table.records if table.uneven or spilt else ():
            if number not in table.uneven and number not in spilt:
                continue
            excess, text = table.uneven.get(number, (unnamed, ", ".join(cells.values())))
            excess = max(excess, 0) + unnamed if number in spilt else excess
            if not (excess < 0 and ragged) and self._is_misread(cells, excess, text):
                yield number, text

    def _is_misread(self, cells: Mapping[str, str], excess: int, text: str) -> bool:
        header = self._table.header
        if not excess:
            return self._may_close(text)
        if excess < 0 and self._closes:
            columns = self._strong or self._judge.columns
            if not set(header[excess:]).isdisjoint(columns):
                return True
        row = [cells.get(name, "") for name in header]
        shifts = range(1, min(abs(excess), _MOST_SHIFTED) + 1)
        readings = (row[n:] if excess > 0 else [""] * n + row for n in shifts)
        other = combined(self._judge.of(dict(zip(header, each, strict=False))) for each in readings)
        # A row that is short only of later cells has given its answers.
        answered = excess < 0 and all(column in cells for column in self._strong)
        return other.closed or (other.restricted and not answered)

    def _other_sheets(self) -> Iterator[Unread]:
        sheets = self._table.sheets
        for name, lines in sheets.items() if len(sheets) > 1 else ():
            closed = judge_flag(name) is CLOSED
            if not closed and name not in self._table.unread_sheets:
                continue
            sheet = Table.of_lines(lines, "", [])
            records = [cells for _, cells in sheet.records]
            judge, roles = Judge(sheet.header, records, self._named), assign_roles(sheet, {})
            keys = [roles[role] for role in ("file", "address", "record_id") if role in roles]
            for cells, access in zip(records, judge.of_all(records), strict=True):
                if not (closed or access.restricted):
                    continue
                said = (f"{c}: {cells[c]}" for c in judge.columns if c in cells)
                wording = f"The sheet “{name}” lists it"
                wording += "" if closed else f" with {_quoted('; '.join(said)) or 'no tick'}"
                files, address = pictures_in([cells.get(k, "") for k in keys or sheet.header[:1]])
                yield Unread(wording, ", ".join(cells.values()), names=(*files, address))


def _unreadable(text: str) -> str:
    return f"A row that cannot be read: {_quoted(text)}"


def _quoted(text: str) -> str:
    """Short, and yet different for different texts, since an editor's answer is kept under it."""
    whole = " ".join(text.split())
    if len(whole) <= _LONGEST_QUOTE and whole.isprintable() and "\x1e" not in text:
        return whole
    words = " ".join(_MARKUP.sub(" ", text).split()) or whole
    start = words[: _LONGEST_QUOTE - 60]
    pictures = (word for word in re.split(r"[\s,;\"<>]", text) if PICTURE_IN_TEXT.search(word))
    picture = _MARKUP.sub("", next(pictures, ""))[-40:]
    digest = hashlib.sha256(whole.encode("utf-8", "replace")).hexdigest()[:6]
    return " ".join(filter(None, [f"{start}…", picture * (picture not in start), f"[{digest}]"]))
