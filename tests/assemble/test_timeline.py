import pytest

from pullbook.assemble.timeline import ChangeMention, ReleaseMention, timeline_of
from pullbook.model import Key
from tests.assemble.entries import catalog_of, entry_of
from tests.history.support import history_of
from tests.repositories import GitRepository
from tests.support import record

TITLE = "Share one buffer between streams"


@pytest.fixture
def repo(tmp_path):
    repository = GitRepository(tmp_path / "app.git")
    repository.commit("Start")
    return repository


def story(catalog, number):
    return ["  " * step.depth + step.text for step in timeline_of(entry_of(catalog, number), catalog)]


def test_a_closed_pull_request_is_followed_to_the_release_that_has_its_work(repo):
    repo.branch("dev")
    landed = repo.commit(f"[Dev] {TITLE} (#2)\n\nDepends on octo/lib#5", "dev")
    revert = repo.revert(landed, "dev")
    repo.commit(f"[Dev] {TITLE} (#4)", "dev")
    repo.commit(f"[Main] {TITLE} (#3)")
    repo.tag("v0.16.0")
    catalog = catalog_of(
        record(title=f"[Dev] {TITLE}", state="closed", base="dev", author="ada", created_at="2026-01-01"),
        histories=[history_of(repo.path, branches=["main", "dev"])],
    )
    assert story(catalog, 1) == [
        "Opened by ada.",
        "Closed without merging.",
        "Probably superseded by #2.",
        f"  #2 landed on dev as commit {landed[:7]}.",
        f"  #2 was reverted on dev by commit {revert[:7]}.",
        "  #2 probably landed again as #4.",
        "    #4 is on dev, and in no release itself, as of 5 Jan 2026.",
        "  The same work probably reached main as #3.",
        "    #3 was first released in v0.16.0.",
    ]
    steps = timeline_of(entry_of(catalog, 1), catalog)
    assert [step.probable for step in steps] == ["probably" in step.text.lower() for step in steps]
    assert all(step.evidence for step in steps if step.probable)
    assert ReleaseMention("v0.16.0", catalog.repositories[0]) in steps[-1].parts


def test_picks_reverts_and_the_first_release_of_each_line_are_told_once_and_in_order(repo):
    repo.branch("old")
    landed = repo.commit("Add a cache (#1)")
    repo.commit("Backport #1 (#2)", "old")
    repo.tag("v1.0.1", "old")
    repo.tag("v1.0.2", "old")
    repo.revert(repo.revert(landed, number=3), number=4)
    repo.tag("v1.1.0")
    assert story(catalog_of(histories=[history_of(repo.path)]), 1) == [
        f"Landed on main as commit {landed[:7]}.",
        "Cherry-picked on the branch of v1.0.1 by #2.",
        "First released in v1.0.1.",
        "Reverted on main by #3.",
        "Restored on main by #4.",
        "Reached other release lines in v1.1.0.",
    ]


def test_a_release_that_had_it_sooner_is_not_where_it_landed(repo):
    repo.branch("old")
    picked = repo.commit("Add a cache (#1)", "old")
    repo.tag("v1.0.1", "old")
    landed = repo.commit("Add a cache (#1)")
    assert story(catalog_of(histories=[history_of(repo.path)]), 1) == [
        f"Landed on main as commit {landed[:7]}.",
        f"Cherry-picked on the branch of v1.0.1 by commit {picked[:7]}.",
        "First released in v1.0.1.",
    ]


def test_a_merge_into_another_branch_is_told_apart_from_its_copy_on_main(repo):
    repo.branch("old")
    merged = repo.commit("Add a cache (#1)", "old")
    repo.tag("v1.0.1", "old")
    copy = repo.pick(merged, "main")
    saved = record(base="old", commit=merged[:7], merged_at="2026-01-02T12:00:00Z")
    catalog = catalog_of(saved, histories=[history_of(repo.path)])
    assert [(step.at[:10], step.text) for step in timeline_of(entry_of(catalog, 1), catalog)] == [
        ("2026-01-02", f"Merged into old as commit {merged[:7]}."),
        ("2026-01-02", "First released in v1.0.1."),
        ("2026-01-03", f"Landed on main as commit {copy[:7]}."),
    ]
    assert entry_of(catalog, 1).links == ()


@pytest.mark.parametrize(("commit", "words"), [("abc1234", " as commit abc1234"), (None, "")])
def test_a_commit_is_not_put_on_a_branch_that_may_lack_it(repo, commit, words):
    copy = repo.commit("Add a cache (#1)")
    catalog = catalog_of(record(base="topic", commit=commit), histories=[history_of(repo.path)])
    assert story(catalog, 1)[:2] == [f"Merged into topic{words}.", f"Landed on main as commit {copy[:7]}."]


def test_a_commit_that_github_puts_on_the_base_landed_there(repo):
    landed = repo.commit("Add a cache (#1)")
    catalog = catalog_of(record(base="master", commit=landed), histories=[history_of(repo.path)])
    assert story(catalog, 1)[0] == f"Landed on master as commit {landed[:7]}."


def test_a_reverted_change_is_not_said_to_await_a_release(repo):
    repo.revert(repo.commit("Add a cache (#1)"), number=2)
    assert story(catalog_of(histories=[history_of(repo.path)]), 1)[-1] == "In no release, as of 3 Jan 2026."


def test_without_a_history_nothing_is_said_of_releases():
    catalog = catalog_of(record(base="main", commit="abc1234", state_reason="It has the label Merged."))
    (step,) = timeline_of(entry_of(catalog, 1), catalog)
    assert (step.text, step.evidence) == ("Landed on main as commit abc1234.", "It has the label Merged.")


def test_an_unknown_state_has_no_story():
    assert story(catalog_of(record(state=None)), 1) == []


def test_an_open_revert_has_not_reverted_anything():
    catalog = catalog_of(record(), record(number=2, title="Revert #1", state="open"))
    assert story(catalog, 1) == ["Landed.", "Would be reverted by #2.", "  #2 was still open when last seen."]
    assert story(catalog, 2) == ["Still open when last seen.", "Would revert #1."]


def test_what_is_no_entry_is_mentioned_with_its_address():
    catalog = catalog_of(record(body="Fixes octo/lib#5"))
    mention = ChangeMention(
        Key.of("github.com", "octo/lib", 5), "octo/lib#5", "https://github.com/octo/lib/issues/5"
    )
    assert timeline_of(entry_of(catalog, 1), catalog)[-1].parts == ("Closes ", mention, ".")


def test_a_story_stays_short_however_many_links_there_are():
    newer = (record(number=number, title=f"Use {number}", body="Supersedes #1") for number in range(2, 102))
    lines = story(catalog_of(record(state="closed"), *newer), 1)
    assert (sum(not line.startswith(" ") for line in lines), lines[-1]) == (10, "Superseded by 92 more.")


def test_a_ring_of_links_ends():
    ring = (
        record(number=n, title=f"Try {n}", state="closed", body=f"Superseded by #{n % 2 + 1}") for n in (1, 2)
    )
    assert story(catalog_of(*ring), 1)[:3] == [
        "Closed without merging.",
        "Supersedes #2.",
        "Superseded by #2.",
    ]


def test_many_release_lines_are_told_as_spans(repo):
    landed = repo.commit(f"{TITLE} (#1)")
    for minor in range(12):
        if minor == 11:
            repo.revert(landed)
        repo.commit(f"Prepare release {minor}")
        repo.tag(f"v1.{minor}.0")
    told = story(catalog_of(histories=[history_of(repo.path)]), 1)
    assert told[-1] == "Reached 10 other release lines, and is in v1.0.0 to v1.10.0."
