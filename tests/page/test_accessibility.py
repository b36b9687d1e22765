import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tdir_core.archive.exploring.map_drawing import fit_layout
from tdir_core.archive.store.database import Store
from tests.archives import make_archive
from tests.page.modules import open_photograph, show_tab
from tests.serving import serving

# Each tab, and something that is there once it has filled.
TABS = {
    "search": ".card",
    "table": ".card img",
    "dating": "img",
    "timeline": ".map-stage[data-drawn]",
    "through-time": ".card",
    "model": ".js-plotly-plot",
    "held-back": "p",
    "lists": "p",
    "add": "#add-use-folder",
}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    archive = make_archive(tmp_path_factory.mktemp("accessible"))
    with Store(archive) as store:
        fit_layout(store)
    with serving(archive) as address:
        yield address


def serious_faults(page, where):
    """In the light theme and the dark; only colours differ between them."""
    faults = []
    for options in ({}, {"runOnly": ["color-contrast"]}):
        found = Axe().run(page, options={"resultTypes": ["violations"], **options}).response
        faults += [
            f"{where}: {fault['id']} at {node['target']}: {node['html'][:150]}"
            for fault in found["violations"]
            for node in fault["nodes"]
            if fault["impact"] in ("serious", "critical")
        ]
        page.evaluate("document.body.classList.toggle('dark')")
    return faults


def test_axe_finds_nothing_serious(page, address):
    page.goto(f"{address}?like=2@0.2,0.25,0.7,0.75&year=1940")
    page.add_style_tag(content="* { transition: none !important; animation: none !important }")
    page.get_by_text("Refine").click()
    faults = []
    for tab, filled in TABS.items():
        show_tab(page, tab)
        expect(page.locator(f"#{tab}-tab {filled} >> visible=true").first).to_be_visible()
        faults += serious_faults(page, tab)
    open_photograph(page, 1)
    faults += serious_faults(page, "photograph")
    assert not faults, "\n".join(faults)
    assert page.locator("#tabs > [role=tabpanel]").count() == len(TABS.keys() - {"model"})
