"""One rule says what a visitor sees, and everything that shows a photograph follows it."""

import json
import sqlite3
import zipfile

import httpx
import pytest

from tdir_app.exports import export
from tdir_core import Archive, NotFound
from tdir_core.archive.learning import learning
from tdir_core.archive.records.visibility import BACKS_TEXT
from tests.archives import make_archive, sample_scans
from tests.serving import serving
from tests.written import FRONT, PAPER, PLAIN, SECRET, VERSO, written_archive

EVERYTHING = set(range(1, 9))


@pytest.fixture
def archive(tmp_path):
    with Archive.open(written_archive(tmp_path)) as archive:
        yield archive


def hidden_everywhere(archive, folder, fields=()):
    """What visitors do not get. It must be the same by every way of asking."""
    visitors = archive.for_visitors(fields)
    shown = {each.id for each in visitors.photographs()}
    fronts = shown - {VERSO}
    assert {match.photograph.id for match in visitors.search("car", k=20).matches} == fronts
    assert (set(visitors.table.ids.tolist()), visitors.counts().photographs) == (shown, len(fronts))
    assert visitors.photograph(PLAIN).back_id == (VERSO if VERSO in shown else None)
    lines = visitors.writing.lines(EVERYTHING).values()
    assert {line.photograph_id for some in lines for line in some} == shown - {PLAIN, FRONT}

    folder.mkdir()
    archive.publish(fields, folder / "space")
    with Archive.open(folder / "space") as copy:
        assert {each.id for each in copy.for_visitors(fields).photographs()} == shown
    assert len(list(folder.glob("space/previews/*/*"))) == len(shown)
    options = {"base_url": "https://example.org", "public_fields": fields}
    packed = export(archive, archive.photographs(), folder / "a.zip", preset="iiif-zip", **options)
    pictures = {f"pictures/{each}.jpg" for each in shown}
    assert set(zipfile.ZipFile(packed).namelist()) == {"manifest.json", *pictures}
    manifest = export(archive, archive.photographs(), folder / "m.json", **options)
    assert {int(each.stem) for each in (folder / "m-pictures").iterdir()} == shown
    assert "box/" not in json.dumps(json.loads(manifest.read_bytes()))
    return EVERYTHING - shown


def test_backs_and_what_looks_like_one_are_for_editors_unless_allowed(archive, tmp_path):
    assert hidden_everywhere(archive, tmp_path / "a") == {VERSO, PAPER, SECRET}
    assert hidden_everywhere(archive, tmp_path / "b", [BACKS_TEXT]) == {SECRET}
    assert archive.held_back.unpaired_backs() == [PAPER]


def test_a_back_that_is_taken_from_its_front_is_still_hidden(archive, tmp_path):
    archive.backs.pair({PAPER: PLAIN}, by="Ada")
    archive.backs.unpair([PAPER], by="Ada")
    assert PAPER in hidden_everywhere(archive, tmp_path / "a")
    assert archive.held_back.unpaired_backs() == [PAPER]


def test_one_back_is_shown_or_hidden_by_itself(archive, tmp_path):
    archive.held_back.show_backs([VERSO], True, by="Ada")
    assert hidden_everywhere(archive, tmp_path / "a") == {PAPER, SECRET}
    archive.held_back.show_backs([VERSO], False, by="Ada")
    assert hidden_everywhere(archive, tmp_path / "b", [BACKS_TEXT]) == {VERSO, SECRET}
    archive.held_back.show_backs([VERSO], True, by="Ada")
    archive.restrictions.set([PLAIN])
    assert not archive.for_visitors([BACKS_TEXT]).photographs([VERSO])


def test_a_visitors_browser_asks_again_and_gets_no_back(archive):
    with serving(archive.folder, public=True) as address, httpx.Client(base_url=address) as web:
        for each in (VERSO, PAPER):
            for path in (f"pictures/{each}/thumbnail", f"photograph/{each}"):
                assert web.get(path).status_code == 404
        assert f"pictures/{VERSO}/" not in web.get(f"photograph/{PLAIN}").text
        first = web.get(f"pictures/{PLAIN}/preview")
        assert first.headers["cache-control"] == "private, no-cache"
        kept = {"If-None-Match": first.headers["etag"]}
        assert web.get(first.url, headers=kept).status_code == 304
        archive.restrictions.set([PLAIN])
        assert web.get(first.url, headers=kept).status_code == 404


def test_a_visitors_store_refuses_every_write(archive):
    store = archive.for_visitors().store
    with pytest.raises(NotFound):
        store.set("head", 1)
    for statement in ("UPDATE photographs SET restricted = 0", "CREATE TABLE mine (x)"):
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            store.db.execute(statement)
    archive.lists.add("The editor still can", [1])


@pytest.fixture
def learned(tmp_path):
    with Archive.open(make_archive(tmp_path, sample_scans())) as archive:
        assert archive.learning.learn().kept
        yield archive


def holds(head, vector):
    landmarks = head.corrections.quick.regression.landmarks if head.corrections else []
    return any(each @ vector > 0.99 for each in landmarks)


def test_a_head_is_published_only_with_all_that_taught_it(learned, tmp_path):
    undated, dated = 1, 2
    vector = learned.store.entries([dated], objects=False).features[0]

    def is_published(name):
        learned.publish((), tmp_path / name)
        with Archive.open(tmp_path / name) as copy:
            return holds(copy.head, vector)

    learned.restrictions.set([undated])
    assert is_published("whole")
    learned.restrictions.set([dated])
    assert not is_published("restricted")
    learned.restrictions.set([dated], False)
    learned.removal.remove_photographs([dated])
    assert not is_published("removed")
    assert dated in learning.stored_teachers(learned.store)


def test_a_head_for_other_archives_learns_from_nothing_restricted(learned):
    before = learned.training.train().trained_on["photographs"]
    learned.restrictions.set([2, 3])
    assert learned.training.train().trained_on["photographs"] == before - 2
