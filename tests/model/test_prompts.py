import numpy as np

from tdir_core.model.prompts import encode_prompts
from tests.model import world


def test_the_timeline_is_blind_to_colour(start):
    texts = ["a color photograph taken in 1932", "a black and white photograph taken in 1932"]
    colour = np.subtract(*world.WordEncoder().encode_texts(texts))
    assert np.ptp(start.prompts.timeline @ colour) < 0.2 * np.ptp(start.prompts.periods @ colour)


def test_a_prompt_is_encoded_once(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path))
    encode_prompts(world.WordEncoder(), ["car"])
    encoder = world.WordEncoder()
    encode_prompts(encoder, ["car", "{hat}"])
    assert encoder.encoded
    assert all("{hat}" in text for text in encoder.encoded)
