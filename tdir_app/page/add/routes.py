"""What the Add tab asks of the server. Each answer is a piece of the tab, as HTML."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import HTMLResponse, Response
from starlette.requests import ClientDisconnect

from tdir_app.adding import folders, review
from tdir_app.adding.drops import Drop
from tdir_app.adding.jobs import IndexJob, IndexQueue, IndexRequest, fingerprint
from tdir_app.adding.plan import Choices, Plan
from tdir_app.adding.skipped import skipped_csv, skipped_rows
from tdir_app.page.add import sources
from tdir_app.page.shared.markup import render
from tdir_app.web.access import Access
from tdir_app.web.registry import ArchiveRef
from tdir_core import Archive, NotFound, TdirError
from tdir_core.sources.catalogues import ROLES

_MAIN_ROLES = {
    "file": "File name",
    "date": "Date",
    "title": "Title",
    "restricted": "Restricted",
}
_LABELS = {
    "address": "Picture's web address",
    "year_from": "Earliest year",
    "year_to": "Latest year",
    "date_qualifier": "Date is approximate",
    "exported_date": "Date from a TDIR export",
    "record_url": "Link to the record",
    "record_id": "Record number",
}
_OTHER_ROLES = {
    role: _LABELS.get(role, role.replace("_", " ").capitalize())
    for role in reversed(ROLES)
    if role not in _MAIN_ROLES
}


def routes(access: Access) -> APIRouter:
    jobs = IndexQueue(access.registry)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(jobs.close)

    router = APIRouter(prefix="/add", default_response_class=HTMLResponse, lifespan=lifespan)

    @router.get("/folders")
    def browse(request: Request, path: str = "") -> str:
        added = [root for root in access.archive(request).sources.roots() if root.is_dir()]
        return render(
            "add/folders.html",
            listing=folders.list_folder(folders.existing_folder(path)),
            places=list(dict.fromkeys([*folders.places(), *added[-4:]])),
        )

    @router.post("/drops")
    def begin_drop() -> str:
        return Drop.begin().key

    @router.put("/drops/{key}")
    async def receive_file(key: str, name: str, request: Request) -> str:
        try:
            await Drop.find(key).receive(name, request.stream())
        except ClientDisconnect:
            raise TdirError(f"{name} did not arrive whole.") from None
        return ""

    @router.delete("/drops/{key}")
    def discard_drop(key: str) -> str:
        Drop.find(key).discard()
        return ""

    @router.post("/review")
    def look_first(choices: Choices, request: Request) -> str:
        plan = Plan(choices, access.registry, access.key(request))
        catalogue, reading, problem = plan.catalogue, None, ""
        if catalogue:
            try:
                reading = review.read(catalogue, plan.columns, plan.photographs)
            except TdirError as error:  # shown in place, so that another can be chosen
                problem = str(error).replace(str(catalogue), catalogue.name)
        return render(
            "add/review.html",
            plan=plan,
            reading=reading,
            problem=problem,
            main_roles=_MAIN_ROLES,
            other_roles=_OTHER_ROLES,
            most_counted=review.MOST_COUNTED,
        )

    @router.get("/jobs")
    def list_jobs() -> str:
        return render("add/jobs.html", jobs=[_shown(job) for job in jobs.newest_first()])

    @router.post("/jobs")
    def start_job(choices: Choices, request: Request) -> str:
        return jobs.start(Plan(choices, access.registry, access.key(request)).commit()).id

    @router.post("/jobs/{job_id}/stop")
    def stop_job(job_id: str) -> str:
        jobs.find(job_id).stop()
        return ""

    @router.post("/jobs/{job_id}/carry-on")
    def carry_on(job_id: str) -> str:
        jobs.carry_on(job_id)
        return ""

    @router.post("/jobs/{job_id}/agree")
    def agree(job_id: str, to: str) -> str:
        jobs.agree(job_id, to)
        return ""

    @router.post("/jobs/{job_id}/decline")
    def decline(job_id: str) -> str:
        jobs.decline(job_id)
        return ""

    @router.post("/catalogues/{catalogue_id}/fetch")
    def fetch_again(catalogue_id: int, request: Request) -> str:
        """Update a catalogue that has no folder."""
        archive = access.archive(request)
        known = next((c for c in archive.sources.catalogues() if c.id == catalogue_id), None)
        if known is None:
            raise NotFound("That catalogue is no longer in the archive.")
        file = known.location if isinstance(known.location, Path) else None
        address = "" if file else str(known.location)
        return jobs.start(
            IndexRequest(
                archive.folder,
                None,
                file,
                known.columns,
                address=address,
                objects=archive.has_objects,
            )
        ).id

    @router.get("/jobs/{job_id}/skipped.csv")
    def download_skipped(job_id: str) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="skipped.csv"'}
        return Response(skipped_csv(jobs.find(job_id)), headers=headers, media_type="text/csv")

    router.include_router(sources.routes(access))
    return router


def _shown(job: IndexJob) -> dict[str, Any]:
    """Read once, as the job's own thread goes on changing it."""
    return {
        **vars(job),
        "active": job.active,
        "source": job.request.source,
        "asks": [] if job.active else job.asks,
        "fingerprint": fingerprint(job.asks),
        "key": ArchiveRef.of(job.request.archive).key
        if _has_photographs(job.request.archive)
        else "",
        "has_list": bool(skipped_rows(job)),
        "time_left": _time_left(job.step.seconds_left),
    }


def _has_photographs(archive: Path) -> bool:
    try:
        with Archive.open(archive) as opened:
            return not opened.is_empty
    except TdirError:  # not made yet, or deleted since
        return False


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        return "about a minute left" if seconds > 45 else "less than a minute left"
    if seconds < 90 * 60:
        return f"about {seconds / 60:.0f} minutes left"
    return f"about {seconds / 3600:.0f} hours left"
