"""One open page, without a browser: the same requests that its scripts send."""

import base64
import re
import secrets
from typing import Any
from urllib.parse import urlencode

import httpx


class PageClient:
    """Components are named by their `elem_id`."""

    def __init__(self, address: str) -> None:
        self.http = httpx.Client(base_url=address, timeout=120, trust_env=False)
        config = self.http.get("config").raise_for_status().json()
        self._listeners = config["dependencies"]
        self._props = {part["id"]: part["props"] for part in config["components"]}
        self.new_session()

    def new_session(self) -> None:
        self._session = secrets.token_hex(8)
        self._dropped: bytes | None = None

    def search(self, what: str, period: str) -> list[int]:
        """By these words, and by the picture that was dropped if there is one."""
        asked = {"what": what, "year": period} | ({"like": "dropped-1"} if self._dropped else {})
        files = {"pictures": ("dropped-1", self._dropped)} if self._dropped else None
        response = self.http.post("search/results", data={"asked": urlencode(asked)}, files=files)
        answer = response.raise_for_status().json()
        if "notice problem" in answer["html"]:
            raise RuntimeError(answer["html"])
        return [int(each) for each in re.findall(r'data-open="(\d+)"', answer["html"])]

    def drop(
        self, name: str, picture: bytes, period: str, *, new: bool = False
    ) -> tuple[list[int], bytes]:
        """The results, and the reduced copy that the page keeps.

        With `new`, bytes after the picture's end make it one that the server has never seen.
        """
        response = self.http.post("search/picture", files={"picture": (name, picture)})
        reduced = base64.b64decode(response.raise_for_status().json().partition(",")[2])
        self._dropped = reduced + secrets.token_bytes(8 * new)
        return self.search("", period), reduced

    def upload(self, name: str, content: bytes) -> str:
        response = self.http.post("gradio_api/upload", files={"files": (name, content)})
        return str(response.raise_for_status().json()[0])

    def act(self, target: str, event: str, values: dict[str, Any]) -> None:
        """Send Gradio an event with these values."""
        listener = next(
            each
            for each in self._listeners
            for part, name in each["targets"]
            if name == event and self._props.get(part, {}).get("elem_id") == target
        )
        inputs = (self._props[part] for part in listener["inputs"])
        data = [values.get(props.get("elem_id"), props.get("value")) for props in inputs]
        call = {"fn_index": listener["id"], "data": data, "session_hash": self._session}
        self.http.post("gradio_api/queue/join", json=call).raise_for_status()


def file_value(path: str) -> dict[str, Any]:
    return {"path": path, "meta": {"_type": "gradio.FileData"}}
