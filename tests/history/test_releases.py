import pytest

from tests.history.support import events, history_of, landings, links


def test_releases_sort_by_their_commits_date_and_then_by_version(repo):
    repo.branch("old")
    repo.commit("Add a cache (#1)")
    repo.tag("v1.10.0")
    repo.tag("v1.9.0", annotated=True)
    repo.commit("Mend a leak (#2)", "old")
    repo.tag("v1.8.1", "old")
    repo.tag("v9.0", repo.git("rev-parse", "main^{tree}"))
    releases = history_of(repo.path).repository.releases
    assert [(r.tag, r.line) for r in releases] == [
        ("v1.9.0", "v1.9"),
        ("v1.10.0", "v1.10"),
        ("v1.8.1", "v1.8"),
    ]


def test_a_later_release_from_an_older_branch_lacks_the_change(repo):
    repo.branch("release")
    repo.commit("Add a cache (#1)")
    repo.commit("Set the version", "release")
    repo.tag("v1.0", "release")
    found = landings(repo)
    assert (found[1].releases, found[1].reverted) == ((), False)
    assert (found["Set the version"].releases, found["Set the version"].record.base) == (("v1.0",), None)


def test_entries_in_the_same_releases_share_one_tuple(repo):
    repo.commit("Add a cache (#1)")
    repo.tag("v1.0")
    found = landings(repo)
    assert found[1].releases is found["Start"].releases


def test_a_merges_second_parent_is_enough(repo):
    commit, _ = repo.merge_pull(1, "Add a cache")
    repo.tag("v1.0", commit)
    assert landings(repo)[1].releases == ("v1.0",)


@pytest.mark.parametrize(
    ("message", "by"),
    [
        ("Add a fast cache (#1)", None),
        ("A cache, reworded\n\n(cherry picked from commit {commit})", None),
        ("A cache, reworded\n\n[ Upstream commit {commit} ]", None),
        ("cp: `Add a fast cache (1)` into `r1.0` (#9)", 9),
        ("cp: `Add a fast cache` into `r1.0` (#9)", 9),
        ("[1.0] Add a fast cache (GH-1) (#9)", 9),
        ("Cherry-pick #1 into release/1.0 (#9)", 9),
        ("Backport PR #1: Add a fast cache (#9)", 9),
        ("A cache (backport #1) (#9)", 9),
        ("Fixes for 1.0 (#9)\n\n* Add a fast cache (#1)\n\n* Something else", 9),
        ("A cache (#9)\n\nPull Request resolved: https://github.com/octo/app/pull/1", 9),
    ],
)
def test_a_pick_gives_the_original_its_release_and_is_no_entry(repo, message, by):
    repo.branch("release")
    commit = repo.commit("Add a fast cache (#1)")
    repo.commit(message.format(commit=commit), "release")
    repo.tag("v1.0", "release")
    found = landings(repo)
    assert set(found) == {"Start", 1}
    assert found[1].releases == ("v1.0",)
    assert events(found[1]) == [("landed", "main", None), ("picked", "v1.0", by)]
    assert links(found[1]) == {("backported_by", by)}


@pytest.mark.parametrize(
    "message",
    [
        "Work round the crash from #1 (#9)",
        "Mend an unrelated leak (#1) (#9)",
        "Cherry pick `Something from GitLab (1)` into `r1.0`",
        "Backport octo/other#1 (#9)",
        "Backport the fix for #1 (#9)",
    ],
)
def test_a_mere_mention_is_no_pick(repo, message):
    repo.branch("release")
    repo.commit("Add a fast cache (#1)")
    repo.commit(message, "release")
    repo.tag("v1.0", "release")
    found = landings(repo)
    assert (found[1].releases, len(found)) == ((), 3)


@pytest.mark.parametrize("noted", [True, False])
@pytest.mark.parametrize(("first", "second"), [("main", "release"), ("release", "main")])
def test_a_picked_commit_with_no_number_is_one_entry(repo, noted, first, second):
    repo.branch("release")
    repo.pick(repo.commit("Mend a leak", first), second, noted=noted)
    repo.tag("v1.0", "release")
    leak = landings(repo)["Mend a leak"]
    assert (leak.releases, leak.record.base) == (("v1.0",), "main")


def test_a_merged_backport_is_known_by_its_branchs_name(repo):
    repo.branch("release")
    repo.commit("Add a cache (#1)")
    repo.merge_pull(9, "For 1.0", "Add a cache (#1)", on="release", head="octo/cherry-pick-1-r1.0")
    repo.tag("v1.0", "release")
    found = landings(repo)
    assert (found[1].releases, links(found[1]), 9 in found) == (("v1.0",), {("backported_by", 9)}, False)


def test_a_merge_of_several_commits_is_in_a_release_once_all_are_picked(repo):
    repo.branch("stable")
    first, second, _ = repo.merge_pull(1, "Add a cache", "Sketch it", "Finish it")
    repo.pick(first, "stable")
    repo.tag("v1.0.1", "stable")
    found = landings(repo)
    assert (found[1].releases, found["Sketch it"].releases) == ((), ("v1.0.1",))
    assert [(link.type, link.certain) for link in found[1].links] == [("backported_by", True)]
    assert [share[1:] for share in found[1].shares] == [(1, 2, "commit")]
    repo.pick(second, "stable")
    repo.tag("v1.0.2", "stable")
    assert landings(repo)[1].releases == ("v1.0.2",)


def test_a_backport_to_a_listed_branch_is_an_entry_too(repo):
    repo.branch("dev")
    repo.commit("Add a cache (#1)", "dev")
    repo.commit("cp: Add a cache (#1) into main (#2)")
    repo.tag("v1.0")
    found = landings(repo, branches=["main", "dev"])
    assert found[1].releases == found[2].releases == ("v1.0",)
    assert links(found[2]) == {("backports", 1)}


def test_the_same_title_on_another_branch_passes_on_no_releases(repo):
    repo.branch("dev")
    repo.commit("[Dev] Add a fast cache (#1)", "dev")
    repo.commit("[Main] Add a fast cache (#2)")
    repo.tag("v1.0")
    assert landings(repo, branches=["main", "dev"])[1].releases == ()
