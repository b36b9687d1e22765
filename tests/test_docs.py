"""What the manual shows keeps working: its examples run, and its names, flags and routes exist."""

import ast
import dataclasses
import doctest
import importlib
import inspect
import json
import pkgutil
import re
import shutil
import subprocess
from contextlib import chdir
from functools import reduce

import click
import httpx
import pytest
from click.testing import CliRunner
from PIL import Image

import tdir_core
import tdir_core.model
from tdir_app.cli import main
from tdir_core.vision.encoder import load_encoder
from tests.manual import (
    DOCS,
    PAGES,
    README,
    REPOSITORY,
    anchors,
    blocks,
    calls_of,
    furnish,
    keys_shown,
    prose,
    read,
    rows,
    section,
    spans,
)
from tests.serving import serving

COMMANDS = {name: main.get_command(None, name) for name in main.list_commands(None)}
COMMANDS_PAGE = read(DOCS / "reference/commands.md")
HTTP_PAGE = read(DOCS / "reference/http.md")
SOURCES = sorted(REPOSITORY.glob("tdir_*/**/*.py"))
SHARED_FLAGS = {"--archive", "--json", "--device"}
FLAGS_OF_OTHER_PROGRAMS = {"--help", "--prefer-binary", "--build-arg", "--gpus", "--hostname"}


def each_of(files):
    return pytest.mark.parametrize("file", files, ids=lambda file: file.name)


@pytest.fixture
def furnished(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))


# Commands


def flags_of(name):
    options = [each for each in COMMANDS[name].params if isinstance(each, click.Option)]
    return [{*each.opts, *each.secondary_opts} for each in options]


def flags_in(texts):
    return set(re.findall(r"(?<![\w-])--[a-z][-\w]*|(?<!\S)-k\b", " ".join(texts)))


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_in_the_reference(name):
    assert f"  tdir {name}" in COMMANDS[name].help, "its help has no example"
    text = section(COMMANDS_PAGE, f"tdir {name}")
    if "the flags of `tdir search`" in text:
        text += section(COMMANDS_PAGE, "tdir search")
    named = SHARED_FLAGS | flags_in([text])
    assert not [spellings for spellings in flags_of(name) if not named & spellings]


@pytest.mark.parametrize("name", re.findall(r"^## tdir (.*)", COMMANDS_PAGE, re.MULTILINE))
def test_every_flag_in_the_reference_belongs_to_its_command(name):
    shown = flags_in(spans(section(COMMANDS_PAGE, f"tdir {name}")))
    assert shown <= set().union(*flags_of(name))


@each_of(PAGES)
def test_the_commands_and_flags_on_a_page_exist(file):
    text = read(file)
    for name, *arguments in calls_of("tdir", text):
        command = COMMANDS[name]
        command.make_parser(click.Context(command)).parse_args(arguments)
    anywhere = {flag for name in COMMANDS for spellings in flags_of(name) for flag in spellings}
    scripts = [REPOSITORY / "install.py", *REPOSITORY.glob("benchmarks/*.py")]
    anywhere |= flags_in(map(read, scripts)) | FLAGS_OF_OTHER_PROGRAMS
    for span in spans(text):
        if command := re.match(r"tdir ([a-z-]+)", span):
            assert flags_in([span]) <= set().union(*flags_of(command[1])), span
        elif span.startswith("--"):
            assert flags_in([span]) <= anywhere, span


def test_the_references_examples_run_and_print_the_keys_that_it_shows(furnished):
    printed = {}
    for name, *arguments in calls_of("tdir", COMMANDS_PAGE):
        if name == "serve":  # it never ends; tests/test_server.py starts it
            continue
        as_json = [] if name == "editor" else ["--json"]
        result = CliRunner().invoke(main, [name, *arguments, *as_json], catch_exceptions=False)
        assert result.exit_code == 0, (name, arguments, result.output)
        printed.setdefault(name, []).append(json.loads(result.stdout) if as_json else None)
    assert set(printed) == set(COMMANDS) - {"serve", "pack-demo"}
    assert not [
        (name, key)
        for name, values in printed.items()
        for key in keys_shown(section(COMMANDS_PAGE, f"tdir {name}")) - keys_in(values)
    ]


def test_the_reference_has_every_variable_and_no_other():
    def variables(files):
        return set(re.findall(r"\bTDIR_[A-Z_]+", " ".join(map(read, files))))

    known = variables([*SOURCES, REPOSITORY / "install.py"])
    assert variables([DOCS / "reference/commands.md"]) == known
    assert variables(PAGES) <= known


# Python


class AnyOutputUnlessShown(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        return not want or super().check_output(want, got, optionflags)


def run_session(text, names):
    """Run `>>>` examples. Like a program, they leave what they define in `names`."""
    session = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
    outcome = doctest.DocTestRunner(AnyOutputUnlessShown()).run(session, clear_globs=False)
    assert outcome.attempted and not outcome.failed
    names |= session.globs


def look_up(dotted, names):
    first, *rest = dotted.split(".")
    if first in ("tdir_core", "tdir_app"):
        return pkgutil.resolve_name(dotted)

    def member(owner, name):
        fields = owner.__dataclass_fields__ if dataclasses.is_dataclass(owner) else {}
        return fields[name] if name in fields and inspect.isclass(owner) else getattr(owner, name)

    return reduce(member, rest, names[first])


def check_name(span, names):
    """A name must exist, and a call's arguments must have the names that it shows."""
    if not re.fullmatch(r"[A-Za-z_][\w.]*(\(.*\))?", span) or span.endswith(".py"):
        return
    node = ast.parse(span, mode="eval").body
    if isinstance(node, ast.Call):
        parameters = inspect.signature(look_up(ast.unparse(node.func), names)).parameters
        shown = [each.id for each in node.args if isinstance(each, ast.Name)]
        assert {*shown, *(each.arg for each in node.keywords)} <= set(parameters), span
    elif not isinstance(node, ast.Constant):
        look_up(span, names)


@each_of([page for page in PAGES if blocks(read(page), "python")])
def test_a_pages_python_runs_and_the_names_beside_it_exist(file, furnished):
    names = {}
    for program in blocks(read(file), "python"):
        (run_session if program.startswith(">>>") else exec)(program, names)
    for package in (tdir_core, tdir_core.model):
        names |= {name: getattr(package, name) for name in package.__all__}
    with tdir_core.Archive.open("my-archive") as names["archive"]:
        for span in spans(read(file)):
            check_name(span, names)


@each_of([file for file in SOURCES if ">>> " in read(file)])
def test_the_examples_in_docstrings_run(file, furnished):
    parts = file.relative_to(REPOSITORY).with_suffix("").parts
    module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
    documented = ast.Module | ast.ClassDef | ast.FunctionDef
    nodes = [node for node in ast.walk(ast.parse(read(file))) if isinstance(node, documented)]
    examples = [text for text in map(ast.get_docstring, nodes) if text and ">>> " in text]
    with tdir_core.Archive.open("my-archive") as archive, Image.open("bus.jpg") as picture:
        archive.review.decide("typed", [1], by="Ada", date_text="1900")  # for "only what changed"
        at_hand = {"archive": archive, "encoder": load_encoder()}
        at_hand |= {"photograph": picture, "images": [picture]}
        for text in examples:
            run_session(text, vars(module) | at_hand)


# HTTP


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The address of a server on `my-archive`, from the folder that the examples name."""
    folder = furnish(tmp_path_factory.mktemp("served"))
    with chdir(folder), serving(folder / "my-archive") as address:
        yield address


@pytest.fixture(scope="module")
def openapi(server):
    return httpx.get(f"{server}openapi.json", trust_env=False).json()


def routes_in(text):
    found = (re.match(r"(?:([A-Z]+) )?(/(?:api/|pictures/|health)[^?]*)", s) for s in spans(text))
    return [each.groups() for each in found if each]


def operations(openapi, method, path):
    """A `{placeholder}` of the route stands for any one part of the path."""
    return [
        operation
        for template, methods in openapi["paths"].items()
        if re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path)
        for name, operation in methods.items()
        if method in (None, name.upper())
    ]


def properties(openapi, part):
    """Every key of the bodies that this part of the description refers to, at any depth."""
    if isinstance(part, list):
        return set().union(*(properties(openapi, each) for each in part))
    if not isinstance(part, dict):
        return set()
    if "$ref" in part:
        part = openapi["components"]["schemas"][part["$ref"].rpartition("/")[2]]
    return set(part.get("properties", ())) | properties(openapi, list(part.values()))


def test_every_route_in_the_manual_exists(openapi):
    shown = [route for page in PAGES for route in routes_in(read(page))]
    assert shown and not [route for route in shown if not operations(openapi, *route)]


def test_routes_give_the_keys_that_the_manual_shows(openapi):
    shown = [(routes_in(first), keys_shown(rest)) for first, rest in rows(HTTP_PAGE)]
    promised = [(route, keys) for routes, keys in shown for route in routes if keys]
    assert promised
    for route, keys in promised:
        (operation,) = operations(openapi, *route)
        assert keys <= properties(openapi, operation["responses"]["200"]), route


@pytest.mark.parametrize(
    ("heading", "path"), [("Search parameters", "/api/search"), ("Exports", "/api/export")]
)
def test_routes_take_the_parameters_that_the_manual_shows(openapi, heading, path):
    shown = {span for first, _ in rows(section(HTTP_PAGE, heading)) for span in spans(first)}
    for method in ("GET", "POST"):
        (operation,) = operations(openapi, method, path)
        assert shown and shown <= {each["name"] for each in operation["parameters"]}


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize("arguments", calls_of("curl", HTTP_PAGE), ids=" ".join)
def test_the_curl_examples_are_answered(server, arguments):
    ours = [each.replace("http://127.0.0.1:7860/", server) for each in arguments]
    assert ours != arguments, "an example may ask only the local server"
    asked = subprocess.run(["curl", "--fail", "--noproxy", "*", *ours], capture_output=True)
    assert asked.returncode == 0, asked.stderr


# Links


@each_of(PAGES)
def test_links_lead_somewhere(file):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(read(file))):
        linked = file.parent / target if target else file
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    paths = [page.relative_to(REPOSITORY).as_posix() for page in PAGES if page != README]
    assert not [path for path in paths if f"({path})" not in read(README)]


def test_the_pages_that_messages_and_comments_name_exist():
    patterns = ["*.py", "*.toml", "*file", "benchmarks/*.py", "tests/**/*.py"]
    patterns += [f"tdir_*/**/*.{kind}" for kind in ("py", "sql", "html", "js")]
    source = " ".join(read(file) for pattern in patterns for file in REPOSITORY.glob(pattern))
    named = set(re.findall(r"\bdocs/[\w/-]+\.md", source))
    assert named and not [path for path in named if not (REPOSITORY / path).exists()]
