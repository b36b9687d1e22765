"""Array types, and the few operations that every part needs, in numpy alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length one; a zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(logits: Floats) -> Floats:
    return np.exp(log_softmax(logits))


def log_sigmoid(logits: Floats) -> Floats:
    return np.minimum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))  # faster than logaddexp


def evenly(ids: Ints, count: int) -> Ints:
    """At most `count` of them, spread from the first to the last."""
    return ids if len(ids) <= count else ids[(2 * np.arange(count) + 1) * len(ids) // (2 * count)]
