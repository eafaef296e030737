"""What must hold for any input. The examples are derived from the tests' names, so every run is the same."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pullbook.text import clean_line, clean_text
from tests.read.samples import FACTS, TEXTS, html_page, only, read
from tests.read.test_payloads import GRAPHQL, REST
from tests.support import pull

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

PAGES = {**TEXTS, "html": html_page()}
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
TIME = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")
any_text = st.text(st.characters(exclude_categories=[]) | st.sampled_from("\x1b[0m\r\n\t\xa0\ud800"))
words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)
controls = st.sampled_from(["", "\x00", "\x07", "\x7f", "\x1b[31m", "\u202e", "\ud800"])
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["login", "name", "nodes", "repo", "ref", "url", "type"]), inner)
    ),
    max_leaves=6,
)
page_lines = st.sampled_from(sorted({line for page in PAGES.values() for line in page.split("\n")}))


def assert_sound(reading):
    assert reading.records or reading.problem or reading.notes
    for record in reading.records:
        assert record.number > 0
        assert re.fullmatch(r"[a-z0-9.:-]+", record.host)
        assert record.repo is None or re.fullmatch(r"[\w-]+/[\w.-]+", record.repo)
        assert record.body is None or (record.body.strip() and not CONTROL.search(record.body))
        for line in (record.title, record.base, record.head, record.author, *(record.labels or ())):
            assert line is None or (re.fullmatch(r"\S([^\n\t]*\S)?", line) and not CONTROL.search(line))
        for time in (record.created_at, record.updated_at, record.merged_at, record.closed_at):
            assert time is None or TIME.fullmatch(time)


@seeded
@given(st.sampled_from([b"", b"\x1f\x8b", b"\xff\xfe", b'{"a', b"<html>"]), st.binary())
def test_any_bytes_give_records_or_a_problem(start, data):
    assert_sound(read(start + data))


@settings(seeded, max_examples=400)
@given(
    st.sampled_from(sorted(PAGES)),
    st.lists(st.tuples(st.integers(0, 80), st.integers(0, 3), page_lines | any_text)),
)
def test_a_mangled_page_gives_clean_records_or_a_problem(layout, edits):
    lines = PAGES[layout].split("\n")
    for start, length, line in edits:
        lines[start : start + length] = [line]
    assert_sound(read("\n".join(lines).encode(errors="replace")))


@settings(seeded, max_examples=300)
@given(
    st.sampled_from([REST, GRAPHQL]),
    st.dictionaries(st.sampled_from(sorted({*REST, *GRAPHQL, "pull_request"})), any_json),
)
def test_wrongly_typed_json_gives_clean_records_or_a_problem(payload, changes):
    assert_sound(read([payload | changes]))


@seeded
@given(st.sampled_from(["title", "labels", "merged_at", "number", "hide", "x"]), any_text)
def test_any_note_gives_a_note_or_a_problem(key, value):
    assert_sound(read(f"---\npr: a/b#1\n{key}: {value}\n---\n".encode(errors="replace"), "a.note.md"))


@seeded
@given(st.lists(st.tuples(words, controls), min_size=1))
def test_a_title_in_json_loses_nothing_but_controls(pieces):
    title = " ".join(word + control for word, control in pieces)
    assert only(pull(1, title)).title == " ".join(word for word, _ in pieces)


@seeded
@given(any_text)
def test_cleaning_leaves_no_controls_and_is_done_in_one_pass(text):
    assert not CONTROL.search(clean_text(text))
    assert not re.search(r"[\n\t]", clean_line(text))
    assert clean_text(clean_text(text)) == clean_text(text)


@pytest.mark.parametrize("layout", PAGES)
def test_a_page_cut_anywhere_loses_facts_but_never_changes_them(layout):
    page = PAGES[layout]
    whole = only(page)
    for length in range(len(page)):
        if page[:length].endswith("on Mar 1, 2026"):
            continue  # the local day, which is all that some whole pages print
        for record in read(page[:length]).records:
            for name in FACTS.keys() - {"body"}:
                value, true = getattr(record, name), getattr(whole, name)
                assert value in (None, true), (name, page[:length][-60:])


@pytest.mark.parametrize("unit", ["a", "[", "![a](/(", "#1 ", "a added the ", "a/", " ", "\x1b[", "Labels\n"])
def test_a_long_repetitive_line_is_read_through(unit):
    filler = unit * (300_000 // len(unit))
    assert only(TEXTS["clipped"].replace("| Searches were slow. |", filler + "\n")).commit == "1a2b3c4"
