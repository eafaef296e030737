"""Several pages in one file."""

import quopri

import pytest

from tests.read.samples import COPIED, TEXTS, html_page, only, read

GH = "title:\tCache the index\nstate:\tOPEN\nauthor:\tmona\nnumber:\t42\n--\nIt is faster.\n"
MHTML = (
    'From: <Saved by Blink>\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
    "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n{}\n--b--\n"
)
OPEN = """\
acme / oven Public
Warm the plate #5
Open
ines wants to merge 1 commit into main from plate
Conversation 0 Commits 1 Checks 0 Files changed 1
ines commented Jan 5, 2026
It was cold.
"""
CLIP = "source: https://github.com/acme/oven/pull/5\n\n# Warm the plate - #5\n\nOpen\n\n## Conversation\n"
FROM_TITLE = COPIED.partition("Insights\n")[2]
PAGES = {**TEXTS, "gh": GH, "html": html_page(), "mhtml": html_page()}


def page(layout, number):
    text = PAGES[layout].replace("42", str(number)).replace("mona", f"mona{number}")
    return MHTML.format(quopri.encodestring(text.encode()).decode()) if layout == "mhtml" else text


@pytest.mark.parametrize("first", PAGES)
@pytest.mark.parametrize("second", PAGES)
@pytest.mark.parametrize("number", [42, 57])
def test_each_page_reads_as_it_does_alone(first, second, number):
    pages = page(first, 42), page(second, number)
    reading = read("".join(pages))
    assert reading.records == tuple(map(only, pages))
    assert (reading.warnings, reading.problem) == ((), None)


@pytest.mark.parametrize("second", PAGES)
def test_the_first_page_may_lack_its_last_line_end(second):
    assert read(GH.rstrip() + page(second, 57)).records == (only(GH), only(page(second, 57)))


@pytest.mark.parametrize("first", [GH, CLIP, OPEN])
def test_a_page_that_starts_at_its_title_is_read_with_a_warning(first):
    reading = read(first + FROM_TITLE)
    assert reading.records == (only(first), only(FROM_TITLE))
    (warning,) = reading.warnings
    assert warning.startswith("page 2 of 2: this file holds several pages, and where this one starts")


def test_the_same_number_in_another_repository_is_another_pull_request():
    other = OPEN.replace("acme / oven", "zed / grill").replace("Open", "Closed").replace("ines", "omar")
    found = [(record.repo, record.state, record.author) for record in read(OPEN + other).records]
    assert found == [("acme/oven", "open", "ines"), ("zed/grill", "closed", "omar")]


def test_a_clipping_with_no_badge_takes_none_from_the_page_above():
    second = "Cool it#6\n[omar](/omar)wants to merge 2 commits into\n"
    second += "[main](/zed/grill/tree/main)from\nConversation\n"
    found = [(record.repo, record.number, record.state) for record in read(CLIP + second).records]
    assert found == [("acme/oven", 5, "open"), ("zed/grill", 6, None)]


def test_an_address_typed_above_a_page_belongs_to_it():
    reading = read(f"{GH}\nhttps://github.com/octo/app/pull/42\n{FROM_TITLE}")
    assert [(record.repo, record.body) for record in reading.records] == [
        (None, "It is faster."),
        ("octo/app", "Searches were slow."),
    ]


def test_a_page_that_is_refused_is_named_and_the_rest_are_kept():
    reading = read(OPEN + html_page(title="Slow · Issue #2 · octo/app") + GH)
    assert reading.records == (only(OPEN), only(GH))
    assert reading.problem.startswith("page 2 of 3: this is issue #2")


@pytest.mark.parametrize(
    "words",
    [
        f"```\n{OPEN}```",
        f"```html\n{html_page()}```",
        "Fixes #12\nI merged 2 commits into main from dev",
        "Follows this one #12\nMerged",
    ],
)
def test_what_a_description_quotes_is_not_a_page(words):
    record = only(COPIED.replace("were slow.", f"were slow.\n{words}"))
    assert (record.number, record.labels) == (42, ("bug", "perf"))
