"""Each tower as an ONNX model, written straight from its weights, with no help from torch."""

from __future__ import annotations

import math
from collections.abc import Collection
from pathlib import Path

import numpy as np

from tdir_core.vision.onnx.graph import Graph, Value
from tdir_core.vision.onnx.transformer import Transformer
from tdir_core.vision.towers import Preprocessing
from tdir_core.vision.weights import Weights, tower_settings

# OWL-ViT's last layers decide which of an object's patches reports it, so they need every patch.
_DETECTOR_WHOLE_FROM = 9
_DEEPEST_WITH_ONE_SCALE = 12  # the errors of rounding add up over the layers


def siglip_pictures(
    folder: Path, weights: Weights, eight_bit: bool, merge_in: Collection[int]
) -> bytes:
    """`pixels` [side, side, 3] to a vector [1, d]."""
    settings = tower_settings(folder, "vision")
    one_scale = settings["num_hidden_layers"] <= _DEEPEST_WITH_ONE_SCALE
    tower, root = Transformer(weights, settings, eight_bit, one_scale), "vision_model"
    graph = tower.graph
    positions = weights[f"{root}.embeddings.position_embedding.weight"]
    x = tower.patches(f"{root}.embeddings.patch_embedding", Preprocessing.of_model(folder))
    x = graph("Add", x, positions + weights[f"{root}.embeddings.patch_embedding.bias"])
    x = tower.layers(x, f"{root}.encoder", len(positions), merge_in)
    x = tower.norm(x, f"{root}.post_layernorm")
    x = _attention_pool(graph, x, weights, f"{root}.head", settings["num_attention_heads"])
    x = tower.linear(x, f"{root}.head.attention.out_proj", exact=True)
    refinement = tower.mlp(tower.norm(x, f"{root}.head.layernorm"), f"{root}.head.mlp", exact=True)
    return graph.serialise(graph("Add", x, refinement))


def siglip_texts(folder: Path) -> bytes:
    """`words` [length, width], rows of the vocabulary, to a vector [1, d], in float32."""
    weights, root = Weights(folder), "text_model"
    tower = Transformer(weights, tower_settings(folder, "text"), eight_bit=False)
    graph = tower.graph
    positions = weights[f"{root}.embeddings.position_embedding.weight"]
    x = graph("Add", graph.input("words", np.float32, positions.shape), positions)
    last = graph("Gather", tower.layers(x, f"{root}.encoder", len(positions)), [-1])
    last = tower.norm(last, f"{root}.final_layer_norm")
    return graph.serialise(tower.linear(last, f"{root}.head"))


def owlvit_proposals(
    folder: Path, weights: Weights, eight_bit: bool, merge_in: Collection[int]
) -> bytes:
    """`pixels` [side, side, 3] to proposals [patches, d + 5], as `detector.Detector` reads them."""
    root = "owlvit.vision_model"
    tower = Transformer(weights, tower_settings(folder, "vision"), eight_bit)
    graph = tower.graph
    positions = weights[f"{root}.embeddings.position_embedding.weight"]
    count = len(positions)
    x = tower.patches(f"{root}.embeddings.patch_embedding", Preprocessing.of_model(folder))
    x = graph("Concat", weights[f"{root}.embeddings.class_embedding"][None], x, axis=0)
    x = tower.norm(graph("Add", x, positions), f"{root}.pre_layernorm")
    x = tower.layers(x, f"{root}.encoder", count, merge_in, _DETECTOR_WHOLE_FROM)
    x = tower.norm(x, f"{root}.post_layernorm")
    x = graph("Mul", graph("Slice", x, [1], [count]), graph("Gather", x, [0]))
    x = tower.norm(x, "layer_norm")

    direction = graph("LpNormalization", tower.linear(x, "class_head.dense0"))
    shift = tower.linear(x, "class_head.logit_shift", exact=True)
    scale = graph("Add", graph("Elu", tower.linear(x, "class_head.logit_scale", exact=True)), 1.0)
    logit = graph("Mul", graph("Concat", direction, shift, axis=1), scale)

    box = graph("Gelu", tower.linear(x, "box_head.dense0"))
    box = graph("Gelu", tower.linear(box, "box_head.dense1", after_gelu=True))
    box = tower.linear(box, "box_head.dense2", exact=True)
    box = graph("Sigmoid", graph("Add", box, _box_prior(math.isqrt(count - 1))))
    return graph.serialise(graph("Concat", logit, box, axis=1))


def _attention_pool(graph: Graph, x: Value, weights: Weights, name: str, heads: int) -> Value:
    """[tokens, width] to [1, width]. The query is fixed, so no token's key or value is computed."""
    to_query, to_key, to_value = np.split(weights[f"{name}.attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(weights[f"{name}.attention.in_proj_bias"], 3)
    query = (to_query @ weights[f"{name}.probe"].ravel() + query_bias).reshape(heads, -1)
    by_head = (*query.shape, -1)
    probes = np.einsum("hc,hcw->hw", query, to_key.reshape(by_head)) / math.sqrt(query.shape[1])
    attention = graph("Softmax", graph("Gemm", probes, x, transB=1))  # [heads, tokens]
    pooled = graph("Unsqueeze", graph("MatMul", attention, x), [1])
    values = graph("MatMul", pooled, to_value.reshape(by_head).transpose(0, 2, 1))
    return graph("Add", graph("Reshape", values, [1, -1]), value_bias)


def _box_prior(across: int) -> np.ndarray:
    """[patches, 4] logits: a patch's box starts at its own corner and of its own size."""
    corners = np.meshgrid(*[np.arange(1, across + 1) / across] * 2)
    boxes = np.stack([*corners, *np.full((2, across, across), 1 / across)], axis=-1).reshape(-1, 4)
    return np.log((boxes + 1e-4) / (1 - boxes + 1e-4))
