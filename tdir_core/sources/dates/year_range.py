"""The years that a date text means."""

from dataclasses import dataclass

from tdir_core.errors import TdirError


class UnreadableDate(TdirError):
    """A date text that is not understood, or that could mean two things."""

    def __init__(self, text: str, reason: str = "it is not a date that TDIR knows") -> None:
        shown = text.strip() if len(text) <= 80 else f"{text[:77]}..."
        super().__init__(f'Cannot read the date "{shown}": {reason}.')
        self.text = text
        self.reason = reason


@dataclass(frozen=True, slots=True)
class YearRange:
    """The strict range, both ends included. `None` is an open end, as in "before 1931"."""

    year_from: int | None
    year_to: int | None
    approximate: bool = False

    @property
    def closed(self) -> bool:
        return self.year_from is not None and self.year_to is not None

    def widened(self, circa_years: int) -> "YearRange":
        """The range with room on both sides if it is approximate, else unchanged."""
        if not self.approximate:
            return self
        return YearRange(
            None if self.year_from is None else self.year_from - circa_years,
            None if self.year_to is None else self.year_to + circa_years,
            approximate=True,
        )

    def edtf(self) -> str:
        """The range in the Extended Date/Time Format: `1937`, `1920~/1929~`, `../1930`."""
        mark = "~" if self.approximate else ""
        first, last = (
            ".." if year is None else f"{year:04d}{mark}" for year in (self.year_from, self.year_to)
        )
        return first if first == last else f"{first}/{last}"
