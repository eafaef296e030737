"""A repository is published only when it is known to be public, and nothing private reaches a commit."""

import json
import shutil
import socket
import subprocess
import sys
import urllib.request

import pytest

from tests.publish.test_hosts import tool
from tests.remote.github import HANG_UP, Reply
from tests.remote.support import committed, entries, follow, published
from tests.repositories import git
from tests.support import Site

ADDRESS = "https://example.com/"
TITLE = "Add a classified kettle"
OWN_COMMITS = "commits that `sync` did not find at its public origin"
FILES = {"pyproject.toml": '[project]\nname = "octo"\n', "octo/__init__.py": "def classified(): ...\n"}


@pytest.fixture
def remote(github):
    remote = github.git()
    remote.commit(f"{TITLE} (#1)", files=FILES)
    remote.tag("v1.0")
    remote.commit("Drop it (#2)", files={"octo/__init__.py": "x = 1\n"})
    remote.tag("v2.0")
    return remote


@pytest.fixture
def local(site, github, remote):
    """The user's own clone, on a site that has an address."""
    clone = remote.clone(site.root.parent / "local")
    set_origin(clone, f"{github.url}/octo/app.git")
    listing(site, git="../local")
    return clone


def set_origin(clone, url):
    git(clone, "remote", "set-url", "origin", url)


def listing(site, settings=None, site_url=ADDRESS, **history):
    site.configure({"history": [{"repo": "octo/app", **history}], **(settings or {})}, site_url=site_url)


def is_published(site):
    site.run("generate")
    return b"classified" in published(site)


def refusal(site):
    errors = site.run("generate", exit_code=1).stderr
    assert errors.startswith("error: history of octo/app: it is not known to be public")
    return errors


@pytest.mark.parametrize("command", ["build", "generate"])
def test_a_site_with_an_address_stops_at_an_unchecked_history_until_a_sync(site, local, command):
    assert "Run `pullbook sync` to find out" in site.run(command, exit_code=1).stderr
    assert published(site) == b""
    assert site.run("sync").stderr == ""
    assert is_published(site)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"site_url": ""}, True),
        ({"private": False}, True),
        ({"private": True}, False),
        ({"private": True, "site_url": ""}, False),
        ({"settings": {"publish_private": True}}, True),
        ({"private": True, "settings": {"publish_private": True}}, True),
    ],
)
def test_the_settings_can_decide_with_no_sync(site, local, options, expected):
    listing(site, git="../local", **options)
    assert is_published(site) == expected


def test_a_history_with_no_clone_yet_stops_nothing(site):
    listing(site)
    assert "not synced yet" in site.run("generate").stderr


@pytest.mark.parametrize("grouped", [False, True])
def test_mkdocs_deploys_no_unchecked_history_even_without_an_address(site, local, grouped):
    plugins = [{"pullbook": {"history": [{"repo": "octo/app", "git": "../local"}]}}]
    site.configure(plugins=[{"group": {"enabled": True, "plugins": plugins}}] if grouped else plugins)
    assert "not known to be public" in tool(site, "mkdocs", "gh-deploy", exit_code=1)
    assert published(site) == b""


@pytest.mark.parametrize("program", ["pullbook", "mkdocs"])
def test_a_preview_has_no_address_and_keeps_an_unchecked_history(site, local, program):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [sys.executable, "-m", program, "serve", "--dev-addr", address]
    with subprocess.Popen(command, cwd=site.root, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("Serving on" in line for line in process.stderr)
            with urllib.request.urlopen(f"http://{address}/", timeout=30) as response:
                assert TITLE in response.read().decode()
        finally:
            process.terminate()


def test_mkdocs_builds_no_unchecked_history_for_an_address(site, local):
    assert "not known to be public" in tool(site, "mkdocs", "build", exit_code=1)
    assert published(site) == b""


@pytest.mark.parametrize(
    "origin",
    [
        "git@github.com:octo/app.git",
        "ssh://git@github.com/octo/app.git",
        "https://ada:password@github.com/octo/app.git/",
    ],
)
@pytest.mark.parametrize("private", [False, True])
def test_an_origin_is_asked_over_http_however_it_is_spelt(site, github, local, origin, private):
    github.repository(private=private)
    set_origin(local, origin)
    site.run("sync")
    assert is_published(site) != private


def test_no_credential_goes_with_the_question(site, github, local, token, monkeypatch):
    github.repository(private=True)
    netrc = site.write("home/.netrc", f"machine 127.0.0.1 login x-access-token password {token}\n")
    helper = f'[credential]\nhelper = "!f() {{ echo username=x-access-token; echo password={token}; }}; f"\n'
    monkeypatch.setenv("HOME", str(netrc.parent))
    monkeypatch.setenv("NETRC", str(netrc))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(site.write("home/.gitconfig", helper)))
    set_origin(local, f"{github.url}/octo/app.git".replace("//", f"//x-access-token:{token}@"))
    site.run("sync")
    question, releases = github.requests
    assert question.headers["Authorization"] is None
    assert releases.path.startswith("/api/v3/repos/octo/app/releases?")
    assert not is_published(site)


@pytest.mark.parametrize("route", ["origin", "git", "file URL", "clone of a clone", "insteadOf"])
def test_a_private_copy_under_a_public_name_stays_out(site, github, local, token, monkeypatch, route):
    github.git("acme/copy").commit(f"{TITLE} (#1)")
    github.repository("acme/copy", private=True)
    copy = f"{github.url}/acme/copy.git"
    set_origin(local, copy)
    git(site.root.parent, "clone", "--quiet", "local", "second")
    if route == "insteadOf":
        config = site.write("gitconfig", f'[url "{copy}"]\ninsteadOf = {github.url}/octo/app.git\n')
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    places = {"origin": "../local", "git": copy, "file URL": local.as_uri(), "clone of a clone": "../second"}
    listing(site, git=places.get(route))
    site.run("sync")
    assert "history of octo/app: its source is private" in site.run("generate").stderr
    assert (entries(site)[1].facts.title, is_published(site)) == (TITLE, False)


@pytest.mark.parametrize(
    "reply", [HANG_UP, Reply(503), Reply(200, b"<html>Sign in"), Reply(403, headers=(("Retry-After", "9"),))]
)
def test_a_host_that_gives_no_clear_answer_leaves_a_history_unchecked(site, github, local, reply):
    site.run("sync")
    github.intercept = lambda path: reply
    assert "could not learn whether it is public" in site.run("sync").stderr
    refusal(site)


def test_a_clone_with_no_origin_must_be_cleared_by_hand(site, github, local):
    git(local, "remote", "remove", "origin")
    assert "its clone has no origin" in site.run("sync").stderr
    assert "no origin for `pullbook sync` to ask" in refusal(site)
    assert github.requests == []


def test_what_was_learnt_is_void_once_the_origin_changes(site, github, local):
    site.run("sync")
    set_origin(local, f"{github.url}/acme/copy.git")
    refusal(site)


def test_commits_that_a_public_origin_lacks_are_not_known_to_be_public(site, local):
    site.run("sync")
    git(local, "switch", "--create", "topic")
    git(local, "commit", "--allow-empty", "--message", "Patch it for a customer")
    assert is_published(site)  # which does not read that branch
    git(local, "tag", "v2.1")
    assert OWN_COMMITS in refusal(site)


@pytest.mark.parametrize("way", ["bare", "new origin", "pushed elsewhere", "tag alone", "pin", "file URL"])
def test_only_the_source_can_show_that_a_commit_is_public(site, github, local, way):
    git(local, "switch", "--detach")
    git(local, "commit", "--allow-empty", "--message", "Patch it for a customer")
    own = git(local, "rev-parse", "HEAD")
    git(local.parent, "clone", "--quiet", "--bare", "local", "bare.git")
    set_origin(local.parent / "bare.git", f"{github.url}/octo/app.git")
    match way:
        case "bare" | "file URL":
            git(local, "push", "../bare.git", "HEAD:main")
            listing(site, git="../bare.git" if way == "bare" else (local.parent / "bare.git").as_uri())
        case "new origin":
            set_origin(local, "../bare.git")
            git(local, "push", "origin", "HEAD:main")
            set_origin(local, f"{github.url}/octo/app.git")
        case "pushed elsewhere":
            git(local, "remote", "set-url", "--push", "origin", "../bare.git")
        case "tag alone":
            git(local, "tag", "v2.1")
        case "pin":
            listing(site, git="../local", pin=own)
    site.run("sync")
    if way == "pushed elsewhere":
        git(local, "push", "origin", "HEAD:main")
    assert OWN_COMMITS in refusal(site)
    site.run("build", "--skip-unchecked")
    assert b"classified" not in published(site)


@pytest.mark.parametrize("bare", [False, True])
def test_a_public_clone_may_be_behind_its_source_and_then_catch_up(site, github, remote, bare):
    remote.commit("Add more (#3)")
    git(site.root, "clone", *(["--mirror"] if bare else []), f"{github.url}/octo/app.git", "../copy")
    remote.commit("Add yet more (#4)")
    listing(site, git="../copy")
    assert (site.run("sync").stderr, is_published(site)) == ("", True)
    git(site.root.parent / "copy", "fetch")
    if bare:  # nothing tells what it fetched from what was pushed to it
        refusal(site)
        site.run("sync")
    assert (is_published(site), b"yet more" in published(site)) == (True, True)


def test_the_saved_pull_requests_of_an_unchecked_history_wait_for_it_even_with_no_clone(site):
    follow(site, 7)
    listing(site, git="../not-checked-out")
    refusal(site)
    site.run("build", "--skip-unchecked")
    assert b"As saved" not in published(site)


def test_a_private_history_stays_private_when_it_turns_out_to_be_your_own_code(site, github, local):
    github.pull(7, body="A secret.")
    follow(site, 7)
    listing(site, {"stack": {"code": ["../local"]}}, git="../local", private=True)
    site.run("sync")
    site.run("generate")
    assert (b"A secret" in published(site), has_secret(site)) == (False, False)


def test_a_public_source_clears_nothing_that_came_from_a_private_one(site, github, remote, token):
    github.repository(private=True)
    github.git("octo/open").commit("Start")
    listing(site)
    site.run("sync")
    listing(site, git=f"{github.url}/octo/open.git")
    github.queue(None, *[Reply(503)] * 20)
    site.run("sync", exit_code=1)
    refusal(site)


def test_a_public_clone_stays_published_only_while_nothing_unchecked_reaches_it(site, github, remote):
    listing(site)
    site.run("sync")
    github.intercept = lambda path: Reply(503)
    site.run("sync", exit_code=1)
    assert is_published(site)
    remote.commit("Add more (#3)")
    github.queue(Reply(503))
    site.run("sync")
    refusal(site)


@pytest.fixture
def pinned(site, github, remote):
    site.write("app/requirements.txt", "octo==1.0\n")
    site.write("app/main.py", "import octo\nocto.classified()\n")
    follow(site, 3, repo="acme/tool")
    stack = {"pins": ["app/requirements.txt"], "code": ["app"], "publish_code": True}
    listing(site, {"stack": stack}, repo="acme/vault", git=f"{github.url}/octo/app.git", watch=["octo/*"])
    return site


@pytest.mark.parametrize("builder", ["pullbook", "mkdocs"])
def test_nothing_is_left_of_a_repository_that_turns_private(pinned, github, builder):
    def build():
        pinned.run("build") if builder == "pullbook" else tool(pinned, "mkdocs", "build", "--dirty")
        return [word in published(pinned) for word in (b"classified", b"vault", b"acme/tool")]

    github.pull(3, "acme/tool")
    pinned.run("sync")
    assert build() == [True, True, True]
    github.repository(private=True)
    pinned.run("sync", exit_code=1)
    assert build() == [False, False, True]


def test_the_terminal_and_the_gate_see_a_private_repository(pinned, github, token):
    github.pull(3, "acme/tool")
    github.repository(private=True)
    pinned.run("sync")
    assert not is_published(pinned)
    for form in ("text", "json"):
        for question in (["log"], ["show", "acme/vault#1"], ["find", "classified"], ["upgrade"]):
            assert "classified" in pinned.run(*question, "--format", form).stdout, question
        assert "v1.0" in pinned.run("status", "--format", form).stdout
    pinned.run("upgrade", "--exit-code", exit_code=3)


@pytest.mark.parametrize("missing", ["app/requirements.txt", "app"])
def test_a_missing_file_of_pins_or_folder_of_code_fails_the_build(pinned, missing):
    (pinned.root / missing).rename(pinned.root / "moved")
    for command in ("build", "generate"):
        assert f"{missing}: no such file or folder" in pinned.run(command, exit_code=1).stderr
    assert f"{missing}: no such file or folder" in tool(pinned, "mkdocs", "build", exit_code=1)
    assert published(pinned) == b""


def test_a_folder_of_code_that_was_never_checked_out_fails_the_build(site):
    (site.root / "train").mkdir()
    site.configure({"stack": {"code": ["train"]}})
    assert "train: this folder is empty" in site.run("generate", exit_code=1).stderr


@pytest.mark.parametrize("existed", [False, True])
@pytest.mark.parametrize(
    "command", ["sync", "generate", "log", "status", "add octo/app#1", "find classified"]
)
def test_the_cache_ignores_itself(site, github, local, command, existed):
    github.pull(1)
    listing(site, git="../local", private=False)
    if existed:
        site.write(".cache/pullbook/left", "By an earlier version")
    site.run(*command.split())
    assert (site.root / ".cache").exists()
    assert [name for name in committed(site) if name.startswith(".cache")] == []


def test_a_new_site_commits_nothing_generated_even_beside_a_gitignore_of_the_users(site):
    (site.root / "mkdocs.yml").unlink()
    site.write(".gitignore", "*.pyc\n")
    site.run("init")
    before = committed(site)
    site.run("build")
    assert (committed(site), site.read(".gitignore")) == (before, "*.pyc\n")


def has_secret(site):
    return any(b"A secret" in data for data in committed(site).values())


@pytest.mark.parametrize("api", [False, True])
def test_what_is_synced_after_a_repository_turns_private_is_not_committed(site, github, remote, token, api):
    github.pull(7)
    follow(site, 7)
    listing(site, api=api)
    site.run("sync")
    assert any(name.endswith("000000.json") for name in committed(site))
    github.repository(private=True)
    github.pull(7, body="A secret.")
    site.run("sync")
    assert (entries(site)[7].facts.body, has_secret(site)) == ("A secret.", False)


def test_a_history_that_is_private_by_hand_has_nothing_synced_committed(site, github, remote):
    github.pull(7, body="A secret.")
    listing(site, api=True, private=True)
    site.run("sync")
    site.run("add", "octo/app#7")
    assert (entries(site)[7].facts.body, list(committed(site))) == ("A secret.", ["mkdocs.yml"])


def test_private_json_where_an_earlier_version_stored_it_opens_and_is_then_moved(site, github):
    follow(site, 7)
    base = {"repo": {"full_name": "octo/app", "private": True}}
    old = {"number": 7, "html_url": "https://github.com/octo/app/pull/7", "title": "A secret", "base": base}
    stored = json.dumps([old | {"state": "open", "updated_at": "2026-03-01T00:00:00Z"}])
    site.write("seeds/synced/github.com/octo+app.pulls/000000.json", stored)
    assert (entries(site)[7].facts.title, has_secret(site)) == ("A secret", True)
    site.run("sync", exit_code=1)
    assert (entries(site)[7].facts.title, has_secret(site)) == ("A secret", False)


def test_a_checkout_with_no_token_still_withholds_a_saved_private_pull_request(
    site, github, token, tmp_path, monkeypatch
):
    follow(site, 7)
    github.repository(private=True)
    github.pull(7)
    site.run("sync")
    checkout = Site(tmp_path / "checkout")
    for name, data in committed(site).items():
        checkout.write(name, data)
    monkeypatch.delenv("GH_TOKEN")
    checkout.run("sync", exit_code=1)
    assert entries(checkout, for_site=True) == {}
    github.repository(private=False)
    checkout.run("sync")
    assert list(entries(checkout, for_site=True)) == [7]


def test_losing_the_cache_forgets_that_a_history_is_public(site, local):
    site.run("sync")
    shutil.rmtree(site.root / ".cache")
    refusal(site)
