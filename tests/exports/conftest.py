import json

import pytest

from tdir_core import Archive
from tests.archives import Scan, make_archive

NASTY = '=HYPERLINK("x") <script>alert(1)</script> & {0}'


def scans():
    def scan(file, years=None, date="", title="", **record):
        fields = {"Datei": file, "Datierung": date, "Titel": title, "Donor": "Vermeulen"}
        fields = {name: text for name, text in fields.items() if text}
        return Scan(file, years=years, record={"title": title, "fields": fields, **record})

    rights = "https://creativecommons.org/licenses/by/4.0/"
    return [
        scan("a/exact.jpg", (1937, 1937), "Mai 1937", "Café", institution="City", rights=rights),
        scan("a/circa.jpg", (1920, 1929), "ca. 1920er", "<b>bold</b>", approximate=1),
        scan("b/=typed #1.jpg", (1950, 1950), "1950", NASTY, record_url="javascript:alert(1)"),
        scan("b/accepted.jpg", title="-2.5", record_url="https://example.org/record 4"),
        scan("b/bounded.jpg", (None, 1930), "vor 1931", "'=quoted\nand a second line"),
        scan("c/secret.jpg", (1960, 1960), "1960", "Secret"),
    ]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Six photographs: catalogued, approximate, typed, accepted, estimated and restricted."""
    with Archive.open(make_archive(tmp_path_factory.mktemp("exported"), scans())) as opened:
        with opened.store.transaction() as db:
            db.executemany(
                "INSERT INTO decisions (batch, photograph_id, kind, date_text, year_from, year_to,"
                " proposed_by, made_by, made_at) VALUES (1, ?, ?, ?, ?, ?, ?, 'Ada', '2020')",
                [
                    (3, "typed", "1961-62", 1961, 1962, None),
                    (4, "accepted", "", 1944, 1956, "first head"),
                ],
            )
            db.execute("UPDATE photographs SET restricted = 1 WHERE id = 6")
            db.executemany(
                "INSERT INTO lists (name, photograph_id) VALUES ('Show', ?)", [(2,), (1,)]
            )
        header = ["Datei", "Unused", "Titel", "Datierung", "Donor"]
        opened.store.db.execute(
            "UPDATE catalogues SET (path, header) = (?, ?)",
            (str(opened.store.folder / "c.csv"), json.dumps(header)),
        )
        yield opened


@pytest.fixture
def nasty():
    return NASTY
