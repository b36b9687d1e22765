import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import pytest
import yaml
from click.testing import CliRunner

from tdir_app.cli import main
from tdir_core import Archive
from tdir_core.vision.detector import DETECTOR
from tdir_core.vision.encoder import DEFAULT_ENCODER
from tests.archives import Scan, make_archive, sample_scans

REPOSITORY = Path(__file__).resolve().parents[1]
SPACE_USER, SPACE_PORT = 1000, 7860


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("space")
    secret = Scan("sealed/informer.jpg", record={"restricted": 1, "title": "Informer"})
    archive = make_archive(folder, [secret, *sample_scans()])
    with Archive.open(archive) as opened:
        opened.store.db.execute(
            "INSERT INTO decisions (batch, photograph_id, kind, date_text, year_from, year_to, "
            "made_by, made_at, reason) VALUES (1, 2, 'typed', '1903', 1903, 1903, 'Marguerite', "
            "'2026-01-01', 'hearsay')"
        )
    arguments = [
        "--archive",
        archive,
        "--to",
        folder / "space",
        "--public-field",
        "Place",
        "--json",
    ]
    result = CliRunner().invoke(main, ["space", *map(str, arguments), "--title", "Gent: #1"])
    assert json.loads(result.stdout)["left_out"] == 1, result.output
    return folder / "space"


def front_matter(folder):
    return yaml.safe_load((folder / "README.md").read_text("utf-8").split("---\n")[1])


def test_nothing_private_is_in_any_byte_of_the_archive(space):
    stored = b"".join(file.read_bytes() for file in (space / "archive").glob("*.sqlite*")).lower()
    assert b"gent" in stored
    for private in ("informer", "vermeulen", 'donor"', "marguerite", "hearsay", str(space.parent)):
        assert private.lower().encode() not in stored
    assert len(list(space.glob("archive/previews/*/*.jpg"))) == 60
    with Archive.open(space / "archive") as archive:
        typed = archive.photograph(2)
        assert (typed.year_from, typed.date_source) == (1903, "archivist")
        assert archive.photograph(6).date_source == "estimate"


def test_an_occupied_folder_is_left_alone(space):
    result = CliRunner().invoke(main, ["space", f"--archive={space}/archive", f"--to={space}"])
    assert result.exit_code == 1
    assert "is not empty" in result.output


def test_front_matter(space):
    assert front_matter(space)["title"] == "Gent: #1"
    settings = front_matter(REPOSITORY)
    assert (settings["sdk"], settings["app_file"]) == ("gradio", "app.py")
    preloaded = {(line.split()[0], line.split()[-1]) for line in settings["preload_from_hub"]}
    assert preloaded == {(DEFAULT_ENCODER.name, DEFAULT_ENCODER.revision), DETECTOR}


def as_a_space_user(folder):
    """The start of a command line: never root, and on two cores."""
    if os.geteuid() != 0:
        return []
    for path in (folder, *folder.rglob("*")):
        os.chown(path, SPACE_USER, SPACE_USER)
    # Python may be installed in root's home. The user may read it there, and write nothing.
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    return ["setpriv", f"--reuid={SPACE_USER}", f"--regid={SPACE_USER}", "--clear-groups", *reading]


@pytest.fixture
def home():
    """Outside pytest's folder, which another user may not enter."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.mark.skipif(sys.platform != "linux", reason="a Space is a Linux container")
@pytest.mark.parametrize("which", ["assembled", "repository"])
def test_starts_as_a_space_would(which, space, home):
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", SPACE_PORT))
        except OSError:
            pytest.skip(f"port {SPACE_PORT} is taken")
    if which == "assembled":
        shutil.copytree(space, home / "app")
    else:
        for name in ("tdir_core", "tdir_app", "assets", "checkpoints"):
            shutil.copytree(REPOSITORY / name, home / "app" / name)
        shutil.copy(REPOSITORY / "app.py", home / "app")
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    command = [*as_a_space_user(home), "taskset", "-c", cores, sys.executable, "app.py"]
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "SPACE_ID": "some/archive"}
    server = subprocess.Popen(command, cwd=home / "app", env={**environment, "TDIR_OFFLINE": "1"})
    try:
        web = httpx.Client(base_url=f"http://127.0.0.1:{SPACE_PORT}", timeout=60, trust_env=False)
        wait_until_up(web, server)
        found = web.get("/api/search", params={"what": "car", "year": "1940"})
        assert '"category":"car"' in found.text
        assert "Add photographs" not in web.get("/config").text
        assert web.post("/api/decisions", json={}).status_code in (404, 405)
        assert web.get("/pictures/2/preview").status_code == (200 if which == "assembled" else 404)
    finally:
        server.terminate()
        server.wait()


def wait_until_up(web, server):
    for _ in range(600):
        try:
            return web.get("/health").raise_for_status()
        except httpx.TransportError:
            assert server.poll() is None, "the Space stopped"
            time.sleep(0.25)
    pytest.fail("the Space did not come up")
