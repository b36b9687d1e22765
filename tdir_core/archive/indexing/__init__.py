"""Bring an archive up to date with a folder of photographs, a catalogue, or both.

>>> report = index("archive", "scans", IndexOptions(catalogue="catalogue.csv"))
>>> report.found == report.indexed + report.unchanged + len(report.skipped)
True
"""

from tdir_core.archive.indexing.changes import Change, ChangeExample
from tdir_core.archive.indexing.journal import PastRun
from tdir_core.archive.indexing.options import IndexOptions, IndexReport
from tdir_core.archive.indexing.removal import Undone, remove_missing
from tdir_core.archive.indexing.run import index
from tdir_core.archive.indexing.settling import ArchiveBusy
from tdir_core.archive.indexing.sources import CatalogueSource, FolderSource

__all__ = [
    "ArchiveBusy",
    "CatalogueSource",
    "Change",
    "ChangeExample",
    "FolderSource",
    "IndexOptions",
    "IndexReport",
    "PastRun",
    "Undone",
    "index",
    "remove_missing",
]
