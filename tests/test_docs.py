"""The docs give real commands and imports, and their links lead somewhere."""

import ast
import re
import shlex
from pathlib import Path

import click
import pytest

from dragoman.cli.commands import dragoman

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
# From the command's name to the end of the line, a pipe, a redirection or a comment.
COMMAND = re.compile(r"(?:^|[\s(])dragoman ([a-z-].*?)(?=\)\"|\s[|>&#]|$)", re.MULTILINE)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return BLOCK.sub("", text_of(page))


def parse(words, command=dragoman, parent=None):
    """Read the arguments as the command would, and stop short of running it."""
    if not isinstance(command, click.Group):
        command.make_context(command.name, words, parent)
    elif words and not words[0].startswith("-"):
        context = click.Context(command, parent, **command.context_settings)
        parse(words[1:], command.resolve_command(context, words)[1], context)


@pytest.fixture
def any_file_exists(monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda _, value, *__: Path(value))


@every_page
def test_each_example_parses(page, any_file_exists):
    blocks = (code for kind, code in BLOCK.findall(text_of(page)) if kind in ("sh", "console", ""))
    for line in COMMAND.findall("".join(blocks).replace("\\\n", " ")):
        try:
            parse(shlex.split(line))
        except click.UsageError as error:
            pytest.fail(f"dragoman {line}: {error.format_message()}")


@every_page
def test_each_command_in_the_prose_has_its_options(page, any_file_exists):
    """It may be only the start of a command, and have a placeholder for a value."""
    for line in re.findall(r"`dragoman ([a-z][^`]*)`", prose_of(page)):
        try:
            parse(shlex.split(line))
        except click.UsageError as error:
            assert "No such" not in error.format_message(), line


@every_page
def test_each_python_example_imports_what_exists(page):
    for code in (code for kind, code in BLOCK.findall(text_of(page)) if kind == "python"):
        for statement in ast.parse(code).body:
            if isinstance(statement, ast.ImportFrom) and statement.module.startswith("dragoman"):
                exec(ast.unparse(statement), {})


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


@every_page
def test_each_relative_link_resolves(page):
    for link in links_of(page):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page

        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_lists_every_page():
    assert not {f"docs/{page.name}" for page in MANUAL} - set(links_of(ROOT / "README.md"))
