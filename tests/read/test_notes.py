import pytest

from pullbook.model import Key, Note
from tests.read.samples import read

KEY = Key.of("github.com", "octo/app", 42)


def note(front_matter, body=""):
    return read(f"---\n{front_matter}\n---\n{body}", "team/a.note.md")


@pytest.mark.parametrize("reference", ["Octo/App#42  # why", "https://github.com/octo/app/pull/42/files"])
def test_a_note_names_a_pull_request(reference):
    reading = note(f"pr: {reference}\nkind: Breaking\nproject: Tools\nhide: yes", "\nWe need this.\n")
    assert reading.notes == (Note(pr=KEY, kind="breaking", project="Tools", hide=True, body="We need this."),)


def test_a_note_names_a_file_and_gives_it_a_repository():
    reading = note("file: .\\old\\a.txt\nrepo: octo/app")
    assert reading.notes == (Note(file="old/a.txt", corrections={"repo": "octo/app"}),)


@pytest.mark.parametrize(
    ("line", "corrections"),
    [
        ("merged_at: 2026-03-02", {"merged_at": "2026-03-02"}),
        ("merged_at: 2026-03-02 01:00:00+02:00", {"merged_at": "2026-03-01T23:00:00Z"}),
        ("merged_at: Mar 2, 2026", {"merged_at": "2026-03-02"}),
        ("base: 2.10", {"base": "2.10"}),
        ("commit: 0123456", {"commit": "0123456"}),
        ("commits: 3", {"commits": 3}),
        ("labels: [bug, no]", {"labels": ("bug", "no")}),
        ("labels: bug, docs", {"labels": ("bug", "docs")}),
        ("private: false", {"private": False}),
        ("author: null", {"author": None}),
        ("url: https://git.test/a/b/pull/1", {"host": "git.test", "repo": "a/b", "number": 1}),
    ],
)
def test_corrections_are_values_for_a_record(line, corrections):
    assert note(f"pr: octo/app#42\n{line}").notes[0].corrections == corrections


@pytest.mark.parametrize(
    ("front_matter", "cause"),
    [
        ("pr: octo/app#42\nauther: mona", "Did you mean `author`?"),
        ("pr: octo/app#42\nstate: landed", "one of open, draft, merged, closed"),
        ("pr: octo/app#42\nrepo: ../x", "`repo` cannot be `../x`"),
        ("pr: octo/app#42\nmerged_at: 01/02/2026", "Give a date"),
        ("pr: octo/app#42\ntitle: Revert #7", "Put quotes round"),
        ("pr: octo/app#42\ntitle: a: b", "not valid YAML at line 3"),
        ("pr: octo/app#42\npr: octo/app#43", "`pr` twice"),
        ("pr: octo/app#42\nfile: a.txt", "exactly one"),
        ("kind: fix", "exactly one"),
        ("pr: 42", "`owner/name#123`"),
        ("just words", "`key: value`"),
    ],
)
def test_a_faulty_note_is_a_problem(front_matter, cause):
    reading = note(front_matter)
    assert reading.notes == ()
    assert cause in reading.problem


def test_every_fault_is_reported_at_once():
    problem = note("pr: octo/app#42\nkind: big\nhdie: true").problem
    assert "`kind` cannot be `big`" in problem
    assert "`hide`" in problem


def test_a_note_needs_front_matter():
    assert "no front matter" in read("We need this.", "a.note.md").problem


def test_a_file_may_hold_several_notes():
    reading = note("pr: octo/app#42", "One.\n\n---\n\nMore.\n---\nfile: a.txt\nkind: fix\n---\nTwo.\n")
    assert reading.notes == (
        Note(pr=KEY, body="One.\n\n---\n\nMore."),
        Note(file="a.txt", kind="fix", body="Two."),
    )


def test_a_fault_in_a_later_note_is_placed_and_spares_the_first():
    reading = note("pr: octo/app#42", "---\npr: octo/app#43\ntitle: a: b\n---\n")
    assert reading.notes == (Note(pr=KEY),)
    assert reading.problem.startswith("note 2 of 2: this note's front matter is not valid YAML at line 6")


@pytest.mark.parametrize(
    "frame", ["```\n{}\n```", "é\n~~~\n{}\n~~~", "````\n```\n{}\n```\n````", "<pre>\n{}\n</pre>"]
)
def test_an_example_is_not_a_note(frame):
    example = frame.format("---\npr: octo/app#43\nhide: true\n---")
    assert note("pr: octo/app#42", example).notes == (Note(pr=KEY, body=example),)


HIDDEN = Note(pr=Key.of("github.com", "octo/app", 43), hide=True)


@pytest.mark.parametrize(("between", "body"), [("Ours.---\n", "Ours."), ("", None), ("```\n---\n", "```")])
def test_a_note_applies_however_it_is_joined_on(between, body):
    reading = note("pr: octo/app#42", f"{between}pr: octo/app#43\nhide: true\n---")
    assert (reading.notes, reading.problem) == ((Note(pr=KEY, body=body), HIDDEN), None)


def test_a_later_note_that_is_never_closed_is_a_problem_and_still_hides():
    reading = note("pr: octo/app#42", "Ours.\n---\npr: octo/app#43\nhide: true")
    assert reading.notes == (Note(pr=KEY, body="Ours."), HIDDEN)
    assert "note 2 of 2: this note's front matter is never closed" in reading.problem


@pytest.mark.parametrize("body", ["PR: see below\n---\nMore.", "Ours.\n\n---\nPR: octo/app#43"])
def test_text_that_only_resembles_a_key_stays_text(body):
    assert note("pr: octo/app#42", body).notes == (Note(pr=KEY, body=body),)
