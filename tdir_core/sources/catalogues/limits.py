"""How much a catalogue may hold. Past a limit the file is refused before it fills the memory."""

from tdir_core.sources.catalogues.records import UnreadableCatalogue

MAX_BYTES = 1_000_000_000  # also of a spreadsheet once unzipped
MAX_TREE_BYTES = 300_000_000  # JSON and XML take ten times their size to hold
MAX_ROWS = 3_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 60_000_000
MAX_SPARSE_CELLS = 12_000_000  # in a sheet that is nearly all empty
MAX_LINE_LENGTH = 2_000_000
MAX_NESTING = 64
MAX_ENTITY_LENGTH = 200
MAX_MANIFESTS = 50_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnreadableCatalogue(f"it has more than {limit:,} {what}, which is the limit")
