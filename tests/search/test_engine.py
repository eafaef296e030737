"""The engine's answers, against those of a scan of every entry."""

import random
from collections import Counter
from functools import cache

import pytest

from pullbook.model import KINDS, STATES
from pullbook.search import dictionary, index
from pullbook.search.words import terms
from tests.search.support import bare_site, made_up_catalog, made_up_word

CATALOG = made_up_catalog(700)
ASK = """queries => Promise.all(queries.map(async typed => {
    const found = await pullbook.engine.search(pullbook.query.parse(typed));
    const counts = [...await found.counts("component")].filter(([, { count }]) => count);
    return [
        (await pullbook.store.rows(found.numbers(0, found.size))).map(row => row.number).join(" "),
        Object.fromEntries(counts.map(([value, { count }]) => [value, count])),
    ];
}))"""
FILTERS = {
    "kind": (KINDS, lambda entry, value: entry.verdict.kind == value),
    "state": (STATES, lambda entry, value: entry.status == value),
    "project": (["app", "lib"], lambda entry, value: entry.project.slug == value),
    "author": (["ada", "grace"], lambda entry, value: (entry.facts.author or "").lower() == value),
    "component": (["io", "net"], lambda entry, value: value in entry.components),
    "since": (["2025-03-09", "2025-06"], lambda entry, value: entry.facts.date >= value),
    "until": (["2025-07-01"], lambda entry, value: entry.facts.date <= value),
}


@pytest.fixture(scope="module")
def finely_cut(tmp_path_factory):
    """Limits so low that 700 entries take every path that 100,000 would."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index, "MOST_DOCUMENTS", 384)
        patch.setattr(dictionary, "SHARD_BYTES", 2_500)
        patch.setattr(dictionary, "BROAD_PREFIX_BYTES", 3_000)
        folder = bare_site(tmp_path_factory.mktemp("finely-cut"), CATALOG)
    assert len(list(folder.glob("assets/index/*/prefix-1.js"))) >= 2
    return folder


@cache
def terms_of(key):
    entry = CATALOG.entries[key]
    facts = entry.facts
    details = [facts.body, facts.repo, facts.author or "", entry.project.name, *entry.components]
    return terms(facts.title), terms(" ".join(details))


@cache
def grade(key, word, is_whole=False):
    """Whether the word is found, starts a word of the title, and is a word of the title."""
    title, rest = terms_of(key)
    fits = word.__eq__ if is_whole else lambda term: term.startswith(word)
    return any(map(fits, title | rest)), any(map(fits, title)), word in title


def grades(key, words):
    """The grade of each of up to two words, which may also be written as one. A short first one is whole."""
    if len(words) < 2:
        return [grade(key, word) for word in words]
    each = [grade(key, words[0], len(words[0]) <= 2), grade(key, words[1])]
    return [tuple(map(max, own, grade(key, "".join(words)))) for own in each]


def scan(words, filters):
    def passes(entry, names):
        return all(any(FILTERS[name][1](entry, value) for value in filters[name]) for name in names)

    def rank(entry):
        return [-sum(each[place] for each in grades(entry.key, words)) for place in (1, 2)]

    matching = [entry for key, entry in CATALOG.entries.items() if all(g[0] for g in grades(key, words))]
    results = sorted((entry for entry in matching if passes(entry, filters)), key=rank)
    counted = (entry for entry in matching if passes(entry, filters.keys() - {"component"}))
    counts = Counter(component for entry in counted for component in entry.components)
    return [" ".join(str(entry.facts.number) for entry in results), counts]


def made_up_query(chance):
    # No word is long enough to be a compound. test_queries.py has those.
    words = [min(terms(made_up_word(chance)))[: chance.randint(1, 4)] for _ in range(chance.randint(0, 2))]
    names = chance.sample(sorted(FILTERS), chance.randint(0, 2))
    filters = {
        n: chance.sample(FILTERS[n][0], 1 if n in ("since", "until") else chance.randint(1, 2)) for n in names
    }
    return [word for word in words if word.isascii() or len(word) == 1], filters


def test_results_order_and_counts_equal_a_scan_of_every_entry(visit, finely_cut):
    chance = random.Random(7)
    queries = [made_up_query(chance) for _ in range(150)]
    typed = [
        " ".join([*words, *(f"{n}:{v}" for n in filters for v in filters[n])]) for words, filters in queries
    ]
    page = visit(finely_cut)
    page.get_by_text("700 entries").wait_for()

    answers = page.evaluate(ASK, typed)

    assert sum(bool(numbers) for numbers, _ in answers) > 100
    for text, query, answer in zip(typed, queries, answers, strict=True):
        assert answer == scan(*query), text


def test_a_one_letter_prefix_loads_at_most_two_files_of_each_segment(visit, finely_cut):
    page = visit(finely_cut)
    page.get_by_text("700 entries").wait_for()
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))

    page.evaluate("pullbook.engine.search(pullbook.query.parse('c')).then(() => null)")

    assert max(Counter(url.rpartition("/")[0] for url in loaded).values()) <= 2


def test_only_a_number_that_stands_alone_is_a_reference(visit, finely_cut):
    page = visit(finely_cut)
    page.get_by_text("700 entries").wait_for()
    numbers = "typed => pullbook.query.parse(typed).clauses.map(clause => clause.number).filter(Boolean)"

    assert page.evaluate(numbers, "c++17 python-3 v2.10 (41) #42 43, app#44") == ["41", "42", "43", "44"]


def test_search_outlives_a_heading_that_has_the_namespace_for_its_id(visit, tmp_path):
    front = bare_site(tmp_path, made_up_catalog(3)) / "index.html"
    front.write_text(front.read_text().replace("<div", '<h1 id="pullbook">Pullbook</h1><div'))
    page = visit(tmp_path)
    page.get_by_text("3 entries").wait_for()

    page.evaluate("document.querySelector('h1').remove()")  # as instant navigation does
    page.get_by_role("searchbox").fill("#2")

    page.get_by_text("1 entry").wait_for()
    assert page.locator(".pb-result").count() == 1
