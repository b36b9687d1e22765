import json

import pytest
from click.testing import CliRunner

from tdir_app.cli import main
from tdir_core.archive.learning import training
from tdir_core.model.checkpoint import load_head
from tests.model import world
from tests.model.stores import make_store


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path / "cache"))

    def run(dated, command, *arguments):
        if not (tmp_path / "archive").exists():
            make_store(tmp_path / "archive", world.make_samples(dated)).close()
        return CliRunner().invoke(
            main, [command, "--archive", str(tmp_path / "archive"), *arguments]
        )

    return run


def test_learn_reports_before_and_after_and_undoes(run):
    report = json.loads(run(100, "learn", "--json").stdout)
    assert report["kept"] and report["error_after"] < report["error_before"]
    assert "dated by start again" in run(100, "learn", "--undo").stdout


def test_ten_dates_are_learned_from_and_no_error_is_claimed(run):
    report = json.loads(run(10, "learn", "--json").stdout)
    assert (report["kept"], report["error_after"], report["scores"]) == (True, None, None)
    assert "too few to tell" in run(10, "learn").stdout
    assert "only when asked" in run(10, "learn", "--no-automatic").stdout
    assert "dated by start again" in run(10, "learn", "--undo").stdout


@pytest.mark.parametrize(
    ("command", "dated"), [("learn", 0), ("train", 0), ("train", 12), ("evaluate", 12)]
)
def test_too_few_dates_get_a_plain_message(run, command, dated):
    result = run(dated, command)
    assert result.exit_code == 1
    assert f"Too few dates to learn from: {dated} dated photographs" in result.stderr


def test_train_writes_a_checkpoint_that_says_what_it_saw(run, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "load_encoder", lambda *_: world.WordEncoder())
    result = run(50, "train", "--to", str(tmp_path / "head.safetensors"))
    head = load_head(tmp_path / "head.safetensors")
    assert head.name in result.stdout
    assert (head.trained_on["photographs"], head.space.objects_seen.sum()) == (50, 100)


def test_span_reads_any_date_text_and_lists_and_removes(run):
    assert run(9, "span", "--folder", ".", "--years", "1950s").stdout.split() == [
        "1950/1959",
        "folder",
    ]
    assert "Replaced: 1950/1959" in run(9, "span", "--folder", ".", "--years", "1960s").stderr
    assert run(9, "span", "--folder", ".").exit_code == 2
    assert run(9, "span", "--folder", ".", "--remove", "--json").stdout.strip() == "[]"
