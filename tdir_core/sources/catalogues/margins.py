"""Rows that frame a table without being records: units under the header, totals at the foot."""

import re
from collections.abc import Mapping

from tdir_core.sources.catalogues.cells import names_picture
from tdir_core.sources.catalogues.records import Problem
from tdir_core.sources.catalogues.table import Table

_TOTAL = re.compile(r"(grand )?(total[et]?|totaal|sum|summe|summa|gesamt|anzahl)\b[\W\d]*", re.I)
_UNIT = re.compile(r"\W+|[(\[].*[)\]]|[cm]m|px|dpi|[ymdja]{2,4}([-/.][ymdjat]{2,4})*", re.I)
_FOOT_ROWS = 5


def drop_margins(table: Table, roles: Mapping[str, str], problems: list[Problem]) -> None:
    """Takes such rows out of the table, and names each in `problems`."""
    records, file = table.records, roles.get("file", "")

    def drop(place: int, what: str) -> None:
        number, _ = records.pop(place)
        problems[:] = [problem for problem in problems if problem.number != number]
        problems.append(Problem("row", number, f"it looks like {what} and was left out."))

    if len(records) > 1 and all(_UNIT.fullmatch(cell) for cell in records[0][1].values()):
        drop(0, "a row of units")
    named = [names_picture(cells.get(file, "")) for _, cells in records[-50:]]
    mostly_named = sum(named) > max(1, 0.8 * (len(named) - _FOOT_ROWS))
    for _ in range(min(_FOOT_ROWS, len(records) - 1)):
        cells = records[-1][1]
        column, first = next(iter(cells.items()))
        alone = len(cells) == 1 and column == file == table.header[0]
        if _TOTAL.fullmatch(first):
            drop(-1, "a total")
        elif alone and mostly_named and not names_picture(first) and not first.isalnum():
            drop(-1, "a footnote")
        else:
            break
