"""The two slow passes. Each batch is one transaction: it is stored whole or not at all."""

import sqlite3
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice

from tdir_core.archive import previews, vector_index
from tdir_core.archive.dating import active_head, refresh_estimates
from tdir_core.archive.indexing import forecast, objects, survey, writing
from tdir_core.archive.indexing.run import Run
from tdir_core.archive.indexing.survey import TO_ENCODE
from tdir_core.archive.indexing.work import Failed, Outcome, Runner, Task, WholePhotographs
from tdir_core.archive.store import pack
from tdir_core.sources.folders import Skipped

_LABELS = {"photographs": "Encoding photographs", "objects": "Finding objects"}


def encode_photographs(run: Run, runner: Runner) -> None:
    store, report = run.store, run.report
    waiting = chain.from_iterable(survey.pages(store, "found", TO_ENCODE))
    tasks = (Task(found["id"], *writing.source_of(run.root, found)) for found in waiting)
    job = WholePhotographs(store.encoder, run.options.device)
    if total := survey.count_found(store, TO_ENCODE):
        active_head(store)  # may take a while the first time, so not inside a transaction
    for batch in _batches(run, "photographs", runner(job, tasks), total):
        written, replaced = [], []
        with store.transaction() as db:
            for result in batch:
                found = db.execute("SELECT * FROM found WHERE id = ?", (result.key,)).fetchone()
                if isinstance(result, Failed):
                    report.skipped.append(Skipped(found["file"], result.reason))
                    continue
                assert result.scan is not None
                if found["photograph_id"]:
                    replaced.append(_photograph(run, found["photograph_id"])["digest"])
                features = pack(result.features)
                written.append(writing.write_encoded(store, run.root, found, result.scan, features))
                run.cataloguer.describe(_photograph(run, written[-1]))
                if result.scan.damaged:
                    report.damaged.append(found["file"])
            refresh_estimates(store, written)
        report.indexed += len(written)
        for digest in replaced:
            previews.discard(store, digest)


def encode_objects(run: Run, runner: Runner) -> None:
    store, report = run.store, run.report
    if run.objects is None:
        return
    if objects.settings_differ(store, run.objects):
        objects.keep_settings(store, run.objects)
    total = objects.count_unsought(store, run.root_id, run.options)
    tasks = islice(objects.object_tasks(store, run.root_id, run.options), total)
    for batch in _batches(run, "objects", runner(run.objects, tasks), total):
        with store.transaction():
            for result in batch:
                if isinstance(result, Failed):
                    file = _photograph(run, result.key)["file"]
                    report.notes.append(f"No objects were sought in {file}: {result.reason}.")
                    continue
                writing.write_objects(store, result)
                report.objects_sought += 1
                report.objects_found += len(result.detections)


def _batches(
    run: Run, stage: str, batches: Generator[list[Outcome], None, None], total: int
) -> Iterator[list[Outcome]]:
    """Pass the batches on, and report each as done once the caller has stored it."""
    if not total:
        return
    label = _LABELS[stage]
    run.progress(label, 0, total)
    done, first, started = 0, 0, 0.0
    with closing(batches):
        for batch in batches:
            yield batch
            vector_index.keep_up(run.store, run.progress)
            done += len(batch)
            if not first:  # the first batch includes loading the model
                first, started = done, time.perf_counter()
            run.progress(label, done, total)
    forecast.keep_pace(run.store, stage, done - first, time.perf_counter() - started)


def _photograph(run: Run, photograph_id: int) -> sqlite3.Row:
    query = "SELECT * FROM photographs WHERE id = ?"
    row: sqlite3.Row = run.store.db.execute(query, (photograph_id,)).fetchone()
    return row
