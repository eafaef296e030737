import pytest

from tests.history.support import events, landings, links


@pytest.fixture
def cache(repo):
    return repo.commit("Add a fast cache for lookups (#1)\n\nDifferential Revision: D1234567")


@pytest.mark.parametrize(
    "message",
    [
        'Revert "Add a fast cache for lookups (#1)" (#2)',
        'Revert "Add a fast cache for lookups" (#2)',
        'Revert "Add a fast cache for loo… (#2)',
        '[Bugfix] Revert "Something else" (#2)\n\nThis reverts commit {commit}.',
        "Go back to the old lookups (#2)\n\nThis reverts commit {commit}.",
        "Revert {commit:.9} (#2)",
        "revert of #1 (#2)",
        "ci: revert fast cache for lookups (#1) (#2)",
        "Revert the cache (#2)\n\nReverts octo/app#1",
        "Revert D1234567: a cache (#2)",
        'Back out "A cache" (#2)\n\nOriginal Phabricator Diff: D1234567',
    ],
)
def test_a_revert_takes_a_change_out_of_later_releases(repo, cache, message):
    repo.tag("v1.0")
    repo.commit(message.format(commit=cache))
    repo.tag("v1.1")
    found = landings(repo)
    assert (found[1].reverted, found[1].releases, found[2].releases) == (True, ("v1.0",), ("v1.1",))
    assert events(found[1]) == [("landed", "main", None), ("reverted", "main", 2)]
    assert (links(found[1]), links(found[2])) == ({("reverted_by", 2)}, {("reverts", 1)})


@pytest.mark.parametrize(
    "message",
    [
        'Add a queue (#2)\n\n* Sketch it\n\n* Revert "Add a cache (#1)"\n\nThis reverts commit {commit}.',
        "Restore what was accidentally reverted by #1 (#2)",
        "Revert the timeout that #1 set (#2)",
        "Revert the cache (#2)\n\nReverts octo/other#1",
        "(Reverted) Add a fast cache for lookups (#2)",
    ],
)
def test_quoting_or_mentioning_a_revert_undoes_nothing(repo, cache, message):
    repo.commit(message.format(commit=cache))
    original = landings(repo)[1]
    assert (original.reverted, original.links) == (False, ())


@pytest.mark.parametrize(
    "message",
    [
        "Partially revert #1 (#2)",
        'Revert "Add a fast cache for lookups (#1)" (#2)\n\nThis partially reverts commit {commit}.',
        "Revert the timeout (#1) (#2)",
    ],
)
def test_a_partial_revert_is_only_a_probable_link(repo, cache, message):
    repo.commit(message.format(commit=cache))
    original = landings(repo)[1]
    assert not original.reverted
    assert [(link.type, link.certain) for link in original.links] == [("reverted_by", False)]


def test_a_pushed_revert_does_not_take_the_originals_number(repo, cache):
    repo.commit("revert: Add a fast cache for lookups (#1)")
    found = landings(repo)
    assert found[1].reverted
    assert "revert: Add a fast cache for lookups (#1)" in found


def test_a_revert_on_a_release_branch_leaves_main_alone(repo):
    repo.branch("release")
    cache = repo.commit("Add a cache (#1)")
    repo.revert(repo.pick(cache, "release", noted=False), "release")
    repo.tag("v1.0", "release")
    repo.commit("Add a queue (#2)")
    repo.merge("Merge the release back", "release")
    repo.tag("v1.1")
    original = landings(repo)[1]
    assert (original.releases, original.reverted) == (("v1.1",), False)
    assert events(original)[1:] == [("picked", "v1.0", None), ("reverted", "v1.0", None)]


def test_a_picked_revert_undoes_the_change_in_that_release(repo, cache):
    repo.branch("release")
    repo.revert(cache, number=2)
    repo.commit("Cherry-pick #2 (#3)", "release")
    repo.tag("v1.0", "release")
    found = landings(repo)
    assert (found[1].releases, found[2].releases) == ((), ("v1.0",))


@pytest.mark.parametrize(
    "message",
    [
        'Revert "Revert "Add a fast cache for lookups (#1)"" (#3)',
        'Revert "Revert "Add a fast cache for lookups (#1)" (#2)" (#3)',
        'Reapply "Add a fast cache for lookups (#1)" (#3)',
        'Reapply "Add a fast cache for lookups (#1)" (#2) (#3)',
        "Reapply {revert} (#3)",
        "Reland the cache (#3)\n\nThis reverts commit {revert}.",
        "[Reland] A cache (#3)\n\nOriginal PR: #1",
        "Re-land https://github.com/octo/app/pull/1 (#3)",
        "Add a fast cache for lookups (#1) (#3)",
    ],
)
def test_naming_the_original_or_its_revert_restores_it(repo, cache, message):
    revert = repo.revert(cache, number=2)
    repo.tag("v1.0")
    repo.commit(message.format(revert=revert))
    repo.tag("v1.1")
    found = landings(repo)
    assert (found[1].reverted, found[1].releases) == (False, ("v1.1",))
    assert (found[2].reverted, found[2].releases) == (True, ("v1.0",))
    assert links(found[1]) == {("reverted_by", 2), ("relanded_by", 3)}


def test_a_bot_may_revert_and_land_one_number_again_and_again(repo):
    message = "Add a cache (#1)\n\nPull Request resolved: https://github.com/octo/app/pull/1"
    first = repo.commit(message)
    repo.revert(first)
    repo.tag("v1.0")
    repo.commit(f"[Reland] {message}")
    repo.tag("v1.1")
    repo.commit('Revert "A cache"\n\nReverted https://github.com/octo/app/pull/1 on behalf of someone')
    repo.tag("v1.2")
    original = landings(repo)[1]
    assert (original.record.commit, original.releases, original.reverted) == (first, ("v1.1",), True)
    assert [event.what for event in original.events] == ["landed", "reverted", "restored", "reverted"]


def test_a_reapply_that_ends_in_the_reverts_number_is_not_that_revert(repo, cache):
    revert = repo.revert(cache, number=2)
    again = repo.commit(f'Reapply "Add a fast cache for lookups (#1)" (#2)\n\nThis reverts commit {revert}.')
    assert not landings(repo)[1].reverted
    repo.revert(again)
    assert landings(repo)[1].reverted


@pytest.mark.parametrize("prefix", ["", "[Reland] ", "Reapply "])
def test_repeating_the_title_restores_nothing(repo, cache, prefix):
    repo.revert(cache)
    repo.commit(f"{prefix}Add a fast cache for lookups (#3)")
    repo.tag("v1.0")
    found = landings(repo)
    assert (found[1].reverted, found[1].releases, found[3].releases) == (True, (), ("v1.0",))


def test_githubs_revert_button_undoes_a_merge(repo):
    repo.merge_pull(1, "Add a cache", "Sketch it", "Finish it")
    repo.merge_pull(2, 'Revert "Add a cache"', head="octo/revert-1-topic")
    found = landings(repo)
    assert (found[1].reverted, links(found[1])) == (True, {("reverted_by", 2)})


def test_a_merge_is_reverted_once_all_its_commits_are(repo):
    first, second, _ = repo.merge_pull(1, "Add a cache", "Sketch it", "Finish it")
    repo.revert(second)
    assert not landings(repo)[1].reverted
    repo.revert(first)
    assert landings(repo)[1].reverted


def test_a_revert_that_is_taken_back_inside_one_pull_request_does_nothing(repo, cache):
    repo.branch("topic")
    repo.revert(repo.revert(cache, "topic"), "topic")
    repo.merge("Merge pull request #2 from someone/topic\n\nAdd a queue", "topic")
    original = landings(repo)[1]
    assert (original.reverted, original.links) == (False, ())


def test_a_reapply_inside_a_merge_can_be_reverted_alone(repo, cache):
    revert = repo.revert(cache, number=2)
    again, *_ = repo.merge_pull(3, "Mend the build", f"Reapply {revert}", "Pin a package")
    repo.revert(again)
    found = landings(repo)
    assert (found[1].reverted, found[3].reverted) == (True, False)


@pytest.mark.parametrize("message", ["Revert #1 (#2)", 'Revert "Add a cache" (#2)\n\nReverts octo/app#1'])
def test_a_release_can_revert_a_change_before_the_main_branch_has_it(repo, message):
    repo.branch("old")
    repo.commit("Add a cache (#1)", "old")
    repo.commit(message, "old")
    repo.tag("v1.0.1", "old")
    repo.commit("Add a cache (#1)")
    repo.tag("v1.1")
    original = landings(repo)[1]
    assert (original.releases, original.reverted) == (("v1.1",), False)
    assert [link.evidence[14:] for link in original.links if link.type == "reverted_by"] == [
        " in v1.0.1 names #1."
    ]


def test_a_revert_cannot_name_a_change_that_no_branch_had_yet(repo):
    repo.commit("Revert #1 (#2)")
    repo.commit("Add a cache (#1)")
    assert links(landings(repo)[1]) == set()
