import httpx
import pytest

from tdir_app.web import uploads
from tests.serving import serving


@pytest.fixture(scope="module")
def own(room):
    """The editor on loopback, with no login."""
    with serving(room.archive) as address, httpx.Client(base_url=address) as client:
        yield client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:7860", "Origin": "http://localhost:7860"}, 200),
        ({"Host": "[::1]:7860"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "[broken"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_the_editor_with_no_login_answers_only_its_own_pages(own, headers, status):
    for path in ("api/archive", "config"):
        assert own.get(path, headers=headers).status_code == status


def test_another_website_can_neither_post_a_form_nor_frame_the_editor(own, room):
    form = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    for client in (own, room.editor):
        assert client.post("add/drops", headers=form).status_code == 403
        assert client.get("health").headers["x-frame-options"] == "DENY"
    assert "x-frame-options" not in room.visitor.get("health").headers


def test_a_visitors_request_has_a_limit_whether_or_not_it_states_its_length(room, monkeypatch):
    monkeypatch.setattr(uploads, "VISITORS_REQUEST_BYTES", 2000)
    with serving(room.archive, public=True) as address, httpx.Client(base_url=address) as client:
        for path in ("api/date", "dating/dropped", "gradio_api/queue/join"):
            stated = client.build_request("POST", path, files={"files": ("a", bytes(3000))})
            kind = {"Content-Type": stated.headers["content-type"]}
            unstated = client.post(path, content=iter([stated.read()]), headers=kind)
            for response in (client.send(stated), unstated):
                assert response.status_code == 413 and "the limit is" in response.text, path
