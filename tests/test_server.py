import os
import re
import socket
import subprocess
import sys

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from tdir_app import server
from tdir_app.server import Settings, create_app
from tdir_core import TdirError
from tests.reading_room import RESTRICTED, leaks
from tests.serving import serving

EDITING = ("/add/", "/api/decisions", "/api/lists", "/api/restrictions", "/api/learning")

# Stands in for a browser: it says what it found at the address that it was given.
BROWSER = """
import sys, urllib.request
print("browser got", urllib.request.urlopen(sys.argv[1] + "health").status, flush=True)
"""


def every_route(app, prefix=""):
    for context in iter_route_contexts(app.routes):
        route = context.original_route
        if hasattr(route, "routes"):  # a mount
            yield "GET", f"{prefix}{route.path}/anything"
            if route.routes:
                yield from every_route(route, prefix + route.path)
        else:
            for method in sorted(getattr(context, "methods", None) or ["GET"]):
                yield method, prefix + context.path


def filled(path, photograph=RESTRICTED):
    return re.sub(r"\{.*?\}", str(photograph), path.replace("{size}", "preview"))


@pytest.fixture(scope="module")
def routes(room):
    found = list(every_route(create_app(Settings(room.archive, login=True))))
    editors = [(method, path[5:]) for method, path in found if path.startswith("/edit/")]
    visitors = [(method, path) for method, path in found if not path.startswith("/edit")]
    assert {("POST", "/add/jobs"), ("POST", "/gradio_api/queue/join")} < set(editors)
    return editors, visitors


def test_the_login_covers_every_route(room, routes):
    for method, path in [*routes[0], ("GET", "/page/main.js"), ("OPTIONS", "/")]:
        response = room.visitor.request(method, f"edit{filled(path, 2)}")
        assert response.status_code == 401, (method, path)


def test_no_route_shows_a_visitor_anything_private(room, routes):
    assert leaks(room.editor.get(f"photograph/{RESTRICTED}").content)
    for method, path in routes[1]:
        if method == "GET" and not re.search("gradio_api|plotly", path):
            for photograph in (RESTRICTED, 15):
                response = room.visitor.get(filled(path, photograph))
                assert response.status_code < 500 and not leaks(response.content), path
                assert str(room.archive.parent) not in response.text, path
            if "{photograph_id}" in path:
                restricted, absent = (room.visitor.get(filled(path, n)) for n in (RESTRICTED, 999))
                assert restricted.status_code == 404, path
                assert restricted.text == absent.text.replace("999", str(RESTRICTED))


def test_a_public_server_has_no_route_that_edits(room, routes):
    only_editors = [route for route in routes[0] if route not in routes[1]]
    assert all(any(path.startswith(start) for _, path in only_editors) for start in EDITING)
    with serving(room.archive, public=True, login=True) as address, httpx.Client() as client:
        for method, path in only_editors:
            for site in ("", "edit/"):
                url = f"{address}{site}{filled(path, 2)[1:]}"
                response = client.request(method, url, auth=room.editor.auth)
                assert response.status_code == 404, (method, url)
        page = client.get(address)
        assert page.status_code == 200 and "add-tab" not in page.text
        assert client.get(f"{address}health").json() == {"status": "ok"}


def test_all_that_a_visitor_can_post_is_a_question(room):
    paths = room.visitor.get("openapi.json").json()["paths"]
    posted = {path for path, methods in paths.items() if set(methods) != {"get"}}
    assert posted == {"/api/search", "/api/date", "/api/export"}
    exported = room.visitor.post("api/export", json={"ids": [RESTRICTED, 15]})
    assert exported.status_code < 500 and not leaks(exported.content)


def test_a_visitor_cannot_name_another_archive(room):
    summary = room.visitor.get("api/archive", params={"archive": "demo"}).json()
    assert (summary["photographs"], len(summary["archives"])) == (60, 1)


def test_the_documentation_pages_that_load_scripts_from_elsewhere_are_off(room):
    assert {room.visitor.get(path).status_code for path in ("docs", "redoc")} == {404}


def test_a_mistyped_public_field_stops_the_start(room):
    with pytest.raises(TdirError, match=r"no column “Plaec”.*Place"):
        create_app(Settings(room.archive, public=True, public_fields=("Plaec",)))


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


def test_a_busy_port_that_was_asked_for_is_an_error(busy_port):
    with pytest.raises(TdirError, match=f"Port {busy_port} is in use"):
        server.listen("127.0.0.1", busy_port)


def test_otherwise_the_next_free_one_is_taken(busy_port, monkeypatch):
    monkeypatch.setattr(server, "USUAL_PORT", busy_port)
    with server.listen("127.0.0.1", None) as listener:
        assert busy_port < listener.getsockname()[1] < busy_port + 50


def test_an_answer_is_sent_without_waiting_for_a_receipt():
    with (
        server.listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_space_is_public_on_every_interface(monkeypatch):
    assert server.as_a_space_needs(Settings()) == Settings()
    monkeypatch.setenv("SPACE_ID", "someone/photographs")
    settings = server.as_a_space_needs(Settings(login=True))
    assert (settings.host, settings.port, settings.public) == ("0.0.0.0", 7860, True)
    assert not settings.has_login


def test_the_greeting_says_when_nobody_can_edit(monkeypatch, tmp_path):
    monkeypatch.setenv("TDIR_DATA", str(tmp_path))
    monkeypatch.delenv("TDIR_EDITORS", raising=False)  # the reading room may still be open
    lines = server.greeting(Settings(host="::", port=80))
    assert "http://[::1]:80/" in lines[0] and "Nobody can edit" in lines[-1]


def test_linux_without_a_display_has_no_browser_to_open(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert not server.has_screen()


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
            with httpx.stream("GET", f"{address}gradio_api/heartbeat/open-page") as open_page:
                assert open_page.status_code == 200
                server.terminate()
                assert "Traceback" not in server.communicate()[1]
        finally:
            server.terminate()
    assert server.returncode == 0
