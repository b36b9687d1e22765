"""constraints.txt against what TDIR asks for, and as a Space gets it."""

import tomllib
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tdir_app.space import assemble_demo_space

REPOSITORY = Path(__file__).resolve().parents[1]


def parsed(text):
    return [Requirement(line) for line in text.splitlines() if line and not line.startswith("#")]


def versions(requirements, operator="=="):
    return {
        each.name: limit.version
        for each in requirements
        for limit in each.specifier
        if limit.operator == operator
    }


RANGES = parsed((REPOSITORY / "requirements.txt").read_text("utf-8"))
PINS = parsed((REPOSITORY / "constraints.txt").read_text("utf-8"))


def test_every_requirement_and_extra_is_pinned_within_its_range():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        Requirement(line) for each in project["optional-dependencies"].values() for line in each
    ]
    pinned = versions(PINS)
    for wanted in RANGES + extras:
        assert wanted.name in pinned, "run .ci/pin_versions"
        assert pinned[wanted.name] in wanted.specifier, "run .ci/pin_versions"


def test_every_python_gets_the_same_versions():
    pairs = {(pin.name, limit.version) for pin in PINS for limit in pin.specifier}
    assert len(pairs) == len({pin.name for pin in PINS})


def test_the_pins_suit_any_index_and_any_build_of_pytorch():
    for pin in PINS:
        assert not (pin.url or pin.extras or "+" in str(pin.specifier))
        assert not pin.name.startswith(("nvidia-", "cuda-", "triton"))
        assert pin.name == canonicalize_name(pin.name)


@pytest.mark.parametrize(
    "file", ["Dockerfile", ".github/workflows/ci.yml", ".ci/check_wheels", ".ci/check_package.py"]
)
def test_other_ways_of_installing_use_the_pins(file):
    assert "constraints.txt" in (REPOSITORY / file).read_text("utf-8")


def test_a_space_has_the_tested_versions_and_leaves_room_for_the_hubs_own(tmp_path, monkeypatch):
    installed = metadata.version
    monkeypatch.setattr(
        metadata, "version", lambda name: "6.99" if name == "gradio" else installed(name)
    )
    assemble_demo_space(tmp_path / "space", "Ours", only_open=True)
    needs = parsed((tmp_path / "space/requirements.txt").read_text("utf-8"))
    pinned, exact, at_most = versions(PINS), versions(needs), versions(needs, "<=")
    assert {each.name for each in RANGES} - set(exact) == {"torch", "torchvision"}
    assert {"torch", "torchvision", "pydantic", "starlette"} <= set(at_most)
    assert (exact | at_most).items() <= pinned.items()
    assert not {"pytest", "ray"} & {each.name for each in needs}
    settings = yaml.safe_load((tmp_path / "space/README.md").read_text("utf-8").split("---")[1])
    assert settings["sdk_version"] == pinned["gradio"]
