from dataclasses import replace

import pytest

from pullbook.assemble.answer import Answers, dependencies_of
from pullbook.model import Pin, Share
from tests.assemble.entries import catalog_of, entry_of
from tests.history.support import history_of
from tests.repositories import GitRepository
from tests.support import record

TITLE = "Share one buffer between streams"


@pytest.fixture
def repo(tmp_path):
    repository = GitRepository(tmp_path / "app.git")
    repository.commit("Start")
    repository.tag("v1.0.0")
    return repository


def catalog_with(repo, *records, **settings):
    return catalog_of(*records, histories=[history_of(repo.path, **settings)])


def answer(catalog, number=1):
    return Answers(catalog).of(entry_of(catalog, number)).text


def pinned(catalog, ref):
    return replace(catalog, pins={catalog.repositories[0].key: Pin(file="uv.lock", ref=ref, commit="a")})


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (
            {"base": "main"},
            "Landed on main. "
            "Whether a release has it is unknown, since its repository's history was not read.",
        ),
        (
            {"base": "gh/ada/1/base", "state_reason": "It has the label Merged."},
            "Probably landed, though GitHub shows it as closed. "
            "Whether a release has it is unknown, since its repository's history was not read.",
        ),
        (
            {"state": "closed"},
            "Closed. GitHub does not show it as merged, and no release is known to have its work.",
        ),
        (
            {"state": "open", "updated_at": "2026-02-01T09:00:00Z"},
            "Still open when last seen, on 1 Feb 2026. No release is known to have it.",
        ),
        ({"state": "draft"}, "Still a draft when last seen. No release is known to have it."),
        ({"state": None}, "Whether it landed is unknown. What was saved does not show its state."),
    ],
)
def test_without_a_history_no_release_is_named_or_denied(facts, expected):
    assert answer(catalog_of(record(**facts))) == expected


@pytest.mark.parametrize(
    ("state", "opening"), [("merged", "Landed, then reverted by #2."), ("open", "Landed.")]
)
def test_a_saved_revert_counts_once_it_is_merged(state, opening):
    assert answer(catalog_of(record(), record(number=2, title="Revert #1", state=state))).startswith(opening)


def test_what_landed_is_released_or_waits_or_is_not_found(repo):
    repo.commit("Add a cache (#1)")
    repo.tag("v1.1.0")
    repo.commit("Add a pool (#2)")
    repo.tag("v1.2.0rc1")
    repo.commit("Add a queue (#3)")
    catalog = catalog_with(repo, record(number=4, title="Add a lock"))
    assert [answer(catalog, number) for number in (1, 2, 3, 4)] == [
        "Landed on main. First released in v1.1.0.",
        "Landed on main. No final release has it, but v1.2.0rc1 does.",
        "Landed on main. No release has it yet, as of 4 Jan 2026.",
        "Landed. Whether a release has it is unknown: no commit up to 4 Jan 2026 is known to be it.",
    ]


def test_only_an_absence_says_what_was_not_read(repo):
    repo.commit("Add a cache (#1)")
    repo.tag("v1.1.0")
    repo.commit("Add a pool (#2)")
    catalog = catalog_with(repo, contents=False)
    released, waiting = (Answers(catalog).of(entry_of(catalog, number)).caveat for number in (1, 2))
    assert released is None
    assert "by messages alone" in waiting
    closed = catalog_of(record(state="closed"))
    assert Answers(closed).of(entry_of(closed, 1)).caveat == "Its repository's history was not read."


def test_a_patch_release_does_not_speak_for_those_above_it(repo):
    repo.branch("old")
    repo.commit("Add a pool (#3)")
    repo.tag("v1.1.0")
    repo.pick(repo.commit("Mend a leak (#1)"), "old")
    repo.commit("Mend the old installer (#2)", "old")
    repo.tag("v1.0.1", "old")
    repo.commit("Add a queue (#4)")
    repo.tag("v1.2.0")
    catalog = catalog_with(repo)
    assert answer(catalog) == "Landed on main. First released in v1.0.1, and in every release from v1.2.0 on."
    assert answer(catalog, 2) == (
        "Landed on the branch of v1.0.1. First released in v1.0.1, but not found in the latest, v1.2.0."
    )


def test_a_backport_names_its_own_release_when_another_had_it_first(repo):
    repo.branch("old")
    mend, *_ = repo.merge_pull(1, "Mend two things", "Mend a leak", "Mend a race")
    repo.tag("v1.1.0")
    backport = repo.pick(mend, "old")
    repo.tag("v1.0.1", "old")
    catalog = catalog_with(repo)
    [entry] = (entry for entry in catalog.entries.values() if entry.facts.commit == backport)
    assert Answers(catalog).of(entry).text == (
        "Landed on the branch of v1.0.1. First released in v1.1.0. v1.0.1 has it too."
    )


def test_work_on_a_side_branch_is_not_denied_to_the_releases(repo):
    repo.branch("dev")
    repo.commit("Add a cache (#1)", "dev")
    repo.commit("Keep what was read (#2)")
    repo.tag("v1.1.0")
    assert answer(catalog_with(repo, branches=["main", "dev"])) == (
        "Landed on dev. No release is known to have its work, as of 3 Jan 2026."
    )


def test_the_first_release_without_it_says_what_was_not_read(repo):
    landed = repo.commit("Add a cache (#1)")
    repo.tag("v1.1.0")
    repo.revert(landed, number=2)
    repo.tag("v1.2.0")
    catalog = catalog_with(repo, contents=False)
    assert "by messages alone" in Answers(catalog).of(entry_of(catalog, 1)).caveat


def test_a_restore_that_was_reverted_did_not_ship_with_the_rest_of_its_pull_request(repo):
    revert = repo.revert(repo.commit("Add a cache (#1)"), number=2)
    reapply = f'Reapply "Add a cache (#1)"\n\nThis reverts commit {revert}.'
    restore, *_ = repo.merge_pull(3, "Pin the compiler", reapply, "Pin the compiler")
    repo.revert(restore, number=4)
    repo.tag("v1.1.0")
    catalog = catalog_with(repo)
    assert answer(catalog, 3) == "Landed on main. First released in v1.1.0."
    assert answer(catalog) == (
        "Landed on main, then reverted by #4. No release is known to have its work, as of 7 Jan 2026."
    )


def test_a_revert_is_followed_through_each_release(repo):
    landed = repo.commit("Add a cache (#1)")
    repo.tag("v1.1.0")
    revert = repo.revert(landed, number=2)
    opening = "Landed on main, then reverted by #2. First released in v1.1.0"
    assert answer(catalog_with(repo)) == f"{opening}, and no release has the revert yet."
    repo.tag("v1.2.0")
    assert answer(catalog_with(repo)) == f"{opening}; v1.2.0 is the first release without it."
    repo.revert(revert, number=3)
    repo.tag("v1.3.0")
    assert answer(catalog_with(repo)) == (
        "Landed on main, was reverted, and landed again as #3. "
        "First released in v1.1.0, and in every release from v1.3.0 on."
    )


def test_a_reverted_change_leads_to_its_probable_second_try(repo):
    repo.revert(repo.commit(f"{TITLE} (#1)"), number=2)
    assert answer(catalog_with(repo)) == (
        "Landed on main, then reverted by #2. No release is known to have its work, as of 3 Jan 2026."
    )
    repo.commit(f"{TITLE} (#3)")
    assert answer(catalog_with(repo)).endswith(
        "The same work probably landed on main as #3, in no release yet."
    )


def test_a_closed_pull_request_leads_past_a_revert_to_the_port_that_shipped(repo):
    repo.branch("dev")
    repo.revert(repo.commit(f"[Dev] {TITLE} (#2)\n\nDepends on octo/lib#5 and octo/lib#6", "dev"), "dev")
    repo.commit(f"[Dev] {TITLE} (#4)", "dev")
    repo.commit(f"[Main] {TITLE} (#3)")
    repo.tag("v1.1.0")
    closed = record(title=f"[Dev] {TITLE}", state="closed", base="dev", body="Depends on octo/lib#5")
    catalog = catalog_with(repo, closed, branches=["main", "dev"])
    assert answer(catalog) == "Closed. The same work probably shipped in v1.1.0 as #3."
    assert answer(catalog, 4) == "Landed on dev. The same work probably shipped in v1.1.0 as #3."
    assert answer(pinned(catalog, "v1.0.0")).endswith("as #3. Your version, v1.0.0, does not have #3.")
    assert answer(pinned(catalog, "v1.1.0"), 4).endswith("as #3. Your version, v1.1.0, has #3.")
    entry = entry_of(catalog, 1)
    assert [
        link.number for link in dependencies_of(entry, Answers(catalog).of(entry).successor, catalog)
    ] == [5, 6]


def test_a_stated_successor_is_not_called_the_same_work(repo):
    repo.commit("Use a pool instead (#2)")
    repo.tag("v1.1.0")
    catalog = catalog_with(
        repo,
        record(state="closed", body="Superseded by #2"),
        record(number=3, title="Try a lock", state="closed", body="Superseded by #4"),
        record(number=4, title="Try a queue", state="open"),
    )
    assert answer(catalog) == "Closed. Superseded by #2, which shipped in v1.1.0."
    assert answer(catalog, 3).endswith("Superseded by #4, which is still open.")


def test_a_pin_has_all_of_it_or_some_or_none(repo):
    repo.commit("Add a cache (#1)")
    repo.tag("v1.1.0")
    catalog = catalog_with(repo)
    assert answer(pinned(catalog, "v1.1.0")).endswith("v1.1.0. Your version, v1.1.0, has it.")
    assert answer(pinned(catalog, "v1.0.0")).endswith("Your version, v1.0.0, does not have it.")
    entry = replace(entry_of(catalog, 1), releases=(), shares=(Share(("v1.1.0",), 2, 3, "commit"),))
    assert Answers(pinned(catalog, "v1.1.0")).of(entry).text == (
        "Landed on main. No release has all of it: v1.1.0 has 2 of its 3 commits. "
        "Your version, v1.1.0, does not have all of it: it has 2 of its 3 commits."
    )


def test_a_ring_of_successors_ends():
    ring = (
        record(number=n, title=f"Try {n}", state="closed", body=f"Superseded by #{n % 2 + 1}") for n in (1, 2)
    )
    assert answer(catalog_of(*ring)).startswith("Closed. GitHub does not show it as merged")


def test_tags_without_a_version_are_named_only_where_no_release_has_the_change(repo):
    repo.commit("Add a cache (#1)")
    repo.tag("v1.1.0")
    repo.commit("Add a timer (#2)")
    repo.tag("nightly")
    catalog = pinned(catalog_with(repo), "v1.0.0")
    released, waiting = (Answers(catalog).of(entry_of(catalog, number)).caveat or "" for number in (1, 2))
    assert "tag" not in released
    assert "1 newer tag has no version number, and only tags with one count as releases." in waiting
