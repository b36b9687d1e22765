"""Settles the tokens whose meaning depends on their neighbours."""

from collections.abc import Sequence

from tdir_core.sources.dates.habits import Habits
from tdir_core.sources.dates.terms import ANCHORS, NUMBERS
from tdir_core.sources.dates.tokens import HYPHEN, SLASH, NotADate, Token
from tdir_core.sources.dates.vocabulary import Kind

_NOTHING = Token(Kind.STOP)
# After an ordinal: "1. H.", "2. V.", "first third", "primo quarto", "last decade".
_DENOMINATORS = {"h": 2, "v": 4, "third": 3, "terzo": 3, "derde": 3}
_DENOMINATORS |= dict.fromkeys(("quart", "quarto", "cuarto"), 4)


def settle(tokens: Sequence[Token], habits: Habits) -> list[Token]:
    """The tokens of a clause, with each number that names a year or a period made an anchor."""
    settled = _centuries(_fractions(list(tokens)))
    settled = _decades(_year_endings(settled, habits))
    return _within_centuries(settled)


def _at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else _NOTHING


def _has(tokens: Sequence[Token], *kinds: Kind) -> bool:
    return any(token.kind in kinds for token in tokens)


def _fractions(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        before = _at(tokens, index - 1)
        if token.text == "senare" and _at(tokens, index + 1).kind is Kind.FRACTION:
            tokens[index] = Token(Kind.ORDINAL, -1)
        elif before.kind not in NUMBERS:
            continue
        elif token.text in _DENOMINATORS and before.value <= 4:
            tokens[index] = Token(Kind.FRACTION, _DENOMINATORS[token.text])
        elif token.kind is Kind.DECADE_WORD and token.value and before.value <= 10:
            tokens[index] = Token(Kind.FRACTION, 10)
        elif token.text in ("c", "e") and 13 <= before.value <= 21 and not _has(tokens, Kind.MONTH):
            tokens[index] = Token(Kind.CENTURY_WORD)  # "19th c."
    return tokens


def _centuries(tokens: list[Token]) -> list[Token]:
    """In "late 19th or early 20th century" one word makes both numbers centuries."""
    named = _has(tokens, Kind.CENTURY_WORD) and not _has(tokens, Kind.MONTH)
    for index, token in enumerate(tokens):
        before, after = _at(tokens, index - 1), _at(tokens, index + 1)
        if token.kind not in NUMBERS or not 13 <= token.value <= 21:
            continue
        beside = Kind.CENTURY_WORD in (before.kind, after.kind)
        divided = before.kind in (Kind.THIRD, Kind.FRACTION) and token.kind is Kind.ORDINAL
        if (
            beside
            or (named and before.kind is not Kind.DECADE_WORD)
            or (divided and not _has(tokens, Kind.MONTH, Kind.YEAR))
        ):
            tokens[index] = Token(Kind.CENTURY, 100 * (token.value - 1))
    if named and not _has(tokens, Kind.CENTURY, Kind.TURN, Kind.DECADE, Kind.SHORT_DECADE):
        raise NotADate("it does not say which century")
    return [token for token in tokens if token.kind is not Kind.CENTURY_WORD]


def _year_endings(tokens: list[Token], habits: Habits) -> list[Token]:
    """Two digits that are a year: "1917-18", "June 44"; or a month after all: "1938-01"."""
    has_month = _has(tokens, Kind.MONTH)
    for index, token in enumerate(tokens):
        if token.kind is not Kind.NUMBER or token.value > 99:
            continue
        joint, year = _at(tokens, index - 1), _at(tokens, index - 2)
        if has_month and token.value <= 31:
            continue
        if year.kind is Kind.YEAR and joint.kind in (Kind.TO, Kind.WEAK_TO, Kind.OR, Kind.COMMA):
            worded = _at(tokens, index - 3).kind in (Kind.ABOUT, Kind.SEASON)  # so not ISO
            end = _range_end(year.value, joint, token, habits, worded)
            if end is None:
                tokens[index - 1 : index + 1] = Token(Kind.SEASON), Token(Kind.SEASON)
            else:
                tokens[index] = Token(Kind.YEAR, end)
        elif year.kind is Kind.SHORT_YEAR or (
            token.value > 31
            and _has(tokens, Kind.MONTH, Kind.SEASON)
            and not _has(tokens, Kind.YEAR)
        ):
            tokens[index] = Token(Kind.SHORT_YEAR, token.value)
    return tokens


def _range_end(year: int, joint: Token, ending: Token, habits: Habits, worded: bool) -> int | None:
    """The year that ends "1917-18", or None where the ending is a month or an EDTF season."""
    number, unit = ending.value, 10 if len(ending.text) == 1 else 100
    end = year - year % unit + number
    if end <= year:
        end += unit
        rolls_over = unit == 100 and end - year <= 20
        if joint.value == HYPHEN and (number <= 12 or 21 <= number <= 41):
            return None
        if rolls_over and (joint.value != SLASH or end - year == 1 or number > 12):
            return end
        if number <= 12:
            return None
        raise NotADate("it ends before it begins")
    if joint.value != HYPHEN or number > 12 or worded:
        return end
    if habits.writes_months == habits.writes_short_ranges:
        raise NotADate(f"it could be a month of {year}, or the years {year}-{end}")
    return None if habits.writes_months else end


def _decades(tokens: list[Token]) -> list[Token]:
    """In "années 20-30" and "20er/30er" the word or ending makes every round number a decade."""
    named = _has(tokens, Kind.DECADE_WORD)
    near = any(t.kind in (Kind.YEAR, Kind.DECADE) and 0 < abs(t.value - 1900) <= 30 for t in tokens)
    for index, token in enumerate(tokens):  # "1890s-1900s", "1890-1900-tal"
        hundreds = token.kind is Kind.HUNDREDS or (token.text == "tal" and _has(tokens, Kind.TO))
        short = token.kind is Kind.HUNDREDS and _has(tokens, Kind.SHORT_DECADE)
        if hundreds and token.value == 1900 and (near or short):
            tokens[index] = Token(Kind.DECADE, 1900)
    if not named and not _has(tokens, Kind.SHORT_DECADE):
        return tokens
    places = [
        index
        for index, token in enumerate(tokens)
        if token.kind in (Kind.YEAR, Kind.SHORT_YEAR)
        or (token.kind is Kind.NUMBER and len(token.text) > 1 and token.value < 100)
    ]
    if _has(tokens, Kind.MONTH):
        places = []
    all_round = all(tokens[index].value % 10 == 0 for index in places)
    for index in places:
        value = tokens[index].value
        if value < 100:
            tokens[index] = Token(Kind.SHORT_DECADE if all_round else Kind.SHORT_YEAR, value)
        elif all_round and named:
            tokens[index] = Token(Kind.DECADE, value)
    return [token for token in tokens if token.kind is not Kind.DECADE_WORD]


def _within_centuries(tokens: list[Token]) -> list[Token]:
    """Joins two anchors that name one date: "anni '60 dell'Ottocento", "sekelskiftet 1900"."""
    anchors = [index for index, token in enumerate(tokens) if token.kind in ANCHORS]
    kinds = [tokens[index].kind for index in anchors]
    if Kind.TURN in kinds and len(anchors) > 1:
        year = max(tokens[index].value for index in anchors)
        if year < 1900 or year % 100:
            raise NotADate("it does not say clearly which turn of a century")
        return [Token(Kind.TURN, year)]
    if kinds.count(Kind.CENTURY) == 1 and set(kinds) == {Kind.CENTURY, Kind.SHORT_DECADE}:
        place = anchors[kinds.index(Kind.CENTURY)]
        if not _has(tokens[place - 2 : place + 2], Kind.TO, Kind.THIRD):
            century = tokens.pop(place).value
            return [
                Token(Kind.DECADE, century + token.value)
                if token.kind is Kind.SHORT_DECADE
                else token
                for token in tokens
            ]
    return tokens
