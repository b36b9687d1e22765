"""Matrix products in 8 bits, with no calibration.

A few tokens of a vision transformer carry activations hundreds of times the size of the rest. One
scale for a whole tensor rounds the rest to nothing, so each token gets a scale of its own.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tdir_core.arrays import Floats
from tdir_core.vision.tuned.graph import Graph, Value

# GELU never goes below -0.17, so its outputs need only a few of the 256 levels under zero.
_GELU_FLOOR = 0.17
_GELU_ZERO = 20


def quantise_weights(weights: Floats, limit_pairs: bool) -> tuple[NDArray[np.int8], Floats]:
    """Weights [inputs, outputs] as integers, and a scale for each output.

    Without VNNI, x86 adds two neighbouring products in 16 bits, and saturates. Neighbours whose
    sum is within 128 cannot overflow that, and keep more precision than 7-bit weights would.
    """
    scales = np.abs(weights).max(axis=0) / 127
    if limit_pairs:
        pairs = np.add.reduceat(weights, np.arange(0, len(weights), 2))
        scales = np.maximum(scales, np.abs(pairs).max(axis=0) / 127)
    return np.rint(weights / np.maximum(scales, 1e-20)).astype(np.int8), scales


def product_in_8_bits(graph: Graph, x: Value, weights: Floats, after_gelu: bool) -> Value:
    """x [tokens, inputs] times weights [inputs, outputs]."""
    largest = graph("ReduceMax", x, [1])
    if after_gelu:
        zero = _GELU_ZERO
        reach = graph("Max", largest, _GELU_FLOOR * (255 - zero) / zero)
    else:
        zero = 128
        reach = graph("Max", largest, graph("Neg", graph("ReduceMin", x, [1])), 1e-6)
    step = graph("Mul", reach, 1 / (255 - zero))
    # After GELU nearly every level is small, so pairs of products are far from overflowing.
    integers, scales = quantise_weights(weights, limit_pairs=not after_gelu)
    levels = graph(
        "QuantizeLinear", graph("Mul", x, graph("Reciprocal", step)), 1.0, np.uint8(zero)
    )
    product = graph("MatMulIntegerToFloat", levels, integers, 1.0, scales, np.uint8(zero))
    return graph("Mul", product, step)
