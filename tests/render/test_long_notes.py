import pytest
from selectolax.lexbor import LexborHTMLParser

from pullbook.github import RepoKey
from pullbook.model.release_notes import ReleaseNotes
from pullbook.render.description import plain_text, release_notes_block, release_notes_html

APP = RepoKey.of("github.com", "octo/app")
WORDS = "some words that fill a line of the notes"


@pytest.mark.parametrize(
    "item",
    ["{}\n\n", "- {}\n", "- {}\n\n", "- Part\n  - {}\n", "### Part\n\n1. {}\n\n", "> {}\n\n---\n\n"],
)
def test_a_fold_loses_nothing_and_stands_at_the_top_level(item):
    notes = ReleaseNotes(item.format(WORDS) * 100, "NEWS", None)
    tree = LexborHTMLParser(block := release_notes_block(notes, APP))
    assert 50 < tree.css_first(".pb-prose > details").text().count(WORDS) < 95
    assert not tree.css_first(".pb-prose > details").prev.prev.tag.startswith("h4")
    assert plain_text(block).replace("The rest of the notes ", "") == plain_text(
        release_notes_html(notes, APP)
    )


def test_a_short_end_is_not_folded():
    assert "<details" not in release_notes_block(ReleaseNotes(f"- {WORDS}\n" * 20, "NEWS", None), APP)


@pytest.mark.parametrize(
    ("source", "line", "has_break"),
    [
        ("tag message", f"{WORDS}, and {WORDS}", False),
        ("tag message", f"{WORDS}, and {WORDS}.", True),
        ("tag message", "Fixes", True),
        ("GitHub release", f"{WORDS}, and {WORDS}", True),
    ],
)
def test_only_a_wrapped_line_is_joined_to_the_next(source, line, has_break):
    assert ("<br>" in release_notes_html(ReleaseNotes(f"{line}\nMore", source, None), APP)) == has_break


@pytest.mark.parametrize("text", ["# One\n### Two", "### One\n#### Two"])
def test_headings_fit_under_the_page_s_own(text):
    assert release_notes_html(ReleaseNotes(text, "NEWS", None), APP) == "<h3>One</h3>\n<h4>Two</h4>"
