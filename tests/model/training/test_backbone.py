import json
import shutil

import pytest
import timm
import torch
from click.testing import CliRunner
from PIL import Image, ImageDraw
from safetensors.torch import load_file, save_file

from tdir_app.cli import index, search, train
from tdir_core.archive.learning.samples import read_crops
from tdir_core.archive.store.database import Store
from tdir_core.errors import TdirError
from tdir_core.files import digest_of
from tdir_core.model.training.backbone import Recipe, train_backbone
from tdir_core.progress import Stopped
from tdir_core.vision.backbones import hub_name
from tdir_core.vision.encoder import EncoderId, load_encoder
from tests.archives import Scan, make_archive

SHAPES = {"car": (4, 22, 60, 42), "dress": (24, 4, 40, 60)}
TINTS = {1920: "orange", 1970: "blue"}


def published(architecture, folder):
    """A tiny timm model with random weights, in the form that the Hub serves."""
    torch.manual_seed(0)
    folder.mkdir()
    model = timm.create_model(architecture)
    save_file(model.state_dict(), folder / "model.safetensors")
    config = {"architecture": architecture, "pretrained_cfg": model.pretrained_cfg}
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """An archive in which the shape tells the category, and the tint the year."""
    folder = tmp_path_factory.mktemp("world")
    scans = [
        Scan(f"{category}-{year}-{number}.png", category, year, (year, year))
        for category in SHAPES
        for year in TINTS
        for number in range(8)
    ]
    make_archive(folder, scans)
    for number, scan in enumerate(scans):
        image = Image.new("RGB", (64, 64 + number), TINTS[scan.looks])
        ImageDraw.Draw(image).rectangle(SHAPES[scan.category], "white")
        image.save(folder / "photos" / scan.file)
    with Store(folder / "archive") as store, store.transaction() as db:
        redrawn = [(digest_of(folder / "photos" / scan.file), scan.file) for scan in scans]
        db.executemany("UPDATE photographs SET digest = ? WHERE file = ?", redrawn)
    published("test_resnet", folder / "tiny")
    return folder


@pytest.fixture
def crops(world):
    with Store(world / "archive") as store:
        return read_crops(store)


def run(command, *arguments):
    arguments = [*map(str, arguments), "--device", "cpu", "--json"]
    return json.loads(CliRunner().invoke(command, arguments, catch_exceptions=False).stdout)


def short(world, **changes):
    return Recipe(
        **{"backbone": str(world / "tiny"), "epochs": 2, "pairs_a_step": 8, "side": 32} | changes
    )


def stop_at(step):
    def progress(stage, done, total):
        if done == step:
            raise Stopped("stopped")

    return progress


def test_a_trained_backbone_indexes_and_answers_the_three_queries(world, tmp_path):
    recipe = ["--backbone", world / "tiny", "--epochs", 30, "--pairs", 8, "--side", 32]
    report = run(train.command, "--archive", world / "archive", "--to", tmp_path / "made", *recipe)
    assert report["held_out"]["category_accuracy"] > 0.9
    assert report["held_out"]["error"] < report["held_out"]["median_year_error"] / 2

    encoder, photos = (tmp_path / "made").rename(tmp_path / "moved"), world / "photos"
    new = ["--archive", tmp_path / "new"]
    assert run(index.command, photos, *new, "--encoder", encoder, "--no-objects")["indexed"] == 32
    for query in (
        ["--what", "car", "--year", 1970],
        ["--like", photos / "car-1920-0.png", "--year", 1970],
        ["--like", photos / "car-1920-0.png", "--period-of", photos / "dress-1970-0.png"],
    ):
        found = run(search.command, *new, *query, "-k", 3)
        assert [match["file"][:8] for match in found] == ["car-1970"] * 3
    with pytest.raises(TdirError, match="no text tower"):
        run(search.command, *new, "--what", "a wedding")


def test_a_resumed_run_is_the_run_that_was_never_stopped(world, crops, tmp_path):
    train_backbone(crops, short(world), tmp_path / "whole", "cpu")
    with pytest.raises(Stopped):
        train_backbone(crops, short(world), tmp_path / "parted", "cpu", stop_at(2))
    with pytest.raises(TdirError, match="whose seed was 0, not 1"):
        train_backbone(crops, short(world, seed=1), tmp_path / "parted", "cpu")
    assert train_backbone(crops, short(world), tmp_path / "parted", "cpu").resumed_at == 2

    start, whole, parted = (
        load_file(folder / "model.safetensors")
        for folder in (world / "tiny", tmp_path / "whole", tmp_path / "parted")
    )
    torch.testing.assert_close(parted, whole)
    assert not torch.equal(whole["conv1.0.weight"], start["conv1.0.weight"])
    with pytest.raises(TdirError, match="already holds a finished model"):
        train_backbone(crops, short(world), tmp_path / "whole", "cpu")


def test_a_transformer_is_trained_at_another_size(world, crops, tmp_path):
    vit = published("test_vit", tmp_path / "vit")
    train_backbone(crops, short(world, backbone=vit, epochs=1), tmp_path / "made", "cpu")
    encoder = load_encoder(EncoderId(str(tmp_path / "made")), "cpu")
    assert encoder.encode_pictures([Image.new("RGB", (9, 9))]).shape == (1, encoder.dimensions)


def test_an_unreadable_photograph_is_named_and_stops_nothing(world, crops, tmp_path, caplog):
    copies = shutil.copytree(world / "photos", tmp_path / "photos")
    for file in copies.glob("*-0.png"):
        file.write_text("not a picture")
    crops.files[:] = [copies / file.name for file in crops.files]
    assert train_backbone(crops, short(world), tmp_path / "made", "cpu").steps == 6
    assert "-0.png" in caplog.text


def test_the_papers_backbones_are_known_by_name():
    for name in ("resnet50", "convnext_base", "vit_base_patch32_224", "vgg19_bn"):
        assert hub_name(name).startswith(f"timm/{name}.")
    with pytest.raises(TdirError, match="no pretrained model named 'resnet5O'"):
        hub_name("resnet5O")
