import re
from pathlib import Path

from playwright.sync_api import expect

import tdir_app.page
from tests.page.network import answers_held

FOLDER = Path(tdir_app.page.__file__).parent


def test_only_scripts_styles_and_the_icon_are_served(room):
    kinds = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
    for file in FOLDER.rglob("*"):
        response = room.visitor.get(f"page/{file.relative_to(FOLDER).as_posix()}")
        if file.suffix in kinds:
            assert response.content == file.read_bytes()
            assert response.headers["content-type"].startswith(kinds[file.suffix])
        else:
            assert response.status_code == 404, file
    for path in ("blocks.py/", "blocks.py%00.js", "main.js/..%2Fblocks.py", "..%2Fserver.py"):
        assert room.visitor.get(f"page/{path}").status_code == 404, path


def test_only_one_script_and_one_style_sheet_name_gradios_internals():
    internals = (
        r"gradio_config|gradio-container|html-container|overflow-(dropdown|menu)|data-tab-id"
    )
    files = [*FOLDER.rglob("*.js"), *FOLDER.rglob("*.css")]
    knowing = {file.name for file in files if re.search(internals, file.read_text("utf-8"))}
    assert knowing == {"gradio.js", "gradio.css"}


def test_nothing_can_be_pressed_before_the_scripts_are_there(page, room):
    dating = page.get_by_role("tab", name="Dating", include_hidden=True)
    with answers_held(page, "**/page/main.js"):
        page.goto(room.address, wait_until="commit")
        expect(dating).to_be_attached()
        expect(dating).to_be_hidden()
    dating.click()
    expect(page.locator("#dating-view .evidence")).to_be_visible()


def test_a_tab_whose_script_does_not_arrive_says_so(page, room):
    page.route("**/page/dating/dropped.js*", lambda route: route.abort(), times=1)
    page.goto(f"{room.address}?tab=dating")
    expect(page.locator("#dating-tab").get_by_role("alert")).to_contain_text("Reload the page")
    page.reload()
    expect(page.locator("#dating-view .evidence")).to_be_visible()
