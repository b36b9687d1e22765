"""install.py with the real pip, on a tiny project, against two stand-in indexes on loopback."""

import ast
import io
import os
import platform
import subprocess
import venv
import zipfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

import pip
import pytest

import install
from tests.loopback import server  # noqa: F401

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the choice is made only on Linux")

BACKEND = """
import shutil
def build_editable(folder, *settings):
    shutil.copy("tdir-1-py3-none-any.whl", folder)
    return "tdir-1-py3-none-any.whl"
"""
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def wheel(name, version, code="", needs=()):
    info, content = f"{name}-{version}.dist-info", io.BytesIO()
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    fields += [f"Requires-Dist: {each}" for each in needs]
    with zipfile.ZipFile(content, "w") as files:
        files.writestr(f"{name}.py", f"version = {version!r}\n{code}")
        files.writestr(f"{info}/METADATA", "\n".join(fields))
        files.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        files.writestr(f"{info}/RECORD", f"{name}.py,,\n{info}/METADATA,,\n{info}/WHEEL,,\n")
    return content.getvalue()


class Computer:
    """Linux with no graphics card. `/usual/` stands for pip's usual index."""

    def __init__(self, folder, indexes):
        self.folder, self.indexes, self.pages = folder, indexes, defaultdict(str)

    def offer(self, index, name, version, code="", needs=()):
        file = f"{name}-{version}-py3-none-any.whl"
        self.indexes.at(f"/files/{quote(file)}", wheel(name, version, code, needs))
        self.pages[index, name] += f'<a href="/files/{file}">{file}</a>'
        page = self.pages[index, name].encode()
        self.indexes.at(
            f"/{index}/{name}/", lambda asked: asked.reply(200, page, Content_Type="text/html")
        )

    def offer_processor_builds(self, torchvision=""):
        self.offer("cpu", "torch", "2.9+cpu")
        self.offer("cpu", "torchvision", "0.24+cpu", torchvision)

    def installed(self, names=("torch", "torchvision")):
        program = f"import tdir; print(*(__import__(name).version for name in {names}))"
        return subprocess.check_output([self.folder / ".venv/bin/python", "-c", program]).split()

    def asked_for_processor_builds(self):
        return any(path.startswith("/cpu/") for path in self.indexes.requests)


@pytest.fixture
def computer(server, tmp_path, monkeypatch):  # noqa: F811
    needs = ["torch>=2.9", "torchvision>=0.24", "numpy>=2"]
    pins = ["numpy==2.1", "setuptools==84", "torch==2.10", "torchvision==0.25"]
    (tmp_path / "constraints.txt").write_text("\n".join(pins))
    (tmp_path / "requirements.txt").write_text("\n".join(needs))
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    (tmp_path / "backend.py").write_text(BACKEND)
    (tmp_path / "tdir-1-py3-none-any.whl").write_bytes(wheel("tdir", "1", needs=needs))
    # Lending it this pip saves the seconds that installing one takes.
    venv.create(tmp_path / ".venv", symlinks=True)
    (next(tmp_path.glob(".venv/lib/*/site-packages")) / "pip").symlink_to(Path(pip.__file__).parent)
    for name in list(os.environ):
        if name.startswith("PIP_") or name in ("PYTHONPATH", "TDIR_TORCH_INDEX"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_INDEX_URL", server.at("/usual/"))
    monkeypatch.setattr(install, "ROOT", tmp_path)
    monkeypatch.setattr(install, "PROCESSOR_BUILDS", server.at("/cpu/"))
    monkeypatch.setattr(install, "has_nvidia_card", lambda: False)
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    computer = Computer(tmp_path, server)
    for version in ("2.1", "2.2", "2.3"):
        computer.offer("usual", "numpy", version)
    computer.offer("usual", "torch", "2.10")
    computer.offer("usual", "torchvision", "0.25")
    return computer


@pytest.fixture
def no_mirror(monkeypatch):
    monkeypatch.setattr(install, "pip_has_own_sources", lambda: False)


def test_with_no_card_the_processor_build_is_taken_and_kept(computer, no_mirror):
    computer.offer_processor_builds()
    install.main([])
    assert computer.installed() == [b"2.9+cpu", b"0.24+cpu"]
    computer.indexes.requests.clear()
    install.main([])
    assert not computer.indexes.requests


@pytest.mark.parametrize("build", ["", "+cpu"])
def test_the_tested_versions_are_taken_though_there_are_newer(computer, no_mirror, build):
    for torch, torchvision in (("2.10", "0.25"), ("2.11", "0.26")):
        computer.offer("cpu" if build else "usual", "torch", torch + build)
        computer.offer("cpu" if build else "usual", "torchvision", torchvision + build)
    install.main([])
    found = computer.installed(["numpy", "torch", "torchvision"])
    assert found == f"2.1 2.10{build} 0.25{build}".encode().split()


def test_another_pytorch_is_kept_with_what_it_needs_and_the_rest_is_pinned(computer, capfd):
    computer.offer("cpu", "torch", "2.9+cpu", needs=["setuptools<82"])
    computer.offer("cpu", "torchvision", "0.24+cpu")
    for version in ("81", "84"):
        computer.offer("usual", "setuptools", version)
    install.main(["--torch-index", install.PROCESSOR_BUILDS])
    assert computer.installed(["numpy", "torch", "setuptools"]) == [b"2.1", b"2.9+cpu", b"81"]
    assert "PyTorch 2.9+cpu is kept" in capfd.readouterr().out


def test_the_users_own_constraints_still_hold_and_there_is_a_way_out(computer, monkeypatch):
    (computer.folder / "own.txt").write_text("numpy==2.2")
    (computer.folder / "pip.conf").write_text(f"[global]\nconstraint = {computer.folder}/own.txt")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(computer.folder / "pip.conf"))
    with pytest.raises(SystemExit, match="add --untested"):
        install.main([])
    install.main(["--untested"])
    assert computer.installed(["numpy"]) == [b"2.2"]


def test_a_python_too_new_for_the_pins_gets_the_newest_versions(computer, monkeypatch):
    monkeypatch.setattr(install, "NEWEST_PINNED_PYTHON", (3, 10))
    install.main([])
    assert computer.installed(["numpy"]) == [b"2.3"]


def test_an_old_python_can_read_the_script_that_tells_it_off():
    source = Path(install.__file__).read_text("utf-8")
    assert "__future__" not in ast.dump(ast.parse(source, feature_version=(3, 7)))


def test_a_mirror_is_kept_to(computer):
    computer.offer_processor_builds()
    install.main([])
    assert computer.installed() == [b"2.10", b"0.25"]
    assert not computer.asked_for_processor_builds()


def test_an_index_that_lacks_half_of_it_leaves_nothing_behind(computer, no_mirror, capfd):
    computer.offer("cpu", "torch", "2.9+cpu")
    install.main([])
    assert computer.installed() == [b"2.10", b"0.25"]
    assert "Taking the ordinary build" in capfd.readouterr().out


def test_a_named_index_is_used_and_a_build_that_does_not_load_is_replaced(computer):
    computer.offer_processor_builds(torchvision="raise RuntimeError('no operator nms')")
    install.main(["--torch-index", install.PROCESSOR_BUILDS])
    assert computer.asked_for_processor_builds()
    assert computer.installed() == [b"2.10", b"0.25"]


def test_the_choice_follows_the_settings_the_card_and_the_system(computer, monkeypatch):
    monkeypatch.delenv("PIP_INDEX_URL")
    assert install.choose_torch_index() == install.PROCESSOR_BUILDS
    with monkeypatch.context() as patch:
        (computer.folder / "pip.conf").write_text("[global]\nindex-url = http://127.0.0.1:9/\n")
        patch.setenv("PIP_CONFIG_FILE", str(computer.folder / "pip.conf"))
        assert install.choose_torch_index() is None
    with monkeypatch.context() as patch:
        patch.setattr(install, "has_nvidia_card", lambda: True)
        assert install.choose_torch_index() is None
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    assert install.choose_torch_index() is None


@pytest.mark.parametrize(
    ("listed", "card"),
    [("GPU 0: NVIDIA T4 (UUID: GPU-1)", True), ("No devices were found", False)],
)
def test_a_driver_without_a_card_is_no_card(tmp_path, monkeypatch, listed, card):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{listed}'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert install.has_nvidia_card() == card


@pytest.mark.parametrize(
    ("machine", "release", "reason"), [("x86_64", "15.1", "Intel"), ("arm64", "13.6", "macOS 14")]
)
def test_a_mac_that_has_no_wheels_is_told_at_once(computer, monkeypatch, machine, release, reason):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "mac_ver", lambda: (release, (), machine))
    with pytest.raises(SystemExit, match=reason):
        install.main([])
