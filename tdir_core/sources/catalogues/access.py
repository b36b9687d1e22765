"""Whether the public may see a record."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date

from tdir_core.sources.catalogues.column_names import COMPOUNDS, roles_of_name
from tdir_core.sources.catalogues.records import Row
from tdir_core.sources.catalogues.table import Table, meaningful, yes_or_no
from tdir_core.sources.dates.tokens import fold

_OPEN = re.compile(
    r"(open|public|publish(ed)?|unrestricted|none|free|frei|offen|offentli\w+|keine|libre|ouvert"
    r"|aucune?|openbaar|vrij|geen|abierto|publico|ninguna|lliure|obert|libero|pubblico|nessuna"
    r"|oppen|fri|ingen|inga)( access| for research)?\W*$"
    r"|(no|not|without|there are no|keine|ohne|nicht|sans|geen|niet|sin|sense|senza|inga|ej)"
    r"( known| access)? (restri|beschrank|einschrank|gesperrt|beperk|begrans)"
)
_NOT_CLOSED = re.compile(
    r"\b(no|not|without|free of|keine[nr]?|ohne|nicht|sans|aucune?|geen|niet|zonder|sin|sense|senza"
    r"|inga|ej)( (known|access|any|special|legal|other|subject to|de|d'))* ?(restri|embargo|closed"
    r"|\w*(beschrank|einschrank|sperr|beperk|begrans))\w*|\bun(restri|beschrank|eingeschrank)\w*"
    r"|private (study|use|research)|\b(ask|contact|consult)( \w+){0,3} staff"
)
_CLOSED_RIGHTS = re.compile(r"(?i)\b(closed|restricted|embargoed) ?access")
_CLOSED = re.compile(
    r"restri|closed|privat|prive|confiden|embargo|draft|staff|internal|sensitiv|sperr|intern\b"
    r"|unpublished|pending|trash|hidden|suppress|sealed|withheld|entwurf|brouillon|borrador|bozza"
    r"|vertraul|beschrankt|restreint|beperkt|besloten|gesloten|vertrouw|reservad|riservat|sekretess"
    r"|sparrad|begransad|\b(no|not|non|nicht|niet|ej|inte)\W(publi|pubbl|offen|open|access|commun)"
)


def strictest(row: Row, others: Iterable[Row]) -> Row:
    """`row` with the access of them all: plainly closed if any is, else with all their wordings."""
    hidden = [each for each in (row, *others) if each.restricted]
    wordings = tuple(dict.fromkeys(wording for each in hidden for wording in each.unclear))
    unclear = wordings if all(each.unclear for each in hidden) else ()
    return replace(row, restricted=bool(hidden), unclear=unclear)


def speaks_of_access(header: Iterable[str]) -> bool:
    """Whether any of these columns could close a record."""
    roles = {"restricted", "public", "access", "rights"}
    return any(
        roles_of_name(n).keys() & roles or COMPOUNDS["access"].search(fold(n)) for n in header
    )


def with_access(rows: Sequence[Row], restricted_column: str | None = None) -> list[Row]:
    """The rows of one catalogue, judged afresh from their `fields` alone."""
    table = Table.of_records([(row.number, row.fields) for row in rows], "", [])
    closed = {} if restricted_column == "" else restricted_values(table, restricted_column or "")
    return [
        replace(
            row, restricted=any(row.fields.get(n, "") in v for n, v in closed.items()), unclear=()
        )
        for row in rows
    ]


def restricted_values(table: Table, chosen: str) -> dict[str, set[str]]:
    """For each column that speaks of access or publication, its values that close a record."""
    closing = {}
    for name in table.header:
        roles = roles_of_name(name).keys() & {"restricted", "public", "access"}
        if not roles_of_name(name) and COMPOUNDS["access"].search(fold(name)):
            roles = {"access"}
        values = (cells.get(name, "") for _, cells in table.records)
        if roles or name == chosen:
            closing[name] = _closing(name, roles, set(values))
        elif "rights" in roles_of_name(name):
            closing[name] = set(filter(_CLOSED_RIGHTS.search, set(values)))
    return {name: values for name, values in closing.items() if values}


def _closing(column: str, roles: set[str], values: Collection[str]) -> set[str]:
    """In doubt, a value means "restricted"."""
    answers = {yes_or_no(value) for value in values if value}
    if "public" in roles and (answers - {None} or any(_OPEN.match(fold(v)) for v in values)):
        # Where public rows are ticked and nothing says no, the blank ones are the others.
        ticked = answers == {True}
        return {v for v in values if not (yes_or_no(v) or _OPEN.match(fold(v))) and (v or ticked)}
    if roles - {"restricted"}:  # free text, which is as often about copying as about seeing
        closing_answer = bool(re.search("restri|beschrank|sperr|embargo", fold(column)))
        answered = column.lower() != "status"  # whose 0 and 1 could mean anything
        return {v for v in values if _closes(v) or (answered and yes_or_no(v) is closing_answer)}
    doubtful = {value for value in values if meaningful(value) and not _OPEN.match(fold(value))}
    return {value for value in doubtful if yes_or_no(value) is not False}


def _closes(text: str) -> bool:
    until = [int(year) for year in re.findall(r"(?<![\w/.-])2[01]\d\d\b", text)]
    future = max(until, default=0) > date.today().year
    return future or bool(_CLOSED.search(_NOT_CLOSED.sub("", fold(text))))
