"""What people type and paste, in the header's box and on the search page."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from pullbook.search import index
from tests.repositories import GitRepository
from tests.search.support import RESULT, bare_site, made_up_catalog
from tests.sites import starter_look
from tests.support import Site, pull

SEARCH = "changelog/search.html"
SPACED, SOLID, CAMEL = "Replay a ring buffer", "Drop the ringbuffer lock", "Add RingBufferPool"
SNAKE, IN_BODY, RING = "Size ring_buffers lazily", "Trim the queues", "Sound the ring tone"
PHRASE, WORDS, TOO_LONG = "Survive a full heap", "Keep memory out of reach", "Rework the allocator"
DRAFT, CLOSED, ASSERT = "Sketch a planner", "Try another planner", "Check the shard count"
TOOLS, UNPLACED, DIRECT = "Polish the installer", "Teach the probe to wait", "Tune the planner"
COMPOUND = {SPACED, SOLID, CAMEL, SNAKE, IN_BODY}
LOG_LINE = "[rank0]: AssertionError: shard count must be divisible by the number of zebras, got 7"

SPELLINGS = [
    "ring buffer",
    "ringbuffer",
    "RingBuffer",
    "ring_buffer",
    "RING-BUFFER",
    "ring buffers",
    "ringbuffers",
]
SYNTAX = {
    '"out of memory"': {PHRASE},
    "out of memory": {PHRASE, WORDS, TOO_LONG},
    "“Out-of-Memory” heap": {PHRASE},
    'memory -"out of memory"': {WORDS, TOO_LONG},
    '"ring buffer"': {SPACED, SOLID, CAMEL},
    '"ringbuffer"': {SOLID},
    "ring -buffer": {SOLID, RING},
    "ring NOT ringbuffer": {RING},
    "ring AND lock": {SOLID},
    "planner is:merged": {DIRECT},
    "planner is:open": {DRAFT},
    "planner is:closed": {CLOSED, DIRECT},
    "planner is:pr": {DRAFT, CLOSED},
    "planner is:closed is:unmerged": {CLOSED},
    "planner -is:pr": {DIRECT},
    "label:bug": {SPACED, PHRASE},
    "ring -label:bug -pool": {SOLID, SNAKE, IN_BODY, RING},
    'label:"good first issue"': {RING},
    "author:grace repo:flux-engine": {SOLID},
    "ring -author:grace -buffer": {RING},
    "heap OR tone": {PHRASE, RING},
    "ring lock OR tone": {SOLID, RING},
    'author:grace OR "out of memory"': {SOLID, PHRASE},
    "(ring tone) OR heap": {RING, PHRASE},
    '(label:"good first issue" OR author:grace) ring': {RING, SOLID},
    "ring -(lock OR buffer)": {RING},
    "author:grace AND repo:flux-engine": {SOLID},
    "queues:trim": {IN_BODY},
}
REFERENCES = [
    "flux#7",
    "FluxEngine#7",
    "acme/flux-engine/pull/7",
    "flux-engine/pull/7/files",
    "https://github.com/acme/flux-engine/issues/7#issuecomment-1",
    "<https://github.com/acme/flux-engine/pull/7>",
    "[[io] Other words](https://github.com/acme/flux-engine/pull/7)",
    "Use kind:docs OR not by ada · Pull Request #7 · acme/flux-engine",
    "Other words by ada · Pull Request #7 · acme/flux-engine · GitHub",
]
NUMBERS_ALONE = ["/issues/12", "/pull/12", "PR#12", "pull request 12"]


def _saved():
    def flux(number, title, **fields):
        return pull(number, title, "acme/flux-engine", **fields)

    bug = [{"name": "bug"}]
    return [
        flux(1, SPACED, labels=bug),
        flux(2, SOLID, author={"login": "grace"}),
        flux(3, CAMEL),
        flux(4, SNAKE),
        flux(5, IN_BODY, body="Both ring buffers shrink."),
        flux(6, RING, labels=[{"name": "good first issue"}]),
        flux(7, PHRASE, body="It no longer runs out of memory.", labels=bug),
        flux(8, WORDS),
        flux(9, TOO_LONG, body="Memory comes out of a pool. " + "Little more is said. " * 1000),
        flux(10, DRAFT, state="OPEN", isDraft=True, createdAt="2026-03-01T09:00:00Z"),
        flux(11, CLOSED, state="CLOSED", closedAt="2026-03-01T09:00:00Z"),
        flux(12, ASSERT, body="The shard count must be divisible by the number of workers."),
        pull(7, TOOLS, "acme/tools"),
    ]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("forgiving"))
    GitRepository(site.root / "tools.git").commit(DIRECT)
    site.configure({"history": [{"repo": "acme/tools", "git": "tools.git"}]}, **starter_look())
    site.seed(*_saved())
    site.write(
        "seeds/probe.txt", f"{UNPLACED} #41\nMerged\nada merged 2 commits into main from probe\nJan 2, 2026\n"
    )
    site.run("build")
    return site


class Box:
    """Either place to search in."""

    def __init__(self, page, is_header):
        self.page = page
        self.input = page.get_by_role("combobox" if is_header else "searchbox")
        self.area = page.locator(".pb-find" if is_header else "#pullbook-search")
        self.notices = self.area.locator(".pb-notices")
        self.results = self.area.locator(RESULT)
        self.titles = self.area.locator(f"{RESULT} .pb-result__title" if is_header else RESULT)
        self.offered = self.area.locator(":is(.pb-result, .pb-find__option):has(.pb-result__caveat)")

    def finds(self, typed):
        """The titles found. A search for nonsense goes first, so that no old list passes for the new one."""
        self.input.fill("qqq")
        expect(self.notices).to_contain_text("qqq")
        self.input.fill(typed)
        expect(self.notices).not_to_contain_text("qqq")
        return set(self.titles.all_inner_texts())


@pytest.fixture(params=["header", "page"])
def box(request, visit, site):
    is_header = request.param == "header"
    return Box(visit(site.root / "site", "index.html" if is_header else SEARCH), is_header)


def test_every_spelling_of_a_compound_finds_the_same_entries(box):
    assert {typed: box.finds(typed) for typed in SPELLINGS} == dict.fromkeys(SPELLINGS, COMPOUND)

    box.finds("ringbuffer")
    expect(box.titles.first).to_have_text(SOLID)
    expect(box.notices).to_contain_text("2 results have “ringbuffer” as separate words, “ring buffer”")
    box.finds("ring buffer")
    expect(box.results.filter(has_text=SOLID).locator("mark")).to_have_text("ringbuffer")


def test_familiar_syntax_works(box):
    assert {typed: box.finds(typed) for typed in SYNTAX} == SYNTAX


def test_the_page_says_how_it_read_a_query(box):
    said = {
        "milestone:ring": "milestone:ring is not a filter here, so it was searched as words.",
        "is:locked": "is:locked is not a filter here",
        "is:issue": "no issues",
        "is:closed": "includes what was merged",
        "ring -tone": "Entries that match tone are left out.",
        "ring -label:bgu": "Nothing is left out for label:bgu",
        "ring -ring": "the rest of the search rules them out",
        "(ring tone) OR heap": "An entry needs only one of “(ring tone)” and “heap”.",
        '"out of memory"': "1 entry with the words of “out of memory” is too long to check in full",
    }
    for typed, words in said.items():
        box.finds(typed)
        expect(box.notices, typed).to_contain_text(words)


def test_words_that_are_not_the_phrase_are_never_a_result(box):
    assert box.finds('"reach of memory"') == set()

    expect(box.notices).to_contain_text("The phrase “reach of memory” was not found.")
    expect(box.offered).to_have_text([re.compile(f"{WORDS}.*was not seen to have the phrase")])
    box.area.get_by_text("search without quotes").click()
    expect(box.page.locator(f"#pullbook-search {RESULT}")).to_have_text([WORDS])


def test_a_misspelt_word_is_named_and_its_spelling_is_a_link(box):
    assert box.finds("memory alocator") == set()
    expect(box.notices).to_contain_text("No entry has “alocator”.")
    expect(box.offered.first).to_contain_text("Lacks “alocator”.")

    box.area.get_by_text("memory allocator").click()

    expect(box.page.locator(f"#pullbook-search {RESULT}")).to_have_text([TOO_LONG])


def test_a_result_names_its_repository_where_the_project_does_not(visit, tmp_path):
    site = Site(tmp_path)
    site.configure({"projects": [{"name": "Flux", "repos": ["acme/*"]}]}, **starter_look())
    site.seed(pull(1, RING, "acme/flux"), pull(2, TOOLS, "acme/tools"))
    site.run("build")

    facts = visit(site.root / "site", SEARCH).locator(".pb-result__facts")

    expect(facts).to_contain_text(["Flux: tools #2", "Flux #1"])


def test_the_repositories_with_most_unread_files_are_named_first(visit, tmp_path):
    site = Site(tmp_path)
    site.configure({}, **starter_look())
    repos = ["acme/a", "acme/b", "acme/c", "acme/most", "acme/most", "acme/x", "acme/y", "acme/z"]
    site.seed(*(pull(number, f"Tune part {number}", repo) for number, repo in enumerate(repos, 1)))
    site.run("build")

    page = visit(site.root / "site", f"{SEARCH}?path=src")

    expect(page.locator(".pb-notice")).to_contain_text("The files of 8 entries of acme/most, ")


def test_each_side_of_an_or_gets_its_own_spelling(box):
    assert box.finds("alocator OR plannner") == set()
    expect(box.notices).to_contain_text("No entry has “alocator” or “plannner”.")
    expect(box.area).to_contain_text("Did you mean allocator OR planner?")


def test_a_pasted_log_line_gets_the_closest_entries_and_what_they_lack(box):
    assert box.finds(LOG_LINE) == set()

    expect(box.offered.first).to_contain_text(ASSERT)
    expect(box.offered.first).to_contain_text("Lacks “zebras” and “got”.")
    expect(box.area).to_contain_text("Closest matches, by 10 of the 12 words")


def test_references_are_read_as_people_paste_them(box):
    assert {typed: box.finds(typed) for typed in REFERENCES} == {typed: {PHRASE} for typed in REFERENCES}
    assert [box.finds(typed) for typed in NUMBERS_ALONE] == [{ASSERT}] * len(NUMBERS_ALONE)
    assert box.finds("acme#7") == {PHRASE, TOOLS}
    assert box.finds("acme/flux#7") == set()


def test_an_entry_with_no_known_repository_is_only_offered(box):
    assert box.finds("https://github.com/acme/probes/pull/41") == set()
    expect(box.offered).to_have_text([re.compile(f"{UNPLACED}.*its repository is not known")])

    box.input.press("Enter")

    expect(box.page.locator("h1")).not_to_contain_text(UNPLACED)


def test_show_takes_the_same_references(site):
    def shown(typed):
        return json.loads(site.run("show", typed, "--format", "json").stdout)["title"]

    assert {shown(typed) for typed in REFERENCES} == {PHRASE}
    assert {shown(typed) for typed in NUMBERS_ALONE} == {ASSERT}
    assert "several entries" in site.run("show", "acme#7", exit_code=2).stderr
    assert "It may be" not in site.run("show", "acme/flux#7", exit_code=1).stderr
    assert f'It may be #41, "{UNPLACED}"' in site.run("show", "acme/probes#41", exit_code=1).stderr


def test_a_spelling_keeps_the_filters_in_the_address(visit, site):
    page = visit(site.root / "site", f"{SEARCH}?q=plannre&state=closed")

    page.get_by_role("link", name="planner").click()

    expect(page.locator(RESULT)).to_have_text([CLOSED])


def test_a_phrase_is_checked_in_steps_and_the_page_says_what_is_left(visit, tmp_path, monkeypatch):
    def reworded(entry):
        body = "A tall ship." if entry.facts.number % 2 else "The ship is tall."
        return replace(entry, facts=replace(entry.facts, body=body))

    catalog = made_up_catalog(120)
    catalog = replace(catalog, entries={key: reworded(entry) for key, entry in catalog.entries.items()})
    monkeypatch.setattr(index, "_ENTRY_ROWS", index._ENTRY_ROWS._replace(block=1))
    page = visit(bare_site(tmp_path, catalog), 'index.html?q="tall ship"')
    expect(page.locator(".pb-total")).to_have_text("50 entries")
    expect(page.locator(".pb-notices")).to_contain_text(
        "20 entries with the words of “tall ship” have not been"
    )

    page.get_by_role("button", name="Check more").click()

    expect(page.locator(".pb-total")).to_have_text("60 entries")
    expect(page.locator(".pb-notices")).to_be_empty()


def test_a_large_site_looks_up_five_words_of_a_long_text_until_it_is_asked(visit, tmp_path):
    text = "expected gradient buffers matching tensors on it"

    def reworded(entry):
        body = text if entry.facts.number == 1 else text.removesuffix(" on it")
        return replace(entry, facts=replace(entry.facts, body=body))

    catalog = made_up_catalog(3)
    catalog = replace(catalog, entries={key: reworded(entry) for key, entry in catalog.entries.items()})
    script = bare_site(tmp_path, catalog) / "assets/views/search.js"
    script.write_text(script.read_text("utf-8").replace("LARGE_SITE = 30_000", "LARGE_SITE = 2"), "utf-8")
    page = visit(tmp_path, f"index.html?q={text}")
    expect(page.locator(".pb-total")).to_have_text("3 entries")
    expect(page.locator(".pb-notices")).to_contain_text(
        "“tensors”. They have not been checked for 2 other words."
    )

    page.get_by_role("button", name="Check more").click()

    expect(page.locator(".pb-total")).to_have_text("1 entry")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_notices_and_near_misses_fit_a_phone_and_pass_axe(visit, site, axe, scheme):
    page = visit(site.root / "site", SEARCH, color_scheme=scheme, viewport={"width": 360, "height": 700})
    for is_header in (False, True):
        box = Box(page, is_header)
        box.finds("memory alocator -tone foo:bar")
        expect(box.offered.first).to_be_visible()

        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert axe(page) == []
