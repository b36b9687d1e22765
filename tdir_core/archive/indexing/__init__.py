"""Bring an archive up to date with a folder of photographs, a catalogue, or both.

>>> report = index("archive", "scans", IndexOptions(catalogue="catalogue.csv"))
>>> report.found == report.indexed + report.unchanged + len(report.skipped)
True
"""

from tdir_core.archive.indexing.lock import ArchiveBusy
from tdir_core.archive.indexing.options import IndexOptions
from tdir_core.archive.indexing.removal import remove_missing
from tdir_core.archive.indexing.report import IndexReport
from tdir_core.archive.indexing.steps import index

__all__ = ["ArchiveBusy", "IndexOptions", "IndexReport", "index", "remove_missing"]
