"""The words in which catalogues speak of access, in eight languages.

All are matched in lower case and without accents. A word that is missing from these lists costs an
editor one question; a wrong one among `OPEN` or `FILLERS` shows what should be hidden.
"""

from tdir_core.sources.dates.tokens import fold


def _any(alternatives: str) -> str:
    """A pattern from patterns that white space sets apart. In each, `~` stands for a space."""
    return f"(?:{'|'.join(alternatives.split())})".replace("~", r"\s")


# AtoM's terms for "Published", from its data/fixtures/taxonomyTerms.yml
_PUBLISHED = """
    Published, Veröffentlicht, Publié, Gepubliceerd, Publicado, Publicat, Pubblicato, Publicerad,
    Argitaratua, Cyhoeddwyd, Közzétett, Objavljeno, Opublikowano, Taqdim etilgan, Terpublikasi,
    Útgefið, Xuất bản, Δημοσιοποιήθηκε, Објавено, Објављено, გამოქვეყნებული,
    نشرت, வெளியிடப்பட்டது, ตีพิมพ์, 公表, 已发布, 출판된"""
PUBLISHED = frozenset(fold(term.strip()) for term in _PUBLISHED.split(","))
# COAR's concepts, and the terms of eu-repo, the EU's Publications Office and Eprints
OPEN_ADDRESS = r"\S{0,80}(?:access_right/c_abf2|[/:]openaccess|access-right/public)/?(?![\w/-])"
CLOSED_ADDRESS = _any(r"""
    c_(?:16ec|f1cf|14cb)\b [/:](?:closed|restricted|embargoed)-?_?access\b
    access-right/(?:restricted|non_public|confidential|sensitive) europeana\.eu/rights/rr-r""")

OPEN = _any(r"""
    open(?:ly|access)? public(?:ly)? published ^publish$ unrestricted free(?:ly)? available
    accessible viewable visible everyone anyone external unclassified released
    frei(?:er|e|gegeben)? offen(?:er)? offentlich(?:er)? veroffentlicht zuganglich benutzbar
    einsehbar un(?:eingeschrankt|beschrankt)(?:er|e)?
    libres? librement ouverte?s? communicables? consultables? accessibles publiques? publiee?
    openbaar openbare vrij(?:e|gegeven)? toegankelijk raadpleegbaar publiek gepubliceerd onbeperkt
    abiert[oa]s? public[oa]s? publicad[oa] libremente accesibles? disponibles?
    lliure(?:ment)? obert[as]? publicat
    liber[oa] liberamente apert[oa] pubblic[oa] pubblicat[oa] consultabil[ei] accessibil[ei]
    opp(?:en|et|na) fri(?:tt|a)? offentlig[at]? publikt? publicerad tillganglig[at]?""")
# What may stand around those words. None of it names a place, a time or a group of people.
FILLERS = _any(r"""
    the this these there is are it and or of on to for all any its has have with apply applies
    archives?~(?:is|are) collections? materials? records? items? photographs? photos? images?
    papers fonds series files? documents? contents? access research(?:ers)? use users viewing
    consultation general fully entire online by status star
    der die das dem den ist sind es gibt bestehen besteht unterliegt und fur alle bestand sammlung
    unterlagen archivgut zugang zugriff benutzung forschung offentlichkeit
    le la les l ce cette est sont et au a de d du des tous acces ensemble en~(?:ligne|linea|linia)
    en(?=~acces|~libre) recherche immediatement
    het dit deze zijn er voor iedereen archief~is collectie stukken toegang volledig geheel
    onderzoek raadpleging
    el los las y al para todos fondo coleccion documentos documentacion acceso consulta
    els i per tothom fons documentacio
    il e di alla tutti documenti documentazione accesso consultazione
    ar och alla samlingen materialet handlingarna atkomst tillgang forskning finns""")
_LIMITS = _any(r"""
    restri[ctz]+ion(?:s|es|[ei])? restriccio limitations? limitazion[ei] embargo closure
    conditions~governing~access \w*(?:beschrankung|einschrankung|sperrfrist|schutzfrist)(?:en)?
    sperre \w*beperking(?:en)? \w*begransning(?:ar)? restriktion(?:en|er)? sekretess""")
_WITHOUT = _any(r"""
    no without free~(?:of|from) not~subject~to keine[nr]? ohne sans aucune pas~de geen zonder sin
    ninguna no~(?:hay|existen|hi~ha) sense cap senza nessuna inga ingen utan""")
_NOT = _any("not non nicht niet ej inte pas")
_SHUT = _any(r"""
    restricted closed embargoed confidential gesperrt beschrankt eingeschrankt restreinte? beperkt
    restringid[oa] restringi(?:t|da) riservat[oa] sekretessbelag[dt] sparrad begransad""")
NONE = _any("none nil keine aucune? neant geen ningun[oa] cap nessun[oa] inga ingen")
_KNOWN = _any("known access any special legal bekannten bekende kanda")
# Only spaces may part these words: "No, restricted" says the opposite.
UNLIMITED = _any(rf"""
    {_WITHOUT}~(?:{_KNOWN}~)*{_LIMITS}(?:~connues?|~conocidas)? {_NOT}~{_SHUT} no~restringi\w+
    (?:{_LIMITS}|{_SHUT}):~?(?:{NONE}|no)(?:~known)?$""")

CLOSED = _any(rf"""
    {_SHUT} (?:closed|restricted|embargoed)access under~embargo embargo private draft internal
    sensitive secret classified unpublished hidden suppressed sealed withheld withdrawn deleted
    trash metadata[~-]only (?:open~to~|for~)?(?:staff|internal)(?:~use)?~only
    entwurf privat intern vertraulich geheim geschlossen unveroffentlicht
    ebauche brouillon privee? confidentiel(?:le)? fermee? incommunicables? interne
    concept besloten gesloten vertrouwelijk
    borrador privad[oa] confidencial cerrad[oa] reservad[oa] intern[oa] embargad[oa]
    esborrany tancat reservat bozza privat[oa] chius[oa] utkast sekretess hemlig stangd
    (?:{_NOT}|no|kein|geen|ingen)[~-](?:yet~|for~)?(?:{OPEN}|acces[so]*|zugang|toegang|atkomst)""")
UNTIL = _any("until till? through bis jusqu['a-z]* tot hasta fins fino")
# What may follow a closed word and leave it plain: a term or a reason
TAILS = _any(rf"{UNTIL} for to by under due because during wegen fur pour voor por per enligt")
# These make a part of it open, or the closure doubtful or past.
HEDGES = _any(r"""
    some certain parts? partly partial\w* portions? except\w* unless but however may might
    formerly previously was were now longer lifted expired lifetime death originals? teil\w*
    einzelne ausser aber aufgehoben abgelaufen sauf certaine?s partie\w* mais deels gedeelt\w*
    behalve maar sommige salvo excepto algun\w* parcial\w* pero tranne eccetto alcun[ei]
    parzial\w* delvis vissa utom""")

_COPYING = _any(r"""
    r[ei]produ\w+ (?:photo)?copying permission~to~(?:publish|reproduce|quote|copy)""")
_PERMISSION = _any(r"""
    permi\w+ consent restricted prohibited allowed must required genehmigung autori[sz]\w+
    toestemming tillstand""")
_PUBLIC_DOMAIN = _any("public~domain gemeinfrei domaine~public publiek~domein dominio?~pub+lico?")
# Whole sentences that may stand among conditions of access, and are only about use
OF_USE = _any(rf"""
    (?:in~|under~)?copyright(?:~restrictions?|~laws?)?(?:~may)?(?:~appl(?:y|ies))?
    copyright~(?:is~)?(?:held|retained|owned|rests|remains|belongs)~.* urheberrechtlich~geschutzt
    all~rights~reserved alle~rechte~vorbehalten tous~droits~reserves alle~rechten~voorbehouden
    (?:todos~los~)?derechos~reservados tutti~i~diritti~riservati (?:in~the~)?{_PUBLIC_DOMAIN}
    cc[~-]?(?:0|by(?:[~-](?:nc|nd|sa))*)(?:~\d\.\d)?(?:~international)?
    https?://(?:www\.)?(?:creativecommons|rightsstatements)\.org\S*
    (?:please~)?(?:credit|cite|acknowledge)~(?:the|as)~.* no~{_COPYING}(?:~without~.*)?
    {_COPYING}~(?:.*~)?{_PERMISSION}(?:~.*)?""")
_SHOWN = _any(r"""
    open public(?:ly)?(?!~domain) online web internet show\w* display\w* view\w* seen accessed
    consulted released?""")
# In a statement of rights, these show that it is also about who may see the photograph.
SEEING = _any(rf"""
    acces(?:s|o|so)? (?:in)?access?ib[il]+e?s? \w+access closed closure \w*embarg\w+ confiden\w+
    sealed withheld suppressed sensitive reading~?room search~?room on[~-]?(?:site|campus)~only
    only~(?:on[~-]?(?:site|campus)|(?:be~)?(?:accessed|viewed|consulted|seen|available))
    (?:accessed|viewed|consulted|seen|viewable|available~(?:on|in|at|to))(?:~\S+){{0,6}}~only
    viewing offline on[~-]?site~use (?:registered|authori[sz]ed)~(?:users|readers)
    (?:staff|internal|in-house)(?:~use)?~only (?:only|restricted)~(?:to|for)~staff internal~use
    (?:not|no|cannot|never)(?:~(?:to|be|for|yet|made|put|publish(?:ed)?|the))*~{_SHOWN}
    not~(?:yet~)?available(?!~for~(?:re|lic|comm|sale|pur|pub|down))
    not~available~for~research unavailable metadata[~-]only by~appointment
    (?:permission|consent)(?:~\S+){{0,6}}~to~(?:view|see|consult)
    \w*(?:zugang|zugriff|gesperrt|sperrfrist|sperrvermerk|schutzfrist|lesesaal|einsicht)\w*
    einsehbar vertraulich nur~(?:fur~den~)?intern\w* (?:in)?communica(?:ble|bilite)s?
    salle~de~lecture sur~place consult(?:ation|able|a|azione|abile) usage~interne
    \w*(?:toegang|toegankelijk|studiezaal|leeszaal|raadple)\w* openbaar(?:heid)? gesloten
    vertrouwelijk intern~gebruik cerrad[oa] tancat chius[oa] sala~d[ei]~(?:lectura|studio|lettura)
    uso?~intern[oa]? \w*(?:atkomst|sekretess|lasesal|forskarsal)\w* sparrad internt~bruk
    (?:{_NOT}|no)[~-](?:offentli\w+|pub+lic[oa]|publique|tillganglig\w*|online)""")
# "Restricted" in a statement of rights is about seeing, unless one of these is beside it.
RESTRICTED = _any(rf"{_SHUT} ^(?:private?|prive|internal|intern|hidden|secret|staff)$")
USING = _any(rf"""
    {_COPYING} © \(c\) copyright\w* rights licen[sc]\w* (?:re-?)?uses? usage cop(?:y|ies)
    publi(?:cation|shing) commercial urheber\w+ rechte \w*(?<!be)nutzung veroffentlichung droits?
    utilisation auteursrecht\w* \w*gebruik derechos drets uso? diritti utilizzo upphovsratt\w*
    anvandning""")
