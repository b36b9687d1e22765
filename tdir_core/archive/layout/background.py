"""Updating the map in a process of its own.

UMAP compiles itself for up to a few minutes, holding the interpreter's lock, and then keeps
hundreds of megabytes. In the page's process, either would be felt by every visitor.
"""

import atexit
import json
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import tdir_core


@dataclass(frozen=True)
class JobState:
    running: bool = False
    stage: str = ""
    done: int = 0
    total: int = 0
    error: str = ""


class LayoutJob:
    """At most one process at a time for one archive. Any thread may start it or read `state`."""

    def __init__(self, folder: Path) -> None:
        self.state = JobState()
        self._folder = folder
        self._starting = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._listener: threading.Thread | None = None
        atexit.register(self.stop)

    def start(self, afresh: bool = False) -> None:
        """Update the map, or draw it `afresh`. Returns at once."""
        with self._starting:
            if self.state.running:
                return
            self.state = JobState(running=True, stage="Reading the archive")
            self._process = subprocess.Popen(
                [sys.executable, "-m", __package__, self._folder, "fit" if afresh else "update"],
                cwd=Path(tdir_core.__file__).parents[1],  # found even where it is not installed
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                text=True,
            )
            self._listener = threading.Thread(target=self._listen, args=[self._process])
            self._listener.daemon = True
            self._listener.start()

    def wait(self, seconds: float | None = None) -> None:
        if self._listener:
            self._listener.join(seconds)

    def stop(self) -> None:
        """End the process. The stored map is whole at every moment, so nothing is lost."""
        if self._process:
            self._process.kill()
        self.wait()

    def _listen(self, process: subprocess.Popen[str]) -> None:
        with process:
            for line in process.stdout or ():
                self.state = JobState(running=True, **json.loads(line))
        failure = f"The process that draws the map ended with status {process.returncode}."
        self.state = JobState(error=self.state.error or (failure if process.returncode else ""))
