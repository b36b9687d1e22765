"""Install TDIR into .venv, on Linux, macOS or Windows: `python install.py`.

It runs before anything is installed, so it uses the standard library alone. Python 3.6, which is
RHEL 8's own, must be able to read it, to be told what is needed.
"""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROCESSOR_BUILDS = "https://download.pytorch.org/whl/cpu"
NEWEST_PINNED_PYTHON = (3, 14)  # the last that .ci/check_wheels finds every wheel for

_TOOLS = Path(".venv", "Scripts" if os.name == "nt" else "bin")
_OWN_SOURCES = re.compile(r"\.((extra-)?index-url|no-index|find-links)=")
_TIED_TO_TORCH = re.compile(r"^(torch|torchvision|mpmath|networkx|setuptools|sympy)==.*", re.M)


def main(arguments: "list[str] | None" = None) -> None:
    parser = argparse.ArgumentParser(description="Install TDIR into the folder .venv.")
    parser.add_argument("--dev", action="store_true", help="also what tests and linters need")
    parser.add_argument(
        "--torch-index",
        metavar="URL",
        default=os.environ.get("TDIR_TORCH_INDEX"),
        help="take PyTorch from this index, whatever the computer and pip's settings",
    )
    parser.add_argument(
        "--untested", action="store_true", help="take the newest versions, not the tested ones"
    )
    options = parser.parse_args(arguments)
    reason = why_unsupported()
    if reason:
        sys.exit(f"TDIR cannot be installed here: {reason}.")
    if not has_package("pip") and subprocess.call([sys.executable, "-m", "venv", ROOT / ".venv"]):
        sys.exit("Python could not make .venv. On Debian and Ubuntu, install python3-venv first.")

    pins = "" if options.untested else read_pins()
    index = None if has_package("torch") else options.torch_index or choose_torch_index()
    took_torch = index is not None and install_torch(index, pins)
    extras = "dev,cluster" if platform.system() == "Linux" else "dev"
    project = f".[{extras}]" if options.dev else "."
    install(pins_beside_torch(pins), "--editable", project)
    # Two builds that do not belong together install without complaint, and fail on import.
    if took_torch and python("-c", "import torch, torchvision", capture_output=True).returncode:
        say("That build of PyTorch does not load here. Taking the ordinary one.")
        python("-m", "pip", "uninstall", "--yes", "torch", "torchvision")
        install(pins, "--editable", project)
    if options.dev:
        # It validates manifests in a test. Its metadata would hold Pillow back for no reason.
        install(pins, "--no-deps", "iiif-prezi3==3.1.1")
    say(f"TDIR is installed. In {ROOT}, start it with: {_TOOLS / 'tdir'} serve --open")


def why_unsupported() -> str:
    """Without this, pip would search for minutes and then blame a version conflict."""
    system, machine = platform.system(), platform.machine().lower()
    if tuple(map(int, platform.python_version_tuple()[:2])) < (3, 11):
        return f"it needs Python 3.11 or later, and this is {platform.python_version()}"
    if system == "Darwin" and machine != "arm64":
        return "PyTorch has no build for Intel Macs. On Apple silicon, use a Python made for it"
    if system == "Darwin" and int(platform.mac_ver()[0].partition(".")[0]) < 14:
        return "FAISS needs macOS 14 or later"
    if system == "Windows" and "ARM64" in sys.version:
        return "PyTorch has no ordinary build for Windows on Arm"
    if not sqlite_will_do():
        return (
            "it needs SQLite 3.37 or later, with FTS5 and JSON, and this Python has no such "
            "SQLite. Delete any .venv, and run this with a Python that brings its own, such as "
            "Miniforge's (see docs/using/installing.md)"
        )
    return ""


def sqlite_will_do() -> bool:
    """The same test as in tdir_core/archive/store, which cannot be imported yet."""
    try:
        import sqlite3
    except ImportError:  # a Python that was compiled without it
        return False
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript("CREATE VIRTUAL TABLE words USING fts5 (text); SELECT json('1')")
    except sqlite3.OperationalError:
        return False
    return sqlite3.sqlite_version_info >= (3, 37)


def read_pins() -> str:
    if sys.version_info[:2] > NEWEST_PINNED_PYTHON:
        say("The tested versions are not built for so new a Python. Taking the newest ones.")
        return ""
    return (ROOT / "constraints.txt").read_text("utf-8")


def pins_beside_torch(pins: str) -> str:
    """Left as they are, they would replace a PyTorch of another version with the ordinary one."""
    asking = "from importlib.metadata import version; print(version('torch'))"
    version = python("-c", asking, capture_output=True).stdout.decode().strip()
    if not (pins and version) or f"torch=={version.partition('+')[0]}" in pins.split():
        return pins
    say(f"PyTorch {version} is kept, though TDIR was tested with another version.")
    return _TIED_TO_TORCH.sub("", pins)


def choose_torch_index() -> "str | None":
    """Only on Linux is the ordinary PyTorch the large one, with NVIDIA's libraries."""
    if platform.system() != "Linux" or has_nvidia_card():
        return None
    if pip_has_own_sources():
        say(
            "pip's settings say where packages come from, so PyTorch comes from there too. "
            "It may take 6 GB; --torch-index names an index that has the processor build."
        )
        return None
    say("There is no NVIDIA card, so PyTorch's small processor build will do.")
    return PROCESSOR_BUILDS


def has_nvidia_card() -> bool:
    tool = shutil.which("nvidia-smi")
    if not tool:
        return Path("/proc/driver/nvidia/gpus").is_dir()
    return b"GPU " in subprocess.run([tool, "--list-gpus"], capture_output=True).stdout


def pip_has_own_sources() -> bool:
    """Whoever points pip at a mirror does not want it to go anywhere else."""
    settings = python("-m", "pip", "config", "list", capture_output=True).stdout
    return bool(_OWN_SOURCES.search(settings.decode(errors="replace")))


def install_torch(index: str, pins: str) -> bool:
    """PyTorch alone: what it needs comes with TDIR's other requirements, from the usual place."""
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    wanted = [line for line in lines if re.match(r"torch(vision)?\b", line)]
    options = ["--no-deps", "--only-binary=:all:", "--retries=1", "--timeout=15"]
    arguments = [*options, "--index-url", index, *wanted]
    if pip_installs(pins, *arguments):
        return True
    if pins:  # an index for an older card may have stopped at an earlier version
        say("The tested PyTorch could not be had from that index. Trying any version that will do.")
        return install_torch(index, "")
    say("PyTorch could not be had from that index. Taking the ordinary build, which is larger.")
    return False


def install(pins: str, *arguments: str) -> None:
    # The newest OpenCV has no wheel for macOS 14, and pip would set about compiling it.
    if not pip_installs(pins, "--prefer-binary", *arguments):
        way_out = " If a tested version cannot be had, add --untested." if pins else ""
        sys.exit(f"The installation failed, as pip says above. Run this again to go on.{way_out}")


def pip_installs(pins: str, *arguments: str) -> bool:
    """As an option the pins add to the user's own constraints; PIP_CONSTRAINT would hide those."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "constraints.txt")
        file.write_text(pins, "utf-8")
        return python("-m", "pip", "install", "--constraint", str(file), *arguments).returncode == 0


def has_package(name: str) -> bool:
    found = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({name!r}))"
    try:
        return python("-c", found).returncode == 0
    except OSError:  # there is no .venv yet
        return False


def python(*arguments: str, capture_output: bool = False) -> "subprocess.CompletedProcess[bytes]":
    command = [str(ROOT / _TOOLS / "python"), *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=capture_output)


def say(text: str) -> None:
    print(text, flush=True)


if __name__ == "__main__":
    main()
