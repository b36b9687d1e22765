"""The same transformer with its channels rescaled, so that it loses less to 8 bits.

A few channels are far larger than the rest in every token, and take up its whole scale. As in
SmoothQuant (Xiao et al., 2023), each is shrunk where it is made and enlarged in the weights that
read it. That costs nothing when the model runs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tdir_core.arrays import Floats
from tdir_core.vision.weights import Weights

# The parts of a layer whose outputs are rescaled, and the parts that read each.
_READERS = {
    "layer_norm1": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "self_attn.v_proj": ("self_attn.out_proj",),
    "layer_norm2": ("mlp.fc1",),
}
# A channel that is idle on the few pictures that were measured may not be on others.
_LEAST, _MOST = 1 / 8, 64


class BalancedWeights(Weights):
    """`powers` has the mean square of each channel [width], by the full name of what makes it."""

    def __init__(self, folder: Path, powers: Mapping[str, Floats]) -> None:
        super().__init__(folder)
        self._outputs: dict[str, Floats | float] = defaultdict(lambda: 1.0)
        self._inputs: dict[str, Floats | float] = defaultdict(lambda: 1.0)
        plain = super().__getitem__
        for source, power in powers.items():
            part = next(part for part in _READERS if source.endswith(part))
            readers = [f"{source.removesuffix(part)}{each}.weight" for each in _READERS[part]]
            read = np.mean([np.square(plain(each)).mean(axis=0) for each in readers], axis=0)
            factors = ((power + 1e-12) / (read + 1e-12)) ** 0.25  # half of the imbalance to each
            factors = np.clip(factors / np.median(factors), _LEAST, _MOST)
            self._outputs |= dict.fromkeys([f"{source}.weight", f"{source}.bias"], factors)
            self._inputs |= dict.fromkeys(readers, factors)

    def __getitem__(self, name: str) -> Floats:
        scaled = super().__getitem__(name) * self._inputs[name]
        return np.asarray((scaled.T / self._outputs[name]).T, np.float32)
