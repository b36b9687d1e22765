"""How soon the map of a large archive opens in Chromium, beside drawing every point.

python -m benchmarks.map [--archive DIR] [--photographs N] [--keep DIR]

The archive is synthetic: perturbed copies of a real archive's vectors, by default the demo's.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.synthetic import make_synthetic
from tdir_app.page.timeline import map_routes
from tdir_core.archive import vector_index
from tdir_core.archive.exploring.map_drawing import fit_layout, layout_is_due
from tdir_core.archive.indexing.rejudging import open_store
from tdir_core.archive.publishing.demo import demo_folder
from tdir_core.archive.store.database import Store
from tests.browsers import launch_chromium
from tests.serving import serving

VISITS = 3
TARGET_SECONDS = 3
STEPS = {
    "open, s": '[role="tab"][data-tab-id="timeline"]',
    "zoom, s": '[data-map-act="closer"]',
    "3D, s": '[data-map-set="space"][data-value="true"]',
}


def visit(browser: Browser, url: str) -> list[float]:
    """Seconds from a click to the painted map, for each of the `STEPS`; with an empty cache."""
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
            waited = time.perf_counter() - start
            page.wait_for_selector("#search-on-map [data-marks]")
            page.wait_for_timeout(1000)  # or its late drawing would pass for the next step's
            return waited

        return [seconds_after_clicking(selector) for selector in STEPS.values()]


def measure(folder: Path) -> None:
    with Store(folder) as store:
        count = store.count()
        vector_index.update(store)
        if layout_is_due(store):
            start = time.process_time()
            fit_layout(store)
            print(f"Drawing and storing the map took {time.process_time() - start:.0f} core-s.")
    with serving(folder) as url, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        sampled = [visit(browser, url) for _ in range(VISITS)]
        map_routes.MOST_POINTS = count
        everything = visit(browser, url)
    medians = [statistics.median(step) for step in zip(*sampled, strict=True)]
    rows = {
        "": STEPS,
        "The server’s first visit": [f"{each:.2f}" for each in sampled[0]],
        f"Median of {VISITS} visits": [f"{each:.2f}" for each in medians],
        "Baseline: every point drawn": [f"{each:.2f}" for each in everything],
    }
    print(f"{count:,} synthetic photographs, WebGL in software")
    for name, cells in rows.items():
        print(f"{name:<30}" + "".join(f"{cell:>10}" for cell in cells))
    met = "met" if max(each[0] for each in sampled) <= TARGET_SECONDS else "missed"
    print(f"It opens {everything[0] / medians[0]:.1f} times as fast as the baseline.")
    print(f"The target, {TARGET_SECONDS} s at every visit, is {met}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archive", type=Path, help="where the vectors come from; else the demo")
    parser.add_argument("--photographs", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the synthetic archive here, and reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = options.keep or Path(scratch)
        if not Store.exists(folder):
            with open_store(options.archive or demo_folder()) as source:
                make_synthetic(source, folder, options.photographs)
        measure(folder)


if __name__ == "__main__":
    main()
