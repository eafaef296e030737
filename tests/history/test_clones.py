import datetime
import shutil

import pytest

from pullbook.cache.store import Cache
from pullbook.history import read_history
from pullbook.progress import silent
from pullbook.settings import HistorySource
from tests.history.support import history_of, landings
from tests.repositories import GitRepository, git


def only_problem(history):
    (problem,) = history.problems
    assert problem.place == "history of octo/app"
    return problem.severity, problem.message


def snapshot(folder):
    return {
        file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()
    }


def test_a_repository_that_is_not_synced_gets_a_notice(tmp_path):
    history = read_history(HistorySource(repo="octo/app"), tmp_path / "missing.git", silent, Cache(None), {})
    severity, message = only_problem(history)
    assert (history.repository, severity) == (None, "notice")
    assert "`pullbook sync`" in message


def test_a_missing_local_clone_is_an_error(tmp_path):
    severity, message = only_problem(history_of(tmp_path / "missing"))
    assert severity == "error"
    assert "does not exist" in message


def test_a_folder_inside_a_repository_is_not_taken_for_it(repo, tmp_path):
    inside = repo.clone(tmp_path / "work") / "docs"
    inside.mkdir()
    severity, message = only_problem(history_of(inside))
    assert severity == "error"
    assert "is not a git repository" in message


def test_a_file_is_not_a_repository(tmp_path):
    (tmp_path / "app.bundle").write_text("text")
    assert "is not a git repository" in only_problem(history_of(tmp_path / "app.bundle"))[1]


def test_an_empty_repository_is_an_error(tmp_path):
    assert "has no branches" in only_problem(history_of(GitRepository(tmp_path / "new.git").path))[1]


def test_an_unknown_branch_is_an_error_that_names_the_nearest(repo):
    repo.branch("develop")
    severity, message = only_problem(history_of(repo.path, branches=["main", "devel"]))
    assert severity == "error"
    assert "no branch 'devel'" in message
    assert "'develop'" in message


def test_missing_git_is_an_error(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Install git" in only_problem(history_of(repo.path))[1]


def test_a_damaged_clone_is_an_error(repo):
    lost = repo.commit("Add a cache (#1)")
    repo.commit("Add a queue (#2)")
    (repo.path / "objects" / lost[:2] / lost[2:]).unlink()
    history = history_of(repo.path)
    assert history.landings == ()
    assert "git fsck" in only_problem(history)[1]


def test_a_shallow_clone_is_read_with_a_warning(repo, tmp_path):
    repo.commit("Add a cache (#1)")
    history = history_of(repo.clone(tmp_path / "shallow", "--depth=1"))
    severity, message = only_problem(history)
    assert severity == "warning"
    assert "releases may be wrong" in message
    assert [landing.record.number for landing in history.landings] == [1]


def test_a_treeless_clone_is_read_without_its_remote_and_left_as_it_was(repo, tmp_path):
    repo.commit("Add a cache (#1)")
    repo.tag("v1.0", annotated=True)
    clone = repo.clone(tmp_path / "treeless.git", "--bare", "--filter=tree:0")
    shutil.rmtree(repo.path)
    before = snapshot(clone)
    history = history_of(clone)
    assert (history.problems, history.landings[0].releases) == ((), ("v1.0",))
    assert snapshot(clone) == before


def test_a_working_clone_gives_origins_branches_whatever_is_checked_out(repo, tmp_path):
    repo.branch("dev")
    repo.commit("Try a queue (#2)", "dev")
    clone = repo.clone(tmp_path / "work")
    git(clone, "checkout", "-b", "mine")
    repo.commit("Add a cache (#3)")
    git(clone, "fetch")
    assert history_of(clone).repository.branches == ("main",)
    both = history_of(clone, branches=["main", "dev"]).landings
    assert [(landing.record.number, landing.record.base) for landing in both[:2]] == [(3, "main"), (2, "dev")]


def test_a_tag_and_a_branch_may_share_a_name(repo):
    repo.tag("v1.0")
    repo.branch("v1.0")
    repo.commit("Add a cache (#1)", "v1.0")
    landing = landings(repo, branches=["v1.0"])[1]
    assert (landing.record.base, landing.releases) == ("v1.0", ())


def test_the_users_git_settings_change_nothing(repo, tmp_path, monkeypatch):
    commit = repo.commit("Größe ändern (#1)")
    expected = history_of(repo.path)
    other = GitRepository(tmp_path / "other.git")
    (tmp_path / "mailmap").write_text("Someone Else <ada@example.com>\n")
    (tmp_path / ".gitconfig").write_text("[not valid")
    repo.git("replace", commit, f"{commit}~")
    for setting in (
        "i18n.logOutputEncoding=UTF-16",
        "log.showSignature=true",
        f"mailmap.file={tmp_path}/mailmap",
    ):
        repo.git("config", *setting.split("="))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(other.path))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(other.path / "objects"))
    assert history_of(repo.path) == expected


@pytest.mark.parametrize("since", ["2026-01-03", "2026-01-04"])
def test_since_leaves_out_older_entries_and_keeps_releases_right(repo, since):
    repo.commit("Add a cache (#1)")
    repo.tag("v1.0")
    repo.commit("Add a queue (#2)", at="2026-01-04T00:00:00+00:00")
    repo.tag("v1.1")
    history = history_of(repo.path, since=datetime.date.fromisoformat(since))
    assert [(landing.record.number, landing.releases) for landing in history.landings] == [(2, ("v1.1",))]
    assert [release.tag for release in history.repository.releases] == ["v1.0", "v1.1"]
    assert history.repository.as_of == "2026-01-04T00:00:00Z"


def test_progress_ends_with_the_totals(repo):
    reports = []
    read_history(
        HistorySource(repo="octo/app"), repo.path, lambda *report: reports.append(report), Cache(None), {}
    )
    assert reports == [
        ("Reading the commits of octo/app", 1, 1),
        ("Reading the paths of octo/app", 0, None),
        ("Comparing the releases of octo/app", 0, None),
        ("Tracing the changes of octo/app", 1, 1),
    ]
