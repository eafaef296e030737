"""Ways of merging other than GitHub's buttons, and one person under several names."""

import pytest

from tests.history.support import landings


def branch_with(repo, name, message, start="main"):
    repo.branch(name, start)
    return repo.commit(message, name)


def test_a_release_pull_request_brings_the_squashed_ones(repo):
    branch_with(repo, "develop", "Add a queue (#11)")
    branch_with(repo, "topic", "Mend what an issue reported (#5)")
    repo.merge("Merge pull request #12 from octo/topic\n\nMend a leak", "topic")
    repo.merge("Merge pull request #13 from octo/develop\n\nRelease 3.1", "develop")
    repo.tag("v3.1")
    found = landings(repo)
    assert set(found) == {"Start", 11, 12, 13}
    assert found[11].releases == ("v3.1",)


def test_an_imported_history_keeps_its_numbers_to_itself(repo):
    repo.commit("Add a queue (#1)")
    repo.commit("Begin the parser", "parser")
    repo.commit("Read comments (#2)", "parser")
    repo.merge("Add 'parser/' from commit '1a2b3c4'\n\ngit-subtree-dir: parser", "parser")
    repo.commit("Read strings (#3)", "parser")
    repo.merge("Merge commit '5d6e7f8'", "parser")
    repo.commit("Add a log (#2)")
    found = landings(repo)
    assert {key for key in found if isinstance(key, int)} == {1, 2}
    assert (found[2].record.title, found[2].links) == ("Add a log", ())
    assert found["Read strings (#3)"].record.foreign_numbers


def test_bors_merges_one_pull_request_or_several(repo):
    for name in "abc":
        repo.branch(name)
        repo.commit(f"wip {name}", name, files={f"{name}.py": name})
    repo.merge("Merge #21\n\n21: Add a queue r=grace a=ada\n\nIt waits.", "a")
    batch = "Merge #22 #23\n\n22: Add a log r=g a=ada\n\nIt tells.\n\n23: Add a pool r=g a=lin\n\nIt shares."
    repo.commit(batch, merging=["b", "c"])
    records = {key: landing.record for key, landing in landings(repo).items() if key != "Start"}
    assert {key: (r.title, r.author, r.body, r.files) for key, r in records.items()} == {
        21: ("Add a queue", "ada", "It waits.", ("a.py",)),
        22: ("Add a log", "ada", "It tells.", ("b.py",)),
        23: ("Add a pool", "lin", "It shares.", ("c.py",)),
    }


@pytest.mark.parametrize(
    "message",
    [
        "Merge pull request 'Add a queue' (#9) from topic into main\n\nReviewed-on: https://git.example.com/o/a/pulls/9",
        "Merged PR 9: Add a queue",
        "Merged in topic (pull request #9)\n\nAdd a queue\n\nApproved-by: Grace",
        "Pull request #9: Add a queue\n\nMerge in OCTO/app from topic to main",
        "Merge branch 'topic' into 'main'\n\nAdd a queue\n\nSee merge request octo/app!9",
    ],
)
def test_another_hosts_merge_is_one_entry_with_its_title_and_no_number(repo, message):
    branch_with(repo, "topic", "wip")
    repo.merge(message, "topic")
    found = landings(repo)
    assert set(found) == {"Start", "Add a queue"}
    assert "/commit/" in found["Add a queue"].record.url


@pytest.mark.parametrize(
    "message",
    ["Merged PR 9: Add a queue", "Add a queue (#9)\n\nReviewed-on: https://git.example.com/o/a/pulls/9"],
)
def test_another_hosts_squash_has_no_number(repo, message):
    repo.commit(message)
    assert set(landings(repo)) == {"Start", "Add a queue"}


def test_the_mailmap_names_the_author(repo):
    repo.commit("Map names", files={".mailmap": "Ada Lovelace <ada@example.com> <old@example.com>\n"})
    repo.commit("Add a queue (#1)", author="ada l <old@example.com>")
    assert landings(repo)[1].record.author_name == "Ada Lovelace"


def test_a_commit_ties_a_name_to_a_login_unless_two_logins_share_it(repo):
    for login, name in (
        ("ada", "Ada Lovelace"),
        ("g1", "Grace Hopper"),
        ("g2", "Grace Hopper"),
        ("r", "root"),
    ):
        repo.commit(f"Work of {login}", author=f"{name} <1+{login}@users.noreply.github.com>")
    for number, name in enumerate(("Ada Lovelace", "Grace Hopper", "root"), 1):
        repo.commit(f"More work (#{number})", author=f"{name} <{number}@example.com>")
    found = landings(repo)
    assert [found[number].record.author for number in (1, 2, 3)] == ["ada", None, None]


def test_each_commit_inside_a_pull_request_leads_to_it(repo):
    *pieces, _ = repo.merge_pull(1, "Add a queue", "Begin", "Finish")
    assert landings(repo)[1].commit_ids == tuple(pieces)


def test_a_merge_queues_rollup_keeps_the_pull_requests_that_it_gathers(repo):
    for branch in ("rollup", "spout"):
        repo.branch(branch)
    repo.commit("Bend the spout", "spout")
    repo.merge("Rollup merge of #8 - ada:spout, r=grace\n\nAdd a spout", "spout", "rollup")
    repo.merge("Auto merge of #9 - grace:rollup, r=grace\n\nRollup of 1 pull request", "rollup")
    repo.tag("v1.0")
    spout = landings(repo)[8]
    assert (spout.record.title, spout.releases) == ("Add a spout", ("v1.0",))
