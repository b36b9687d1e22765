"""Date texts as catalogues write them, in eight languages."""

from tdir_core.sources.dates.grammar import read_date, read_dates
from tdir_core.sources.dates.year_range import UnreadableDate, YearRange

__all__ = ["UnreadableDate", "YearRange", "read_date", "read_dates"]
