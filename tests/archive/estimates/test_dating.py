import pytest

from tdir_core.archive.editing.spans import Spans
from tdir_core.archive.estimates import dating, heads
from tdir_core.archive.estimates.bounds import known_bounds, read_spans
from tdir_core.archive.estimates.heads import active_head, adopt_head
from tdir_core.archive.store.database import Store
from tdir_core.errors import TdirError
from tdir_core.model.checkpoint import shipped_head
from tests.model import world
from tests.model.stores import estimates, make_store


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path / "cache"))
    with make_store(tmp_path / "archive", world.make_samples(20), undated=10) as made:
        yield made


def test_every_photograph_has_an_estimate_that_names_its_head(store):
    found = estimates(store).values()
    assert [each["head"] for each in found] == ["start"] * 20
    assert all(each["low"] < each["year"] < each["high"] for each in found)


def test_after_1945_narrows_the_estimate_but_not_the_curve(store):
    earliest = min(estimates(store).values(), key=lambda each: each["year"])
    number = earliest["photograph_id"]
    store.db.execute(
        "UPDATE records SET year_from = 1946, year_to = NULL WHERE photograph_id = ?", (number,)
    )
    dating.refresh_estimates(store, [number, 999])
    after = estimates(store)[number]
    assert earliest["year"] < 1946 <= after["low"]
    assert after["curve"] == earliest["curve"]


def test_spans_narrow_each_other_and_the_more_specific_one_wins(store):
    (number,) = store.db.execute(
        "SELECT id FROM photographs WHERE file LIKE 'east/box 1/%'"
    ).fetchone()
    Spans(store).set("collection", "east", "1920-1950")
    Spans(store).set("folder", "east\\box 1\\", "1940/..")
    assert known_bounds(store, [number]) == {number: (1940, 1950)}
    Spans(store).set("folder", "east/box 1", "1970-1975")
    assert 1970 <= estimates(store)[number]["low"] <= estimates(store)[number]["high"] <= 1975
    Spans(store).remove("folder", "east/box 1")
    assert read_spans(store) == {("collection", "east"): (1920, 1950)}


@pytest.mark.parametrize(
    ("span", "message"),
    [
        (("folder", "eas", "1900-1910"), "no photograph"),
        (("folder", "east", "1910-1900"), "before"),
        (("folder", "east", "1500"), "older than"),
        (("folder", "east", "undated"), "no years"),
        (("collection", "", "1950"), "Name the collection"),
    ],
)
def test_a_span_that_means_nothing_is_refused(store, span, message):
    with pytest.raises(TdirError, match=message):
        Spans(store).set(*span)
    assert read_spans(store) == {}


def test_a_head_for_another_encoder_is_refused(store):
    with pytest.raises(TdirError, match="planted-words"):
        adopt_head(store, shipped_head())


def test_another_encoder_starts_from_its_own_text(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path))
    monkeypatch.setattr(heads, "load_encoder", lambda identity: world.WordEncoder())
    with Store.create(tmp_path / "a", world.WordEncoder.identity, world.WIDTH) as store:
        head = active_head(store)
    assert head.name.startswith("text-")
    assert head.encoder == store.encoder
