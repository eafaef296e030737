"""What the workflows keep in the Actions cache. Their shell step is run; the actions are only read."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

from pullbook.cache.store import Cache
from tests.remote.support import files, follow, published
from tests.repositories import GitRepository, git
from tests.support import Site, pull
from tests.workflow import WORKFLOW, save_cache, start_again, steps_of

OURS = Path(__file__).parents[2] / WORKFLOW
PUBLIC = ".cache/pullbook/store/github.com/octo/app/"


@pytest.fixture(params=["ours", "from init"])
def steps(request):
    return steps_of(OURS.read_text("utf-8") if request.param == "ours" else None)


def cached(site, github, steps):
    """Return the files that the workflow would save."""
    save_cache(site.root, steps, archive := github.folder.with_name("saved"))
    return files(archive)


def run(site, steps):
    for step in ("Sync", "Build"):
        errors = site.run(*shlex.split(steps[step]["run"])[1:]).stderr
    return errors


def library(remote, name):
    """Two releases, of which the second removes the function `name`. Return the commit between them."""
    project = f'[project]\nname = "{remote.path.stem}"\nversion = "1"\n'
    module = f"{remote.path.stem}/__init__.py"
    start = {"pyproject.toml": project, module: f"def {name}(): ...\ndef stays(): ...\n"}
    remote.git("tag", "v1.0", remote.commit("Start (#1)", files=start))
    between = remote.commit("Tidy (#2)", files={"CHANGELOG.md": f"## 1.1\n\n- Drop {name}.\n"})
    remote.git("tag", "v1.1", remote.commit(f"Drop {name} (#3)", files={module: "def stays(): ...\n"}))
    return between


def test_the_cache_keeps_public_repositories_and_nothing_of_private_ones(site, github, token, steps):
    repos = {"octo/app": False, "octo/.github": False, "acme/vault": True, "acme/.vault": True}
    for repo, private in repos.items():
        github.git(repo).commit("Add a cache (#1)")
        notes = {"tag_name": "v1", "body": "Secret notes." if private else "Open notes.", "draft": False}
        github.repository(repo, private=private, releases=[notes])
        github.pull(1, repo, body="A secret." if private else "No news.")
        follow(site, 1, repo=repo)
    site.configure({"history": [{"repo": repo, "api": True} for repo in repos], "publish_private": True})
    site.run("sync")
    site.run("generate")
    public = {
        path
        for path in files(site.root)
        if re.search(r"(clones|store|synced|public)/github.com/octo|etags", path)
    }
    assert any(b"A secret." in content for content in files(site.root / "seeds/synced").values())
    kept = cached(site, github, steps)
    assert set(kept) == public | {"seeds/synced/.private"}  # which has only names that the seeds have
    assert sum(b"No news." in content for content in kept.values()) == 2
    fetched = [content for path, content in kept.items() if "/store/" not in path]
    assert sum(b"Open n" in content for content in fetched) == 2
    assert [path for path, content in kept.items() if re.search(b"(?i)secret", content)] == []
    assert list(json.loads(kept[".cache/pullbook/etags.json"])) == [
        "github.com/octo/.github#1",
        "github.com/octo/app#1",
    ]


@pytest.mark.parametrize("is_on_a_branch", [True, False])
def test_no_saved_byte_tells_of_what_is_private(site, github, token, is_on_a_branch):
    remote, steps = github.git(), steps_of()
    pin = library(remote, "open_call")
    if not is_on_a_branch:
        remote.branch("pull", pin)
        pin = remote.commit("Try a secret", "pull", files={"app/secret.py": "def secret_trial(): ...\n"})
        remote.git("update-ref", "refs/pull/9/head", pin)
        remote.git("branch", "-D", "pull")
    library(github.git("secret/vault"), "secret_call")
    github.repository("secret/vault", private=True)
    library(github.git("secret/unasked"), "secret_too")
    library(github.git("octo/kiln"), "fire")
    # The user's own clone of a public repository, with a commit that they never pushed
    git(site.root, "clone", "--quiet", "--bare", f"{github.url}/octo/kiln.git")
    own = git(site.root / "kiln.git", "commit-tree", "main^{tree}", "-p", "main", "-m", "Own secret (#4)")
    git(site.root / "kiln.git", "update-ref", "refs/heads/main", own)
    github.pull(7, "secret/vault", title="A secret seed")
    site.seed(pull(7, "As saved", "secret/vault"), name="uncommitted/7.json")
    site.write("train/secret_pins.txt", f"app @ git+https://github.com/octo/app@{pin}\nvault==1.0\n")
    site.write("train/secret_code.py", "import app\n\nsecret_value = app.open_call()\n")
    history = [{"repo": name} for name in ("octo/app", "secret/vault")]
    history += [{"repo": "secret/unasked", "private": False}, {"repo": "octo/kiln", "git": "kiln.git"}]
    stack = {"pins": ["train/secret_pins.txt"], "code": ["train"], "publish_code": True}
    site.configure({"history": history, "stack": stack, "publish_private": True})
    run(site, steps)
    before = b"".join(files(site.root / ".cache/pullbook/store").values())
    for word in ("secret_call", "secret_too", "Own secret", "secret seed", "secret_pins", "secret_code"):
        assert word.encode() in before

    kept = cached(site, github, steps)
    assert {re.sub(r"(store/.*/|\.git/).*", r"\1", path) for path in kept} == {
        PUBLIC,
        *([".cache/pullbook/clones/github.com/octo/app.git/"] if is_on_a_branch else []),
        ".cache/pullbook/visibility/public/github.com/octo/app",
        ".cache/pullbook/visibility/public/github.com/octo/kiln",
        ".cache/pullbook/etags.json",
    }
    assert any(b"open_call" in content for path, content in kept.items() if path.startswith(PUBLIC))
    everything = b"\n".join(path.encode() + content for path, content in kept.items())
    assert not re.search(b"(?i)secret|pullbook/pin", everything)

    # What is kept of the public repository is what a site without any of that would keep.
    plain = Site(site.root / "plain", history=history[:1])
    run(plain, steps)
    names = {PUBLIC + name for name in files(plain.root / PUBLIC)}
    assert {path for path in kept if path.startswith(PUBLIC)} == names
    assert sum(pin.encode() in kept[name] for name in names) == sum(
        pin.encode() in (plain.root / name).read_bytes() for name in names
    )


def test_no_saved_time_tells_which_releases_the_code_was_checked_against(site, github, steps):
    library(github.git(), "open_call")
    site.write("pins.txt", "app==1.0\n")
    site.write("train/run.py", "import app\n\napp.open_call()\n")

    def stamped(stack):
        """The kept files that a rebuild marks as used."""
        # Naming `seeds` changes the settings, so the kept catalog does not answer even without a stack.
        site.configure({"history": [{"repo": "octo/app"}], "stack": stack, "seeds": "seeds"})
        for file in (kept := [*(site.root / PUBLIC).iterdir()]):
            os.utime(file, (0, 0))
        site.run("build")
        return {file.name for file in kept if file.stat().st_mtime}

    site.configure({"history": [{"repo": "octo/app"}]})
    run(site, steps)
    plain = stamped({})
    assert plain and stamped({"pins": ["pins.txt"], "code": ["train"], "publish_code": True}) == plain

    save_cache(site.root, steps, archive := site.root.with_name("saved"))
    assert all(file.stat().st_atime for file in (archive / PUBLIC).iterdir())  # read or not


def test_a_second_run_works_out_nothing_of_a_public_repository_again(site, github, monkeypatch):
    remote, steps, written, put = github.git(), steps_of(), [], Cache.put
    site = Site(site.root / "checkout")
    site.write("pins.txt", f"app @ git+https://github.com/octo/app@{library(remote, 'open_call')}\n")
    site.configure({"history": [{"repo": "octo/app"}], "stack": {"pins": ["pins.txt"]}})
    run(site, steps)
    first = files(site.root / "site")
    save_cache(site.root, steps, archive := site.root.with_name("saved"))
    start_again(site.root, ["mkdocs.yml", "pins.txt"], archive)

    def recorded(cache, name, *rest):
        written.append((cache.folders[0], name))
        return put(cache, name, *rest)

    monkeypatch.setattr(Cache, "put", recorded)
    run(site, steps)
    assert {folder for folder, _ in written} == {""}, written
    assert files(site.root / "site") == first


def test_the_cache_keeps_no_private_copy_of_a_public_repository(site, github, token, steps):
    for repo in ("octo/app", "acme/copy"):
        github.git(repo).commit("Add a cache (#1)")
    github.repository("acme/copy", private=True)
    site.configure({"history": [{"repo": "octo/app", "git": f"{github.url}/acme/copy.git"}]})
    site.run("sync")
    assert list(cached(site, github, steps)) == [".cache/pullbook/etags.json"]


def test_the_build_leaves_out_a_history_that_sync_could_not_check(site, github, steps):
    github.git().commit("Add a cache (#1)")
    GitRepository(site.root / "vault.git").commit("Add a secret (#1)")
    histories = [{"repo": "octo/app"}, {"repo": "acme/vault", "git": "vault.git"}]
    site.configure({"history": histories}, site_url="https://example.com/")
    errors = run(site, steps)
    assert "warning: history of acme/vault: it is not known to be public, so it is left out." in errors
    assert (b"Add a cache" in published(site), b"a secret" in published(site)) == (True, False)


def test_a_site_with_nothing_synced_passes_the_step(site, github, steps):
    assert (cached(site, github, steps), github.requests) == ({}, [])


def test_a_cache_is_restored_only_beside_the_settings_and_synced_files_that_it_was_saved_with(steps):
    restore, save = (steps[f"actions/cache/{half}"] for half in ("restore", "save"))
    [prefix] = restore["with"]["restore-keys"].splitlines()
    assert "hashFiles('*.yml', '*.yaml', 'seeds/synced/**')" in prefix
    assert restore["with"]["key"].startswith(prefix)
    key = f"${{{{ steps.{restore['id']}.outputs.cache-primary-key }}}}"
    assert save["with"] == {"path": restore["with"]["path"], "key": key}
