from datetime import date, timedelta

import pytest

from tdir_core.sources.catalogues.access_texts import (
    CLOSED,
    OPEN,
    UNCLEAR,
    is_ahead,
    judge_note,
    judge_rights,
)

NOTES = {
    OPEN: """
        Open | OPEN. | Unrestricted | No known restrictions | Open access | Publicly available
        The collection is open for research. | Open to researchers without restriction.
        There are no restrictions on access to this collection. | Not restricted
        Open for research use. No restrictions apply. | Restrictions: none | Open to the public
        Unrestricted online access | Open. Copyright J. Smith. | Credit the archive
        Open for research; permission to publish must be obtained. | CC BY 4.0
        Frei zugänglich | Keine Zugangsbeschränkungen | Der Bestand ist uneingeschränkt benutzbar.
        Librement communicable | Aucune restriction d'accès | Volledig openbaar | Geen beperkingen
        Acceso libre | Sin restricciones | Accés lliure | Sense restriccions
        Liberamente consultabile | Nessuna restrizione | Fritt tillgänglig | Inga begränsningar
        http://purl.org/coar/access_right/c_abf2 | info:eu-repo/semantics/openAccess""",
    CLOSED: """
        Closed | Closed until 2140. | This series is closed for 75 years. | Until 2190
        Restricted | Restricted access | Access is restricted: medical records | Not open
        Not open to the public | No access | No public access | Staff only | Open to staff only
        Embargoed | Confidential | Draft | Gesperrt bis 2160 | Nicht öffentlich | Non communicable
        Niet openbaar | Acceso restringido | Accés restringit | Non consultabile | Sekretess
        Ébauche | Esborrany | Concept | Utkast | info:eu-repo/semantics/closedAccess
        http://purl.org/coar/access_right/c_16ec | http://purl.org/coar/access_right/c_14cb
        http://purl.org/coar/access_right/c_f1cf""",
    UNCLEAR: """
        Access only with written permission | Reading room only | Ask staff | Open?
        No restrictions except for the negatives | Open by appointment | Open in part
        Open. Some files are closed. | Some files are restricted | Closed until 1990
        Open to researchers only | Open for research, with the donor's consent | Open in 2160
        Not available to researchers during the lifetime of the sitter | Formerly closed
        No, restricted | No - restricted | Available at the archive | Will be open | Approved
        Copyright holder's permission is needed to view | Copyright: not cleared
        Reproduction and consultation are forbidden | Private study only
        Nur im Lesesaal | Frei nach Genehmigung | Communicable sur dérogation | Beperkt openbaar
        Libre, salvo los expedientes | Consultabile previa autorizzazione | Endast i läsesalen
        Open, conditions apply | Licensed users only | Rights holder only | CC BY from 2160
        Not available for reproduction | Copyright Restricted | Closed. Open to the family.""",
}
RIGHTS = {
    OPEN: """
        All rights reserved | Tutti i diritti riservati | Use is restricted | In copyright to 2160
        No known restrictions on publication | For private study only | Not for publication
        Open access, CC BY 4.0 | Rights Reserved - Free Access | Not in the public domain
        Reproduction only with written permission. Ask staff. | Private collection
        https://a.test/access/policy | Not available for commercial use | Nutzung eingeschränkt
        Copyright restrictions may apply. No access restrictions. | Available for study only
        Reproduction restricted until 2160 | No restrictions on access. Copyright Anna Vos.""",
    CLOSED: """
        closedAccess | Restricted access | CC BY. Embargoed until 2160. | Restricted until 2160
        Closed | Gesperrt bis 2160 | info:eu-repo/semantics/embargoedAccess""",
    UNCLEAR: """
        Restricted | Private | Access by permission of the family | Reading room only
        Open access after 2160 | Open access, except the negatives | Not to be shown online
        May only be viewed on site | © Anna Vos, for internal use | Nur im Lesesaal einsehbar
        Consultation sur place | Alleen in de studiezaal | Acceso con autorización
        © Vos, restricted until 2160 | Do not publish online | Available to registered users
        Copyright Anna Vos, under an embargo that she may lift""",
}


def cases(texts):
    lines = ((verdict, each) for verdict in texts for each in texts[verdict].strip().split("\n"))
    return [(text.strip(), verdict) for verdict, line in lines for text in line.split(" | ")]


@pytest.mark.parametrize(("text", "expected"), cases(NOTES))
def test_a_note_on_access(text, expected):
    assert judge_note(text) is expected


@pytest.mark.parametrize(("text", "expected"), cases(RIGHTS))
def test_a_statement_of_rights_counts_where_it_speaks_of_access(text, expected):
    assert judge_rights(text) is expected


def test_a_day_is_ahead_until_it_comes():
    today = date.today()
    assert is_ahead(f"{today + timedelta(1):%Y%m%d}") is True
    assert is_ahead(today.isoformat()) is False
    assert is_ahead(str(today.year)) is None
