import json

import pytest
from click.testing import CliRunner

from tdir_app.cli import main
from tdir_core.archive.editing.decisions import Review
from tdir_core.archive.learning.asking import Questions
from tdir_core.archive.records.scopes import Scope
from tests.model import world
from tests.model.stores import make_store

SAMPLES = world.make_samples(80, objects=0)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path / "cache"))
    with make_store(tmp_path / "archive", SAMPLES, undated=80) as made:
        yield made


def ids(questions):
    return [each.id for each in questions]


def test_the_questions_span_the_box_and_an_answer_leaves_the_others_standing(store):
    asked = ids(Questions(store).ask())
    years = SAMPLES.years[[each - 1 for each in asked]]
    assert len(set(asked)) == 10
    assert years.min() < 1915 and years.max() > 1965
    Review(store).decide("typed", asked[:1], by="Ada", date_text=str(int(years[0])))
    assert ids(Questions(store).ask(9)) == asked[1:]


def test_what_is_skipped_accepted_or_elsewhere_is_not_asked_about(store):
    first, second, *_ = ids(Questions(store).ask())
    Questions(store).skip([first])
    Review(store).decide("accepted", [second], by="Ada")
    assert len(asked := ids(Questions(store).ask(100))) == 78
    assert not {first, second} & set(asked)
    assert all(each.file.startswith("east/") for each in Questions(store).ask(5, Scope("east")))
    assert Questions(store).ask(5, Scope("nowhere")) == []


def test_the_command_skips_by_file_and_forgets_skips(store):
    def run(*arguments):
        return CliRunner().invoke(main, ["ask", "--archive", str(store.folder), *arguments])

    def files(*arguments):
        return [each["file"] for each in json.loads(run("-k", "3", "--json", *arguments).stdout)]

    before = files()
    assert "It stands for" in run().stdout
    assert before[0] not in files("--skip", before[0]) + files()
    assert files("--ask-again") == before
    assert "no photograph nowhere.jpg" in run("--skip", "nowhere.jpg").stderr
