"""Bring an archive up to date with a folder of photographs, a catalogue, or both.

>>> report = index("archive", "scans", IndexOptions(catalogue="catalogue.csv"))
>>> report.found == report.indexed + report.unchanged + len(report.skipped)
True
"""

from tdir_core.archive.indexing.options import IndexOptions, IndexReport
from tdir_core.archive.indexing.steps import index

__all__ = ["IndexOptions", "IndexReport", "index"]
