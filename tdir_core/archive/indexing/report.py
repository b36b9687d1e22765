"""What a run of indexing did, or in a dry run would do."""

from dataclasses import dataclass, field

from tdir_core.sources.folders import Skipped


@dataclass
class IndexReport:
    """`found` is always `indexed + unchanged + len(skipped)`."""

    found: int = 0
    indexed: int = 0  # encoded in this run
    unchanged: int = 0  # known by content, so moves and copies count too
    skipped: list[Skipped] = field(default_factory=list)

    moved: int = 0
    copies: int = 0
    missing: int = 0  # in the archive and no longer found; kept, and still searchable
    damaged: list[str] = field(default_factory=list)  # indexed as far as they go
    objects_sought: int = 0  # photographs
    objects_found: int = 0

    columns: dict[str, str] = field(default_factory=dict)  # role -> the catalogue's column
    rows_without_file: list[str] = field(default_factory=list)
    files_without_row: list[str] = field(default_factory=list)
    catalogue_problems: list[str] = field(default_factory=list)

    notes: list[str] = field(default_factory=list)
    predicted_seconds: float | None = None  # of a dry run
