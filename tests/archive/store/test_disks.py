import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tdir_core import Archive
from tdir_core.archive.store import disks

ROOT = Path(__file__).parents[3]
RELEASED = ROOT / "tests" / "released" / "format-1" / "archive"

# It answers each line that it is given, so that the test can change the archive meanwhile.
READER = """
import json, sys
from tdir_core import Archive, TdirError
archive = Archive.open(sys.argv[1])
for line in sys.stdin:
    try:
        answer = eval(line)
    except TdirError as error:
        answer = str(error)
    print(json.dumps(answer), flush=True)
"""

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs Unix's permissions")


def allow_writing(folder, allowed):
    for path in (folder, *folder.rglob("*")):
        path.chmod((0o555 if path.is_dir() else 0o444) | 0o200 * allowed)


def bound_by_permissions(*command):
    """The superuser is not, unless it gives that right up."""
    return [*["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0), *map(str, command)]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path / "cache"))
    opened = []

    def open_read_only(folder):
        allow_writing(folder, False)
        command = bound_by_permissions(sys.executable, "-c", READER, folder)
        process = subprocess.Popen(command, stdin=-1, stdout=-1, text=True)
        opened.append((process, folder))

        def ask(expression):
            print(expression, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        return ask

    yield open_read_only
    for process, folder in opened:
        process.communicate()
        allow_writing(folder, True)


def test_a_read_only_archive_is_searched_and_says_why_it_cannot_be_changed(sample_archive, reader):
    with Archive.open(sample_archive) as archive:
        wanted = [match.photograph.id for match in archive.search("car", year=1940).matches]
        doubts = archive.queues.waiting("doubts")
    before, ask = sorted(sample_archive.rglob("*")), reader(sample_archive)
    assert ask("[m.photograph.id for m in archive.search('car', year=1940).matches]") == wanted
    assert ask("archive.queues.waiting('doubts')") == doubts
    assert "read-only" in ask("archive.warning")
    for change in (
        "review.decide('typed', [1], by='Ada', date_text='1931')",
        "spans.set('folder', '', '1900-1910')",
        "lists.add('Boats', [1])",
        "learning.learn()",
        "removal.remove_photographs([1])",
    ):
        assert ask(f"archive.{change}").startswith("Nothing was changed. This archive's folder is")
    assert sorted(sample_archive.rglob("*")) == before


def test_what_its_owner_writes_meanwhile_is_seen(sample_archive, reader):
    ask = reader(sample_archive)
    for count in (60, 59, 58):
        assert ask("archive.for_visitors().counts().photographs") == count
        allow_writing(sample_archive, True)
        with Archive.open(sample_archive) as archive:
            archive.restrictions.set([count])
        allow_writing(sample_archive, False)


@pytest.mark.parametrize("copied", [["-wal"], ["-wal", "-shm"]])
def test_a_copy_of_an_open_archive_has_its_last_decision(sample_archive, reader, tmp_path, copied):
    disc = tmp_path / "Disc #1? 100%"
    disc.mkdir()
    with Archive.open(sample_archive) as archive:
        archive.review.decide("typed", [1], by="Ada", date_text="1931")
        for ending in ("", *copied):
            shutil.copy(sample_archive / f"archive.sqlite{ending}", disc)
    assert reader(disc)("archive.photograph(1).date_text") == "1931"


def test_an_earlier_format_opens_and_is_left_as_it_is(reader, tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "earlier")
    with Archive.open(shutil.copytree(RELEASED, tmp_path / "upgraded")) as upgraded:
        wanted = [each.file for each in upgraded.photographs()]
    before, ask = (folder / "archive.sqlite").read_bytes(), reader(folder)
    assert ask("[each.file for each in archive.photographs()]") == wanted
    assert "read-only" in ask("archive.lists.add('Boats', [1])")
    assert (folder / "archive.sqlite").read_bytes() == before


def test_a_read_only_archive_can_be_checked(sample_archive):
    allow_writing(sample_archive, False)
    command = bound_by_permissions(sys.executable, "-m", "tdir_app.cli", "check", "--archive")
    there = {"cwd": sample_archive.parent, "env": os.environ | {"PYTHONPATH": str(ROOT)}}
    said = subprocess.run([*command, sample_archive.name], capture_output=True, text=True, **there)
    allow_writing(sample_archive, True)
    assert said.stdout.startswith("The archive is sound, but was not backed up.")
    assert "folder is read-only" in said.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's namespaces")
def test_a_full_disk(tmp_path):
    may_mount = ["unshare", "--map-root-user", "--mount"]  # which needs no superuser
    if subprocess.run([*may_mount, "mount", "-t", "tmpfs", "tmpfs", tmp_path]).returncode:
        reason = "this account may not mount a small disk in a namespace of its own"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    tests = [sys.executable, "-m", "pytest", Path(__file__).with_name("full_disk.py")]
    subprocess.run([*may_mount, *tests, "--basetemp", tmp_path / "inner"], cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("kinds", "options", "warned"),
    [
        (["nfs4"], "rw", True),
        (["autofs", "cifs"], "rw", True),
        (["smbfs"], "rw,nodev", True),
        (["fuse.sshfs"], "rw", True),
        (["NTFS"], "rw,remote", True),
        (["ext4"], "rw", False),
        (["fuseblk"], "rw", False),
    ],
)
def test_an_archive_on_a_share_gets_a_warning(
    tmp_path, monkeypatch, caplog, kinds, options, warned
):
    def mount(place, kind):
        return SimpleNamespace(mountpoint=str(place), fstype=kind, opts=options)

    mounts = [mount("/", "nfs"), *(mount(tmp_path.resolve(), kind) for kind in kinds)]
    mounts.append(mount(tmp_path.resolve() / "arch", "nfs"))
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    for _ in range(2):
        assert ("network share" in disks.share_warning(tmp_path / "archive")) == warned
    assert caplog.text.count("network share") == warned
