import re
from pathlib import Path

from tdir_app import page

FOLDER = Path(page.__file__).parent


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
