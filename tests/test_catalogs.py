"""A catalog is kept between runs, and never outlives one of its inputs."""

import os
import shutil

import pytest

from pullbook import pipeline
from pullbook.assemble import catalog
from pullbook.cache.store import Cache
from pullbook.history import mentioned_in
from pullbook.history.git.clone import Clone, GitError
from pullbook.read import files
from tests.repositories import GitRepository, git
from tests.support import Site, pull


@pytest.fixture
def app(tmp_path):
    repo = GitRepository(tmp_path / "app.git")
    repo.commit("Add a cache (#1)")
    repo.tag("v1.0")
    repo.commit("Add a pool (#2)")
    repo.tag("v2.0")
    repo.commit("Add a queue (#3)")
    return repo


def settings(app, **more):
    history = [{"repo": "octo/app", "git": str(app.path), "packages": ["app"]}]
    return {"history": history, "stack": {"pins": ["requirements.txt"]}, **more}


@pytest.fixture
def site(app, tmp_path):
    site = Site(tmp_path / "site", **settings(app))
    site.write("requirements.txt", "app==1.0\n")
    site.seed(pull(9, "Add a lamp", state="OPEN"))
    return site


def answers(site):
    return site.entries(), site.run("status").stdout


def edit_with_the_same_size_and_time(site, app):
    before = os.stat(site.root / "seeds/pulls.json")
    os.utime(site.seed(pull(9, "Add a ramp", state="OPEN")), ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "a seed's bytes": edit_with_the_same_size_and_time,
    "a seed's name": lambda site, app: (site.root / "seeds/pulls.json").rename(site.root / "seeds/b.json"),
    "a note": lambda site, app: site.write("seeds/a.note.md", "---\npr: octo/app#1\nhide: true\n---\n"),
    "a commit": lambda site, app: app.commit("Add a stack (#4)"),
    "a tag": lambda site, app: app.tag("v3.0"),
    "a pin": lambda site, app: site.write("requirements.txt", "app==2.0\n"),
    "a setting": lambda site, app: site.configure(
        settings(app, projects=[{"name": "A", "repos": ["octo/*"]}])
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_input_gives_what_a_first_run_would(site, app, change):
    before = answers(site)
    CHANGES[change](site, app)
    after = answers(site)
    shutil.rmtree(site.root / ".cache")
    assert before != after == answers(site)


def test_a_second_run_assembles_nothing_and_makes_no_entry_view(site, monkeypatch):
    before = answers(site), site.run("generate").output
    monkeypatch.delattr(catalog, "assemble")
    monkeypatch.delattr(pipeline, "entry_view")
    assert (answers(site), site.run("generate").output) == before


@pytest.mark.parametrize("name", ["1-octo.app.md", "entries.json"])
def test_a_file_that_was_touched_comes_back_though_no_input_changed(site, name):
    site.run("generate")
    path = f"docs/changelog/octo-app/{name}"
    written = site.read(path)
    site.write(path, "edited")
    site.run("generate")
    assert site.read(path) == written


def test_a_later_mention_in_another_history_is_found(app, tmp_path):
    lib = GitRepository(tmp_path / "lib.git")
    lib.commit("Add a lock (#5)")
    clones = {"app": app, "lib": lib}
    site = Site(
        tmp_path / "two", history=[{"repo": f"octo/{n}", "git": str(c.path)} for n, c in clones.items()]
    )
    assert "octo/lib#6" not in site.run("show", "octo/app#2").stdout
    lib.commit("Use the pool (#6)\n\nDepends on https://github.com/Octo/App/pull/2.")
    assert "octo/lib#6" in site.run("show", "octo/app#2").stdout


def fail_with(error):
    def fail(*arguments):
        raise error

    return fail


def test_a_seed_that_ran_out_of_memory_is_read_again(site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(files, "read_json", fail_with(MemoryError()))
        assert "not enough memory" in site.run("generate").output
    assert "not enough memory" not in site.run("generate").output
    assert "Add a lamp" in site.read("docs/changelog/index.md")


def test_a_file_in_the_place_of_a_missing_seeds_folder_is_reported(site):
    shutil.rmtree(site.root / "seeds")
    site.run("log")
    site.write("seeds", "a file")
    assert "cannot be read" in site.run("log").stderr


def test_a_search_for_mentions_that_failed_is_made_again(app, tmp_path, monkeypatch):
    app.commit("Use the lock (#4)\n\nDepends on octo/lib#5.")
    with monkeypatch.context() as patch:
        patch.setattr(Clone, "messages", fail_with(GitError("it was stopped")))
        assert mentioned_in(app.path, Cache(tmp_path / "cache")) == set()
    assert mentioned_in(app.path, Cache(tmp_path / "cache")) == {("lib", 5)}


def test_a_pinned_commit_that_git_failed_on_is_reported_and_traced_again(app, tmp_path, monkeypatch):
    pin = app.commit("Add a stack (#4)")
    app.commit("Add a heap (#5)")
    site = Site(tmp_path / "pinned", history=[{"repo": "octo/app", "git": str(app.path), "pin": pin}])
    commits = Clone.commits

    def fail_on_the_pin(clone, tips):
        if pin in tips:
            raise GitError("it was stopped")
        return commits(clone, tips)

    with monkeypatch.context() as patch:
        patch.setattr(Clone, "commits", fail_on_the_pin)
        first = site.run("generate").output
    assert "has it" in site.run("show", "octo/app#4").stdout.partition("Your version")[2]
    assert "it was stopped" in first


def test_a_break_is_credited_again_once_a_shallow_clone_is_deepened(tmp_path):
    repo, clone = GitRepository(tmp_path / "app.git"), tmp_path / "shallow.git"
    repo.commit("Start (#1)", files={"app/__init__.py": "def load(): ...\ndef save(): ...\n"})
    repo.tag("v1.0")
    repo.commit("Tidy (#2)", files={"app/__init__.py": "def load(): ...\n"})
    repo.commit("Add a guide (#3)", files={"guide.txt": "Load it."})
    repo.tag("v2.0")
    git(tmp_path, "clone", "--bare", "--depth=1", repo.path.as_uri(), str(clone))
    git(clone, "fetch", "--depth=1", "origin", "refs/tags/*:refs/tags/*")
    site = Site(tmp_path / "deepened", history=[{"repo": "octo/app", "git": str(clone)}])
    site.run("log")
    git(clone, "fetch", "--unshallow", "origin")
    assert [entry["number"] for entry in site.entries() if entry["interface"]] == [2]


def test_deepening_counts_though_it_brings_no_object(app, tmp_path):
    app.tag("v3.0")
    clone = tmp_path / "shallow.git"
    git(tmp_path, "clone", "--bare", "--no-single-branch", "--depth=1", app.path.as_uri(), str(clone))
    git(clone, "fetch", "--depth=1", "origin", "refs/tags/*:refs/tags/*")
    site = Site(tmp_path / "deepened", history=[{"repo": "octo/app", "git": str(clone)}])
    before = site.entries()
    (clone / "shallow").write_text(git(clone, "rev-parse", "v2.0^{commit}").strip() + "\n")
    after = site.entries()
    shutil.rmtree(site.root / ".cache")
    assert before != after == site.entries()
