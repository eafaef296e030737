"""The manual's examples stay true to the code. `pullbook build --strict` checks its links."""

import re
import shlex

import click
import pytest
import yaml
from markdown.extensions.toc import slugify

from pullbook.cli import main
from pullbook.settings import parse_settings
from tests.sites import PROJECT

DOCS = PROJECT / "docs"  # its changelog/ folder is generated
PAGES = [PROJECT / "README.md", *sorted(DOCS.glob("*.md")), *sorted(DOCS.glob("development/*.md"))]

# `pullbook log --state reverted`, or a line of a code block, up to a comment, a pipe or a redirection
COMMAND = re.compile(r"(?:^|^\$ |`|\| |&& |run: )pullbook ([a-z][^`#|&>\n]*(?:#\d[^`#|&>\n]*)?)", re.M)
SETTINGS = re.compile(r"^```yaml\n(plugins:\n.*?)^```", re.M | re.S)


def examples(pattern):
    found = {text: page.name for page in PAGES for text in pattern.findall(page.read_text("utf-8"))}
    assert found
    return [pytest.param(text, id=f"{name}-{n}") for n, (text, name) in enumerate(found.items())]


@pytest.mark.parametrize("line", examples(COMMAND))
def test_an_example_uses_a_real_command_and_its_options(line):
    name, *words = shlex.split(line)
    context = click.Context(main)
    command = main.get_command(context, name)
    assert command, line
    known = {flag for parameter in command.get_params(context) for flag in parameter.opts}
    assert {word for word in words if word.startswith("--")} <= known, line


@pytest.mark.parametrize("block", examples(SETTINGS))
def test_an_example_of_settings_is_accepted(block):
    [options] = (plugin["pullbook"] for plugin in yaml.safe_load(block)["plugins"] if "pullbook" in plugin)
    assert parse_settings(options, "mkdocs.yml").model_fields_set == set(options)


def test_the_readme_links_to_every_page_and_the_navigation_to_those_for_users():
    pages = {page.relative_to(DOCS).as_posix() for page in PAGES[1:]}
    assert set(re.findall(r"\(docs/([\w/-]+\.md)", PAGES[0].read_text("utf-8"))) == pages
    navigation = re.findall(r"^ +- ([\w/-]+\.md)$", (PROJECT / "mkdocs.yml").read_text("utf-8"), re.M)
    assert set(navigation) == {page for page in pages if not page.startswith("development/")}


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_a_link_into_the_manual_names_a_real_heading(name):
    """These two are not part of the site, so a strict build does not see them."""
    links = re.findall(r"\(docs/([\w/-]+\.md)#([\w-]+)\)", (PROJECT / name).read_text("utf-8"))
    assert links
    for page, anchor in links:
        headings = re.findall(r"^#+ (.+)", (DOCS / page).read_text("utf-8"), re.M)
        assert anchor in {slugify(heading, "-") for heading in headings}, page
