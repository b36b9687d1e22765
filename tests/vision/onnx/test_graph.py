import numpy as np
import pytest

from tdir_core.vision.onnx.graph import (
    Graph,
    affine_with_one_scale,
    product_in_8_bits,
    product_of_pixels,
)
from tdir_core.vision.onnx.runtime import Sessions


def errors(x, weights, after_gelu=False):
    """Each token's error, relative to its exact product."""
    graph = Graph()
    output = product_in_8_bits(graph, graph.input("x", np.float32, x.shape), weights, after_gelu)
    found = Sessions(graph.serialise(output)).run([x], lambda x: {"x": x.astype(np.float32)})[0]
    return np.linalg.norm(found - x @ weights, axis=1) / np.linalg.norm(x @ weights, axis=1)


@pytest.mark.parametrize("after_gelu", [False, True])
def test_one_huge_token_does_not_wipe_out_the_others(after_gelu):
    random = np.random.default_rng(0)
    x = random.standard_normal((8, 256))
    if after_gelu:
        x = x / (1 + np.exp(-1.702 * x))
    x[0, 5] = 1600
    assert errors(x, random.standard_normal((256, 64)), after_gelu).max() < 0.03


def test_the_largest_products_do_not_saturate():
    assert errors(np.array([[1.0], [-1.0]]) * np.ones(64), np.ones((64, 16))).max() < 0.01


def test_nor_do_they_with_one_scale():
    graph, x = Graph(), np.array([[1.0], [0.2]], np.float32) * np.ones(64, np.float32)
    given = graph.input("x", np.float32, x.shape)
    output = affine_with_one_scale(graph, given, np.ones((64, 16)), np.full(16, 5.0))
    found = Sessions(graph.serialise(output)).run([x], lambda x: {"x": x})[0]
    np.testing.assert_allclose(found, x @ np.ones((64, 16)) + 5, rtol=0.01)


def test_zero_weights_are_not_divided_by():
    assert errors(np.ones((1, 4)), np.array([[0.0, 1.0]] * 4)).max() < 0.01


def test_a_patch_of_one_colour_loses_nothing_to_the_rounding_of_weights():
    random = np.random.default_rng(0)
    weights = random.normal(1, 1, (192, 16))
    patches = np.tile(np.array([[255, 255, 255], [0, 90, 200]], np.uint8), 64)
    patches = np.vstack([patches, random.integers(0, 256, (1, 192), np.uint8)])
    graph = Graph()
    output = product_of_pixels(graph, graph.input("x", np.uint8, patches.shape), weights)
    found = Sessions(graph.serialise(output)).run([patches], lambda x: {"x": x})[0]
    exact = (patches - 128.0) @ weights
    *plain, mottled = np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)
    assert max(plain) < 1e-5 < mottled < 0.03
