"""Roman numerals, and years in them: of the common era, or of Italy's fascist one, from 1922."""

import re

_LETTERS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
MONTHS_AND_CENTURIES = {"x" * (number // 10) + _ONES[number % 10] for number in range(1, 22)}

_UNITS = f"(?:{'|'.join(_ONES)})"
_YEAR = re.compile(rf"\b(?:m(?:cm|dc{{0,4}})|mm(?=[xvi]))(?:xc|xl|l?x{{0,4}}){_UNITS}\b")

_FIRST_FASCIST_AUTUMN = 1922
_FASCIST_YEAR = rf"(?:a\. ?|anno )?\b(x{{0,2}}{_UNITS})(?<=[xvi])\b"
_ERA = r" ?(?:e\.? ?f\b\.?|(?:dell' ?)?era fascista)"
_BESIDE_A_YEAR = re.compile(rf"\b(19[2-4]\d)[ ,(/–-]+{_FASCIST_YEAR}(?![-/.]\d)(?:{_ERA})?\)?")
_ALONE = re.compile(rf"^{_FASCIST_YEAR}{_ERA}$")


def without_roman_years(text: str) -> str:
    """A folded text with those years in figures. Months and centuries stay as they are."""
    text = _YEAR.sub(lambda year: str(roman_value(year[0])), text)
    text = _BESIDE_A_YEAR.sub(_plain_year, text)
    return _ALONE.sub(lambda match: "–".join(map(str, _calendar_years(match[1]))), text)


def _plain_year(match: re.Match[str]) -> str:
    """Of "1937-XV", which says one year twice."""
    return match[1] if int(match[1]) in _calendar_years(match[2]) else match[0]


def _calendar_years(fascist_year: str) -> tuple[int, int]:
    last = _FIRST_FASCIST_AUTUMN + roman_value(fascist_year)
    return last - 1, last


def roman_value(numeral: str) -> int:
    values = [_LETTERS[letter] for letter in numeral]
    following = [*values[1:], 0]
    return sum(
        -each if each < later else each for each, later in zip(values, following, strict=True)
    )
