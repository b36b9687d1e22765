"""The transformer that SigLIP and OWL-ViT share, as graph nodes, with token merging.

Odd tokens merge into even ones, as in ToMe (Bolya et al., 2023), with two changes: pairs are
chosen by Ward's criterion, and each patch remembers how it differed from its group, so that the
merging can be undone.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from onnx import TensorProto

from tdir_core.arrays import Floats
from tdir_core.vision.onnx.graph import (
    Graph,
    Value,
    affine_with_one_scale,
    product_in_8_bits,
    product_of_pixels,
)
from tdir_core.vision.towers import Preprocessing
from tdir_core.vision.weights import Weights


class Transformer:
    """Adds one tower's layers to `graph`. Methods take the full names of their weights.

    With `one_scale`, tokens share a scale except after GELU, where the largest stand out most.
    """

    def __init__(
        self,
        weights: Weights,
        settings: Mapping[str, Any],
        eight_bit: bool,
        one_scale: bool = False,
    ) -> None:
        self.graph = Graph()
        self._weights = weights
        self._settings = settings
        self._eight_bit, self._one_scale = eight_bit, one_scale

    def patches(self, name: str, preprocessing: Preprocessing) -> Value:
        """From the input `pixels` [side, side, 3], in bytes, to [patches, width]."""
        graph, side = self.graph, preprocessing.side
        kernel = self._weights[f"{name}.weight"].transpose(2, 3, 1, 0)  # [patch, patch, 3, width]
        patch, across = len(kernel), side // len(kernel)
        pixels = graph.input("pixels", np.uint8, [side, side, 3])
        pixels = graph("Slice", pixels, [0, 0], [across * patch] * 2)
        rows = graph("Reshape", pixels, [across, patch, across, patch * 3])
        flat = graph("Reshape", graph("Transpose", rows, perm=[0, 2, 1, 3]), [across**2, -1])
        mean, std = np.tile([preprocessing.mean, preprocessing.std], patch**2)
        weights = kernel.reshape(len(std), -1) / std[:, None]
        if self._eight_bit:
            return graph("Add", product_of_pixels(graph, flat, weights), (128 - mean) @ weights)
        centred = graph("Sub", graph("Cast", flat, to=TensorProto.FLOAT), mean)
        return graph("MatMul", centred, weights)

    def layers(
        self, x: Value, name: str, count: int, merge_in: Collection[int] = (), whole_from: int = -1
    ) -> Value:
        """x [count, width] through every layer.

        Each layer in `merge_in` drops as many tokens as the input `merges` [layers] says. They are
        all back for the layer `whole_from`, and in the result.
        """
        graph, depth = self.graph, self._settings["num_hidden_layers"]
        merges = graph.input("merges", np.int64, [depth]) if merge_in else ""
        groups: Groups | None = None
        for number in range(depth):
            layer = f"{name}.layers.{number}"
            if groups and number == whole_from:
                x, groups = groups.restore(x), None
            normalised = self._watched(f"{layer}.layer_norm1", self.norm(x, f"{layer}.layer_norm1"))
            x = graph("Add", x, self._attention(normalised, f"{layer}.self_attn", groups))
            if number in merge_in:
                groups = groups or Groups(graph, count)
                x = groups.merge(x, graph("Gather", merges, [number]))
            normalised = self._watched(f"{layer}.layer_norm2", self.norm(x, f"{layer}.layer_norm2"))
            x = graph("Add", x, self.mlp(normalised, f"{layer}.mlp"))
        return groups.restore(x) if groups else x

    def norm(self, x: Value, name: str) -> Value:
        epsilon = self._settings["layer_norm_eps"]
        return self.graph("LayerNormalization", x, *self._parameters(name), epsilon=epsilon)

    def linear(self, x: Value, name: str, exact: bool = False, after_gelu: bool = False) -> Value:
        return self._affine(x, *self._parameters(name), exact, after_gelu)

    def mlp(self, x: Value, name: str, exact: bool = False) -> Value:
        operator = {"gelu_pytorch_tanh": "FastGelu", "quick_gelu": "QuickGelu", "gelu": "Gelu"}
        hidden = self.linear(x, f"{name}.fc1", exact)
        hidden = self.graph(operator[self._settings["hidden_act"]], hidden)
        return self.linear(hidden, f"{name}.fc2", exact, after_gelu=True)

    def _attention(self, x: Value, name: str, groups: Groups | None) -> Value:
        graph = self.graph
        parts = zip(*(self._parameters(f"{name}.{part}_proj") for part in "qkv"), strict=True)
        weight, bias = (np.concatenate(part) for part in parts)
        stacked = graph("Unsqueeze", self._affine(x, weight, bias), [0])
        inputs = graph.several(3, "Split", stacked, axis=2, num_outputs=3)
        if groups:
            inputs += ["", "", groups.attention_bias()]
        heads = self._settings["num_attention_heads"]
        mixed = graph("Squeeze", graph("MultiHeadAttention", *inputs, num_heads=heads), [0])
        return self.linear(self._watched(f"{name}.v_proj", mixed), f"{name}.out_proj")

    def _watched(self, name: str, x: Value) -> Value:
        """In float32 the model also gives each channel's mean square, for `BalancedWeights`."""
        if not self._eight_bit:
            squares = self.graph("Mul", x, x)
            self.graph.watch(name, self.graph("ReduceMean", squares, [0], keepdims=0))
        return x

    def _affine(
        self, x: Value, weight: Floats, bias: Floats, exact: bool = False, after_gelu: bool = False
    ) -> Value:
        if exact or not self._eight_bit:
            return self.graph("Gemm", x, weight, bias, transB=1)
        if self._one_scale and not after_gelu:
            return affine_with_one_scale(self.graph, x, weight.T, bias)
        return self.graph("Add", product_in_8_bits(self.graph, x, weight.T, after_gelu), bias)

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]


class Groups:
    """Which token now stands for each of the `count` that there were at first."""

    def __init__(self, graph: Graph, count: int) -> None:
        self._graph = graph
        self._sizes = graph("Identity", np.ones((count, 1)))  # [tokens, 1]
        self._owners = graph("Identity", np.arange(count, dtype=np.int64))  # [count]
        self._offsets = graph("Identity", 0.0)  # [count, width]

    def merge(self, x: Value, fewer: Value) -> Value:
        """x [tokens, width] as [tokens - fewer, width]."""
        graph = self._graph
        tokens = self._length(x)
        survivors, merged, targets = self._match(x, tokens, fewer)
        joins = graph("Equal", graph("Unsqueeze", survivors, [1]), targets)
        joins = graph("Cast", joins, to=TensorProto.FLOAT)  # [survivors, merged]

        def summed(values: Value) -> Value:
            arrivals = graph("MatMul", joins, graph("Gather", values, merged))
            return graph("Add", graph("Gather", values, survivors), arrivals)

        totals = summed(graph("Mul", x, self._sizes))
        self._sizes = summed(self._sizes)
        means = graph("Div", totals, self._sizes)

        places = graph("Range", 0, self._length(survivors), 1)
        moves = graph("ScatterElements", graph("Range", 0, tokens, 1), survivors, places)
        moves = graph("ScatterElements", moves, merged, graph("Gather", moves, targets))
        lost = graph("Sub", x, graph("Gather", means, moves))
        self._offsets = graph("Add", graph("Gather", lost, self._owners), self._offsets)
        self._owners = graph("Gather", moves, self._owners)
        return means

    def restore(self, x: Value) -> Value:
        """[count, width], in the first order: each patch's group, plus how it differed from it."""
        return self._graph("Add", self._graph("Gather", x, self._owners), self._offsets)

    def attention_bias(self) -> Value:
        """[1, 1, tokens, tokens]: a group draws as much attention as its members would have."""
        graph = self._graph
        tokens = graph("Shape", self._sizes, end=1)
        shape = graph("Concat", [1, 1], tokens, tokens, axis=0)
        return graph("Expand", graph("Transpose", graph("Log", self._sizes)), shape)

    def _match(self, x: Value, tokens: Value, fewer: Value) -> tuple[Value, Value, Value]:
        """The tokens that stay, the `fewer` that cost least to merge, and where those go."""
        graph = self._graph
        even, odd = graph("Range", 0, tokens, 2), graph("Range", 1, tokens, 2)

        def pairwise_sum(values: Value) -> Value:
            across = graph("Transpose", graph("Gather", values, even))
            return graph("Add", graph("Gather", values, odd), across)

        squares = pairwise_sum(graph("ReduceSumSquare", x, [1]))
        halves = graph("Gather", x, odd), graph("Gather", x, even)
        distances = graph("Gemm", *halves, squares, alpha=-2.0, transB=1)  # [odd, even]
        costs = graph("Div", distances, pairwise_sum(graph("Reciprocal", self._sizes)))
        cheapest = graph("ReduceMin", costs, [1], keepdims=0)
        partners = graph("Gather", even, graph("ArgMin", costs, axis=1, keepdims=0))
        order = graph.several(2, "TopK", cheapest, graph("Shape", odd), largest=0)[1]
        chosen = graph("Slice", order, [0], fewer)
        spared = graph("Slice", order, fewer, graph("Shape", odd))
        survivors = graph("Concat", even, graph("Gather", odd, spared), axis=0)
        return survivors, graph("Gather", odd, chosen), graph("Gather", partners, chosen)

    def _length(self, values: Value) -> Value:
        return self._graph("Squeeze", self._graph("Shape", values, end=1))
