import pytest

from tdir_core.errors import TdirError
from tdir_core.vision.categories import read_categories


def test_the_built_in_list_suits_archives():
    assert {"car", "tram", "dress", "church", "street lamp"} < set(read_categories())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_is_tidied(tmp_path, encoding):
    file = tmp_path / "list.txt"
    file.write_bytes("# Mine\r\n Steam  Engine # rare\r\n\r\ncafé\r\nsteam engine".encode(encoding))
    assert read_categories(file) == ("steam engine", "café")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read"), (b"# none", "is empty"), (b"caf\xe9", "is not")],
)
def test_a_bad_list_is_named(tmp_path, content, cause):
    file = tmp_path / "list.txt"
    if content:
        file.write_bytes(content)
    with pytest.raises(TdirError, match=f"list.txt {cause}"):
        read_categories(file)
