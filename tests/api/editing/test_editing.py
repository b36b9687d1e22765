import getpass
import re

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from tdir_app import api
from tdir_app.server import Settings, create_app
from tdir_app.web.access import Access
from tdir_app.web.registry import ArchiveRegistry
from tests.archives import make_archive


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """One server for all, as building the page is slow; each test keeps to its own folder."""
    app = create_app(Settings(make_archive(tmp_path_factory.mktemp("editing"))))
    return TestClient(app, base_url="http://127.0.0.1/api/")


def test_a_whole_folder_is_accepted_and_undone_as_one(client):
    waiting = client.get("queues/review", params={"folder": "car", "limit": 2}).json()
    assert (waiting["total"], len(waiting["photographs"])) == (5, 2)
    first = waiting["photographs"][0]

    decision = {"kind": "accepted", "queue": "review", "folder": "car", "reason": "one album"}
    decided = client.post("decisions", json=decision).json()
    assert sorted(decided["photograph_ids"]) == [1, 5, 9, 13, 17]
    assert client.get(f"photographs/{first['id']}").json()["date_source"] == "accepted_estimate"
    [made] = client.get(f"photographs/{first['id']}/decisions").json()
    assert (made["made_by"], made["proposal"]) == (getpass.getuser(), first["proposal"])
    assert client.get("decisions").json()[0]["count"] == 5

    assert len(client.delete(f"decisions/{decided['batch']}").json()["photographs"]) == 5
    assert client.get("queues/review", params={"folder": "car", "limit": 2}).json() == waiting


def test_a_span_narrows_a_folders_proposals_until_it_is_removed(client):
    def ranges():
        waiting = client.get("queues/review", params={"folder": "boat"}).json()["photographs"]
        return [(each["proposal"]["low"], each["proposal"]["high"]) for each in waiting]

    before, span = ranges(), {"kind": "folder", "name": "boat"}
    assert client.put("spans", json={**span, "date": "the 1950s"}).json() == {"count": 20}
    assert client.get("spans").json() == [{**span, "year_from": 1950, "year_to": 1959}]
    assert all(1950 <= low <= high <= 1959 for low, high in ranges())
    client.delete("spans", params=span)
    assert ranges() == before


def test_a_list_of_any_name_can_be_read_renamed_and_exported(client):
    name = "../a/b?c=d & é"
    assert client.post("lists/add", json={"name": "x", "photographs": [23, 22]}).is_success
    assert client.post("lists/rename", json={"name": "x", "new_name": name}).is_success
    assert client.get("lists/photographs", params={"name": name}).json() == [23, 22]
    exported = client.get("export", params={"list": name, "format": "csv"}).text
    assert exported.count("dress/1900-") == 2
    assert client.post("lists/remove", json={"name": name}).json() == {"photographs": [23, 22]}
    assert client.get("lists").json() == []


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("decisions", '{"kind": "accepted"}', 422),
        ("decisions", '{"kind": "accepted", "queue": "review", "foldr": "dress"}', 422),
        ("decisions", '{"kind": "accepted", "queue": "review", "photographs": [21]}', 422),
        ("decisions", '{"kind": "accepted", "photographs": [99999999999999999999]}', 422),
        ("decisions", '{"kind": "accepted", "queue": "review", "folder": "\\ud800"}', 422),
        ("decisions", '{"kind": "accepted", "photographs": [999]}', 404),
        ("decisions", '{"kind": "typed", "photographs": [21], "date": "soon"}', 400),
        ("lists/add", '{"name": " ", "photographs": [21]}', 400),
        ("lists/remove", '{"name": "never made"}', 404),
    ],
)
def test_a_bad_request_gets_a_sentence(client, path, body, status):
    response = client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert response.json()["detail"].endswith(".")
    assert client.get("photographs/21/decisions").json() == []


def test_the_signed_in_name_outranks_a_typed_one(sample_archive):
    app = FastAPI()
    app.state.access = Access(ArchiveRegistry(sample_archive), editor=True)
    app.include_router(api.for_editors)

    @app.middleware("http")
    async def sign_in(request, call_next):
        request.state.editor = "Ana"
        return await call_next(request)

    client = TestClient(app)
    client.post("/api/decisions", json={"kind": "accepted", "photographs": [1], "by": "Ben"})
    assert client.get("/api/photographs/1/decisions").json()[0]["made_by"] == "Ana"


def operations(site):
    paths = site.get("openapi.json").json()["paths"]
    return {
        (method, re.sub(r"{\w+}", "2", path[1:]))
        for path, methods in paths.items()
        for method in methods
        if path.startswith("/api/")
    }


def test_a_visitors_site_has_no_editing_route(room):
    public = operations(room.visitor)
    assert {path.split("/")[1] for _, path in public} == {
        *("search", "date", "photographs", "archive", "export")
    }
    editing = operations(room.editor) - public
    assert ("get", "api/photographs/2/decisions") in editing
    assert {room.visitor.request(*each).status_code for each in editing} == {404}


def test_every_route_takes_an_archive_and_refuses_an_unknown_parameter(room):
    for method, path in operations(room.editor):
        refused = room.editor.request(method, path, params={"archive": "demo", "archiv": "demo"})
        assert refused.status_code == 422
        assert refused.json()["detail"] == "query archiv: Extra inputs are not permitted."
