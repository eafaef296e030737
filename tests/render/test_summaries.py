"""A template's text, a tool's text and a squash's bullets never stand for what a change is."""

import feedparser
import pytest
from playwright.sync_api import expect

from pullbook.render.description import describe, plain_text
from tests import sites
from tests.repositories import GitRepository
from tests.support import Site, pull, record

NOTICE = "Every patch needs a ticket before a maintainer looks at it."
QUESTION = "**Will people who upgrade notice anything?**"
TITLES = ["Mend a leak", "Faster start-up", "Support nested tables", "Quieter logs"]
REAL = "Reads stalled whenever two workers shared one file."


def filled(number, own="", **fields):
    return pull(number, TITLES[number - 1], body=f"{NOTICE}\n\n{own}", **fields)


def summaries(site):
    """What the published feed says of each number, after its kind and place."""
    site.run("generate")
    items = feedparser.parse(site.read("docs/changelog/feed.xml")).entries
    return {int(item.id.rpartition(":")[2]): item.summary.partition(". ")[2] for item in items}


def test_a_line_that_three_unrelated_descriptions_share_is_no_summary(site):
    site.seed(filled(1, REAL), filled(2))
    assert summaries(site) == {1: NOTICE, 2: NOTICE}
    site.seed(filled(1, REAL), filled(2), filled(3))
    assert summaries(site) == {1: REAL, 2: "", 3: ""}


def test_another_repositorys_descriptions_prove_nothing(site):
    site.seed(filled(1), filled(2), filled(3, repo="octo/lib"))
    assert set(summaries(site).values()) == {NOTICE}


@pytest.mark.parametrize(
    "copies",
    [
        [("[stable] Share files between workers", ""), ("(again) Share files between workers", "")],
        [("Pick #1 for the release", ""), ("Second try at #1", "")],
        [("For the old line", "Backport of #1."), ("Once more", "Relands #1.")],
    ],
)
def test_copies_repeat_a_real_description(site, copies):
    again = (pull(n, title, body=f"{REAL}\n\n{more}") for n, (title, more) in enumerate(copies, 2))
    site.seed(pull(1, "Share files between workers", body=REAL), *again)
    assert summaries(site) == {1: REAL, 2: REAL, 3: REAL}


def test_a_line_that_names_another_change_is_a_fact_however_often_it_recurs(site):
    line = "This is one step of the plan in #90."
    site.seed(*(pull(n, title, body=line) for n, title in enumerate(TITLES, 1)))
    assert set(summaries(site).values()) == {line}


def test_a_long_history_needs_more_repeats_and_leaves_the_saved_pages_alone(site):
    site.configure({"history": [{"repo": "octo/app", "git": "app.git", "contents": False}]})
    app = GitRepository(site.root / "app.git")
    for number in range(100, 300):
        app.commit(f"Tune step{number} (#{number})\n\nIt was slow.", at="2026-01-01T10:00:00+00:00")
    for number, title in enumerate(TITLES[:3], 11):
        app.commit(f"{title} (#{number})\n\n{REAL}", at="2026-03-01T10:00:00+00:00")
    site.seed(filled(1), filled(2), filled(3))
    found = summaries(site)
    assert [found[number] for number in (1, 2, 3, 11, 12, 13)] == [""] * 3 + [REAL] * 3


def test_a_new_template_rewrites_only_its_pages_and_as_a_cold_build_would(site, tmp_path):
    pulls = [filled(1, REAL), filled(2), pull(9, "Unrelated", body="Nothing here comes from a form.")]
    site.seed(*pulls)
    site.run("build")
    other = site.root / "docs/changelog/octo-app/9-octo.app.md"
    written = other.stat().st_mtime_ns
    cold = Site(tmp_path / "cold")
    for each, order in ((site, 1), (cold, -1)):
        each.seed(*[*pulls, filled(3)][::order])
        each.run("build")
    assert other.stat().st_mtime_ns == written
    assert sites.tree(site.root / "docs") == sites.tree(cold.root / "docs")
    page = "site/changelog/octo-app/1-octo.app.html"
    assert site.read(page) == cold.read(page)
    assert sites.texts(site.root / page, ".pb-prose") == [REAL]


def test_an_answered_question_stays_with_its_answer():
    described = describe(record(body=f"{QUESTION}\n{REAL}\n\n{NOTICE}"), (NOTICE, QUESTION))
    assert plain_text(described.prose) == f"{QUESTION.strip('*')} {REAL}"
    assert described.summary == REAL
    assert describe(record(body=f"{QUESTION}\n\n{NOTICE}"), (NOTICE, QUESTION)).prose is None


def test_a_recurring_line_stays_in_code_and_in_the_middle_of_a_sentence():
    start = "The reader gave up when a worker was slow to answer, and so it said that"
    for body in (f"```\n{NOTICE}\n```", f"Log:\n\n    {NOTICE}", f"{start}\n{NOTICE}"):
        assert NOTICE in describe(record(body=body), (NOTICE,)).prose


def test_a_recurring_line_takes_the_rest_of_its_wrapped_sentence():
    line = "This series was sent with a tool, and is easiest to read in order on the"
    described = describe(record(body=f"{line}\nreview board under the name leak-4.\n{REAL}"), (line,))
    assert plain_text(described.prose) == described.summary == REAL


@pytest.mark.parametrize(
    "header",
    [
        "Stack from [ghstack](https://example.com/someone/ghstack/tree/0.99.0)\n(oldest at bottom):\n",
        "Stack from [ghstack](https://example.com/someone/ghstack) (oldest at\nbottom):\n\n",
    ],
)
def test_a_wrapped_stack_is_folded_whole(header):
    described = describe(record(origin="history", body=f"{header}* #4\n* #3\n* __->__ #2\n\n{REAL}"), ())
    assert plain_text(described.prose) == described.summary == REAL


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        (f"# What is it for?\n<!-- Say. -->\n## Tickets\n- {NOTICE}", None),
        (f"## Description\n\n## House rules\n{NOTICE}\n## Changes\n- {REAL}", REAL),
        ("As the title says.\n## How the change was tested\nRan the suite on two machines.", None),
        (f"## Beschreibung\n{REAL}", REAL),
        ("## Why\nReads [stalled][1] on every shared file.\n## Links\n[1]: https://example.com",
         "Reads stalled on every shared file."),
    ],
)  # fmt: skip
def test_a_lone_description_is_summarised_only_where_it_introduces_the_change(body, summary):
    assert describe(record(body=body), ()).summary == summary


@pytest.mark.parametrize(
    "body",
    [
        "* First pass at the new reader\n\nStill rough.\n\n* Lint",
        "Squashed commit of the following:\n\nFirst pass at the new reader",
        "This is a combination of 2 commits.\n\nFirst pass at the new reader",
        "Changes to be committed:\n  modified: reader.c",
    ],
)
@pytest.mark.parametrize("origin", ["history", "text"])  # a saved page with no description takes the commit's
def test_what_git_wrote_is_no_summary(origin, body):
    assert describe(record(origin=origin, body=body), ()).summary is None


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("template"))
    site.seed(filled(1, REAL), filled(2), filled(3), pull(4, TITLES[3], body="* First pass at it\n\n* Lint"))
    site.run("build", "--strict")
    return site.root / "site"


@pytest.mark.parametrize("path", ["index.html", "changelog/octo-app/index.html", "changelog/search.html"])
def test_lists_and_results_show_only_what_an_author_wrote(visit, built, path):
    content = visit(built, path).locator("article")
    for shown in (*TITLES, REAL):
        expect(content).to_contain_text(shown)
    for hidden in (NOTICE, "First pass"):
        expect(content).not_to_contain_text(hidden)


def test_the_template_is_one_click_away_on_the_entrys_page(visit, built):
    page = visit(built, "changelog/octo-app/1-octo.app.html")
    expect(page.get_by_text(REAL)).to_be_visible()
    expect(page.get_by_text(NOTICE)).to_be_hidden()
    page.get_by_text("Template text and checklists").click()
    expect(page.get_by_text(NOTICE)).to_be_visible()
