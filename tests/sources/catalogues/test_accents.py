import pytest

from tdir_core.sources.catalogues import UnreadableCatalogue

GARBLED = {
    "Mac Roman": lambda text: text.encode("mac_roman"),
    "DOS 850": lambda text: text.encode("cp850"),
    "UTF-8 with a pasted row": lambda text: text.encode() + "é.jpg,\n".encode("cp1252"),
}


@pytest.mark.parametrize("saved", GARBLED)
@pytest.mark.parametrize(
    "text",
    [
        "file,Öffentlich\na.jpg,nein\n",
        "file,rights\na.jpg,Privé\n",
        "file,Public\na.jpg,\nb.jpg,Sí\n",
    ],
)
def test_a_closure_that_lost_its_accents_is_refused(read, text, saved):
    assert read(text.encode("cp1252")).rows[0].restricted
    with pytest.raises(UnreadableCatalogue, match="save it as UTF-8"):
        read(GARBLED[saved](text))


def test_sound_accents_are_no_reason_to_refuse(access):
    text = "file,Accès,Public,Droits\na.jpg,Libre accès,Sí,Aucune restriction d'accès\n"
    assert access(text.encode("cp1252")) == access(text) == ["open"]


@pytest.mark.parametrize("saved", GARBLED)
def test_a_restricted_file_whose_name_lost_its_accents_is_hidden(hidden, saved):
    content = GARBLED[saved]("file,Restricted\ncafé.jpg,yes\nthé.jpg,no\n")
    assert hidden(content, "café.jpg thé.jpg").keys() == {"café.jpg"}
