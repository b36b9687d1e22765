import os
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from benchmarks.page_client import PageClient
from tdir_app.web import running
from tdir_app.web.server import Settings
from tdir_core import TdirError

# Stands in for a browser: it says what it found at the address that it was given.
BROWSER = """
import sys, urllib.request
print("browser got", urllib.request.urlopen(sys.argv[1] + "health").status, flush=True)
"""


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


def test_a_busy_port_that_was_asked_for_is_an_error(busy_port):
    with pytest.raises(TdirError, match=f"Port {busy_port} is in use"):
        running.listen("127.0.0.1", busy_port)


def test_otherwise_the_next_free_one_is_taken(busy_port, monkeypatch):
    monkeypatch.setattr(running, "USUAL_PORT", busy_port)
    with running.listen("127.0.0.1", None) as listener:
        assert busy_port < listener.getsockname()[1] < busy_port + 50


def test_a_space_is_public_on_every_interface(monkeypatch):
    assert running.as_a_space_needs(Settings()) == Settings()
    monkeypatch.setenv("SPACE_ID", "someone/photographs")
    settings = running.as_a_space_needs(Settings(login=True))
    assert (settings.host, settings.port, settings.public) == ("0.0.0.0", 7860, True)
    assert not settings.has_login


def test_the_greeting_says_when_nobody_can_edit(monkeypatch, tmp_path):
    monkeypatch.setenv("TDIR_DATA", str(tmp_path))
    lines = running.greeting(Settings(host="::", port=80))
    assert "http://[::1]:80/" in lines[0] and "Nobody can edit" in lines[-1]


def test_linux_without_a_display_has_no_browser_to_open(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert not running.has_screen()


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_the_command_from_start_to_stop(sample_archive, tmp_path):
    (tmp_path / "browser.py").write_text(BROWSER)
    command = [sys.executable, "-m", "tdir_app.cli", "serve", "--port=0", "--open", "--public"]
    environment = {
        **os.environ,
        "BROWSER": f"{sys.executable} {tmp_path / 'browser.py'} %s",
        "DISPLAY": ":0",
        "TDIR_PUBLIC_FIELDS": "Place,Donor",
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command += ["--archive", sample_archive]
    with subprocess.Popen(command, env=environment, **pipes) as server:
        try:
            address = server.stdout.readline().split()[3]
            assert server.stdout.readline() == "It is read-only.\n"
            assert server.stdout.readline() == "browser got 200\n"
            assert sorted(httpx.get(f"{address}api/archive").json()["columns"]) == [
                "Donor",
                "Place",
            ]
            upload = Path(PageClient(address).upload("mine.jpg", b"private"))
            assert upload.exists()
            with httpx.stream("GET", f"{address}gradio_api/heartbeat/open-page") as open_page:
                assert open_page.status_code == 200
                server.terminate()
                assert "Traceback" not in server.communicate()[1]
        finally:
            server.terminate()
    assert server.returncode == 0 and not upload.parents[1].exists()
