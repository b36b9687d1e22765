"""The estimate that is put before an archivist."""

from collections.abc import Iterable
from dataclasses import dataclass

from tdir_core.archive.estimates.curves import unpack_curves
from tdir_core.archive.estimates.heads import active_head
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.values import id_list
from tdir_core.model.ranges import Estimate, summarise


@dataclass(frozen=True)
class Proposal(Estimate):
    head: str  # the model that made it


def read_proposals(store: Store, photograph_ids: Iterable[int]) -> dict[int, Proposal]:
    """For a dated photograph, the proposal is that of a model which never saw the date."""
    rows = store.db.execute(
        "SELECT e.photograph_id, e.year, low, high, e.head, iif(known, held_out_curve, NULL) "
        "FROM estimates e JOIN dates USING (photograph_id) "
        "WHERE photograph_id IN (SELECT value FROM json_each(?))",
        (id_list(photograph_ids),),
    )
    found, calendar = {}, active_head(store).calendar
    for photograph_id, year, low, high, head, held_out in rows:
        if held_out:
            unseen = summarise(unpack_curves([held_out], calendar), calendar.years)[0]
            year, low, high = unseen.year, unseen.low, unseen.high
        found[photograph_id] = Proposal(year, low, high, head)
    return found
