"""Lists of a browser's tabs."""

import json

import pytest

from tests.read.samples import COPIED, only, read

TABS = [
    ("[io] Add a cache by ada · Pull Request #7 · octo/app", "https://github.com/octo/app/pull/7"),
    ("Fix a, b | c by bob · Pull Request #8 · octo/app · GitHub", "https://github.com/octo/app/pull/8/files"),
    ("Warm it by cy · Pull Request #7 · acme/oven", "https://git.example.com/acme/oven/pull/7"),
]
FACTS = [("octo/app", 7, "[io] Add a cache", "ada"), ("octo/app", 8, "Fix a, b | c", "bob")]
FACTS += [("acme/oven", 7, "Warm it", "cy")]
SHAPES = [
    "{title}\n{url}\n\n",
    "{title}\r\n{url}\r\n",
    "{url}\n{title}\n\n",
    "{url}\n{title}\n",
    "[{title}]({url})\n",
    "- [ ] [{title}]({url})\n",
    "1. {title}\n   {url}\n",
    "{title} - {url}\n",
    "{title}: {url}\n",
    "{title}\t{url}\n",
    "* {title} ({url})\n",
    "{title} <{url}>\n",
    "{url} | {title}\n",
    "{url} {title}\n",
    "| {title} | {url} |\n",
    '"{title}","{url}"\n',
    '"{url}","{title}"\n',
    "Title: {title}\nURL: {url}\n\n",
    "{title}\n",
    "Open\n{title}\n{url}\n",
    '<a href="{url}">{title}</a><br>\n',
]


def listed(tabs, shape=SHAPES[0]):
    return "".join(shape.format(title=title, url=url) for title, url in tabs)


def facts(records):
    return [(record.repo, record.number, record.title, record.author) for record in records]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_tab_is_a_pull_request(shape):
    reading = read(listed(TABS, shape))
    assert (facts(reading.records), reading.problem) == (FACTS, None)
    assert reading.records[-1].host == ("git.example.com" if "{url}" in shape else "github.com")
    assert {record.state for record in reading.records} == {None}
    (warning,) = reading.warnings
    assert "pullbook sync" in warning


def test_tabs_exported_as_json_have_the_pull_requests_own_titles():
    reading = read(json.dumps([{"title": title, "url": url} for title, url in TABS]))
    assert [record.title for record in reading.records] == [title for _, _, title, _ in FACTS]


def test_the_words_of_a_title_do_not_make_a_list_a_page():
    titles = ["Skip to content link", "Merged 2 commits into one"]
    tabs = [(f"{title} by ada · Pull Request #{n} · octo/app", "") for n, title in enumerate(titles, 1)]
    assert [(record.title, record.state) for record in read(listed(tabs)).records] == [
        (t, None) for t in titles
    ]


def test_every_tab_that_gives_nothing_is_named():
    issue = ("Slow · Issue #2 · octo/app", "https://github.com/octo/app/issues/2")
    reading = read(listed([issue, TABS[0], ("Loading", "https://github.com/octo/app/pull/9"), TABS[0]]))
    assert facts(reading.records) == FACTS[:1]
    assert "`pullbook add https://github.com/octo/app/pull/9`" in reading.problem
    assert issue[1] in reading.warnings[-1]


def test_an_address_is_not_taken_for_that_of_another_tab_s_title():
    reading = read(f"{TABS[0][0]}\n{TABS[1][1]}\n")
    assert facts(reading.records) == FACTS[:1]
    assert "pullbook add https://github.com/octo/app/pull/8" in reading.problem


def test_titles_that_share_a_line_are_refused():
    reading = read(f"{TABS[0][0]}\n{TABS[1][0]}, {TABS[2][0]}\n")
    assert facts(reading.records) == FACTS[:1]
    assert "acme/oven. Put each on a line of its own" in reading.problem


def test_a_list_with_no_window_title_is_refused_with_every_address():
    urls = [f"https://github.com/octo/app/pull/{number}" for number in range(1, 12)]
    assert f"`pullbook add {' '.join(urls)}`" in read(listed(("Mend it", url) for url in urls)).problem


@pytest.mark.parametrize("layout", ["{tabs}{page}", "{page}\n{tabs}"])
@pytest.mark.parametrize("shape", SHAPES[:4])
def test_tabs_may_be_listed_beside_a_page(layout, shape):
    tabs = listed([TABS[0], ("News", "https://example.com/"), *TABS[1:]], shape)
    page, *others = read(layout.format(tabs=tabs, page=COPIED)).records
    assert (page, facts(others)) == (only(COPIED), FACTS)


@pytest.mark.parametrize("page", [COPIED, COPIED.partition("@mona mona added")[0]])
def test_tabs_in_a_description_are_only_its_text(page):
    assert TABS[1][0] in only(page.replace("were slow.", f"were slow.\n{listed(TABS)}")).body
