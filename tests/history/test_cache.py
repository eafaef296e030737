"""A history is traced once for the same refs and settings, and only when a question needs it."""

import pytest

from pullbook.cache.store import Cache
from pullbook.history import read_history
from pullbook.history.git.clone import Clone
from pullbook.progress import silent
from pullbook.settings import HistorySource
from tests.repositories import GitRepository
from tests.support import Site


@pytest.fixture
def read(repo, tmp_path):
    """Reads the history, and tells whether that took any tracing."""

    def read(**settings):
        tasks = []
        source = HistorySource(repo="octo/app", git=str(repo.path), **settings)
        history = read_history(
            source, repo.path, lambda task, *_: tasks.append(task), Cache(tmp_path / "cache"), {}
        )
        assert history == read_history(source, repo.path, silent, Cache(None), {})
        return bool(tasks)

    return read


def test_the_same_refs_and_settings_are_traced_once(repo, read):
    repo.tag("v1.0")
    assert [read(), read()] == [True, False]


def test_a_new_commit_tag_or_setting_is_traced_again(repo, read):
    read()
    repo.commit("Add a cache (#1)")
    assert read()
    repo.tag("v1.0")
    assert read()
    assert read(since="2026-01-02")


def test_a_damaged_cache_only_costs_time(read, tmp_path):
    read()
    for file in (tmp_path / "cache/store").iterdir():
        file.write_bytes(file.read_bytes()[:-40])
    assert read()


def test_a_cache_that_cannot_be_written_stops_no_question(read, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [read(), read()] == [True, True]


@pytest.fixture
def three(repo, tmp_path):
    """octo/app#2 depends on octo/lib#5, and octo/gone has no clone."""
    repo.commit("Add a cache (#1)")
    repo.commit("Use the new pool (#2)\n\nDepends on octo/lib#5.")
    lib = GitRepository(tmp_path / "lib.git")
    lib.commit("Add a pool (#5)")
    lib.commit("Add a queue (#6)")
    lib.tag("v3.0")
    clones = {"app": repo.path, "lib": lib.path, "gone": tmp_path / "gone"}
    site = Site(tmp_path / "site", history=[{"repo": f"octo/{n}", "git": str(p)} for n, p in clones.items()])
    site.write("seeds/a.note.md", "---\npr: octo/gone#3\n---\nWe wait for this.")
    return site


@pytest.fixture
def traced(monkeypatch):
    """The clones whose commits were listed."""
    clones, commits = [], Clone.commits
    monkeypatch.setattr(
        Clone, "commits", lambda clone, tips: clones.append(clone.path) or commits(clone, tips)
    )
    return clones


@pytest.mark.parametrize("question", [("show", "octo/app#1"), ("log", "--repo", "octo/app")])
def test_a_question_about_one_repository_reads_and_reports_on_no_other(three, repo, traced, question):
    assert three.run(*question).stderr == ""
    assert traced == [repo.path]
    assert "octo/gone" in three.run("log").stderr


def test_a_link_in_either_direction_brings_the_other_history(three):
    assert "octo/lib#5: Landed on main. First released in v3.0" in three.run("show", "octo/app#2").stdout
    assert "Needed by octo/app#2" in three.run("show", "octo/lib#5").stdout
    assert three.entries("--repo", "lib") == [e for e in three.entries() if e["repo"] == "octo/lib"]
