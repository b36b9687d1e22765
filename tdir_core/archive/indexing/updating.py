"""Everything that needs no encoding: moves, copies, what is missing, and the records."""

from tdir_core.archive.dating import refresh_estimates
from tdir_core.archive.indexing import survey, writing
from tdir_core.archive.indexing.roots import keep_root
from tdir_core.archive.indexing.run import Run
from tdir_core.archive.indexing.survey import RECOGNISED


def bring_up_to_date(run: Run) -> None:
    store, cataloguer = run.store, run.cataloguer
    files = survey.count_found(store)
    stale = not cataloguer.is_applied(files) or survey.count_found(store, RECOGNISED) > 0
    if stale:
        cataloguer.catalogue()  # one that cannot be read must change nothing
    with store.transaction():
        if run.root:
            keep_root(store, run.root)
            stale |= writing.mark_missing(store, run.root.id) > 0
        if not stale:
            return
        cataloguer.mark_unapplied()
    _write_recognised(run)
    run.survey_addresses()
    if run.options.fetch and not cataloguer.lost:
        _mark_missing_addresses(run)
    _write_records(run)
    cataloguer.mark_applied(files)


def _write_recognised(run: Run) -> None:
    if run.root is None:
        return
    done, total = 0, survey.count_found(run.store, RECOGNISED)
    for page in survey.pages(run.store, "found", RECOGNISED, size=200):
        with run.store.transaction():
            for found in page:
                writing.write_recognised(run.store, run.root, found)
        done += len(page)
        run.progress("Following moved files", done, total)
    with run.store.transaction() as db:
        for absorbed in run.root.absorbs:
            db.execute("UPDATE photographs SET missing = 1 WHERE root_id = ?", (absorbed,))
        db.execute(
            "DELETE FROM roots WHERE id != ? "
            "AND id NOT IN (SELECT root_id FROM photographs WHERE root_id IS NOT NULL)",
            (run.root.id,),
        )


def _mark_missing_addresses(run: Run) -> None:
    """Only where one catalogue gave all the addresses can it tell that one is withdrawn."""
    with run.store.transaction():
        givers = run.store.get("address_givers", [])
        if givers == [run.cataloguer.key]:
            writing.mark_missing(run.store, None)
        run.store.set("address_givers", sorted({*givers, run.cataloguer.key}))


def _write_records(run: Run) -> None:
    store, done = run.store, 0
    ours = "(root_id = ? OR id IN (SELECT photograph_id FROM found WHERE address IS NOT NULL))"
    if run.cataloguer.lost:
        ours += " AND id NOT IN (SELECT photograph_id FROM records)"
    unestimated = "NOT EXISTS (SELECT 1 FROM estimates WHERE photograph_id = photographs.id)"
    table = f"(SELECT *, {unestimated} AS unestimated FROM photographs)"
    for page in survey.pages(store, table, ours, run.root_id):
        with store.transaction():
            changed = [row for row in page if run.cataloguer.describe(row) or row["unestimated"]]
            refresh_estimates(store, [row["id"] for row in changed])
        done += len(page)
        run.progress("Updating records", done, 0)
