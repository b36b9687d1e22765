"""What the steps of one run share."""

from tdir_core.archive.indexing import survey
from tdir_core.archive.indexing.cataloguing import Cataloguer
from tdir_core.archive.indexing.objects import objects_job
from tdir_core.archive.indexing.recognition import recognise
from tdir_core.archive.indexing.report import IndexReport
from tdir_core.archive.indexing.request import Request
from tdir_core.archive.indexing.roots import find_root
from tdir_core.archive.store import Store
from tdir_core.progress import Progress


class Run:
    """Its methods find out how things stand, and write only to the temporary table `found`."""

    def __init__(self, store: Store, request: Request, progress: Progress) -> None:
        self.store, self.options, self.progress = store, request.options, progress
        self.report = IndexReport()
        self.root = find_root(store, request.folder) if request.folder else None
        self.root_id = self.root.id if self.root else None
        self.cataloguer = Cataloguer(store, self.root, self.options, request.catalogue, progress)
        self.objects = objects_job(store, self.options) if self.options.objects else None
        if self.root and self.root.path != request.folder:
            self.report.notes.append(f"All of {self.root.path} is read, as it was before.")

    def survey_folder(self) -> None:
        survey.begin_survey(self.store)
        if self.root:
            self.report.skipped = survey.survey_folder(self.store, self.root, self.progress)
            recognise(self.store, self.root, self.progress)

    def survey_addresses(self) -> None:
        if rows := self.cataloguer.addresses:
            names = ((address, row.file or address) for address, row in rows.items())
            survey.survey_addresses(self.store, names)

    def count(self) -> None:
        """Fill in all of the report that is known before encoding."""
        store, report = self.store, self.report
        fates = dict(store.db.execute("SELECT fate, count(*) FROM found GROUP BY fate").fetchall())
        report.found = sum(fates.values()) + len(report.skipped)
        report.unchanged = sum(count for fate, count in fates.items() if fate)
        report.moved, report.copies = fates.get("moved", 0), fates.get("copy", 0)
        (report.missing,) = store.db.execute(
            "SELECT count(*) FROM photographs WHERE iif(root_id IS NULL, missing AND :fetch, "
            "root_id = :root AND iif(:dry, id NOT IN "
            "(SELECT photograph_id FROM found WHERE photograph_id IS NOT NULL), missing))",
            {"root": self.root_id, "fetch": self.options.fetch, "dry": self.options.dry_run},
        ).fetchone()
        if self.root and not fates:
            report.notes.append(f"No photograph is in {self.root.path}. Is its drive mounted?")
        self.cataloguer.report_to(report)
