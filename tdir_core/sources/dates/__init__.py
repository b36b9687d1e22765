"""Date texts as catalogues write them, in eight languages."""

from tdir_core.sources.dates.year_range import UnreadableDate, YearRange

__all__ = ["UnreadableDate", "YearRange"]
