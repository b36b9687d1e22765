"""In float32 and with nothing merged, each graph must be its model exactly."""

import numpy as np
import pytest

from tdir_core.vision import torch_runtime
from tdir_core.vision.onnx import networks
from tdir_core.vision.onnx.balancing import BalancedWeights
from tdir_core.vision.onnx.runtime import Sessions, _open
from tdir_core.vision.towers import Preprocessing
from tdir_core.vision.weights import Weights


@pytest.mark.parametrize("merge_in", [(), (0, 5, 6)])
@pytest.mark.parametrize(
    ("kind", "build", "reference"),
    [
        ("siglip", networks.siglip_pictures, torch_runtime.picture_tower),
        ("owlvit", networks.owlvit_proposals, torch_runtime.detector_tower),
    ],
)
def test_the_graph_is_the_model(kind, build, reference, merge_in, request, pictures):
    folder = request.getfixturevalue(kind).folder
    pixels = Preprocessing.of_model(folder).pixels
    none = {"merges": np.zeros(12, np.int64)} if merge_in else {}
    sessions = Sessions(build(folder, Weights(folder), False, merge_in))
    found = sessions.run(pictures, lambda image: {"pixels": pixels(image), **none})
    np.testing.assert_allclose(found.squeeze(), reference(folder, "cpu")(pictures), atol=1e-4)


def test_balancing_evens_out_the_channels_and_changes_no_result(siglip, pictures):
    def outputs(weights):
        session = _open(networks.siglip_pictures(siglip.folder, weights, False, ()), 1)
        vector, *powers = session.run(None, {"pixels": np.asarray(pictures[0].resize((48, 48)))})
        return vector, dict(zip([o.name for o in session.get_outputs()[1:]], powers, strict=True))

    vector, powers = outputs(Weights(siglip.folder))
    same, evened = outputs(BalancedWeights(siglip.folder, powers))
    np.testing.assert_allclose(same, vector, atol=1e-4)
    assert len(powers) == 3 * 12
    assert all(np.log(evened[name]).std() < 0.7 * np.log(powers[name]).std() for name in powers)
