"""Whether one text plainly says open, plainly says closed, or neither."""

import re
from collections.abc import Iterator
from datetime import date
from enum import Enum

from tdir_core.sources.catalogues import access_words as words
from tdir_core.sources.dates.tokens import fold


class Verdict(Enum):
    OPEN = "open"
    UNCLEAR = "unclear"
    CLOSED = "closed"


OPEN, UNCLEAR, CLOSED = Verdict.OPEN, Verdict.UNCLEAR, Verdict.CLOSED


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")


_SAYS_OPEN = _whole_words(f"{words.OPEN_ADDRESS}|{words.UNLIMITED}|{words.OPEN}")
_FILLER, _HEDGE = _whole_words(words.FILLERS), _whole_words(words.HEDGES)
_SEEING, _RESTRICTED = _whole_words(words.SEEING), _whole_words(words.RESTRICTED)
_MAY_SPEAK = _whole_words(f"{words.SEEING}|{words.CLOSED}|^staff$")
_USING, _UNTIL = _whole_words(words.USING), _whole_words(words.UNTIL)
_CLOSED_WORD, _UNLIMITED = _whole_words(words.CLOSED), _whole_words(words.UNLIMITED)
_CLOSED_ADDRESS = re.compile(words.CLOSED_ADDRESS)
_CLOSED = re.compile(
    rf"\W*(?:{words.FILLERS}[ :']+){{0,6}}{words.CLOSED}"
    rf"(?: (?:{words.CLOSED}|{words.FILLERS})){{0,6}}(?: ?[:,(–-]|\W*$| {words.TAILS}\b)"
)
_CLOSED_UNTIL = re.compile(rf"{words.CLOSED} {words.UNTIL}\b")
_OF_USE = re.compile(words.OF_USE)
_NOTICE = re.compile(
    r"(?:©|\([Cc]\)|Copyright)(?:,? ?(?:©|1\d{3}|20\d\d|[A-ZÀ-Þ]\.|[A-ZÀ-Þ][\w-]+))+"
)
_LIMITED = re.compile(r"\b(?:only|after|from|when|once|nur|nach|ab|apres|alleen|solo|endast)\b")
# Open to some or later; or a ban on publishing that no permission lifts
_NOT_FOR_ALL = re.compile(
    r"^open (?:(?:to|for) .*\bonly$|only\b|(?:after|from|in|on) .*\d{4})"
    r"|\b(?:do not|don't|not to be|never|must not be) (?:publish|display|show|shar)\w*"
    r"(?: online| publicly)?$"
)
_SENTENCE_END = re.compile(r"(?<!\b\w)[.!](?:\s+|$)|;")
_CLAUSE_END = re.compile(r"[,()·]| [-–/] ")
_ADDRESS = re.compile(r"\bhttps?://\S+|\b[\w.-]{1,64}@\S+")
_YEAR = re.compile(r"(?<!\d)(1[89]\d\d|2[0-2]\d\d|[29]999)(?:-?([01]\d)-?([0-3]\d))?(?!\d)")
_YEAR_TO_COME = re.compile(
    r"[a-z] (?:\S+ ){0,2}\S{0,6}2(?:0[2-9]|[12]\d)\d"
)  # roughly, and quickly
_MONTH = r"(?:jan|ene|gen|fe[bv]|ma[aeiyrg]|a[pbv]r|ju[nli]|giu|lug|a[ugo]|se[pt]|o[ckt]|nov|d[ei])"
_DATE = re.compile(rf"[\d\s./,-]*(?:{_MONTH}[a-z]*)?[\d\s./,:tz+-]+")


def plain(text: str) -> str:
    """The form in which texts are compared."""
    return " ".join(fold(text).split()).rstrip(". ")


def is_date(text: str) -> bool:
    return bool(len(text) < 40 and _DATE.fullmatch(text := plain(text)) and _YEAR.search(text))


def is_ahead(text: str) -> bool | None:
    """Whether the latest date in it is still to come. None if it has none, or only this year."""
    today = date.today()
    year, month, day = max(_YEAR.findall(text), default=("", "", ""))
    if not year or (int(year) == today.year and not month):
        return None
    return (int(year), int(month or 0), int(day or 0)) > (today.year, today.month, today.day)


def is_closed_address(text: str) -> bool:
    return _CLOSED_ADDRESS.search(text.lower()) is not None


def says_none(text: str) -> bool:
    return re.fullmatch(rf"{words.NONE}(?: known)?", plain(text)) is not None


def says_open(text: str) -> bool:
    """Whether every sentence says so, and nothing else."""
    return plain(text) in words.PUBLISHED or all(map(_is_open, _sentences(text) or ["?"]))


def judge_flag(text: str) -> Verdict:
    """For a column such as "Restricted", where even "copyright" is a reason for closing."""
    return OPEN if says_open(text) else CLOSED if _says_closed(text) else UNCLEAR


def judge_note(text: str) -> Verdict:
    """For conditions of access, among which conditions of use often stand."""
    verdict = judge_flag(text)
    rest = [each for each in _sentences(_NOTICE.sub(_without_holder, text)) if not _is_open(each)]
    return OPEN if verdict is UNCLEAR and rest and all(map(_is_of_use, rest)) else verdict


def judge_rights(text: str, of_use: bool = False) -> Verdict:
    """For a statement of rights, which counts only where it speaks of access.

    In a column `of_use`, a bare "restricted" is about use.
    """
    if is_closed_address(text):
        return CLOSED
    bare = plain(_ADDRESS.sub("", text))
    if any(map(_NOT_FOR_ALL.search, _sentences(bare))):
        return CLOSED if _says_closed(bare) else UNCLEAR
    if not _MAY_SPEAK.search(bare):
        return OPEN
    said = [c for sentence in _sentences(bare) for c in _clauses_on_access(sentence, of_use)]
    if all(map(_is_open, said)):
        near = " ".join(s for s in _sentences(bare) if _SEEING.search(s) or not _USING.search(s))
        limited = _HEDGE.search(near) or _UNTIL.search(near) or _LIMITED.search(near)
        return UNCLEAR if limited and any(map(_SEEING.search, said)) else OPEN
    certain = is_ahead(bare) or any(map(_SEEING.search, said))
    return CLOSED if certain and _says_closed(bare) else UNCLEAR


def judge_use(text: str) -> Verdict:
    return judge_rights(text, of_use=True)


def judge_hint(text: str) -> Verdict:
    """For a column that is as often about something else, such as "Audience" or "Published"."""
    if plain(text) == "internal":  # EAD's own term
        return CLOSED
    doubtful = plain(text) in ("not yet", "never") or _CLOSED.match(plain(text))
    return UNCLEAR if doubtful or judge_rights(text) is not OPEN else OPEN


def judge_unnamed(text: str) -> Verdict:
    """For a column whose cells say open and closed, perhaps of a railway station."""
    return OPEN if says_open(text) else UNCLEAR


def judge_term(text: str) -> Verdict:
    """For any column: "closed until 2060" is about access wherever it stands."""
    if not _YEAR_TO_COME.search(text):
        return OPEN
    terms = (_CLOSED_UNTIL.search(sentence) and sentence for sentence in _sentences(text))
    return UNCLEAR if any(term and is_ahead(term) is not False for term in terms) else OPEN


def hints_at_closure(text: str) -> bool:
    """For text whose columns are not known."""
    return is_closed_address(text) or bool(_MAY_SPEAK.search(_UNLIMITED.sub("", plain(text))))


def _sentences(text: str) -> list[str]:
    text = plain(text if "/" in text else text.replace("_", " "))  # as in a code, but no address
    return [each.strip() for each in _SENTENCE_END.split(text) if each.strip()]


def _is_open(sentence: str) -> bool:
    rest, found = _SAYS_OPEN.subn("", sentence)
    return bool(found) and not _FILLER.sub("", rest).strip(" ,:'()-–/")


def _without_holder(notice: re.Match[str]) -> str:
    """The words in capitals after "Copyright" are a name, unless they set a limit."""
    limits = hints_at_closure(notice[0]) or _LIMITED.search(plain(notice[0]))
    return notice[0] if limits else "Copyright"


def _is_of_use(sentence: str) -> bool:
    rest = _ADDRESS.sub("", sentence).replace(" restricted", "")
    return bool(_OF_USE.fullmatch(sentence)) and not _MAY_SPEAK.search(rest)


def _clauses_on_access(sentence: str, of_use: bool) -> Iterator[str]:
    of_use = of_use or bool(_USING.search(sentence))
    for clause in map(str.strip, _CLAUSE_END.split(sentence)):
        shut = _CLOSED_UNTIL.match(clause) or (not of_use and _RESTRICTED.search(clause))
        if shut or _SEEING.search(clause):
            yield clause


def _says_closed(text: str) -> bool:
    """An editor is not asked about what is plainly closed, so this too must leave no doubt."""
    if is_closed_address(text):
        return True
    text, ahead = plain(text), is_ahead(text)
    rest = re.sub(r"\b(?:the |general )+public\b", "", _CLOSED_WORD.sub("", text))
    lapsed = not ahead and _YEAR.search(text) and _UNTIL.search(text)
    if lapsed or "?" in text or _HEDGE.search(rest) or _SAYS_OPEN.search(rest):
        return False
    on_access = (each for each in _sentences(text) if not _USING.search(_CLOSED_WORD.sub("", each)))
    return any(_CLOSED.match(each) or (ahead and _UNTIL.match(each)) for each in on_access)
