"""Several pages in one file."""

import json
import quopri
import textwrap
from dataclasses import replace

import pytest

from tests.read.samples import COPIED, TEXTS, html_page, only, read
from tests.support import pull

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


HEADER = "Warm the plate #5\nOpen\nines wants to merge 1 commit into main from plate\n"
TERMINAL = """\
Warm the plate acme/oven#5
Open • ines wants to merge 1 commit into main from plate • about 1 day ago

  It was cold.

View this pull request on GitHub: https://github.com/acme/oven/pull/5
"""
QUOTATIONS = {
    "header": HEADER,
    "merged header": "Warm the plate #5\nMerged\nines merged 1 commit into main from plate\n",
    "indented": textwrap.indent(HEADER, "    "),
    "with its tabs": f"{HEADER}Conversation 0 Commits 1 Checks 0 Files changed 1\n",
    "between tildes": f"~~~\n{COPIED.replace('42', '5').partition('@mona')[0]}~~~\n",
    "gh": GH.replace("42", "5"),
    "gh twice": f"{GH.replace('42', '5')}\nand then\n{GH.replace('42', '6')}",
    "gh and a header": GH.replace("42", "5") + HEADER,
    "long gh": GH.replace("42", "5") + "It was cold.\n" * 2_000,
    "gh on a terminal": TERMINAL,
    "menu": "Skip to content\nis a link beside Sign in.\n",
    "sentence": "Skip to content links were missing from Pull requests.\n",
    "json": json.dumps([pull(5, "Warm the plate")]),
}


@pytest.mark.parametrize("layout", ["copied", "node per line", "run together"])
@pytest.mark.parametrize("quotation", QUOTATIONS)
def test_a_quotation_takes_nothing_from_its_page(layout, quotation):
    quoting = TEXTS[layout].replace("were slow.", f"were slow.\n\n{QUOTATIONS[quotation]}\nIt stalled.")
    record = only(quoting)
    assert replace(record, body="Searches were slow.") == only(TEXTS[layout])
    assert record.body.endswith("It stalled.")
    assert read(quoting).warnings == ()


@pytest.mark.parametrize("first", [GH, CLIP, OPEN])
def test_a_quoted_header_gives_no_facts_to_a_page_that_ends_in_its_description(first):
    record = only(f"{first}\n{QUOTATIONS['merged header'].replace('#5', '#6')}\nIt stalled.\n")
    assert replace(record, body=None) == replace(only(first), body=None)


@pytest.mark.parametrize("first", [GH, OPEN])
@pytest.mark.parametrize("quotation", ["gh", "gh on a terminal", "long gh"])
@pytest.mark.parametrize(
    ("layout", "margin", "is_sure"),
    [
        ("```console\n$ gh pr view 5\n{}```\n", "", True),
        ("<details><summary>Output</summary><pre>\n{}</pre></details>\n", "", True),
        ("{}", "    ", True),
        ("{}", "> ", True),
        ("It prints:\n\n{}", "", False),
        ("Before:\n$ gh pr view 5\n{}", "", False),
        ("This is what `gh pr view` says.\n{}", "", False),
    ],
)
def test_a_page_that_ends_in_its_description_may_quote_gh(first, quotation, layout, margin, is_sure):
    quoting = f"{first}\n{layout.format(textwrap.indent(QUOTATIONS[quotation], margin))}"
    (record,), warnings = (reading := read(quoting)).records, reading.warnings
    assert replace(record, body=None) == replace(only(first), body=None)
    assert len(record.body) > len(QUOTATIONS[quotation])
    assert ["taken for a quotation" in warning for warning in warnings] == ([] if is_sure else [True])


@pytest.mark.parametrize("quotation", ["gh", "gh on a terminal"])
def test_a_description_on_a_terminal_may_quote_gh(quotation):
    outer = TERMINAL.replace("acme/oven", "octo/app").replace("5", "42")
    record = only(outer.replace("cold.\n", f"cold.\n{textwrap.indent(QUOTATIONS[quotation], '  ')}"))
    assert replace(record, body="It was cold.") == only(outer)


@pytest.mark.parametrize("caption", ["Waiting for:\n", "$ gh pr view\n"])
def test_pages_that_each_have_a_caption_are_not_quotations(caption):
    assert [record.number for record in read(caption + GH + caption + page("gh", 57)).records] == [42, 57]


def test_a_page_follows_one_that_quotes():
    quoting = COPIED.replace("were slow.", f"were slow.\n{HEADER}It stalled.")
    assert read(quoting + OPEN).records == (only(quoting), only(OPEN))


def test_output_of_gh_at_the_end_of_a_description_is_read_with_a_warning():
    (warning,) = read(OPEN + GH).warnings
    assert "where this one starts is a guess" in warning


@pytest.mark.parametrize("menu", ["Sign in\n", "Pull\nrequests\nSorry, something went wrong.\n"])
def test_a_page_with_a_menu_follows_one_that_is_cut_off(menu):
    second = f"Skip to content\n{menu}{FROM_TITLE}"
    assert read(OPEN + second).records == (only(OPEN), only(second))


def test_an_issue_lends_nothing_to_a_page_that_is_cut_off():
    issue = "Skip to content\nSign in\nSlow #2\nOpen\nomar opened this issue Jan 6, 2026\n"
    reading = read(OPEN + issue + COPIED[COPIED.index("Reviewers") :])
    assert reading.records == (only(OPEN),)
    assert reading.problem.startswith("page 2 of 2: this is an issue")


@pytest.mark.parametrize("layout", ["copied", "html"])
def test_pages_may_each_be_pasted_between_fences(layout):
    reading = read("".join(f"```\n{page(layout, number)}```\n" for number in (42, 57)))
    assert [(record.number, record.author) for record in reading.records] == [(42, "mona42"), (57, "mona57")]


@pytest.mark.parametrize("first", PAGES)
@pytest.mark.parametrize("prompt", ["", "$ gh pr list --json url\n"])
def test_json_may_follow_a_page(first, prompt):
    listed = json.dumps([pull(5, "Warm the plate")], indent=1)
    reading = read(f"{page(first, 42)}{prompt}{listed}\n")
    assert (reading.records, reading.problem) == ((only(page(first, 42)), only(listed)), None)
    assert bool(reading.warnings) == (first == "gh")
