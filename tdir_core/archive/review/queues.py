"""What waits for an archivist, in the order in which it is best done."""

from typing import Literal

from tdir_core.archive.archive import Archive
from tdir_core.archive.review.doubts import dates_to_doubt
from tdir_core.archive.selection import EVERYTHING, Scope

Queue = Literal["review", "rejected", "doubts"]

# A rejection holds through new models and spans, until the year leaves the range turned down.
_UNDATED = """
    SELECT p.id FROM photographs p
    JOIN dates d ON d.photograph_id = p.id
    LEFT JOIN records r ON r.photograph_id = p.id
    WHERE d.date_source = 'estimate' AND d.year IS NOT NULL AND {within} AND :rejected = EXISTS (
        SELECT 1 FROM decisions
        WHERE id = (SELECT max(id) FROM decisions WHERE photograph_id = p.id AND undone_at IS NULL)
          AND kind = 'rejected' AND d.year BETWEEN proposed_low AND proposed_high
    )
    ORDER BY d.year_to - d.year_from, p.file
"""


def read_queue(archive: Archive, queue: Queue = "review", scope: Scope = EVERYTHING) -> list[int]:
    """Photograph ids.

    `review` holds the undated, the narrowest range first; `rejected` those of them whose proposal
    was turned down; `doubts` the dates to doubt, the least likely first.
    """
    if queue == "doubts":
        return [doubt.photograph_id for doubt in dates_to_doubt(archive, scope)]
    within, parameters = scope.condition()
    rows = archive.store.db.execute(
        _UNDATED.format(within=within), {**parameters, "rejected": queue == "rejected"}
    ).fetchall()
    facts = archive.facts
    _, places = facts.find([row[0] for row in rows])
    ids: list[int] = facts.ids[places[archive.visible(facts)[places]]].tolist()
    return ids
