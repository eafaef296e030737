import shutil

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


def test_a_history_is_cloned_without_its_files_and_then_read_offline(site, github, remote):
    blob = remote.git("hash-object", "-w", "--stdin", stdin=b"Ada <ada@example.com>")
    tree = remote.git("mktree", stdin=f"100644 blob {blob}\t.mailmap\n".encode())
    remote.branch("main", remote.git("commit-tree", tree, "-p", "main", "-m", "Add a mailmap (#2)"))
    assert "octo/app: history updated" in site.run("sync").stdout
    stored = git(clone_of(site), "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)")
    assert set(stored.split()) == {"commit", "tag"}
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


def test_a_clone_that_git_has_tidied_is_kept(site, remote):
    site.run("sync")
    git(clone_of(site), "config", "gc.autoPackLimit", "1")
    remote.commit("Fix the cache (#2)")
    site.run("sync")
    assert (clone_of(site) / "packed-refs").exists()
    assert "is up to date" in site.run("sync").stdout
    assert releases(site) == {1: ("v1.0",), 2: ()}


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
        pytest.param(overwrite("refs/tags/v1.0", lambda old: b""), id="empty ref"),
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


@pytest.mark.parametrize("requests_served", [0, 2, 4])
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
