"""TDIR started as the manual says, by a Python that has the requirements and nothing else."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import venv
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from PIL import Image

from tests.archives import make_archive

REPOSITORY = Path(__file__).resolve().parents[1]
SPACE_USER = 1000

pytestmark = pytest.mark.skipif(os.name != "posix", reason=".ci/check_package.py covers Windows")


@pytest.fixture(scope="module")
def home():
    """Outside pytest's folder, which another user may not enter."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def python(home):
    """What `pip install -r requirements.txt` would make, from links to what is installed here."""
    venv.create(home / "environment", symlinks=True)
    packages = next(home.glob("environment/lib/*/site-packages"))
    lines = (REPOSITORY / "requirements.txt").read_text("utf-8").splitlines()
    waiting = [(Requirement(line), "") for line in lines if not line.startswith("#")]
    seen = set()
    while waiting:
        needed, extra = waiting.pop()
        if needed.marker and not needed.marker.evaluate({"extra": extra}):
            continue
        for extra in {(needed.name, each) for each in ("", *needed.extras)} - seen:
            seen.add(extra)
            waiting += [
                (Requirement(each), extra[1]) for each in metadata.requires(needed.name) or []
            ]
    for installed in {name: metadata.distribution(name) for name, _ in seen}.values():
        tops = {
            line.split(",")[0].split("/")[0] for line in installed.read_text("RECORD").splitlines()
        }
        for top in tops - {"..", "__pycache__", *os.listdir(packages)}:
            (packages / top).symlink_to(installed.locate_file(top))
    python = home / "environment/bin/python"
    assert subprocess.run([python, "-I", "-c", "import tdir_app"], capture_output=True).returncode
    return python


@pytest.fixture(scope="module")
def clone(home):
    for name in ("tdir_core", "tdir_app", "assets", "checkpoints"):
        shutil.copytree(REPOSITORY / name, home / "clone" / name)
    for name in ("app.py", "requirements.txt", "constraints.txt"):
        shutil.copy(REPOSITORY / name, home / "clone")
    return home / "clone"


def without_this_checkout():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def tdir(python, clone, *arguments):
    command = [python, "-m", "tdir_app.cli", *arguments]
    return subprocess.check_output(command, cwd=clone, env=without_this_checkout(), text=True)


@contextmanager
def started(command, folder, environment):
    """The client is at another address than the server, as a proxy would be."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {**environment, "GRADIO_SERVER_PORT": str(port), "TDIR_OFFLINE": "1"}
    source = httpx.HTTPTransport(local_address="127.0.0.2" if sys.platform == "linux" else None)
    with (
        subprocess.Popen([*command, "app.py"], cwd=folder, env=environment) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=source, timeout=600) as web,
    ):
        try:
            wait_until_up(web, server)
            yield web
        finally:
            server.terminate()


def wait_until_up(web, server):
    for _ in range(900):
        try:
            return web.get("/health").raise_for_status()
        except httpx.TransportError:
            assert server.poll() is None, "TDIR stopped"
            time.sleep(0.2)
    pytest.fail("TDIR did not come up")


def search_in_three_ways(web):
    def found(**query):
        return web.get("/api/search", params=query).raise_for_status().json()["matches"]

    cars = found(what="car", year="1940")
    assert cars[0]["category"] == "car"
    late = found(like=cars[0]["id"], year="1975-1980")[0]
    assert late["year_to"] >= 1965
    assert found(like=cars[0]["id"], period_of=late["id"])[0]["year_to"] >= 1965


def test_a_clone_starts_and_searches(python, clone, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "mine.png")
    with started([python], clone, without_this_checkout()) as web:
        assert "Add photographs" in web.get("/config").text
        search_in_three_ways(web)
        picture = {"like": (tmp_path / "mine.png").read_bytes()}
        assert web.post("/api/search?year=1975", files=picture).json()["matches"]


def test_a_clone_knows_its_version(python, clone):
    assert metadata.version("tdir") in tdir(python, clone, "--version")


def as_a_space_user(folder):
    """The start of a command line: never root."""
    if os.geteuid() != 0:
        return []
    for path in (folder, *folder.rglob("*")):
        os.chown(path, SPACE_USER, SPACE_USER)
    # Python may be installed in root's home. The user may read it there, and write nothing.
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    return ["setpriv", f"--reuid={SPACE_USER}", f"--regid={SPACE_USER}", "--clear-groups", *reading]


@pytest.mark.skipif(sys.platform != "linux", reason="a Space is a Linux container")
@pytest.mark.parametrize("which", ["archive", "demo"])
def test_a_space_starts_and_searches(which, python, clone, home, tmp_path):
    user = home / which
    archive = ["--archive", make_archive(tmp_path)] if which == "archive" else []
    tdir(python, clone, "space", *archive, "--to", user / "app")
    ranges, _, limits = (user / "app/requirements.txt").read_text().partition("\n# The versions")
    assert ranges == (clone / "requirements.txt").read_text() and "\ngradio==" in limits
    environment = {"HOME": str(user), "PATH": os.environ["PATH"], "SPACE_ID": "some/archive"}
    with started([*as_a_space_user(user), python], user / "app", environment) as web:
        search_in_three_ways(web)
        assert "Add photographs" not in web.get("/config").text
        assert web.post("/api/decisions", json={}).status_code in (404, 405)
        assert web.get("/pictures/2/preview").status_code == (200 if archive else 404)

        web.headers.update({"Host": "some-archive.example", "X-Forwarded-Proto": "https"})
        manifest = web.get("/api/export?format=iiif&what=car&k=2").text
        assert "https://some-archive.example/" in manifest
        assert "http://some-archive.example" not in manifest + web.get("/").text
