import csv
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image

from tdir_core.arrays import unit
from tdir_core.errors import TdirError
from tdir_core.vision.encoder import DEFAULT_ENCODER, Encoder, EncoderId, load_encoder
from tdir_core.vision.weights import ModelUnavailable
from tests.vision.tiny_models import normalised, tokens


def encoder_of(saved):
    return Encoder(EncoderId(str(saved.folder)), "cpu")


def expected(saved, pictures, text):
    with torch.no_grad():
        output = saved.model(input_ids=tokens(text), pixel_values=normalised(pictures))
    return output.image_embeds.numpy(), output.text_embeds.numpy()


@pytest.mark.parametrize("kind", ["siglip", "clip"])
def test_plain_vectors_are_the_models_own(kind, request, pictures, cache, monkeypatch):
    monkeypatch.setenv("TDIR_RUNTIME", "plain")
    saved = request.getfixturevalue(kind)
    encoder = encoder_of(saved)
    of_pictures, of_text = expected(saved, pictures, "a photo of a tram")

    np.testing.assert_allclose(encoder.encode_pictures(pictures), of_pictures, atol=1e-5)
    np.testing.assert_allclose(encoder.encode_texts(["A Photo of a TRAM"]), of_text, atol=1e-5)
    assert encoder.dimensions == of_text.shape[1]
    assert encoder.logit_scale == pytest.approx(saved.model.logit_scale.exp().item())
    assert not cache.exists()


def test_tuned_vectors_agree_with_the_models_own(siglip, pictures, cache, caplog):
    encoder = encoder_of(siglip)
    of_pictures, of_text = expected(siglip, pictures, "a car")

    for vectors in (encoder.encode_pictures(pictures), encoder.encode_crops(pictures)):
        assert vectors.dtype == np.float32
        distances = np.linalg.norm(vectors[:, None] - of_pictures, axis=2)
        assert distances.diagonal().max() < 0.05
        assert distances.argmin(axis=1).tolist() == [0, 1, 2]
    np.testing.assert_allclose(encoder.encode_texts(["A car"]), of_text, atol=1e-5)
    assert len(list(cache.rglob("*.onnx"))) == 2
    assert "cannot be used" not in caplog.text


def test_a_vector_does_not_depend_on_its_batch_or_thread(siglip, pictures, cache):
    encoder = encoder_of(siglip)
    with ThreadPoolExecutor(3) as threads:
        alone = list(threads.map(lambda image: encoder.encode_pictures([image])[0], pictures))
    np.testing.assert_allclose(alone, encoder.encode_pictures(pictures), atol=1e-3)


def test_odd_inputs_are_encoded(siglip, cache):
    encoder = encoder_of(siglip)
    odd = [Image.new("L", (1, 1)), Image.new("RGBA", (900, 2), "red")]
    vectors = np.concatenate([encoder.encode_crops(odd), encoder.encode_texts(["", "car " * 99])])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert encoder.encode_pictures([]).shape == encoder.encode_texts([]).shape == (0, 32)


def test_the_tuned_encoder_imports_no_torch(siglip, cache):
    program = (
        "import sys; from PIL import Image; from tdir_core.vision.encoder import *;"
        "encoder = load_encoder(EncoderId(sys.argv[1]), 'cpu');"
        "encoder.encode_pictures([Image.new('RGB', (9, 9))]); encoder.encode_texts(['car']);"
        "print(sorted({'torch', 'transformers'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", program, str(siglip.folder)]
    assert subprocess.run(command, capture_output=True, text=True).stdout.strip() == "[]"


def test_a_model_of_another_kind_is_refused(owlvit):
    with pytest.raises(ModelUnavailable, match="its type is owlvit"):
        encoder_of(owlvit).encode_texts(["car"])


def test_damaged_weights_are_named(siglip, pictures, cache, tmp_path):
    folder = shutil.copytree(siglip.folder, tmp_path / "cut-short")
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(ModelUnavailable, match="cut-short are damaged"):
        Encoder(EncoderId(str(folder)), "cpu").encode_pictures(pictures)


def test_loading_reads_nothing_but_checks_the_device():
    assert load_encoder(EncoderId("/nowhere")) is load_encoder(EncoderId("/nowhere"), "auto")
    with pytest.raises(TdirError, match="Unknown device 'gpu'"):
        load_encoder(device="gpu")


def test_an_identity_is_read_from_text(tmp_path):
    assert EncoderId.parse("some/model@abc") == EncoderId("some/model", "abc")
    assert EncoderId.parse(DEFAULT_ENCODER.name) == DEFAULT_ENCODER
    assert EncoderId.parse(str(tmp_path / ".")) == EncoderId(str(tmp_path.resolve()))


def test_the_default_encoder_stays_near_its_reference_vectors(shared):
    with (shared / "photos" / "catalogue.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[200::550]
    reference = np.load(shared / "reference" / "siglip2_photo_vectors.npy")[200::550]
    images = [Image.open(shared / "photos" / row["file"]).convert("RGB") for row in rows]
    vectors = load_encoder(device="cpu").encode_pictures(images)
    assert (vectors * unit(reference.astype(np.float32))).sum(axis=1).mean() >= 0.99
