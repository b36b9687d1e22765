"""With the real encoder, on a drawn picture."""

import json

import pytest
from click.testing import CliRunner
from PIL import Image

from tdir_app.cli import main


@pytest.fixture
def picture(tmp_path):
    Image.radial_gradient("L").save(tmp_path / "moon.png")
    return str(tmp_path / "moon.png")


def date(*arguments):
    return CliRunner().invoke(main, ["date", *arguments])


def test_one_bad_file_is_named_and_the_others_are_dated(picture, tmp_path):
    (tmp_path / "notes.jpg").write_text("no picture")
    result = date(str(tmp_path / "notes.jpg"), picture, "--json")
    (row,) = json.loads(result.stdout)
    assert row["file"] == picture
    assert 1860 <= row["low"] < row["year"] < row["high"]
    assert result.exit_code == 1
    assert "notes.jpg" in result.stderr


def test_known_years_bound_the_answer(picture):
    (row,) = json.loads(date(picture, "--years", "1920-1925", "--json").stdout)
    assert 1920 <= row["low"] <= row["high"] <= 1925


def test_a_method_of_the_paper_takes_a_prompt_and_gives_no_range(picture):
    options = ["--method", "bezier", "--prompt", "the moon in {year}", "--years", "1920-1925"]
    (row,) = json.loads(date(picture, *options, "--json").stdout)
    assert 1920 <= row["year"] <= 1925
    assert row["low"] is row["high"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--years", "1950"], "not a span of years"),
        (["--prompt", "long ago"], "no place for the year"),
        (["--checkpoint", "nowhere"], "Cannot read nowhere"),
    ],
)
def test_bad_options_get_a_plain_message(picture, options, message):
    assert message in date(picture, *options).stderr
