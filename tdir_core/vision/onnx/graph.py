"""Writing an ONNX graph as ordinary calls, with matrix products in 8 bits.

A few tokens of a vision transformer carry activations hundreds of times the size of the rest. One
scale for a whole tensor rounds the rest to nothing, so each token gets a scale of its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from onnx import TensorProto, helper, numpy_helper

from tdir_core.arrays import Floats

# A value in the graph is known by its name.
Value = str

_FUSED = {"FastGelu", "QuickGelu", "MultiHeadAttention"}
_FUSED |= {"MatMulIntegerToFloat", "DynamicQuantizeMatMul"}

# GELU never goes below -0.17, so its outputs need only a few of the 256 levels under zero.
_GELU_FLOOR = 0.17
_GELU_ZERO = 20


class Graph:
    """`graph("Add", x, 1.0)` adds a node and returns its output. Numbers become constants."""

    def __init__(self) -> None:
        self._inputs: list[Any] = []
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._watched: list[Value] = []

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | str]) -> Value:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, count: int, operator: str, *inputs: Any, **attributes: Any) -> list[Value]:
        """A node with `count` outputs."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{operator}_{len(self._nodes)}_{number}" for number in range(count)]
        domain = "com.microsoft" if operator in _FUSED else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def watch(self, name: str, value: Value) -> None:
        """Give the model a further output."""
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._watched.append(name)

    def serialise(self, output: Value) -> bytes:
        """The model that computes `output` and then all that is watched, in float32."""
        names = output, *self._watched
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
        graph = helper.make_graph(self._nodes, "tdir", self._inputs, results)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        model.graph.initializer.extend(self._constants)
        return bytes(model.SerializeToString())

    def _constant(self, value: Any) -> Value:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(np.float32, copy=False)
        elif not isinstance(value, np.ndarray | np.generic):
            array = array.astype(np.int64)
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name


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


def affine_with_one_scale(graph: Graph, x: Value, weights: Floats, bias: Floats) -> Value:
    """x times weights, plus bias, in a single step: quicker, but only for tokens of like size."""
    integers, scales = quantise_weights(weights, limit_pairs=True)
    return graph("DynamicQuantizeMatMul", x, integers, scales, "", bias)


def product_of_pixels(graph: Graph, pixels: Value, weights: Floats) -> Value:
    """pixels [patches, inputs], in bytes with their colours in turn, less 128, times weights.

    A patch is mostly its mean colour, so what rounding the weights does to that is put right.
    """
    integers, scales = quantise_weights(weights, limit_pairs=True)
    product = graph("MatMulIntegerToFloat", pixels, integers, 1.0, scales, np.uint8(128))
    lost = (weights - integers * scales).reshape(-1, 3, len(scales)).sum(axis=0)
    averaging = np.tile(np.eye(3, dtype=np.int8), (len(weights) // 3, 1))
    colours = graph("MatMulIntegerToFloat", pixels, averaging, 1.0, 3 / len(weights), np.uint8(128))
    return graph("Gemm", colours, lost, product)
