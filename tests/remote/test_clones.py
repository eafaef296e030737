import os
import shutil
import stat

import pytest

from tests.remote.github import Reply
from tests.remote.support import entries, files, workspace
from tests.repositories import git


@pytest.fixture
def remote(site, github):
    remote = github.git()
    remote.commit("Add a cache (#1)")
    remote.tag("v1.0", annotated=True)
    site.configure({"history": [{"repo": "octo/app"}]})
    return remote


def clone_of(site):
    return workspace(site).clone_of(workspace(site).settings.history[0])


def releases(site):
    return {number: entry.releases for number, entry in entries(site).items()}


def refs(site):
    return git(clone_of(site), "for-each-ref", "--format=%(refname:lstrip=1)").split()


def sync_in_place(site):
    """Sync, and check that the clone was not replaced."""
    mark = clone_of(site) / "mark"
    mark.touch()
    result = site.run("sync")
    assert mark.exists()
    return result


def clone_every_branch(site, github):
    """Make the clone as the first release of Pullbook did."""
    clone_of(site).mkdir(parents=True)
    git(clone_of(site), "init", "--bare", "--template=")
    origin = [f"url={github.url}/octo/app.git", "promisor=true", "partialCloneFilter=tree:0"]
    settings = [part for setting in origin for part in ("-c", f"remote.origin.{setting}")]
    everything = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
    git(clone_of(site), *settings, "fetch", "--atomic", "--filter=tree:0", "origin", *everything)
    git(clone_of(site), "symbolic-ref", "HEAD", "refs/heads/main")


def follow_branches(site, *branches):
    site.configure({"history": [{"repo": "octo/app", "branches": list(branches)}]})


def test_a_history_can_be_cloned_without_its_files_and_then_read_offline(site, github, remote):
    site.configure({"history": [{"repo": "octo/app", "contents": False}]})
    blob = remote.git("hash-object", "-w", "--stdin", stdin=b"Ada <ada@example.com>")
    tree = remote.git("mktree", stdin=f"100644 blob {blob}\t.mailmap\n".encode())
    remote.branch("main", remote.git("commit-tree", tree, "-p", "main", "-m", "Add a mailmap (#2)"))
    assert "octo/app: history updated" in site.run("sync").stdout
    stored = git(clone_of(site), "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)")
    assert set(stored.split()) == {"commit", "tag", "tree"}  # the top folders, to look for a changelog
    assert "remote" not in (clone_of(site) / "config").read_text()  # or reading it could start a fetch
    github.requests.clear()
    assert (releases(site), github.requests) == ({1: ("v1.0",), 2: ()}, [])


def test_later_runs_follow_new_commits_deleted_tags_and_a_new_default_branch(site, remote):
    site.run("sync")
    assert "is up to date" in site.run("sync").stdout
    remote.branch("trunk")
    remote.commit("Fix the cache (#2)", "trunk")
    remote.tag("v1.1", "trunk")
    remote.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    remote.git("update-ref", "-d", "refs/heads/main")
    remote.git("tag", "-d", "v1.0")
    site.run("sync")
    assert releases(site) == {1: ("v1.1",), 2: ("v1.1",)}


@pytest.mark.parametrize("contents", [False, True])
def test_a_clone_that_git_has_tidied_is_kept(site, remote, contents):
    site.configure({"history": [{"repo": "octo/app", "contents": contents}]})
    site.run("sync")
    git(clone_of(site), "config", "gc.autoPackLimit", "1")
    remote.commit("Fix the cache (#2)")
    site.run("sync")
    assert len(list(clone_of(site).glob("objects/pack/*.pack"))) == 1
    assert "is up to date" in site.run("sync").stdout
    assert releases(site) == {1: ("v1.0",), 2: ()}


def test_only_the_listed_branches_and_the_tags_are_fetched(site, remote):
    for name in ("dev", "Topic", "topic"):
        remote.branch(name)
    unlisted = remote.commit("Try something", "topic")
    site.run("sync")
    assert refs(site) == ["heads/main", "tags/v1.0"]
    assert unlisted not in git(clone_of(site), "cat-file", "--batch-all-objects", "--batch-check")
    follow_branches(site, "dev", "Topic")
    assert sync_in_place(site).stderr == ""
    assert refs(site) == ["heads/Topic", "heads/dev", "tags/v1.0"]


def test_a_clone_of_every_branch_is_kept_and_loses_the_branches_that_would_go_stale(site, github, remote):
    for name in ("Topic", "topic", "old/topic"):
        remote.branch(name)
    clone_every_branch(site, github)
    remote.commit("Fix the cache (#2)")
    sync_in_place(site)
    assert (refs(site), releases(site)) == (["heads/main", "tags/v1.0"], {1: ("v1.0",), 2: ()})


def test_a_renamed_default_branch_is_followed_only_once_its_commits_are_here(site, github, remote):
    site.run("sync")
    remote.commit("Fix the cache (#2)")
    remote.git("branch", "-m", "main", "trunk")
    github.queue(None, None, *[Reply(503)] * 20)
    site.run("sync", exit_code=1)
    assert releases(site) == {1: ("v1.0",)}
    github.queue()
    sync_in_place(site)
    assert (refs(site), releases(site)) == (["heads/trunk", "tags/v1.0"], {1: ("v1.0",), 2: ()})


def test_a_remote_whose_head_leads_nowhere_gives_main_or_a_warning(site, remote):
    remote.git("symbolic-ref", "HEAD", "refs/heads/gone")
    site.run("sync")
    assert releases(site) == {1: ("v1.0",)}
    remote.git("branch", "-m", "main", "trunk")
    assert "no default branch. Set `branches`, for example to ['trunk']" in site.run("sync").stderr


def test_an_empty_repository_is_reported_and_then_followed(site, github):
    remote = github.git()
    follow_branches(site)
    assert "it has no branches" in site.run("sync").stderr
    remote.commit("Add a cache (#1)")
    sync_in_place(site)
    assert releases(site) == {1: ()}


@pytest.mark.parametrize("others", [[], ["main"]])
def test_a_listed_branch_that_does_not_exist_is_named_and_the_rest_is_fetched(site, remote, others):
    remote.branch("develop")
    follow_branches(site, *others, "devel")
    assert "no branch 'devel'. Correct `branches`; the nearest is 'develop'" in site.run("sync").stderr
    assert refs(site) == ["heads/main", "tags/v1.0"]


@pytest.mark.parametrize(("old", "new"), [("foo", "foo/bar"), ("foo/bar", "foo")])
def test_a_ref_may_give_way_to_a_folder_of_its_name_and_back(site, remote, old, new):
    site.run("sync")
    for name in (old, new):
        remote.git("update-ref", "-d", f"refs/heads/{old}")
        remote.git("update-ref", "-d", f"refs/tags/{old}")
        remote.branch(name)
        remote.tag(name)
        follow_branches(site, name)
        sync_in_place(site)
        assert refs(site) == [f"heads/{name}", f"tags/{name}", "tags/v1.0"]


@pytest.mark.parametrize(
    ("pattern", "kept", "passed_over"),
    [(None, "v2.0", "V2.0"), ("^V", "V2.0", "v2.0"), (None, "rel/2.0", "Rel"), (None, "rel", "Rel/2.0")],
)
def test_of_two_tags_that_clash_in_case_one_is_kept_and_the_other_named(
    site, remote, pattern, kept, passed_over
):
    remote.tag(kept)
    remote.tag(passed_over)
    site.configure({"history": [{"repo": "octo/app", "tags": pattern}]})
    for _ in range(2):
        errors = site.run("sync").stderr
        assert f"warning: octo/app: the tag '{passed_over}' was passed over" in errors
        assert f"beside '{kept}'" in errors
    assert set(refs(site)) == {"heads/main", "tags/v1.0", f"tags/{kept}"}


def test_tags_in_folders_that_differ_in_case_are_all_kept_and_need_no_folder(site, remote):
    remote.tag("Release/1.1")
    remote.tag("release/1.2")
    assert site.run("sync").stderr == ""
    assert set(releases(site)[1]) == {"v1.0", "Release/1.1", "release/1.2"}
    assert list((clone_of(site) / "refs/tags").iterdir()) == []


def test_a_tag_whose_name_is_not_utf8_is_kept(site, remote):
    remote.tag(os.fsdecode(b"caf\xe9"))
    site.run("sync")
    assert "is up to date" in sync_in_place(site).stdout
    assert b"refs/tags/caf\xe9\n" in (clone_of(site) / "packed-refs").read_bytes()


@pytest.mark.parametrize("made", ["now", "before the tags", "by the first release"])
@pytest.mark.parametrize("annotated", [False, True])
@pytest.mark.parametrize("contents", [False, True])
def test_tags_on_trees_and_blobs_disturb_neither_the_clone_nor_the_history(
    site, github, remote, contents, annotated, made
):
    site.configure({"history": [{"repo": "octo/app", "contents": contents}]})
    if made == "before the tags":
        site.run("sync")
    key, text = (remote.git("hash-object", "-w", "--stdin", stdin=data) for data in (b"A key", b"Text"))
    remote.tag("v0.1", key, annotated=annotated)
    remote.tag("v0.2", remote.git("mktree", stdin=f"100644 blob {text}\ta\n".encode()), annotated=annotated)
    if made == "now":
        site.run("sync")
    elif made == "by the first release":
        clone_every_branch(site, github)
    sync_in_place(site)
    remote.commit("Fix the cache (#2)")
    sync_in_place(site)
    assert "is up to date" in sync_in_place(site).stdout
    assert releases(site) == {1: ("v1.0",), 2: ()}


def test_the_users_default_hash_is_not_the_clones(site, remote, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    site.run("sync")
    sync_in_place(site)
    assert releases(site) == {1: ("v1.0",)}


def test_a_remote_that_uses_sha256_is_cloned(site, github):
    path = github.folder / "octo/app.git"
    path.mkdir(parents=True)
    github.repository()
    git(path, "init", "--bare", "--object-format=sha256", "--initial-branch=main")
    commit = git(path, "commit-tree", git(path, "mktree", stdin=b""), "-m", "Add a cache (#1)")
    git(path, "update-ref", "refs/heads/main", commit)
    follow_branches(site)
    site.run("sync")
    sync_in_place(site)
    assert git(clone_of(site), "rev-parse", "main") == commit


def test_a_clone_is_kept_current_over_gits_first_protocol(site, remote, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(site.write("gitconfig", "[protocol]\nversion = 0\n")))
    site.run("sync")
    remote.commit("Fix the cache (#2)")
    remote.tag("v1.1", annotated=True)
    sync_in_place(site)
    assert releases(site) == {1: ("v1.0", "v1.1"), 2: ("v1.1",)}


def test_old_clones_are_removed_where_a_read_only_file_cannot_be_deleted(site, remote, monkeypatch):
    unlink = os.unlink

    def as_on_windows(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWRITE:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    site.run("sync")
    shutil.copytree(clone_of(site), clone_of(site).with_name(".app.git.abandoned") / "fresh")
    (clone_of(site) / "HEAD").unlink()
    monkeypatch.setattr(os, "unlink", as_on_windows)
    site.run("sync")
    assert list(clone_of(site).parent.iterdir()) == [clone_of(site)]


def overwrite(pattern, damage):
    def harm(clone):
        (file,) = clone.glob(pattern)
        file.chmod(0o644)
        file.write_bytes(damage(file.read_bytes()))

    return harm


@pytest.mark.parametrize("has_news", [False, True])
@pytest.mark.parametrize(
    "harm",
    [
        pytest.param(overwrite("objects/pack/*.pack", lambda old: old[:40]), id="cut pack"),
        pytest.param(
            overwrite("objects/pack/*.pack", lambda old: old[:30] + bytes(9) + old[39:]), id="bad pack"
        ),
        pytest.param(overwrite("config", lambda old: b"[\0"), id="bad config"),
        pytest.param(lambda clone: (clone / "refs/tags/v1.0").touch(), id="empty ref"),
        pytest.param(lambda clone: (clone / "refs/heads/main.lock").touch(), id="stale lock"),
        pytest.param(lambda clone: (clone / "HEAD").unlink(), id="no HEAD"),
        pytest.param(lambda clone: shutil.rmtree(clone / "objects/pack"), id="no objects"),
    ],
)
def test_a_damaged_clone_is_replaced(site, remote, harm, has_news):
    site.run("sync")
    harm(clone_of(site))
    if has_news:
        remote.commit("Fix the cache (#2)")
    site.run("sync")
    assert releases(site) == {1: ("v1.0",)} | ({2: ()} if has_news else {})
    assert list(clone_of(site).parent.iterdir()) == [clone_of(site)]


@pytest.mark.parametrize("requests_served", range(4))
def test_a_good_clone_survives_a_failing_remote(site, github, remote, requests_served):
    site.run("sync")
    remote.commit("Fix the cache (#2)")
    github.queue(*[None] * requests_served, *[Reply(503)] * 20)
    assert "octo/app: git failed" in site.run("sync", exit_code=1).stderr
    assert releases(site) == {1: ("v1.0",)}


def test_one_missing_repository_does_not_stop_the_next(site, remote):
    site.configure({"history": [{"repo": "octo/gone"}, {"repo": "octo/app"}]})
    assert "if it is private, set GH_TOKEN" in site.run("sync", exit_code=1).stderr
    assert releases(site) == {1: ("v1.0",)}


def test_a_local_clone_is_left_alone(site, github, remote, tmp_path):
    local = remote.clone(tmp_path / "local", "--bare")
    before = files(local)
    remote.commit("Fix the cache (#2)")
    site.configure({"history": [{"repo": "octo/app", "git": str(local)}]})
    site.run("sync")
    assert (files(local), github.requests) == (before, [])


def test_the_token_opens_a_private_repository_and_is_not_stored(site, github, remote, token, monkeypatch):
    github.repository(private=True)
    config = site.write("gitconfig", f"[credential]\nhelper = store --file {site.root / 'passwords'}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    site.run("sync")
    assert releases(site) == {1: ("v1.0",)}
    assert not any(token.encode() in content for content in files(site.root).values())


@pytest.mark.parametrize("redirected", [False, True])
def test_the_token_is_not_offered_to_another_git_host(site, github, remote, elsewhere, token, redirected):
    github.intercept = lambda path: Reply(301, headers=(("Location", elsewhere.url + path),))
    source = {} if redirected else {"git": f"{elsewhere.url}/octo/app.git"}
    site.configure({"history": [{"repo": "octo/app", **source}]})
    site.run("sync", exit_code=1)
    assert {request.headers["Authorization"] for request in elsewhere.requests} == {None}


def test_a_password_in_the_url_is_neither_stored_nor_printed(site, github, remote):
    github.token = "made-up-password"
    github.repository(private=True)
    url = github.url.replace("//", f"//x-access-token:{github.token}@")
    sources = [{"repo": repo, "git": f"{url}/{repo}.git"} for repo in ("octo/app", "octo/gone")]
    site.configure({"history": sources})
    assert github.token not in site.run("sync", exit_code=1).output
    assert releases(site) == {1: ("v1.0",)}
    assert not any(github.token.encode() in content for content in files(site.root / ".cache").values())


def test_a_missing_git_is_explained(site, remote, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "git is not installed" in site.run("sync", exit_code=1).stderr
