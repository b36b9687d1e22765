"""How soon the map of a large archive opens in Chromium, beside drawing every point.

python -m benchmarks.map [--archive DIR] [--photographs N] [--keep DIR]

The archive is synthetic: a real one's vectors and years, repeated with noise.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from tdir_app.page.tabs.timeline import map_routes
from tdir_core import Archive
from tdir_core.archive.dating import refresh_estimates
from tdir_core.archive.layout import fit_layout, layout_is_due
from tdir_core.archive.store import Store, pack
from tdir_core.arrays import unit
from tests.serving import serving

NOISE = 0.012  # in each coordinate; a copy keeps a cosine of about 0.95
VISITS = 3
TARGET_SECONDS = 3


def multiply(source: Archive, folder: Path, count: int) -> None:
    real, facts = source.store.entries(objects=False), source.facts
    rows = facts.rows_of(real.photograph_ids)
    random = np.random.default_rng(0)
    with Store.create(folder, source.store.encoder, source.store.dimensions) as store:
        with store.transaction() as db:
            for number, like in enumerate(random.integers(len(rows), size=count), 1):
                features = unit(random.normal(real.features[like], NOISE))
                year = int(facts.year[rows[like]]) if facts.known[rows[like]] else None
                db.execute(
                    "INSERT INTO photographs (id, file, digest, width, height) "
                    "VALUES (?, ?, ?, 4, 3)",
                    (number, f"{number}.jpg", f"{number:040x}"),
                )
                db.execute(
                    "INSERT INTO entries (photograph_id, features) VALUES (?, ?)",
                    (number, pack(features)),
                )
                db.execute(
                    "INSERT INTO records (photograph_id, year_from, year_to, date_source) "
                    "VALUES (?, ?, ?, ?)",
                    (number, year, year, year and "catalogue"),
                )
        refresh_estimates(store)


def visit(browser: Browser, url: str) -> tuple[float, float]:
    """Seconds from the click on the tab to the painted map, and for a zoom; with an empty cache."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.set_default_timeout(300_000)
        page = context.new_page()
        page.goto(f"{url}?year=1950")
        page.wait_for_selector("#results .card")

        def seconds_after_clicking(selector: str) -> float:
            page.evaluate("delete document.querySelector('.map-stage')?.dataset.drawn")
            start = time.perf_counter()
            page.dispatch_event(selector, "click")
            page.wait_for_function("document.querySelector('.map-stage')?.dataset.drawn > 0")
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            return time.perf_counter() - start

        opening = seconds_after_clicking('[role="tab"][data-tab-id="timeline"]')
        page.wait_for_selector("#search-on-map [data-marks]")
        page.wait_for_timeout(1000)
        return opening, seconds_after_clicking('[data-map-act="closer"]')


def measure(folder: Path) -> None:
    with Store(folder) as store:
        count = store.count()
        if layout_is_due(store):
            start = time.process_time()
            fit_layout(store)
            print(f"Drawing and storing the map took {time.process_time() - start:.0f} core-s.")
    with serving(folder) as url, sync_playwright() as playwright:
        chromium = os.environ.get("TDIR_BROWSER") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        sampled = [visit(browser, url) for _ in range(VISITS)]
        map_routes.MOST_POINTS = count
        everything = visit(browser, url)
    opening, zooming = map(statistics.median, zip(*sampled, strict=True))
    print(f"{count:,} synthetic photographs, WebGL in software")
    print(f"{'':<34}{'open, s':>8}{'zoom, s':>8}")
    print(f"{'The server’s first visit':<34}{sampled[0][0]:8.2f}{sampled[0][1]:8.2f}")
    print(f"{f'Median of {VISITS} visits':<34}{opening:8.2f}{zooming:8.2f}")
    print(f"{'Baseline: every point drawn':<34}{everything[0]:8.2f}{everything[1]:8.2f}")
    met = "met" if opening <= TARGET_SECONDS else "missed"
    print(f"{everything[0] / opening:.1f} times as fast. The target, {TARGET_SECONDS} s, is {met}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archive", type=Path, help="where the vectors come from; else the demo")
    parser.add_argument("--photographs", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the synthetic archive here, and reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = options.keep or Path(scratch)
        if not Store.exists(folder):
            with Archive.open(options.archive) as source:
                multiply(source, folder, options.photographs)
        measure(folder)


if __name__ == "__main__":
    main()
