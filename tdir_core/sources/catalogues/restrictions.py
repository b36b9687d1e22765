"""Whether a catalogue keeps a photograph from the public."""

import re
from collections.abc import Collection

from tdir_core.sources.catalogues.cells import meaningful, yes_or_no
from tdir_core.sources.catalogues.column_names import roles_of_name
from tdir_core.sources.dates.tokens import fold

_OPEN = re.compile(
    r"(open|public|published|unrestricted|none|free|frei|offen|offentli\w+|keine|libre|ouvert"
    r"|aucune?|openbaar|vrij|geen|abierto|publico|ninguna|lliure|obert|libero|pubblico|nessuna"
    r"|oppen|fri|ingen|inga)( access| for research)?\W*$"
    r"|(no|not|without|there are no|keine|ohne|nicht|sans|geen|niet|sin|sense|senza|inga|ej)"
    r"( known| access)? (restri|beschrank|einschrank|gesperrt|beperk|begrans)"
)
_CLOSED = re.compile(
    r"restri|closed|privat|prive|confiden|embargo|draft|staff|internal|sensitiv|sperr|intern\b"
    r"|vertraul|beschrankt|restreint|beperkt|besloten|gesloten|vertrouw|reservad|riservat|sekretess"
    r"|sparrad|begransad|\b(no|not|non|nicht|niet|ej|inte)\W(publi|pubbl|offen|open|access|commun)"
)


def restricted_values(column: str, values: Collection[str]) -> set[str]:
    """Those of a column's values that mean "restricted"; in doubt, a value does."""
    roles = roles_of_name(column)
    if "public" in roles:
        # Where public rows are ticked and nothing says no, the blank ones are the others.
        ticked = {yes_or_no(value) for value in values if value} == {True}
        return {v for v in values if not (yes_or_no(v) or _OPEN.match(fold(v))) and (v or ticked)}
    doubtful = {value for value in values if meaningful(value) and not _OPEN.match(fold(value))}
    if "access" in roles:  # free text, which is as often about copying as about seeing
        closing_answer = "restri" in fold(column) or "beschrank" in fold(column)
        return {v for v in doubtful if _CLOSED.search(fold(v)) or yes_or_no(v) is closing_answer}
    return {value for value in doubtful if yes_or_no(value) is not False}
