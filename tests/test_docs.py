import os
import re

import click
import pytest

from tests.manual import PAGES, REFERENCE, REPOSITORY, blocks, commands_on, furnish
from tests.released.interface import commands, json_keys

SHARED_FLAGS = {"--archive", "--json", "--device"}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def section(command):
    text = REFERENCE.read_text("utf-8")
    return text.split(f"\n## tdir {command}\n")[1].split("\n## ")[0]


@pytest.mark.parametrize("name", commands())
def test_every_command_and_flag_is_in_the_reference(name):
    command = commands()[name]
    assert f"  tdir {name}" in command.help, "its help has no example"
    named = SHARED_FLAGS | set(re.findall(r"-[-\w]+", section(name)))
    if "the flags of `tdir search`" in section(name):
        named |= set(re.findall(r"-[-\w]+", section("search")))
    options = [each for each in command.params if isinstance(each, click.Option)]
    assert not [each.opts for each in options if not named & {*each.opts, *each.secondary_opts}]


def test_the_references_examples_run_and_print_the_keys_that_it_names(manual):
    assert {name for name, _ in manual} == set(commands()) - {"serve", "pack-demo"}
    for name in {name for name, _ in manual}:
        values = [value for command, value in manual if command == name]
        promised = "".join(re.findall(r"`[^`]*{[^`]*`", section(name)))
        printed = {key.rpartition(".")[2] for key in json_keys("", values)}
        assert set(re.findall(r"\w+", promised)) <= printed, name


@each_page
def test_every_other_example_has_flags_that_exist(page):
    for name, *arguments in commands_on(page):
        command = commands()[name]
        command.make_parser(click.Context(command)).parse_args(arguments)


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(furnish(tmp_path))
    for page in PAGES:
        for program in blocks(page, "python"):
            if not program.startswith(">>>"):
                exec(program, {})
    assert "car/" in capsys.readouterr().out


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page_and_the_reference_every_variable():
    readme = PAGES[0].read_text("utf-8")
    assert not [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme]
    source = os.linesep.join(file.read_text("utf-8") for file in REPOSITORY.glob("tdir_*/**/*.py"))
    variables = set(re.findall(r"\bTDIR_[A-Z_]+", source))
    assert not [name for name in variables if name not in REFERENCE.read_text("utf-8")]
