import pytest

from tdir_core.sources.catalogues import speaks_of_access


@pytest.mark.parametrize(
    ("name", "closed", "unclear", "open_"),
    [
        ("restricted", "yes;x;until 2140", "maybe;copyright;1990", ";no;0;NULL;None"),
        ("Restricted? (Y/N)", "Y", "?", "N"),
        ("Do not publish", "x", "ask", ""),
        ("Permission to publish", "no;closed", "pending", "yes"),
        ("Culturally sensitive", "yes;x", "possibly", "no;"),
        ("Sensitive imagery warning", "Closed", "yes", "no;"),
        ("Donor consent", None, "no", "yes"),
        ("Rights statement", None, "Open to family only;Open after 2160", "Open to all"),
        ("Copyright", None, "Public domain. Do not publish", "Do not publish without permission"),
        ("Hide from web", "TRUE", "later", "FALSE"),
        ("Öffentlich", "nein", "teilweise", "ja;"),
        ("public", "", "some", "x"),
        ("Open access", "no", "partly", "yes"),
        ("publish_on_web", "false", "soon", "true"),
        ("special_item_status", "private;draft", "pending", "publish"),
        ("o:is_public", "0", "2", "1"),
        ("Published", "no", "In review", "yes;1950"),
        ("Access", "no;Closed", "None;1;0", "yes;Open;;a_web.jpg;2019-03-04"),
        ("Status", "Deleted", "Approved;1", "Published"),
        ("Conditions governing access", "Until 2190", "Ask staff", "Open without restrictions"),
        ("Access conditions", "Restricted;gesperrt", "yes", "None;Credit the archive;"),
        ("Access and use", "Closed", "By appointment", "Copyright Anna Vos"),
        ("Access restrictions", "yes", "Fragile", "no;none"),
        ("ClosedUntil", "2160;01/01/2160", "her death", "1990;3 March 2001"),
        ("Embargo lifted", "2160-01-01", "no;yes", "2001-01-01"),
        ("dc.date.available", "2160-01-01T00:00:00Z", "never", "2015-01-01T10:00:00Z"),
        ("Zugang", "gesperrt", "auf Antrag", "frei;2003/17"),
        ("Sperrfrist", "2160", "30", "keine;1995"),
        ("Benutzungsbeschränkung", "ja", "Lesesaal", "nein"),
        ("Communicabilité", "Non communicable", "Sur dérogation", "Libre"),
        ("Conditions d'accès", "Accès restreint", "Sur rendez-vous", "Aucune"),
        ("Openbaarheid", "Niet openbaar", "B", "Openbaar"),
        ("Condiciones de acceso", "Restringido", "Previa cita", "Acceso libre"),
        ("Condicions d'accés", "Restringit", "Amb permís", "Lliure"),
        ("Condizioni di accesso", "Riservato", "Su richiesta", "Libero"),
        ("Åtkomstbegränsning", "ja", "Efter prövning", "nej"),
        ("http://purl.org/dc/terms/accessRights", "Restricted", "Members", "Open"),
        ("rights", "info:eu-repo/semantics/closedAccess", "Restricted", "Use is restricted;no"),
        ("Use restrictions", "Closed until 2160", "Reading room only", "Restricted;yes"),
        ("audience", "internal", "Staff", "Grinspoon"),
        ("publicationStatus", "Draft;Ébauche;Szkic;Public;草稿", None, ";Publié;Publicerad;已发布"),
    ],
)
def test_what_a_column_means_by_its_answers(access, name, closed, unclear, open_):
    groups = {"closed": closed, "unclear": unclear, "open": open_}
    cells = [
        (cell, k) for k, each in groups.items() if each is not None for cell in each.split(";")
    ]
    found = access(f"file,{name}\n" + "".join(f"a.jpg,{cell}\n" for cell, _ in cells))
    verdicts = [each if isinstance(each, str) else "unclear" for each in found]
    assert [(cell, each) for (cell, _), each in zip(cells, verdicts, strict=True)] == cells
    assert speaks_of_access(["file", name])


@pytest.mark.parametrize(
    "name",
    [
        *("Accession number", "accessionNumber", "dc.date.accessioned", "subjectAccessPoints"),
        *("Access copy", "access_file", "Access URL", "Date accessed", "Access date"),
        *("Points d'accès", "Puntos de acceso", "Zugangsnummer", "Toegangsnummer", "Accessories"),
        *("controlaccess", "p_accessrestrict", "l_accessrestrict", "Publication date"),
        *("special_comment_status", "descriptionStatus", "loan.status", "Visible damage"),
        *("Private notes", "Internal ID", "Publisher", "Talsperre", "State", "Condition"),
    ],
)
def test_other_senses_say_nothing(access, name):
    assert access(f"file,{name}\na.jpg,TRUE\nb.jpg,closed\nc.jpg,Draft\n") == ["open"] * 3
    assert not speaks_of_access(["file", name])


def test_a_column_of_places_of_publication_or_of_links_says_nothing(access):
    assert access("file,Published\na.jpg,1950\nb.jpg,In The Times\nc.jpg,\n") == ["open"] * 3
    links = "".join(f"{n}.jpg,https://a.test/item/{n}\n" for n in range(5))
    assert access(f"file,Access\n{links}") == ["open"] * 5
