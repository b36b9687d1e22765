import csv
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

from tdir_core.evaluation.dating import scores_by
from tdir_core.locations import checkpoints_folder
from tdir_core.model import checkpoint
from tdir_core.model.checkpoint import CheckpointError, head_to_bytes, load_head, save_head
from tdir_core.vision.detector import read_categories
from tdir_core.vision.encoder import CLOSER_ENCODER, DEFAULT_ENCODER
from tests.model.world import make_samples


def test_a_head_read_back_gives_the_same_answers(learned, tmp_path):
    save_head(learned, tmp_path / "new" / "head.safetensors")
    again, features = load_head(tmp_path / "new" / "head.safetensors"), make_samples(9).photographs
    for name in ("name", "encoder", "categories", "trained_on"):
        assert getattr(again, name) == getattr(learned, name)
    assert (again.year_curves(features) == learned.year_curves(features)).all()
    assert (again.embed(features, features) == learned.embed(features, features)).all()


@pytest.mark.parametrize("kind", ["empty", "cut", "another model", "missing"])
def test_what_is_no_checkpoint_is_named(start, tmp_path, kind):
    contents = {
        "empty": b"",
        "cut": head_to_bytes(start)[:-100],
        "another model": safetensors.numpy.save({"weight": np.zeros(3)}),
    }
    if kind in contents:
        (tmp_path / "odd.safetensors").write_bytes(contents[kind])
    with pytest.raises(CheckpointError, match=r"odd\.safetensors"):
        load_head(tmp_path / "odd.safetensors")


def test_a_later_format_asks_for_an_upgrade(start, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "FORMAT_VERSION", checkpoint.FORMAT_VERSION + 1)
        later = head_to_bytes(start)
    with pytest.raises(CheckpointError, match="Upgrade TDIR"):
        checkpoint.head_from_bytes(later)


def test_the_public_head_and_queries_need_no_torch():
    program = (
        "import sys; from tdir_core.model import Head, label_and_label, load_head; "
        "label_and_label(load_head().space, 0, 0); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_shipped_head_suits_the_default_encoder_and_categories():
    head = checkpoint.shipped_head()
    assert (head.encoder, head.categories) == (DEFAULT_ENCODER, read_categories())
    assert (head.closer_look.encoder, head.years[0]) == (CLOSER_ENCODER, 1839)
    assert (checkpoints_folder() / checkpoint.HEAD_FILE).stat().st_size < 10_000_000


def test_regression_snapshot_of_the_shipped_heads_error(shared):
    """These are ten of the 85 that its quick look was fitted on."""
    with (shared / "photos" / "catalogue.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    first, last = (
        np.array([float(r[end] or "nan") for r in rows]) for end in ("year_from", "year_to")
    )
    close = last - first <= 10
    vectors = np.load(shared / "reference" / "siglip2_photo_vectors.npy")[close].astype(np.float32)
    collections = np.array([row["collection"] for row in rows])[close]
    curves = checkpoint.shipped_head().year_curves(vectors)
    scores = scores_by(
        collections, curves, checkpoint.shipped_head().years, (first + last)[close] / 2
    ).values()
    assert np.mean([each.error for each in scores]) <= 13.1
    assert 0.72 <= np.mean([each.coverage for each in scores]) <= 0.88
