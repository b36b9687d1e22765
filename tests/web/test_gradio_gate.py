import pytest

from tests.scans import scan


@pytest.fixture(params=["visitor", "editor"])
def client(room, request):
    return getattr(room, request.param)


def test_gradio_takes_no_file_and_serves_none(room, client):
    for route in ("upload", "component_server"):
        response = client.post(f"gradio_api/{route}", files={"files": ("mine.jpg", scan(1))})
        assert response.status_code == 404
    path = room.archive.parent / "photos" / "sealed" / "informer.jpg"
    for route in (f"file={path}", f"file/{path}", f"proxy={room.address}health", "deep_link"):
        assert client.get(f"gradio_api/{route}").status_code == 404


def test_no_listener_has_an_input_that_could_be_sent_a_path_or_an_address(client):
    listeners = client.get("config").json()["dependencies"]
    assert listeners and not any(each["inputs"] for each in listeners)


def test_the_other_ways_to_call_a_listener_are_closed(client):
    for route in ("run/respond", "api/respond", "call/respond", "call/v2/respond"):
        assert client.post(f"gradio_api/{route}", json={"data": []}).status_code == 404
    assert client.post("gradio_api/queue/join", content="[").status_code == 422
