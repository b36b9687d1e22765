import json

import pytest

from tdir_core.sources.catalogues import UnreadableCatalogue, read_catalogue
from tests.loopback import server  # noqa: F401

SERVICE = "https://images.test/1"


def version_3(service=None, width=4000, **canvas):
    body = {"id": "https://images.test/whole.jpg", "type": "Image", "service": [service or {}]}
    items = [{"items": [{"body": body}]}]
    return {
        "@context": "http://iiif.io/api/presentation/3/context.json",
        "type": "Manifest",
        "label": {"nl": ["Haven"], "en": ["Harbour"]},
        "navDate": "1900-01-01T00:00:00Z",
        "metadata": [{"label": {"nl": ["Datering"]}, "value": {"nl": ["ca. 1905"]}}],
        "requiredStatement": {"value": {"en": ["<p>Town &amp; Port</p>"]}},
        "items": [
            {"type": "Canvas", "width": width, "height": width // 2, "items": items, **canvas}
        ],
    }


def version_2():
    service = {"@id": SERVICE, "profile": "http://iiif.io/api/image/2/level2.json"}
    canvas = {"label": "p. 1", "images": [{"resource": {"service": service}}]}
    return {
        "@context": "http://iiif.io/api/presentation/2/context.json",
        "@type": "sc:Manifest",
        "label": [{"@value": "Haven", "@language": "nl"}, {"@value": "Harbour", "@language": "en"}],
        "metadata": [{"label": "Date", "value": "ca. 1905"}],
        "attribution": "Town & Port",
        "sequences": [{"canvases": [canvas]}],
    }


@pytest.mark.parametrize("manifest", [version_2(), version_3({"id": SERVICE, "profile": "level2"})])
def test_both_versions(read, manifest):
    [row] = read(json.dumps(manifest)).rows
    assert (row.title, row.institution, row.years.edtf()) == ("Harbour", "Town & Port", "1905~")
    assert row.address == f"{SERVICE}/full/!1024,1024/0/default.jpg"


def test_a_canvas_overrules_its_manifest_and_navdate_is_the_last_resort(dated):
    own = version_3(metadata=[{"label": {"en": ["Year"]}, "value": {"none": ["1911"]}}])
    assert dated(json.dumps(own))[0][1] == "1911"
    assert dated(json.dumps(version_3() | {"metadata": []}))[0][1] == "1900"


SIZES = [{"width": side, "height": side // 2} for side in (200, 4000, 1200)]


@pytest.mark.parametrize(
    ("service", "width", "ending"),
    [
        ({"profile": "level0", "sizes": SIZES}, 4000, "/full/1200,600/0/default.jpg"),
        ({"profile": "level0"}, 4000, "/whole.jpg"),
        ({"profile": "level1"}, 4000, "/full/1024,/0/default.jpg"),
        ({"profile": "level2"}, 800, "/full/max/0/default.jpg"),
    ],
)
def test_only_a_size_that_the_service_offers_is_asked_for(read, service, width, ending):
    manifest = version_3({"id": SERVICE, "type": "ImageService3", **service}, width)
    assert read(json.dumps(manifest)).rows[0].address.endswith(ending)


def test_a_collection_is_followed_once_and_a_lost_manifest_is_named(server):  # noqa: F811
    members = [
        {"type": "Manifest", "id": server.at("/3", json.dumps(version_3()).encode())},
        {"type": "Manifest", "id": server.at("/lost")},
        {"type": "Collection", "id": server.at("/inner")},
    ]
    context = {"@context": "http://iiif.io/api/presentation/3/context.json"}
    top = {**context, "type": "Collection", "id": server.at("/top"), "items": members}
    inner = {
        "@type": "sc:Collection",
        "collections": [{"@id": top["id"]}],
        "manifests": [{"@id": server.at("/2", json.dumps(version_2()).encode())}],
    }
    server.at("/inner", json.dumps(inner).encode())
    catalogue = read_catalogue(server.at("/top", json.dumps(top).encode()))
    assert len(catalogue.rows) == 2
    assert ["/lost" in str(problem) for problem in catalogue.problems] == [True]
    assert server.requests == ["/top", "/3", "/lost", "/inner", "/2"]


def test_a_local_manifest_requests_nothing(read, server):  # noqa: F811
    manifest = version_3({"id": server.at("/image"), "profile": "level0"}) | {"id": server.at("/m")}
    assert len(read(json.dumps(manifest)).rows) == 1
    assert server.requests == []


def test_a_manifest_without_canvases_is_refused(read):
    with pytest.raises(UnreadableCatalogue, match="no canvases"):
        read(json.dumps(version_3() | {"items": []}))
