import getpass

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from tdir_app.web.access import Access, ArchiveKey, CurrentArchive, Editor, Signer
from tdir_app.web.registry import DEMO, ArchiveRef, ArchiveRegistry


def client_of(folder, editor):
    app = FastAPI()
    app.state.access = Access(ArchiveRegistry(folder), editor)

    @app.get("/which")
    def which(archive: CurrentArchive, key: ArchiveKey):
        return [key, archive.is_demo]

    @app.get("/who")
    def who(editor: Editor):
        return editor.name()

    return TestClient(app)


def test_only_an_editor_chooses_the_archive(sample_archive):
    first, asked = ArchiveRef.of(sample_archive).key, f"/which?archive={DEMO}"
    assert client_of(sample_archive, editor=True).get(asked).json() == [DEMO, True]
    assert client_of(sample_archive, editor=False).get(asked).json() == [first, False]


def test_a_route_that_needs_an_editor_is_not_there_for_visitors(sample_archive):
    assert client_of(sample_archive, editor=True).get("/who").json() == getpass.getuser()
    assert client_of(sample_archive, editor=False).get("/who").status_code == 404


@pytest.mark.parametrize(
    ("signed_in", "typed", "name"),
    [("Ana", "Ben", "Ana"), (None, " Ben ", "Ben"), (None, " ", getpass.getuser())],
)
def test_the_signed_in_name_outranks_a_typed_one(signed_in, typed, name):
    assert Signer(signed_in).name(typed) == name
