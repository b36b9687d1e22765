"""Token merging: patches that have come to say the same thing are computed once.

Odd tokens merge into even ones, as in ToMe (Bolya et al., 2023), with two changes: pairs are
chosen by Ward's criterion, and each patch remembers how it differed from its group, so that the
merging can be undone.
"""

from __future__ import annotations

import numpy as np
from onnx import TensorProto

from tdir_core.vision.tuned.graph import Graph, Value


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
