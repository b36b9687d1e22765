import json

import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

from tdir_app.cli import main
from tdir_core.archive.learning import training
from tdir_core.timeline import methods
from tests.browsers import launch_chromium
from tests.model import world
from tests.model.stores import make_store

MARKUP = "<img src=x onerror=alert(1)>"


def evaluate(folder, samples, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TDIR_CACHE", str(folder / "cache"))
        patch.setattr(training, "load_encoder", lambda *_: world.WordEncoder())
        patch.delitem(methods.METHODS, "umap")  # a minute's work, and tested by itself
        with make_store(folder / "archive", samples) as store:
            store.db.execute(
                "UPDATE records SET collection = ? WHERE collection = 'east'", (MARKUP,)
            )
        options = ["--archive", folder / "archive", "--to", folder / "report.html", "--seeds", 1]
        return CliRunner().invoke(main, ["evaluate", *map(str, options), *arguments])


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    result = evaluate(folder, world.make_samples(300, years=(1920, 1970)), "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout), folder / "report.html"


def test_every_gallery_method_and_mode_is_measured(report):
    found, file = report
    assert found == json.loads(file.with_suffix(".json").read_text("utf-8"))
    rows = found["search"]["precision"]
    joint = {(r["gallery"], r["method"], r["mode"]): r["joint"]["mean"] for r in rows}
    assert len({key[0] for key in joint}) == len({key[2] for key in joint}) == 3
    unseen = {
        key[1]: joint[key] for key in joint if key[::2] == ("unseen photographs", "label + label")
    }
    assert {"text arithmetic", "retrieve and rerank", "the paper's queries, no swap"} < set(unseen)
    default = unseen["what plus when (the default)"]
    assert unseen["untrained, factorised"] < default < unseen["the best possible"]
    trained, held_out, foreign = (each["scores"]["error"] for each in found["dating"]["galleries"])
    assert trained < held_out < foreign
    assert [each["name"] for each in found["methods"]][:2] == ["probe", "bezier"]
    assert len(found["prompts"]) == 10


def test_the_report_draws_its_plots_offline_and_keeps_markup_as_text(report):
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report[1].as_uri())
        assert page.locator(".js-plotly-plot").count() == page.locator("figure").count() == 12
        assert page.get_by_text(MARKUP).count() == 1
    assert requests == [report[1].as_uri()]


def test_without_objects_dating_is_still_measured(tmp_path):
    result = evaluate(tmp_path, world.make_samples(60, objects=0), "--no-timelines")
    assert "unseen photographs" in result.stdout
    assert "Search was not measured" in result.stdout


def test_a_report_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    result = CliRunner().invoke(main, ["evaluate", "--to", str(tmp_path / "no" / "report.html")])
    assert result.exit_code == 2
    assert "a folder that exists" in result.stderr
