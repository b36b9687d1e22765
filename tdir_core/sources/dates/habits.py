"""What the rest of a column says about a spelling that is ambiguous alone."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta

from tdir_core.sources.dates.tokens import NotADate

FIRST_PHOTOGRAPH = 1826
_CLEARLY_NEARER = 25  # years by which one century must fit the column better than the next

_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?!\d)")
_SHORT_YEAR = re.compile(r"(?:[^\W\d]-|\d[/.]\d\d?[/.]|')(\d\d)$", re.MULTILINE)
_YEAR_AND_TWO_DIGITS = re.compile(r"(?<![\d/.-])\d\d(\d\d)-(\d\d)(-\d\d)?(?!\d)")
_DECADE = re.compile(r"\d\d[1-9]0['’]?s\b")
_CENTURY = re.compile(r"1[5-8]00['’]?s\b")
SERIAL = re.compile(r"^(\d{5}|2[1-9]\d\d|[3-9]\d{3})(?:[.,]\d+)?$", re.MULTILINE)


@dataclass(frozen=True)
class Habits:
    """How a column writes its dates. The default knows nothing, as for a date on its own."""

    span: tuple[int, int] | None = None
    writes_months: bool = False  # 1938-01
    writes_short_ranges: bool = False  # 1917-18
    writes_decades: bool = False  # 1920s
    writes_centuries: bool = False  # 1800s
    writes_serials: bool = False  # 12345, a spreadsheet's count of days

    @classmethod
    def of_column(cls, texts: Collection[str]) -> "Habits":
        column = "\n".join(text.strip() for text in texts)
        years = {int(year) for year in _YEAR.findall(column) if int(year) <= date.today().year}
        short_years = {int(year) for year in _SHORT_YEAR.findall(column)}
        years = years or {1900 + year for year in short_years if 2000 + year > date.today().year}
        endings = [(int(y), int(n), day) for y, n, day in _YEAR_AND_TWO_DIGITS.findall(column)]
        serials = sum(len(number) == 5 for number in SERIAL.findall(column))
        return cls(
            span=(min(years), max(years)) if years else None,
            writes_months=any(day or 0 < n <= min(year, 12) for year, n, day in endings),
            writes_short_ranges=any(not day and n > max(year, 12) for year, n, day in endings),
            writes_decades=bool(_DECADE.search(column)),
            writes_centuries=bool(_CENTURY.search(column)),
            writes_serials=serials >= max(2, len(texts) // 20),
        )

    def full_year(self, short: int, usual: int | None = None) -> int:
        """The year that two digits mean; `usual` is taken where the column does not decide."""
        years = [year for year in (1900 + short, 2000 + short) if year <= date.today().year]
        if self.span:
            first, last = self.span
            older = [1800 + short] if first < 1900 and 1800 + short >= FIRST_PHOTOGRAPH else []
            ranked = sorted((max(first - year, year - last, 0), year) for year in older + years)
            if len(ranked) > 1 and ranked[1][0] - ranked[0][0] >= _CLEARLY_NEARER:
                return ranked[0][1]
        if usual is None and len(years) > 1:
            raise NotADate(f"it could be {years[0]} or {years[1]}; write the year with four digits")
        return usual or years[0]

    def year_of_serial(self, days: int) -> int:
        """The year of a spreadsheet's day number, unless it could as well be a slip of the hand."""
        year = (date(1899, 12, 30) + timedelta(days)).year
        digits = str(days)
        meant = [int(digits[:place] + digits[place + 1 :]) for place in range(len(digits))]
        plausible = days > 9999 and self._fits(year) and not any(map(self._fits, meant))
        if not (self.writes_serials or plausible):
            raise NotADate(f"it is no year, though as a spreadsheet's day number it is in {year}")
        return year

    def _fits(self, year: int) -> bool:
        first, last = self.span or (0, 0)
        return first - _CLEARLY_NEARER <= year <= last + _CLEARLY_NEARER
