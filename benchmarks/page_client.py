"""One open page, without a browser: the same requests that its scripts send to Gradio."""

import json
import re
import secrets
from typing import Any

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
        self.shown: dict[str, Any] = {}

    def search(self, what: str, period: str) -> list[int]:
        return self._ids(self.act("run-search", "click", {"what": what, "period": period}))

    def drop(self, name: str, picture: bytes, period: str) -> list[int]:
        files = [file_value(self.upload(name, picture))]
        return self._ids(self.act("like-drop", "upload", {"like-drop": files, "period": period}))

    def upload(self, name: str, content: bytes) -> str:
        response = self.http.post("gradio_api/upload", files={"files": (name, content)})
        return str(response.raise_for_status().json()[0])

    def act(self, target: str, event: str, values: dict[str, Any]) -> dict[str, Any]:
        """Send an event with these values, wait for the answer, and return what is now shown."""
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
        for part, value in zip(listener["outputs"], self._answer(), strict=True):
            if isinstance(value, str) and (name := self._props[part].get("elem_id")):
                self.shown[name] = value
        return self.shown

    def _answer(self) -> list[Any]:
        asked = {"session_hash": self._session}
        with self.http.stream("GET", "gradio_api/queue/data", params=asked) as stream:
            for line in stream.raise_for_status().iter_lines():
                message = json.loads(line.removeprefix("data:") or "{}")
                if message.get("msg") == "process_completed" and message["success"]:
                    return list(message["output"]["data"])
        raise RuntimeError("The page got no answer, or a failure.")

    @staticmethod
    def _ids(shown: dict[str, Any]) -> list[int]:
        if "notice problem" in shown["results"]:
            raise RuntimeError(shown["results"])
        return [int(each) for each in re.findall(r'data-open="(\d+)"', shown["results"])]


def file_value(path: str) -> dict[str, Any]:
    return {"path": path, "meta": {"_type": "gradio.FileData"}}
