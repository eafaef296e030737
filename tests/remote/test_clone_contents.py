"""What a clone holds besides the commits of its branches and tags: their files, and the pin."""

from itertools import count
from pathlib import Path

import pytest

from pullbook.history.git.clone import Clone
from tests.remote.github import Reply
from tests.remote.support import files
from tests.remote.test_clones import clone_of, refs, releases, sync_in_place
from tests.repositories import git

GAINED = "octo/app: history updated, and its clone gained its files\n"


def add_file(remote, number, on="main", parent=None):
    blob = remote.git("hash-object", "-w", "--stdin", stdin=f"Text {number}".encode())
    tree = remote.git("mktree", stdin=f"100644 blob {blob}\t{number}.txt\n".encode())
    commit = remote.git("commit-tree", tree, "-p", parent or on, "-m", f"Add a file (#{number})")
    remote.branch(on, commit)
    return commit


@pytest.fixture
def remote(site, github):
    remote = github.git()
    remote.commit("Start")
    remote.tag("v1.0", add_file(remote, 1), annotated=True)
    follow(site)
    return remote


def follow(site, **settings):
    site.configure({"history": [{"repo": "octo/app", **settings}]})


def is_whole(site):
    return "?" not in git(clone_of(site), "rev-list", "--objects", "--all", "--missing=print")


def sync_treeless(site, **settings):
    follow(site, contents=False, **settings)
    site.run("sync")
    assert not is_whole(site)
    follow(site, **settings)


def test_a_clone_has_the_files_of_every_commit_and_is_read_offline(site, github, remote):
    assert "octo/app: history updated\n" in site.run("sync").stdout
    add_file(remote, 2)
    assert "octo/app: history updated\n" in sync_in_place(site).stdout
    assert is_whole(site)
    github.requests.clear()
    assert (releases(site), github.requests) == ({1: ("v1.0",), 2: ()}, [])


@pytest.mark.parametrize("contents", [False, True])
def test_a_sync_with_nothing_new_only_lists_the_refs(site, github, remote, contents):
    follow(site, contents=contents, pin=add_file(remote, 2, "topic", "main"))
    site.run("sync")
    before = files(clone_of(site))
    github.requests.clear()
    assert "is up to date" in site.run("sync").stdout
    # One asks whether it is public, and one for its releases.
    assert (len(github.requests), files(clone_of(site))) == (4, before)


def test_contents_can_be_switched_on_and_off_and_on(site, remote):
    sync_treeless(site)
    for number in (2, 3):
        follow(site)
        assert GAINED in sync_in_place(site).stdout
        assert is_whole(site)
        assert len(list(clone_of(site).glob("objects/pack/*.pack"))) == 1
        follow(site, contents=False)
        add_file(remote, number)
        assert "octo/app: history updated\n" in sync_in_place(site).stdout
        assert not is_whole(site)
    assert releases(site) == {1: ("v1.0",), 2: (), 3: ()}


def test_a_server_that_ignored_the_filter_sends_the_same_pack_again(site, remote):
    remote.git("config", "uploadpack.allowFilter", "false")
    follow(site, contents=False)
    site.run("sync")
    follow(site)
    sync_in_place(site)
    assert is_whole(site)
    assert "is up to date" in sync_in_place(site).stdout


@pytest.mark.parametrize("requests_served", range(4))
def test_a_treeless_clone_is_left_as_it_was_if_its_files_do_not_come(site, github, remote, requests_served):
    sync_treeless(site)
    before = files(clone_of(site))
    github.queue(*[None] * requests_served, *[Reply(503)] * 20)
    assert "gained" not in site.run("sync", exit_code=1).stdout
    assert files(clone_of(site)) == before


@pytest.mark.parametrize("step", range(5))  # a pack and its index come; those two and the mark go
def test_an_upgrade_that_stops_is_readable_and_is_finished_later(site, remote, monkeypatch, step):
    rename, steps = Path.rename, count()

    def failing(path, target):
        if next(steps) == step:
            raise OSError(28, "No space left on device")
        return rename(path, target)

    add_file(remote, 2)
    sync_treeless(site)
    add_file(remote, 3, parent="main~")  # forced, so that the old tip is not fetched again
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", failing)
        assert "gained" not in site.run("sync", exit_code=1).stdout
    assert set(releases(site)) in ({1, 2}, {1, 3})
    assert GAINED in sync_in_place(site).stdout
    assert (is_whole(site), releases(site)) == (True, {1: ("v1.0",), 3: ()})


@pytest.mark.parametrize("file", ["refs/heads/main.lock", "refs/tags/v1.0"])
def test_a_damaged_treeless_clone_is_replaced_by_a_whole_one(site, remote, file):
    sync_treeless(site)
    (clone_of(site) / file).touch()
    add_file(remote, 2)
    site.run("sync")
    assert is_whole(site)
    assert releases(site) == {1: ("v1.0",), 2: ()}


def test_a_pinned_branch_is_followed_but_not_listed(site, remote):
    add_file(remote, 2, "topic", "main")
    follow(site, pin="topic")
    assert site.run("sync").stderr == ""
    tip = add_file(remote, 3, "topic")
    sync_in_place(site)
    assert (Clone(clone_of(site)).commit_named("topic"), releases(site)) == (tip, {1: ("v1.0",)})


@pytest.mark.parametrize("contents", [False, True])
def test_a_pinned_commit_is_kept_for_as_long_as_it_is_pinned(site, remote, contents):
    commit = add_file(remote, 2, "topic", "main")
    add_file(remote, 3, "topic")
    follow(site, contents=contents, pin=commit)
    assert site.run("sync").stderr == ""
    remote.git("branch", "-D", "topic")
    remote.git("gc", "--prune=now")
    assert sync_in_place(site).stderr == ""
    assert (git(clone_of(site), "rev-parse", "pullbook/pin"), is_whole(site)) == (commit, contents)
    follow(site, contents=contents)
    sync_in_place(site)
    assert refs(site) == ["heads/main", "tags/v1.0"]


@pytest.mark.parametrize(
    ("line", "is_fetched"),
    [
        ("git+https://github.com/octo/app@{}", True),
        ("octo-core==1.0+{}", True),
        ("octo-core @ git+https://github.com/ada/app@{}", False),
    ],
)
def test_a_commit_in_a_file_of_pins_is_fetched_unless_it_is_a_fork_s(site, github, line, is_fetched):
    remote = github.git()
    remote.commit("Start", files={"pyproject.toml": '[project]\nname = "octo-core"\n'})
    commit = add_file(remote, 2, "topic", "main")
    site.configure({"history": [{"repo": "octo/app"}], "stack": {"pins": ["requirements.txt"]}})
    site.write("requirements.txt", line.format(commit))
    assert site.run("sync").stderr == ""
    assert (commit in site.run("status", "--format", "json").stdout) == is_fetched


def test_a_pin_by_a_short_id_outlasts_its_branch_and_gains_its_files(site, remote):
    commit = add_file(remote, 2)
    sync_treeless(site, pin=commit[:12])
    add_file(remote, 3, parent="main~")
    assert sync_in_place(site).stderr == ""
    assert (Clone(clone_of(site)).commit_named(commit[:12]), is_whole(site)) == (commit, True)


@pytest.mark.parametrize("pin", ["v1.0", "V1.0", "1.0.0", "1.0+cu128", "latest", "main", "origin/main"])
def test_a_pin_that_the_clone_has_anyway_needs_nothing(site, remote, pin):
    follow(site, pin=pin)
    assert (site.run("sync").stderr, refs(site)) == ("", ["heads/main", "tags/v1.0"])


@pytest.mark.parametrize("protocol", [0, 2])
@pytest.mark.parametrize("pin", ["gone", "v9.9", "abc1234", "ab" * 20, "ab" * 32, "--all"])
def test_a_pin_that_cannot_be_fetched_is_named_and_the_rest_is_fetched(
    site, remote, monkeypatch, pin, protocol
):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(site.write("gitconfig", f"[protocol]\nversion={protocol}\n")))
    follow(site, pin=pin)
    assert f"warning: octo/app: its pin '{pin}' is no release, branch or commit" in site.run("sync").stderr
    assert refs(site) == ["heads/main", "tags/v1.0"]


def test_a_failing_server_is_not_taken_for_a_wrong_pin(site, github, remote):
    site.run("sync")
    follow(site, pin=add_file(remote, 2, "topic", "main"))
    github.queue(None, None, *[Reply(503)] * 20)
    errors = site.run("sync", exit_code=1).stderr
    assert "git failed" in errors and "its pin" not in errors
