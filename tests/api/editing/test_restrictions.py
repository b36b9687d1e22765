"""What is held back, and what a visitor gets before and after each answer and its undoing."""

import json

import pytest
from fastapi.testclient import TestClient

from tdir_app.server import Settings, create_app
from tdir_core import Archive
from tests.archives import Scan, make_archive
from tests.reading_room import EDITOR

GLOVES = "Handle with <gloves> & care"
WORDED = {"unclear": json.dumps([GLOVES])}
SCANS = [
    Scan("plain.jpg"),
    Scan("mill.jpg", record=WORDED),
    Scan("inn.jpg", record=WORDED),
    Scan("secret.jpg", record={"restricted": 1}),
    Scan("alike.jpg"),
    Scan("gone.jpg"),
    Scan("retouched.jpg"),
    Scan("paper.jpg"),
]
PLAIN, MILL, INN, SECRET, ALIKE, GONE, RETOUCHED, PAPER = ALL = range(1, 9)
AT_FIRST = {PLAIN, GONE}

WORDING = {"text": GLOVES, "is_open": True}
RESEMBLES = {"photograph_id": ALIKE, "other_id": SECRET, "kind": "resembles"}
REPLACES = {"photograph_id": RETOUCHED, "other_id": GONE, "kind": "replaces"}
BACK = {"photographs": [PAPER], "shown": True}


class Site:
    def __init__(self, folder):
        app = create_app(Settings(folder, login=True))
        self.folder, self.visitor = folder, TestClient(app)
        self.editor = TestClient(app, base_url="http://testserver/edit/api/")
        self.editor.auth = EDITOR

    def put(self, route, body, **changes):
        return self.editor.put(route, json=body | changes).raise_for_status().json()

    def held_back(self):
        return self.editor.get("held-back").raise_for_status().json()

    def shown(self):
        """What a visitor reaches. Records, pictures and a search must agree on it."""
        records, pictures = (
            {each for each in ALL if self.visitor.get(path.format(each)).status_code != 404}
            for path in ("api/photographs/{}", "pictures/{}/thumbnail")
        )
        found = {match["id"] for match in self.visitor.get("api/search").json()["matches"]}
        assert records == pictures and found - {GONE} == records - {GONE}
        return records


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = make_archive(tmp_path_factory.mktemp("held_back"), SCANS)
    with Archive.open(folder) as archive:
        archive.cataloguing.describe([GONE], {"title": "The old quay"}, by="Ada")
        for each in ALL:
            archive.thumbnail(each)
        with archive.store.transaction() as db:
            db.execute("UPDATE photographs SET latest_year = 2000")  # their looks have been judged
            db.execute("UPDATE photographs SET missing = 1 WHERE id = ?", (GONE,))
            db.execute("UPDATE places SET missing = 1 WHERE photograph_id = ?", (GONE,))
            db.execute("UPDATE photographs SET like_a_back = 1 WHERE id = ?", (PAPER,))
            db.executemany(
                "INSERT INTO relations (photograph_id, other_id, kind) "
                "VALUES (:photograph_id, :other_id, :kind)",
                [RESEMBLES, REPLACES],
            )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TDIR_EDITORS", ":".join(EDITOR))
        # The scans are all one drawing, and one that an undoing brings back is compared again.
        patch.setattr("tdir_core.vision.local_features.same_picture", lambda *_: False)
        patch.setattr("tdir_core.vision.derivatives.find_derivatives", lambda *_: [])
        yield Site(folder)


@pytest.fixture
def site(server):
    """Each test undoes its answers, which must bring back the questions and hide all again."""
    questions = server.held_back()
    yield server
    assert (server.held_back(), server.shown()) == (questions, AT_FIRST)


def test_each_question_is_listed_and_its_photographs_are_hidden(site):
    assert site.held_back() == {
        "wordings": [{"text": GLOVES, "count": 2, "is_open": None, "made_by": ""}],
        "comparisons": [REPLACES | {"hidden": True}, RESEMBLES | {"hidden": True}],
        "backs": [PAPER],
        "unscreened": 0,
    }
    assert site.shown() == AT_FIRST


@pytest.mark.parametrize(("is_open", "gained"), [(True, {MILL, INN}), (False, set())])
def test_a_wording_is_answered_for_all_its_records(site, is_open, gained):
    assert site.put("wordings", WORDING, is_open=is_open, by="Ben") == {"count": 2}
    [wording] = site.held_back()["wordings"]
    assert (wording["is_open"], wording["made_by"]) == (is_open, EDITOR[0])
    assert site.shown() == AT_FIRST | gained
    site.put("wordings", WORDING, is_open=None)


@pytest.mark.parametrize(
    ("pair", "same", "gained"),
    [(RESEMBLES, True, set()), (RESEMBLES, False, {ALIKE}), (REPLACES, False, {RETOUCHED})],
)
def test_only_another_picture_is_shown_after_a_comparison(site, pair, same, gained):
    assert site.put("comparisons", pair, same=same) == {"run": None}
    [other] = site.held_back()["comparisons"]
    assert other["kind"] != pair["kind"]
    assert site.shown() == AT_FIRST | gained
    site.put("comparisons", pair, same=None)


def test_the_same_photograph_gets_the_work_in_a_run_that_can_be_undone(site):
    run = site.put("comparisons", REPLACES, same=True)["run"]
    assert site.shown() == {PLAIN, RETOUCHED}
    assert site.visitor.get(f"api/photographs/{RETOUCHED}").json()["title"] == "The old quay"
    assert site.editor.put("comparisons", json=REPLACES | {"same": True}).status_code == 404
    with Archive.open(site.folder) as archive:
        archive.removal.undo_run(run)
    assert site.visitor.get(f"api/photographs/{GONE}").json()["title"] == "The old quay"


@pytest.mark.parametrize(("shown", "gained"), [(True, {PAPER}), (False, set())])
def test_a_back_is_shown_or_hidden_by_itself(site, shown, gained):
    assert site.put("backs", BACK, shown=shown) == {"photographs": [PAPER]}
    assert (site.held_back()["backs"], site.shown()) == ([], AT_FIRST | gained)
    site.put("backs", BACK, shown=None)


def test_showing_as_a_back_lifts_no_restriction(site):
    hidden = [MILL, SECRET, ALIKE, RETOUCHED]
    site.put("backs", BACK, photographs=hidden)
    assert site.shown() == AT_FIRST
    site.put("backs", BACK, photographs=hidden, shown=None)


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("wordings", {"text": GLOVES}, 422),
        ("wordings", WORDING | {"is_open": "perhaps"}, 422),
        ("wordings", WORDING | {"text": "\ud800"}, 422),
        ("wordings", WORDING | {"text": "Handle%"}, 404),
        ("wordings", WORDING | {"text": ""}, 404),
        ("comparisons", RESEMBLES, 422),
        ("comparisons", RESEMBLES | {"same": False, "kind": "derived"}, 422),
        ("comparisons", RESEMBLES | {"same": False, "other_id": 2**63}, 422),
        ("comparisons", RESEMBLES | {"same": False, "other_id": PLAIN}, 404),
        ("comparisons", RESEMBLES | {"same": False, "photograph_id": 999}, 404),
        ("comparisons", REPLACES | {"same": True, "photograph_id": PLAIN}, 404),
        ("comparisons", REPLACES | {"same": True, "photograph_id": GONE}, 404),
        ("comparisons", REPLACES | {"same": True, "other_id": PLAIN}, 404),
        ("backs", BACK | {"photographs": []}, 422),
        ("backs", BACK | {"show": True}, 422),
        ("backs", BACK | {"photographs": [PAPER, 999]}, 404),
    ],
)
def test_a_bad_answer_gets_a_sentence_and_changes_nothing(site, route, body, status):
    headers = {"Content-Type": "application/json"}
    refused = site.editor.put(route, content=json.dumps(body), headers=headers)
    assert refused.status_code == status and refused.json()["detail"].endswith(".")


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [
        ("GET", "held-back", None),
        ("PUT", "wordings", WORDING),
        ("PUT", "comparisons", RESEMBLES | {"same": False}),
        ("PUT", "backs", BACK),
    ],
)
def test_a_visitor_can_neither_read_nor_answer_the_questions(site, method, route, body):
    assert site.visitor.request(method, f"api/{route}", json=body).status_code == 404
    assert site.visitor.request(method, f"edit/api/{route}", json=body).status_code == 401
