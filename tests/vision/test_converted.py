import shutil

import pytest

from tdir_core.errors import TdirError
from tdir_core.vision.converted import converted_file


def model(folder, weights):
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(weights)
    return folder


def read(folder, text):
    return converted_file(folder, "form", lambda file: file.write_text(text)).read_text()


def test_a_conversion_follows_the_weights_and_not_their_folder(tmp_path, cache):
    first = model(tmp_path / "first", b"weights")
    assert read(first, "one") == "one"
    assert read(shutil.copytree(first, tmp_path / "copy"), "two") == "one"
    assert read(model(tmp_path / "retrained", b"others!"), "three") == "three"


def test_a_full_disk_leaves_no_half_file(tmp_path, cache):
    def fail(file):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    folder = model(tmp_path / "model", b"weights")
    with pytest.raises(TdirError, match="No space left"):
        converted_file(folder, "form", fail)
    assert read(folder, "whole") == "whole"
