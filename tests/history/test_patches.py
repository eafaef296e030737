"""Copies and reverts are found in the files, whatever the messages say."""

import pytest

from pullbook.cache.store import Cache
from pullbook.history import read_history
from pullbook.model import Share
from pullbook.settings import HistorySource
from tests.history.support import events, history_of, landings, links

GRACE = "Grace Hopper <grace@example.com>"


def module(**changed):
    """A file of twelve lines, some of them changed."""
    return "".join(f"{changed.get(name, f'{name} = start({name!r})')}\n" for name in "abcdefghijkl")


FIXED = {"pool.py": module(b="b = start_safely('b')")}


@pytest.fixture
def repo(repo):
    """v1.0, from which `stable` starts."""
    repo.commit("Add the pool", files={"pool.py": module(), "settings.py": "FAST = False\nVERSION = '1.0'\n"})
    repo.tag("v1.0")
    repo.branch("stable")
    return repo


def test_an_entry_has_the_paths_that_it_changed(repo):
    repo.merge_pull(1, "Add docs", "One", "Two", files=[{"docs/a b.md": "a"}, {"settings.py": None}])
    assert landings(repo)[1].record.files == ("docs/a b.md", "settings.py")
    assert landings(repo, contents=False)[1].record.files is None


def test_the_same_patch_is_a_backport_and_no_entry(repo):
    repo.commit("Start b safely (#1)", files=FIXED)
    copy = repo.commit("Customer hotfix", "stable", author=GRACE, files=FIXED)
    repo.tag("v1.0.1", "stable")
    found = landings(repo)
    assert (found[1].releases, "Customer hotfix" in found) == (("v1.0.1",), False)
    assert [key.stand_in for key in found[1].copies] == list(found[1].commit_ids) == [copy]
    assert "has the same patch" in found[1].links[0].evidence
    assert landings(repo, contents=False)[1].releases == ()


def test_a_pull_request_that_repeats_another_on_a_release_branch_is_folded(repo):
    pieces = [FIXED, {"queue.py": module()}]
    repo.merge_pull(1, "Start safely", "One", "Two", files=pieces)
    repo.merge_pull(2, "Start safely - v1.0.x", "Both", on="stable", files=[pieces[0] | pieces[1]])
    repo.tag("v1.0.1", "stable")
    found = landings(repo)
    assert (found[1].releases, 2 in found, found[1].copies[0].number) == (("v1.0.1",), False, 2)


def test_the_inverse_patch_is_a_revert_and_the_patch_again_restores(repo):
    feature = {"queue.py": module()}
    repo.commit("Add a queue (#1)", files=feature)
    repo.tag("v1.1")
    repo.commit("Unblock the nightly run (#2)", files={"queue.py": None})
    repo.tag("v1.2")
    assert (landings(repo)[1].reverted, links(landings(repo)[2])) == (True, {("reverts", 1)})
    repo.commit("Second try (#3)", files=feature)
    repo.tag("v1.3")
    found = landings(repo)
    assert (found[1].reverted, found[1].releases) == (False, ("v1.1", "v1.3"))
    assert events(found[1]) == [("landed", "main", None), ("reverted", "main", 2), ("restored", "main", 3)]


def test_two_copies_with_no_original_are_one_change(repo):
    repo.commit("Add a log", files={"log.py": module()})
    repo.branch("later")
    for branch, tag in (("stable", "v1.0.1"), ("later", "v1.1.1")):
        repo.commit(f"Fix for {tag}", branch, files=FIXED)
        repo.tag(tag, branch)
    found = landings(repo)
    assert (found["Fix for v1.0.1"].releases, "Fix for v1.1.1" in found) == (("v1.0.1", "v1.1.1"), False)


@pytest.mark.parametrize("text", ["FAST = True\nVERSION = '1.0'\n", "FAST = False\nVERSION = '1.1rc2'\n"])
def test_a_toggled_flag_or_a_version_proves_nothing(repo, text):
    repo.commit("Try it (#1)", files={"settings.py": text})
    repo.commit("Prepare the release", "stable", files={"settings.py": text})
    repo.tag("v1.0.1", "stable")
    repo.commit("Go back (#2)", files={"settings.py": "FAST = False\nVERSION = '1.0'\n"})
    first = landings(repo)[1]
    assert (first.releases, first.reverted, first.links) == ((), False, ())


def test_a_small_patch_that_comes_and_goes_proves_nothing(repo):
    for number in range(1, 5):
        repo.commit(
            f"Step (#{number})", files={"pool.py": module(c="skip_this_test()") if number % 2 else module()}
        )
    assert [landing.links for landing in landings(repo).values() if landing.links] == []


def test_the_same_line_in_another_place_is_no_copy(repo):
    repo.commit("Check a (#1)", files={"pool.py": module().replace("b =", "    check_error()\nb =")})
    repo.commit("Check k", "stable", files={"pool.py": module().replace("l =", "    check_error()\nl =")})
    repo.tag("v1.0.1", "stable")
    found = landings(repo)
    assert (found[1].releases, found[1].links, "Check k" in found) == ((), (), True)


@pytest.fixture
def partly_picked(repo):
    """v1.0.1 and v1.1.1 each took the first of #5's two commits."""
    repo.commit("Add a log", files={"log.py": module()})
    repo.tag("v1.1")
    repo.branch("later")
    fix, *_ = repo.merge_pull(
        5, "Pool work", "Start b safely", "Add a queue", files=[FIXED, {"queue.py": module()}]
    )
    repo.tag("v1.2")
    for branch, tag in (("stable", "v1.0.1"), ("later", "v1.1.1")):
        repo.pick(fix, branch)
        repo.tag(tag, branch)
    return repo


@pytest.mark.parametrize("contents", [True, False])
def test_one_commit_of_a_pull_request_is_one_row_however_many_branches_took_it(partly_picked, contents):
    found = landings(partly_picked, contents=contents)
    assert found["Start b safely"].releases == ("v1.2", "v1.0.1", "v1.1.1")
    assert found["Start b safely"].originals_in == ("v1.2", "main")
    assert (found[5].releases, found[5].shares) == (("v1.2",), (Share(("v1.0.1", "v1.1.1"), 1, 2, "commit"),))


def test_a_fix_whose_lines_came_in_a_larger_change_is_not_lost(repo):
    repo.commit("Rework the pool (#1)", files={"pool.py": module(b="b = start_safely('b')", k="k = stop()")})
    repo.commit("Start b safely (#2)", "stable", files=FIXED)
    repo.tag("v1.0.1", "stable")
    repo.tag("v1.1")
    fix = landings(repo)[2]
    assert (set(fix.releases), fix.originals_in) == ({"v1.0.1", "v1.1"}, ("v1.1", "main"))
    assert ("included", "main", 1) in events(fix)


def test_lines_are_followed_into_a_moved_file(repo):
    repo.commit("Move the pool (#1)", files={"pool.py": None, "core/pool.py": FIXED["pool.py"]})
    repo.commit("Start b safely (#2)", "stable", files=FIXED)
    repo.tag("v1.0.1", "stable")
    repo.tag("v1.1")
    assert "v1.1" in landings(repo)[2].releases


def test_a_fix_that_the_target_mostly_has_says_how_much(repo):
    three = {name: f"{name} = start_safely()" for name in "abc"}
    repo.commit("Rework the pool (#1)", files={"pool.py": module(**three)})
    repo.commit("Start safely (#2)", "stable", files={"pool.py": module(**three, d="d = start_safely()")})
    repo.commit("Add a banner (#3)", "stable", files={"banner.py": module()})
    repo.tag("v1.0.1", "stable")
    repo.tag("v1.1")
    found = landings(repo)
    assert (found[2].releases, found[2].shares) == (("v1.0.1",), (Share(("v1.1", "main"), 3, 4, "line"),))
    assert (found[3].releases, found[3].shares) == (("v1.0.1",), ())


def test_changes_that_a_release_squashed_together_are_each_in_it(repo):
    repo.commit("Start b safely (#1)", files=FIXED)
    repo.commit("Add a queue (#2)", files={"queue.py": module()})
    repo.commit("Add a log (#3)", files={"log.py": module()})
    repo.commit("Fixes for the release", "stable", files=FIXED | {"queue.py": module()})
    repo.tag("v1.0.1", "stable")
    found = landings(repo)
    assert [found[number].releases for number in (1, 2, 3)] == [("v1.0.1",), ("v1.0.1",), ()]


def test_a_copy_whose_lines_were_gone_before_the_release_is_not_in_it(repo):
    repo.pick(repo.commit("Start b safely (#1)", files=FIXED), "stable")
    repo.commit("Make the tests pass", "stable", files={"pool.py": module(), "log.py": module()})
    repo.tag("v1.0.1", "stable")
    fix = landings(repo)[1]
    assert (fix.releases, fix.shares) == ((), (Share(("v1.0.1",), 0, 1, "line"),))


def test_work_on_a_side_branch_is_unreleased_but_knows_where_it_shipped(repo):
    repo.branch("dev")
    repo.commit("[dev] Start b safely (#1)", "dev", files=FIXED)
    repo.commit("Safer starts (#2)", files=FIXED)
    repo.tag("v1.1")
    aside = landings(repo, branches=["main", "dev"])[1]
    assert (aside.releases, aside.is_copy, "v1.1" in aside.originals_in) == ((), True, True)


def test_only_new_commits_are_read_again_and_the_result_is_the_same(partly_picked, tmp_path):
    def read():
        totals = []
        source = HistorySource(repo="octo/app", git=str(partly_picked.path))
        report = lambda task, _, total: totals.append(total) if "patches" in task else None  # noqa: E731
        return read_history(source, partly_picked.path, report, Cache(tmp_path / "cache"), {}), totals

    assert read()[1] == [1]  # both copies have the blobs of their original, and so share its patch
    partly_picked.commit("Stop k (#6)", files={"pool.py": module(b="b = start_safely('b')", k="k = stop()")})
    assert read() == (history_of(partly_picked.path), [1])


def test_of_large_commits_to_the_same_files_only_those_that_may_be_alike_are_read(repo):
    def each(**changed):
        return {f"pool{number}.py": module(**changed) for number in range(4)}

    repo.commit("Add the pools", files=each())
    repo.tag("v1.1")
    repo.branch("later")
    repo.commit("Stop k (#1)", files=each(k="k = stop()"))
    repo.commit("Start b safely (#2)", files=each(k="k = stop()", b="b = start_safely('b')"))
    repo.commit("Customer hotfix", "later", author=GRACE, files=each(b="\n\tb = start_safely('b') "))
    repo.tag("v1.1.1", "later")
    totals = []
    report = lambda task, _, total: totals.append(total) if "patches" in task else None  # noqa: E731
    read_history(HistorySource(repo="octo/app", git=str(repo.path)), repo.path, report, Cache(None), {})
    assert totals == [2]
    assert "has the same patch" in landings(repo)[2].links[0].evidence


def test_an_import_counts_wherever_the_target_has_it(repo):
    repo.commit("Rework the pool (#1)", files={"pool.py": f"{module(k='k = stop()')}import errors\n"})
    repo.commit("Import what is used (#2)", "stable", files={"pool.py": f"import errors\n{module()}"})
    repo.tag("v1.0.1", "stable")
    repo.tag("v1.1")
    assert "v1.1" in landings(repo)[2].releases


def functions(**bodies):
    return "".join(
        f"def {name}():\n    open_{name}()\n{bodies.get(name, '')}    close_{name}()\n    log_{name}()\n"
        + "".join(f"{name}_{line} = {line}\n" for line in range(4))
        for name in ("read", "write", "seek")
    )


def test_the_same_block_in_another_function_is_no_copy_and_no_revert(repo):
    check = "".join(f"    check({what!r})\n" for what in "abcdef")
    repo.commit("Add files", files={"io.py": functions(seek=check)})
    repo.branch("old")
    repo.commit("Guard reading (#1)", files={"io.py": functions(seek=check, read=check)})
    repo.commit("Trust the caller (#3)", files={"io.py": functions(read=check)})
    repo.commit(
        "Be careful elsewhere (#2)", "old", author=GRACE, files={"io.py": functions(seek=check, write=check)}
    )
    repo.tag("v1.1", "old")
    found = landings(repo)
    assert (found[1].releases, found[1].reverted, 2 in found) == ((), False, True)


@pytest.mark.parametrize(
    ("before", "fix", "main"),
    [
        # The new line is in another function, and the old one is still there.
        (
            functions(read="    return -1\n"),
            {"io.py": functions(read="    return FAILED\n")},
            {"io.py": functions(read="    return -1\n", seek="    return FAILED\n")},
        ),
        # Only the notes were copied.
        (
            "VERIFY = False\n",
            {"io.py": "VERIFY = True\n", "NEWS": "Check certificates\n"},
            {"NEWS": "Check certificates\n"},
        ),
        # The file was renamed, with the line that the fix removed.
        (
            functions(read="    run_shell()\n"),
            {"io.py": functions()},
            {"io.py": None, "files.py": functions(read="    run_shell()\n")},
        ),
    ],
)
def test_a_look_alike_in_the_target_does_not_hide_a_loss(repo, before, fix, main):
    repo.commit("Add files", files={"io.py": before})
    repo.branch("old")
    repo.commit("Mend it (#1)", "old", files=fix)
    repo.tag("v1.1", "old")
    repo.commit("Other work (#2)", files=main)
    repo.tag("v2.0")
    assert landings(repo)[1].releases == ("v1.1",)


def noted(commit, title="Start b safely"):
    return f"{title}\n\n(cherry picked from commit {commit})"


def test_a_pick_into_a_file_of_another_name_counts(repo):
    repo.commit("Rename the pool", files={"pool.py": None, "pools.py": module()})
    fix = repo.commit("Start b safely (#1)", files={"pools.py": FIXED["pool.py"]})
    repo.commit(noted(fix), "stable", files=FIXED)
    repo.tag("v1.0.1", "stable")
    assert landings(repo)[1].releases == ("v1.0.1",)


@pytest.mark.parametrize(("other", "releases"), [("queue.py", ()), ("tests/test_pool.py", ("v1.0.1",))])
def test_a_pick_may_leave_out_tests_but_not_source(repo, other, releases):
    fix = repo.commit("Start b safely (#1)", files=FIXED | {other: "".join(f"step({n!r})\n" for n in "abc")})
    repo.commit(noted(fix), "stable", files=FIXED)
    repo.tag("v1.0.1", "stable")
    assert landings(repo)[1].releases == releases


def test_the_patch_outranks_a_stale_message(repo):
    first = repo.commit("Start b safely (#1)", files=FIXED)
    repo.commit("Add a queue (#2)", files={"queue.py": module()})
    repo.commit(f"Revert it (#3)\n\nThis reverts commit {first}.", files={"queue.py": None})
    repo.commit(noted(first, "Add a banner (#4)"), "stable", files={"banner.py": "show_banner()\n"})
    repo.tag("v1.0.1", "stable")
    found = landings(repo)
    assert (found[1].reverted, found[2].reverted) == (False, True)
    assert (found[1].releases, found[4].releases) == ((), ("v1.0.1",))


def test_a_second_landing_is_in_no_release_that_came_before_it(repo):
    feature = {"queue.py": module()}
    repo.commit("Add a queue (#1)", files=feature)
    repo.tag("v1.1")
    repo.commit("Unblock the nightly run (#2)", files={"queue.py": None})
    repo.commit("Second try (#3)", files=feature)
    repo.tag("v1.3")
    repo.commit("For a customer", "stable", files=feature)
    repo.tag("v1.0.1", "stable")
    assert landings(repo)[3].releases == ("v1.3", "v1.0.1")


def test_a_backport_after_since_keeps_its_older_original(repo):
    fix = repo.commit("Start b safely (#1)", files=FIXED)
    repo.commit(noted(fix), "stable", files=FIXED, at="2026-03-01T12:00:00+00:00")
    repo.tag("v1.0.1", "stable")
    assert list(landings(repo, since="2026-02-01")) == [1]


@pytest.mark.parametrize(("order", "has_it"), [("abdefcghijk", True), ("abcdefghijk", False)])
def test_a_moved_line_is_looked_for_in_its_new_place(repo, order, has_it):
    def lines(names):
        return {"pool.py": "".join(f"{name} = start({name!r})\n" for name in names)}

    repo.commit("Rework the pool (#1)", files=lines(order))
    repo.commit("Start c later (#2)", "stable", files=lines("abdefcghijkl"))
    repo.tag("v1.0.1", "stable")
    repo.tag("v1.1")
    assert ("v1.1" in landings(repo)[2].releases) is has_it
