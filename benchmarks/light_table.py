"""How the light table opens and scrolls through a large archive, beside a small one.

python -m benchmarks.light_table [--photographs N] [--keep DIR]

The archives are synthetic, and have no pictures: it is the grid and its cells that are measured.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks.synthetic import make_synthetic
from tdir_core.archive.indexing.rejudging import open_store
from tdir_core.archive.publishing.demo import demo_folder
from tdir_core.archive.store.database import Store
from tests.browsers import launch_chromium
from tests.serving import serving

BASELINE = 1000
FILLED = '#light-table .card[aria-busy="false"]'
# Milliseconds between frames, while the middle of the grid goes by at a brisk pace.
SCROLL = """async (grid) => {
  grid.scrollTop = grid.scrollHeight / 2;
  const times = [];
  for (let frame = 0; frame < 240; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    grid.scrollTop += 60;
  }
  return times.slice(1).map((time, before) => time - times[before]);
}"""


def measure(browser: Browser, folder: Path) -> dict[str, float]:
    with (
        serving(folder) as url,
        browser.new_context(viewport={"width": 1400, "height": 900}) as tab,
    ):
        tab.set_default_timeout(300_000)
        page = tab.new_page()
        page.goto(f"{url}?year=1950")
        page.wait_for_selector("#results .card")
        start = time.perf_counter()
        page.get_by_role("tab", name="Light table").click()
        page.wait_for_selector(FILLED)
        figures = {"Opening, s": time.perf_counter() - start}
        frames = page.locator("#light-table .photograph-grid").evaluate(SCROLL)
        figures["A frame, median, ms"] = float(np.median(frames))
        figures["A frame, 95th percentile, ms"] = float(np.quantile(frames, 0.95))
        figures["Cells in the page"] = page.locator("#light-table .card").count()
        start = time.perf_counter()
        with page.expect_response("**/table/photographs*"):
            page.locator("#light-table [name=order]").select_option("likeness")
        return figures | {"Ordering by likeness, s": time.perf_counter() - start}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photographs", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the large archive here, and reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folders = {
            BASELINE: Path(scratch, "small"),
            options.photographs: options.keep or Path(scratch, "large"),
        }
        with open_store(demo_folder()) as source:
            for count, folder in folders.items():
                if not Store.exists(folder):
                    make_synthetic(source, folder, count)
        with sync_playwright() as playwright:
            browser = launch_chromium(playwright)
            small, large = (measure(browser, folder) for folder in folders.values())
    print(f"{'Photographs':<30}{BASELINE:>10,}{options.photographs:>10,}{'Ratio':>10}")
    for name, figure in small.items():
        print(f"{name:<30}{figure:>10.1f}{large[name]:>10.1f}{large[name] / figure:>10.1f}")


if __name__ == "__main__":
    main()
