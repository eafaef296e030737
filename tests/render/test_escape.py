import html

import markdown
import pyromark
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pullbook.render import drafts
from pullbook.render.description import describe
from pullbook.render.escape import escape, front_matter
from pullbook.text import clean_line
from pullbook.views.parts import with_code
from tests.support import record

EXTENSIONS = [
    "extra",
    "pymdownx.snippets",
    "pymdownx.tilde",
    "pymdownx.mark",
    "pymdownx.caret",
    "pymdownx.emoji",
]
PYTHON_MARKDOWN = markdown.Markdown(extensions=EXTENSIONS)
PIECES = [
    *"\\`*_{}[]()<>#+-.!|~^$=&:;\"' a1é", "```", "~~~", "<b>", "</div>", "<!--", "-->", "&amp;", ":tada:",
    '--8<-- "README.md"', "{: onclick=x}", "<script>", "<pre>", "](javascript:x)", '<div markdown="1">',
    '<img src="x" alt="<i onclick=x>">', '<a href="//a/" onclick="x">', "#1", "@a",
    "<details>", "<table>", "    ",
]  # fmt: skip
lines = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).map(clean_line).filter(bool)
bodies = st.lists(st.sampled_from([*PIECES, *["\n"] * 12, "\t"]), max_size=30).map("".join)


def inline(text):
    return drafts.inline(with_code(text))


def commonmark(text):
    return pyromark.html(text)


def python_markdown(text):
    return PYTHON_MARKDOWN.reset().convert(text)


parsers = pytest.mark.parametrize("parse", [commonmark, python_markdown])


def words(node):
    return " ".join(node.text().split())


@parsers
@pytest.mark.parametrize(
    ("form", "tags"), [("# {}", ["h1"]), ("- [{}](a.md)", ["ul", "li", "a"]), ("{}", ["p"])]
)
@settings(derandomize=True, max_examples=200, deadline=None)
@given(text=lines)
def test_text_reads_as_typed(parse, form, tags, text):
    body = LexborHTMLParser(parse(form.format(escape(text)))).body
    assert words(body) == " ".join(text.split())
    assert [node.tag for node in body.css("body *")] == tags


@parsers
@settings(derandomize=True, max_examples=200, deadline=None)
@given(text=lines)
def test_a_title_gains_no_markup_but_code(parse, text):
    body = LexborHTMLParser(parse(f"# {inline(text)}")).body
    assert "".join(body.text().replace("`", "").split()) == "".join(text.replace("`", "").split())
    assert {node.tag for node in body.css("h1 *")} <= {"code"}


@parsers
def test_backticks_become_code(parse):
    page = LexborHTMLParser(parse(inline("Fix `a<b>` and `__c__`, not `d")))
    assert [node.text() for node in page.css("code")] == ["a<b>", "__c__"]


@parsers
@settings(derandomize=True, max_examples=400, deadline=None)
@given(body=bodies)
@example(body='```\n\n--8<-- "README.md"\n \n~~~\n```')
def test_a_description_passes_through_either_parser_unchanged_and_inert(parse, body):
    prose = describe(record(body=body), ()).prose or ""
    page = LexborHTMLParser(parse(f"{prose}\n\n# After"))
    assert words(page.body) == f"{words(LexborHTMLParser(prose).body)} After".strip()
    assert page.css_first("body > h1").text() == "After"
    assert not page.css("script, img, [onclick], [markdown], [href^=javascript]")


@settings(derandomize=True, deadline=None)
@given(st.text().map(clean_line))
def test_front_matter_is_yaml_with_a_title_that_a_theme_can_print(text):
    meta = yaml.safe_load(front_matter({"title": text, "project": text}).removesuffix("---"))
    assert (html.unescape(meta["title"]), meta["project"]) == (text, text)
    assert "<" not in meta["title"]
