"""A training run's place, in one safetensors file, so that it can be taken up again."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from tdir_core.model.checkpoint import CheckpointError


@dataclass(frozen=True)
class RunState:
    """`settings` are all that must be the same for a run to go on from this file."""

    file: Path
    settings: Mapping[str, Any]
    model: torch.nn.Module
    optimiser: torch.optim.Optimizer
    scaler: torch.amp.GradScaler

    def save(self, steps_done: int) -> None:
        tensors = {f"model.{name}": value for name, value in self.model.state_dict().items()}
        for number, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{number}.{name}": value for name, value in moments.items()}
        place = {"settings": self.settings, "steps": steps_done, "scaler": self.scaler.state_dict()}
        # Copied, because safetensors refuses weights that share memory.
        copies = {name: value.to("cpu", copy=True).contiguous() for name, value in tensors.items()}
        draft = self.file.with_suffix(".new")
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            save_file(copies, draft, {"tdir": json.dumps(place)})
            draft.replace(self.file)
        except (OSError, SafetensorError) as error:
            raise CheckpointError(f"Cannot write {self.file}: {error}.") from error

    def resume(self) -> int:
        """Put everything back as it was, and return how many steps were done: 0 for a new run."""
        if not self.file.exists():
            return 0
        parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.file, "pt") as stored:
                place = json.loads(stored.metadata()["tdir"])
                self._check(place["settings"])
                for key in stored.keys():  # noqa: SIM118
                    part, _, name = key.partition(".")
                    # A clone does not keep the file mapped, which Windows would refuse to replace.
                    parts[part][name] = stored.get_tensor(key).clone()
            self.model.load_state_dict(parts["model"])
        except (OSError, SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
            raise CheckpointError(f"{self.file} is damaged. Delete it to start again.") from error
        moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in parts["optimiser"].items():
            number, _, name = key.partition(".")
            moments[int(number)][name] = value
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": dict(moments)})
        if place["scaler"]:
            self.scaler.load_state_dict(place["scaler"])
        return int(place["steps"])

    def _check(self, earlier: Mapping[str, Any]) -> None:
        for name, value in self.settings.items():
            if earlier.get(name) != value:
                raise CheckpointError(
                    f"{self.file} is from a run whose {name} was {earlier.get(name)}, not {value}. "
                    "Go on with the same settings and photographs, or train into another folder."
                )
