"""In a new environment: a clone and a Space on the requirements alone, then each package."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import venv
from pathlib import Path

from PIL import Image

REPOSITORY = Path(__file__).resolve().parents[1]
PATIENCE_SECONDS = 180


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        os.environ |= {"TDIR_OFFLINE": "1", "TDIR_DATA": str(scratch / "data")}
        # The wheel is built from the sdist, so a file that the sdist lacks is missed here.
        run(sys.executable, "-m", "build", "--outdir", scratch / "dist", REPOSITORY)
        venv.create(scratch / "environment", with_pip=True)
        tools = scratch / "environment" / ("Scripts" if os.name == "nt" else "bin")
        run("git", "clone", "--quiet", REPOSITORY, scratch / "clone")
        pip_install = [tools / "python", "-m", "pip", "install", "--quiet", "--prefer-binary"]
        pip_install += ["--constraint", scratch / "clone/constraints.txt"]
        run(*pip_install, "--requirement", scratch / "clone/requirements.txt")
        serve([tools / "python", "app.py"], scratch / "clone")
        space = ["space", "--to", scratch / "space"]
        run(tools / "python", "-m", "tdir_app.cli", *space, cwd=scratch / "clone")
        serve([tools / "python", "app.py"], scratch / "space")
        print("A clone and a Space search with the requirements alone.", flush=True)
        sources = {
            "wheel": next(scratch.glob("dist/*.whl")),
            "sdist": next(scratch.glob("dist/*.tar.gz")),
            "git": f"git+{REPOSITORY.as_uri()}",
        }
        for name, source in sources.items():
            run(*pip_install, source)
            before = package_files(scratch / "environment")
            (scratch / name).mkdir()
            use(tools / "tdir", scratch / name)
            assert package_files(scratch / "environment") == before, "the package was written to"
            run(tools / "python", "-m", "pip", "uninstall", "--quiet", "--yes", "tdir")
            print(f"The {name} install serves the demo and indexes a folder.", flush=True)


def use(tdir: Path, folder: Path) -> None:
    (folder / "scans").mkdir()
    for colour in ("red", "blue"):
        Image.new("RGB", (200, 150), colour).save(folder / "scans" / f"{colour}.jpg")
    indexed = run(tdir, "index", "scans", "--archive", "mine", "--quick", "--json", cwd=folder)
    assert json.loads(indexed)["indexed"] == 2, indexed
    run(tdir, "space", "--to", "space", cwd=folder)
    needs = (folder / "space/requirements.txt").read_text("utf-8")
    assert "torch>=" in needs and "gradio==" in needs, needs
    serve([tdir, "serve"], folder)


def serve(command: list[Path | str], folder: Path) -> None:
    """The demo's page comes up, and a search of each kind answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # An empty cache, so that the demo is unpacked anew.
    fresh = {**os.environ, "TDIR_CACHE": str(folder / "cache"), "TDIR_PORT": str(port)}
    server = subprocess.Popen(command, cwd=folder, env=fresh)

    def search(query: str) -> list[dict[str, object]]:
        answer = fetch(server, f"http://127.0.0.1:{port}/api/search?{query}")
        return list(json.loads(answer)["matches"])

    try:
        assert b"gradio" in fetch(server, f"http://127.0.0.1:{port}/")
        assert b"--accent" in fetch(server, f"http://127.0.0.1:{port}/page/shared/base.css")
        car, other, *_ = search("what=car&year=1956")
        assert car["category"] == "car", car
        assert search(f"like={car['id']}&year=1975")
        assert search(f"like={car['id']}&period_of={other['id']}")
    finally:
        server.terminate()
        server.wait()


def fetch(server: subprocess.Popen[bytes], address: str) -> bytes:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with urllib.request.urlopen(address) as response:
                return bytes(response.read())
        except OSError:
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def package_files(environment: Path) -> dict[Path, int]:
    packages = next(environment.glob("[Ll]ib/**/site-packages"))
    files = (file for file in packages.glob("tdir_*/**/*") if file.is_file())
    return {file: file.stat().st_mtime_ns for file in files if file.suffix != ".pyc"}


def run(*command: object, cwd: Path | None = None) -> str:
    return subprocess.check_output([str(part) for part in command], cwd=cwd, text=True)


if __name__ == "__main__":
    main()
