"""Running one ONNX model on every core."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tdir_core.arrays import Floats
from tdir_core.vision.devices import usable_cores
from tdir_core.vision.towers import Lazy

Item = TypeVar("Item")
Inputs = Mapping[str, np.ndarray]


class Sessions:
    """A batch runs as one inference a core: no thread then waits for another, as they would if they
    shared each product. Only a lone item is spread over the cores, because someone is waiting.
    """

    def __init__(self, model: Path | bytes, threads_for_one: int = 8) -> None:
        threads = min(usable_cores(), threads_for_one)
        self._wide = _open(model, threads)  # at once, so that a bad model is known in time
        self._narrow = Lazy(lambda: _open(model, 1) if threads > 1 else self._wide)

    def run(self, items: Sequence[Item], inputs_of: Callable[[Item], Inputs]) -> Floats:
        """The model's outputs, stacked. `inputs_of` runs on the workers too."""
        session = self._wide if len(items) == 1 else self._narrow()

        def infer(item: Item) -> Floats:
            output: Floats = session.run(None, inputs_of(item))[0]
            return output

        if len(items) == 1:  # not in the workers' queue, where an indexing run may be ahead of it
            return infer(items[0])[None]
        return np.stack(list(_workers(usable_cores()).map(infer, items)))


@cache
def _workers(count: int) -> ThreadPoolExecutor:
    """Shared by all the models, so that two at once do not ask for twice the cores."""
    return ThreadPoolExecutor(count, "tdir-infer")


def _open(model: Path | bytes, threads: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
