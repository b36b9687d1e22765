"""A file that is wrongly taken for Windows-1252 loses its accents. That must open nothing."""

from tdir_core.decoding import WINDOWS
from tdir_core.sources.catalogues.access import Judge
from tdir_core.sources.catalogues.access_columns import kind_of
from tdir_core.sources.catalogues.records import UnreadableCatalogue
from tdir_core.sources.catalogues.table import Table

_MISTAKEN_FOR_WINDOWS = ("utf-8", "mac-roman", "cp850")


def other_spellings(text: str) -> list[str]:
    """What the text says if its file was in another encoding: "PrivŽ" is a Mac's "Privé"."""
    return [] if text.isascii() else [_spelt(text, each) for each in _MISTAKEN_FOR_WINDOWS]


def check_accents(table: Table) -> None:
    """Refuses a table of which another encoding would hide more."""
    if table.encoding != WINDOWS:
        return
    meant = set().union(*(_hidden(table, each) for each in _MISTAKEN_FOR_WINDOWS))
    # A row that is hidden with no accents at all is hidden for being illegible.
    if shown := meant - _hidden(table, WINDOWS) - _hidden(table, "ascii"):
        cause = f"row {min(shown)} may be restricted, but the file's accents cannot be read"
        raise UnreadableCatalogue(f"{cause}; save it as UTF-8")


def _hidden(table: Table, encoding: str) -> set[int]:
    names = {name: spelt for name in table.header if kind_of(spelt := _spelt(name, encoding))}
    records = {
        number: {names[name]: _spelt(cells[name], encoding) for name in names if name in cells}
        for number, cells in table.records
    }
    judge = Judge(names.values(), list(records.values()), None)
    return {number for number, cells in records.items() if judge.of(cells).restricted}


def _spelt(text: str, encoding: str) -> str:
    return text.encode(WINDOWS, "replace").decode(encoding, "replace")
