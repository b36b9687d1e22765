"""Which columns speak of access, and what an answer means in each."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import lru_cache

from tdir_core.sources.catalogues import access_texts as texts
from tdir_core.sources.catalogues.access_texts import CLOSED, OPEN, UNCLEAR, Verdict
from tdir_core.sources.catalogues.access_words import PUBLISHED
from tdir_core.sources.catalogues.column_names import roles_of_name
from tdir_core.sources.catalogues.table import meaningful
from tdir_core.sources.dates.tokens import fold

ABOVE = "access above"  # the column for what a series, an album or a manifest says of its parts
_WEAK = (texts.judge_rights, texts.judge_use, texts.judge_term)


@dataclass(frozen=True)
class Kind:
    """How a column is read: its texts, then yes, no, "none", a past date and a date to come."""

    text: Callable[[str], Verdict]
    yes: Verdict = UNCLEAR
    no: Verdict = UNCLEAR
    none: Verdict = UNCLEAR
    past: Verdict = OPEN
    future: Verdict = CLOSED
    ticked: bool = False  # where some rows say yes and none says no, a blank is a no
    soft: bool = False  # it is about access only if some row answers it
    coded: bool = False  # its 0 and 1 could mean anything

    @property
    def strong(self) -> bool:
        """Whether it is there to say who may see a record, unlike a column of rights."""
        return not self.soft and self.text not in _WEAK


def _atom(text: str) -> Verdict:
    return OPEN if texts.plain(text) in PUBLISHED else CLOSED


def _above(text: str) -> Verdict:
    """Only what hides a record is handed down."""
    return CLOSED if CLOSED in (texts.judge_flag(text), texts.judge_rights(text)) else UNCLEAR


FLAG = Kind(texts.judge_flag, yes=CLOSED, no=OPEN, none=OPEN, past=UNCLEAR)
_RIGHTS, _USE = Kind(texts.judge_rights), Kind(texts.judge_use)
_END = replace(FLAG, past=OPEN)
_LIMITS = replace(FLAG, text=texts.judge_note)
_STATUS = Kind(texts.judge_note)
_CONDITIONS = replace(_STATUS, none=OPEN, past=UNCLEAR)
_ACCESS = Kind(texts.judge_note, yes=OPEN, no=CLOSED, coded=True)
_PUBLIC = Kind(texts.judge_flag, yes=OPEN, no=CLOSED, ticked=True)
_PUBLISHED = replace(_PUBLIC, soft=True)
_HINT = replace(_PUBLISHED, no=UNCLEAR)
_UNTICKED_HINT = replace(_HINT, ticked=False)
_SENSITIVE = replace(_LIMITS, yes=UNCLEAR)
_ATOM = Kind(_atom, CLOSED, CLOSED, CLOSED, CLOSED)
_BY_CELLS = Kind(texts.judge_unnamed, past=UNCLEAR, future=UNCLEAR)
_BY_TERMS = Kind(texts.judge_term)
_MOST_STATES = 40  # a column with more different cells than this holds no fixed terms

# Accessions, index terms, derivatives, visits, and ArchivesSpace's settings for a note
_OTHER_SENSE = re.compile(
    r"access ?(point|cop(y|ie)|file|image|photo|scan|master|derivative|version|surrogate|format"
    r"|url|uri|link|path|jpe?g|pdf|tiff?|size|count|mode|key|token|date|time|year|num|(id|no|nr)\b)"
    r"|(control+(ed)?|last|date( of)?|(subject|name|place|genre)s?) ?access(?! ?(restr|cond|right))"
    r"|(points?|punt[ios]*|chiav[ei]|cop[iy]\w*|url|date|fecha|data|numero) d[ei]? acces\w*"
    r"|zugangs ?(n[ur]|dat|jahr|art|buch|kopie|sig)|toegangs? ?(n[ur]|code|titel|naam|kopie)"
    r"|^(p|l|b|publish|label) access ?restrict\w*|(restrict|embargo)\w* (begin|start)|talsperr"
)
_ACCESS_WORD = (
    r"acces(?!s?(ion|or|oi|ib|ed))|zugang|zugriff|toegang|toegankelijk|openbaarheid|atkomst"
    r"|visibili|sichtbarkeit|zichtbaarheid|synlighet|[ck]om+unicabili|consultabili|benutzbar"
    r"|raadple|tillgang|^benutzung|^506"
)
_LIMIT_WORD = (
    r"restri[ckzn]|embargo|\bclosure|sperr|schutzfrist|beschrank|einschrank|beperking|begransning"
    r"|sekretess|confidentiality|limitazion"
)
_USE_WORD = (
    r"\b(re)?us(e|age|o)\b|^(n )?userestr|r[ei]produ|copy|licen|publication|(?<!be)nutzung|gebruik"
    r"|utilis|anvand|^540"
)
_PUBLISH = (
    r"publish|publishable|veroffentlichen|publier|publiable|diffusable|publiceren|publicar"
    r"|pubblicare|publicera"
)
_SHOWN = (
    rf"{_PUBLISH}|public|publicly|open|openaccess|ispublic|visible|viewable|accessible|unrestricted"
    r"|offentlich|freigabe|freigegeben|sichtbar|zuganglich|communicable|consultable|openbaar"
    r"|publiek|zichtbaar|publico|pubblico|consultabile|visibile|offentlig|publik|synlig"
)
_HIDDEN = (
    r"restricted|restrict|private|confidential|embargo|embargoed|sensitive|suppress(ed)?|hidden"
    r"|hide|unpublished|internal|staff only|withheld|withdrawn|deleted|draft|secret|sealed"
    r"|blocked|takedown|exclude"
    r"|gesperrt|sperrvermerk|vertraulich|intern[eo]?|privat[oa]?|geheim|restreint|confidentiel"
    r"|prive|beperkt|vertrouwelijk|besloten|verborgen|restringid[oa]|restringit|confidencial"
    r"|privado|reservado|oculto|riservat[oa]|sekretess|sparrad|begransad|hemlig|dold"
    rf"|(do not|don t|not|no|non|nicht|niet|ej|inte) ({_SHOWN}|show|display|access|online|web)"
)
_WEB = r"(web|website|internet|online|opac|portal|en ligne)"
# Words that change nothing in a name such as "Is private?" or "Hide from the web"
_PADDING = re.compile(
    r"\b(tdir|field|is|flag|record|item|image|photo(graph)?|content|material|y n|yes no|ja nein"
    r"|j n|to|on|in|for|from|the|be|can|may|go|ok|op|im|fur|sur|le)\b"
)
# The first pattern that matches counts. These take in the whole of a name's last part.
_WHOLE = (
    (rf"({_HIDDEN})( (only|use|use only|access|public|{_WEB}))?|access restricted", FLAG),
    (r"(cultural|personal|political|commercial|ethical|legal)(ly)? sensitive", FLAG),
    (r"closed|gesloten|(date )?available( date)?|(open|opening|frei) (date|ab)", _END),
    (rf"({_WEB} )?({_SHOWN})( (access|view|display|visible|accessible|public|{_WEB}))?", _PUBLIC),
    (rf"(show|display|available|published|release|approved|cleared) (public|{_WEB})", _PUBLIC),
    (rf"(permission|consent|clearance|approval) ({_PUBLISH}|show|display|share|{_WEB})", _PUBLIC),
    (r"published|veroffentlicht|publiee?|gepubliceerd|pub+lica(d?[oa]|to?)|publicerad", _PUBLISHED),
    (r"(digital object|file version|nonrep) publish", replace(_PUBLIC, ticked=False)),
    (r"(open|public) (or )?(closed|restricted|private)|(closed|restricted) (or )?open", _STATUS),
    (r"ac+e+s[so]*|zugang|zugriff|toegang|atkomst|visibility|availability", _ACCESS),
    (r"((special|post|web|release|privacy|security|public|publish) )?status", _STATUS),
    (r"statut|security( level| classification)?|protection category", _STATUS),
    (r"privacy|(cultural )?sensitivity|data protection|datenschutz|gdpr", _LIMITS),
    (rf"{_WEB}|show|display|released?|consent|audience|acces+ibili\w+|diffusion", _HINT),
    (r"publication|veroffentlichung|release date|classification|iiif attribution", _UNTICKED_HINT),
    (r"estado|estat|stato|permissions?", _UNTICKED_HINT),
)
# These are looked for anywhere in it.
_PARTS = (
    (rf"^(?!.*({_ACCESS_WORD}))(?=.*({_USE_WORD})).*({_LIMIT_WORD}|condi|beding|terms|540)", _USE),
    (rf"^(?=.*({_LIMIT_WORD})).*(lifted|expired|waived|aufgehoben|\b(no|free|without)\b)", _STATUS),
    (r"^e accessrestrict|closed ?(until|till)|(sperr|schutz)frist|openbaar vanaf", _END),
    (rf"({_LIMIT_WORD}).*\b(until|ends?|expir\w+|date|lift\w*|bis|tot|fin|hasta|till)\b", _END),
    (rf"\b(end|fin|fine|einde?|date|fecha)\b.*({_LIMIT_WORD})", _END),
    (_LIMIT_WORD, _LIMITS),
    (rf"^(?=.*({_ACCESS_WORD})).*(condi|beding|bestimm|voorw|villkor|constr|506)", _CONDITIONS),
    (rf"{_ACCESS_WORD}|(publi|pubbli|veroffentlich|freigabe)\w* ?stat(e|us)\b", _STATUS),
    (r"(statut|estado|estat|stato) d[ei] pub+lica", _STATUS),
    (r"^(?!.*(light|film|iso|spectr|colou?r|heat|plate|emulsion)).*\bsensitiv", _SENSITIVE),
    (r"^(?!.*(required|needed)).*(consent|permission (given|granted|obtained|received))", _HINT),
    (r"rights|licen[sc]e|lizenz|rechte|droits|derechos|drets|diritti|copyright", _RIGHTS),
    (r"^(terms|conditions|usage|use|nutzung)$|legal ?status", _RIGHTS),
)
_WRAPPER = re.compile(r"record|item|photo|image|meta|field|attrib|propert|header|data|admin|^o$")
_DECORATION = re.compile(r"\(\d+\)|\[.*?\]|@\w\w$|\.\d+\b|[.#](@?value|text|label|term|name|@id)$")


@lru_cache(maxsize=4096)
def kind_of(column: str) -> Kind | None:
    """How a column of this name is read, or None if it could not close a record."""
    if column.lower() in (ABOVE, "publicationstatus"):
        return Kind(_above, past=UNCLEAR) if column.lower() == ABOVE else _ATOM
    name = re.split("[/#]", column)[-1] if "://" in column else column[:200]
    name = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _DECORATION.sub("", name)))
    name = re.sub(r"^dc(terms)?[_ -]", "", name)
    whole = _OTHER_SENSE.sub("other ", _words(name))
    *holders, own = re.split(r"[.:](?=\w)", re.sub(r"\(.*?\)", "", name))
    own = _words(_PADDING.sub("", _OTHER_SENSE.sub("other ", _words(own))))
    if own == "status" and holders and not _WRAPPER.search(holders[-1]):
        own = ""  # of a loan, a building or a copyright
    if holders and re.search(_USE_WORD, _words(holders[-1])):
        own = ""
    for pattern, kind in _WHOLE:
        if re.fullmatch(pattern, own):
            return kind
    kinds = (kind for pattern, kind in _PARTS if re.search(pattern, whole))
    return next(kinds, _RIGHTS if "rights" in roles_of_name(column) else None)


def kind_by_cells(column: str, cells: Collection[str]) -> Kind | None:
    """For a column whose name says nothing. What it seems to close is only ever asked about."""
    if len(cells) <= _MOST_STATES and not roles_of_name(column):
        verdicts = [texts.judge_flag(cell) for cell in cells if meaningful(cell)]
        if CLOSED in verdicts and (OPEN in verdicts or UNCLEAR not in verdicts):
            return _BY_CELLS
    return _BY_TERMS if any(texts.judge_term(cell) is UNCLEAR for cell in cells) else None


def _words(name: str) -> str:
    return " ".join(re.findall(r"[a-z]+|^5(?:06|40)", name))
