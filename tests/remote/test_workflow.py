"""What the workflows keep in the Actions cache. Their shell step is run; the actions are only read."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from pullbook.publish.starter import starter_files
from tests.remote.support import files, follow, published
from tests.repositories import GitRepository

WORKFLOW = ".github/workflows/pages.yml"
OURS = Path(__file__).parents[2] / WORKFLOW


@pytest.fixture(params=["ours", "from init"])
def steps(request):
    """Each step by its name, or else by the action that it uses, in order."""
    text = OURS.read_text("utf-8") if request.param == "ours" else starter_files("mkdocs.yml")[WORKFLOW]
    listed = yaml.safe_load(text)["jobs"]["publish"]["steps"]
    return {step.get("name") or step["uses"].partition("@")[0]: step for step in listed}


def cached(site, github, steps):
    """Run the step before the cache is saved, and return the files that would be saved."""
    *_, deploy, step, save = steps.values()
    assert (deploy, save) == (steps["actions/deploy-pages"], steps["actions/cache/save"])
    assert "if" not in save  # so it is skipped when the step fails
    assert "continue-on-error" not in step
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=site.root, check=True)
    paths = tuple(save["with"]["path"].split())
    return {path: content for path, content in files(site.root).items() if path.startswith(paths)}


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
        path for path in files(site.root) if re.search(r"(clones|synced|public)/github.com/octo|etags", path)
    }
    assert any(b"A secret." in content for content in files(site.root / "seeds/synced").values())
    kept = cached(site, github, steps)
    assert set(kept) == public | {"seeds/synced/.private"}  # which has only names that the seeds have
    assert sum(b"No news." in content for content in kept.values()) == 2
    assert [sum(each in content for content in kept.values()) for each in (b"Open n", b"Secret n")] == [2, 0]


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
    for step in ("Sync", "Build"):
        errors = site.run(*shlex.split(steps[step]["run"])[1:]).stderr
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
