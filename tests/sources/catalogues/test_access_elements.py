import json

import pytest

from tdir_core.sources.catalogues import Row, with_access
from tests.sources.catalogues.test_iiif import version_3
from tests.sources.catalogues.test_standards import adlib, ead, lido, marc, mods, oai, part

INTERNAL = 'audience="internal"'
TITLE = "<unittitle>Ward</unittitle>"
COAR = "http://purl.org/coar/access_right/c_16ec"


def note(text, attributes=""):
    return f"<accessrestrict {attributes}><p>{text}</p></accessrestrict>"


@pytest.mark.parametrize(
    "component",
    [
        part(TITLE, f'<daogrp {INTERNAL}><daoloc href="a.jpg"/></daogrp>'),
        part(TITLE, f'<daogrp><daoloc href="a.jpg" {INTERNAL}/></daogrp>'),
        part(f'<daoset {INTERNAL}><dao href="a.jpg"/></daoset>'),
        part(TITLE, f'<odd {INTERNAL}><p><dao href="a.jpg"/></p></odd>'),
        part(f'<unittitle {INTERNAL}>Ward</unittitle><dao href="a.jpg"/>'),
        f'<c><did {INTERNAL}>{TITLE}<dao href="a.jpg"/></did></c>',
        part(f"<unitid {INTERNAL}>a.jpg</unitid>", note("Closed", INTERNAL)),
        part('<dao href="a.jpg"/>', '<odd type="publicationStatus"><p>Utkast</p></odd>'),
        part(f"<unittitle {INTERNAL}>Wards</unittitle>", part(f'{TITLE}<dao href="a.jpg"/>')),
    ],
)
def test_ead_closes_a_record_by_its_picture_or_title(hidden, component):
    assert hidden(ead(component + part("<unitid>b</unitid>")), "a.jpg b.jpg") == {"a.jpg": []}


def test_ead_leaves_out_internal_names_and_notes(read):
    did = f"<unittitle>Ward <persname {INTERNAL}>Secret</persname>three</unittitle>"
    did += f"<origination {INTERNAL}><persname>Secret</persname></origination>"
    notes = f"<scopecontent><p>Beds.</p><p {INTERNAL}>Secret</p></scopecontent>"
    notes += f"<controlaccess {INTERNAL}><subject>Secret</subject></controlaccess>"
    [row] = read(ead(part(did, notes))).rows
    assert (row.title, row.fields["scopecontent"], row.restricted) == ("Ward three", "Beds.", False)
    assert "Secret" not in str(row)
    [row] = read(ead(part(TITLE, note("Open") + note("Ask the family", INTERNAL)))).rows
    assert (row.fields["access"], row.unclear) == ("Open", ("Ask the family",))


def test_ead_conditions_accumulate_downwards(read, access):
    items = "".join(part(TITLE, each) for each in ("", note("Fragile print"), note("None.")))
    text = ead(
        "".join(part(TITLE, note(said) + items) for said in ("Closed until 2160", "Ask us", "Open"))
    )
    exception = "“Restrictions: None.”, but a level above it says “Closed until 2160”"
    assert access(text) == [
        *("closed", "closed", [exception]),
        *(["Ask us"], ["Fragile print", "Ask us"], ["Ask us"]),
        *("open", ["Fragile print"], "open"),
    ]
    rows = read(text).rows
    stored = with_access([Row(0, fields=row.fields) for row in rows])
    assert [(r.restricted, r.unclear) for r in stored] == [(r.restricted, r.unclear) for r in rows]


def test_an_items_own_rights_do_not_lift_an_embargo_in_those_of_its_series(access):
    own, above = (f"<userestrict>{t}</userestrict>" for t in ("CC BY", "Embargoed until 2160"))
    assert access(ead(part(TITLE, above + part(TITLE, own)))) == ["closed"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"f506": "0 $3Prints$aOpen.", "f506b": "  $3Negatives$aClosed until 2170."}, "closed"),
        ({"f506": "0 $fUnrestricted online access$2star"}, "open"),
        ({"f506": "  $aOpen$dMembers of the family"}, ["Open. Members of the family"]),
        ({"f506": "0 $g21700101"}, "closed"),
        ({"f506": "0 $g20010101"}, "open"),
        ({"f506": "1 $5DLC"}, "closed"),
        ({"f856": "40$uhttps://a.test/1.jpg$71"}, "closed"),
        ({"f856": "40$uhttps://a.test/1.jpg$70"}, "open"),
        ({"f856": "40$uhttps://a.test/1.jpg$zOn-site access only"}, ["On-site access only"]),
        ({"f540": "  $aCC BY", "f540b": "  $aEmbargoed until 2170"}, "closed"),
        ({"f540": "  $aRestricted: copying needs permission."}, "open"),
    ],
)
def test_marc(access, fields, expected):
    assert access(marc(**fields).as_marc()) == [expected]


def test_deleted_records_are_closed(access):
    record = marc().as_marc()
    assert access(record[:5] + b"d" + record[6:] + record) == ["closed", "open"]
    assert access(oai(mods("")).replace("<header>", '<header status="deleted">')) == ["closed"]


def condition(attributes, text=""):
    return mods("", f"<accessCondition {attributes}>{text}</accessCondition>")


def dublin_core(elements):
    return oai(f"<dc><title>Ward</title><license>CC BY</license>{elements}</dc>")


def work_rights(inside):
    rights = f"<rightsWorkWrap><rightsWorkSet>{inside}</rightsWorkSet></rightsWorkWrap>"
    return lido().replace("<administrativeMetadata>", f"<administrativeMetadata>{rights}")


def tropy(item, photo):
    graph = [{"@type": "Item", "title": "Ward", **item, "photo": [{"path": "a.jpg", **photo}]}]
    return json.dumps({"@context": {"@vocab": "https://tropy.org/v1/tropy#"}, "@graph": graph})


def labelled(label, value):
    return {"label": {"en": [label]}, "value": {"en": [value]}}


def manifest(canvas=(), **said):
    return json.dumps(version_3(metadata=list(canvas)) | said)


ROOM = ["Reading room only"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (condition('type="access rights"', "Closed"), "closed"),
        (condition('type="restrictionOnAccess"', *ROOM), ROOM),
        (condition('type="use and reproduction"', *ROOM), ROOM),
        (condition('type="local"', "Ask the family"), ["Ask the family"]),
        (condition(f'type="license" xlink:href="{COAR}"', "See the terms"), "closed"),
        (condition("", "Copyright Anna Vos"), "open"),
        (dublin_core("<rights>info:eu-repo/semantics/closedAccess</rights>"), "closed"),
        (dublin_core(f'<accessRights rdf:resource="{COAR}"/>'), "closed"),
        (dublin_core("<accessRights>Reading room only</accessRights>"), ROOM),
        (dublin_core("<rights>Anna Vos</rights><available>2015-01-01</available>"), "open"),
        (work_rights("<rightsType><term>Reading room only</term></rightsType>"), ROOM),
        (work_rights(f"<rightsType><conceptID>{COAR}</conceptID></rightsType>"), "closed"),
        (work_rights("<creditLine>Gift of Anna Vos</creditLine>"), "open"),
        (
            adlib("<access_status><value>CLOSED</value><value>Closed</value></access_status>"),
            "closed",
        ),
        (adlib("<Rights><rights.notes>Reading room only</rights.notes></Rights>"), ROOM),
        (adlib("<restricted>x</restricted>"), "closed"),
        (tropy({"http://purl.org/dc/terms/accessRights": "Restricted"}, {}), "closed"),
        (tropy({"rights": "CC BY"}, {"rights": ROOM[0]}), ROOM),
        (tropy({"audience": "Vos, Anna"}, {}), "open"),
        (manifest([labelled("Access", *ROOM)]), ROOM),
        (manifest([labelled("Access", "Fragile")], metadata=[labelled("Access", "no")]), "closed"),
        (manifest(requiredStatement=labelled("Access", "Ask us")), ["Ask us"]),
        (manifest(requiredStatement=labelled("Attribution", *ROOM)), ROOM),
        (manifest(license=["https://creativecommons.org/licenses/by/4.0/", COAR]), "closed"),
        (
            json.dumps(version_3({"service": [{"type": "AuthProbeService2"}]})),
            ["The image server asks visitors to log in or to agree to terms"],
        ),
    ],
)
def test_the_other_standards(access, text, expected):
    assert access(text) == [expected]
