"""A repository that holds the user's own code is never a history."""

import pytest

from pullbook.settings import Workspace, load_workspace, parse_settings
from tests.repositories import git

LOCAL = ("-c", "protocol.file.allow=always")


def repository(folder, origin, title):
    (folder / "src").mkdir(parents=True)
    (folder / "src/a.py").write_text("")
    git(folder, "init")
    git(folder, "remote", "add", "origin", origin)
    git(folder, "add", "src")
    git(folder, "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-m", title)
    return folder


@pytest.fixture
def train(site):
    """The user's clone, with a dependency as a submodule, and other ways to reach it."""
    top = site.root.parent
    train = repository(top / "train", "git@work.example.com:Corp/train.git", "Use the contract prices (#3)")
    repository(top / "lib", "https://github.com/octo/lib", "Add a cache (#1)")
    git(train, *LOCAL, "submodule", "add", str(top / "lib"), "deps/lib")
    git(train, "worktree", "add", str(top / "tree"))
    git(top, "clone", "train", "copy")
    git(top, "clone", "--bare", "train", "bare.git")
    (top / "link").symlink_to(train)
    return train


def histories(site, history, code):
    site.configure({"history": history, "stack": {"code": code}})
    return [source.repo for source in load_workspace(site.root / "mkdocs.yml").settings.history]


def test_every_way_to_name_the_code_and_its_repository(site, train):
    places = ["../train", "../train/.git", "../link", "../tree", "../copy", "../bare.git", train.as_uri()]
    own = [{"repo": f"corp/name{n}", "git": place} for n, place in enumerate(places)]
    own += [{"repo": "corp/Train"}, {"repo": "a/b", "git": "https://example.com/corp/train.git"}]
    others = [{"repo": "octo/lib", "git": "../train/deps/lib"}, {"repo": "octo/train"}]
    for code in ("../train", "../train/src/a.py", "../link/src", "../tree", "../copy/src"):
        assert histories(site, own + others, [code]) == ["octo/lib", "octo/train"], code


def test_code_in_a_submodule_belongs_to_both_repositories(site, train):
    history = [{"repo": "corp/train"}, {"repo": "octo/lib"}, {"repo": "octo/app"}]
    assert histories(site, history, ["../train/deps/lib/src"]) == ["octo/app"]


def test_a_fork_may_follow_its_upstream(site, train):
    git(train, "remote", "add", "upstream", "https://github.com/octo/train")
    assert histories(site, [{"repo": "octo/train"}], ["../train"]) == ["octo/train"]


def test_the_clone_of_the_site_is_a_history_unless_it_has_the_code(site):
    repository(site.root, "https://github.com/octo/site", "Start")
    repository(site.root / "train", "https://github.com/corp/train", "Start")
    history = [{"repo": "octo/site", "git": "."}]
    assert histories(site, history, []) == histories(site, history, ["train"]) == ["octo/site"]
    assert histories(site, history, ["src"]) == []


def test_a_workspace_that_the_plugin_makes_leaves_it_out_too(site, train):
    settings = parse_settings({"history": [{"repo": "corp/train"}], "stack": {"code": ["../train"]}}, "")
    workspace = Workspace(config_file=site.root / "mkdocs.yml", settings=settings, docs=site.root / "docs")
    (problem,) = workspace.problems
    assert workspace.settings.history == ()
    assert "corp/train holds your own code, ../train" in problem.message


def test_no_command_shows_its_commits(site, train):
    history = [{"repo": "corp/train", "git": "../train"}, {"repo": "octo/lib", "git": "../train/deps/lib"}]
    histories(site, history, ["../train"])
    assert [entry["title"] for entry in site.entries()] == ["Add a cache"]
    for command in ("log", "status", "build"):
        assert site.run(command).stderr.count("corp/train holds your own code") == 1


@pytest.mark.parametrize(
    "commands",
    [
        [["../train"], ["--code", "../train"]],
        [["corp/train"], ["../tree/src"]],
        [["--code", "../link"], ["corp/train"]],
        [["--code", "../tree"], ["../train"]],
        [["corp/train", "../train", "--code", "../tree"]],
        [["../train", "../tree/src"]],
    ],
)
def test_follow_leaves_no_such_history_in_any_order(site, train, monkeypatch, commands):
    monkeypatch.chdir(site.root)
    site.run("follow", "../train/../lib")
    said = [site.run("follow", *arguments).output for arguments in commands]
    assert "holds your own code" in said[-1]
    assert ("repo: octo/lib" in site.read("mkdocs.yml"), site.read("mkdocs.yml").count("repo:")) == (True, 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\n    - repo: corp/train\n      watch:\n        - a  # ours\n    # Theirs\n    - repo: a/b",
         "\n    # Theirs\n    - repo: a/b"),
        ("\n    - {repo: a/b}\n    -\n      repo: corp/train\n      watch:", "\n    - {repo: a/b}"),
        ("\n    - repo: corp/train\n    - {repo: a/b, git: ../tree}", ""),
        (" [{repo: corp/train}, {repo: a/b}]", " [{repo: a/b}]"),
        (" [{repo: corp/train}]  # ours", " []  # ours"),
    ],
)  # fmt: skip
def test_only_its_own_lines_are_taken_out(site, train, before, after):
    layout = "plugins:\n  pullbook:\n    history:{}\n    stack: {{code: [../train]}}\n"
    site.write("mkdocs.yml", layout.format(before))
    site.run("follow", "--code", train)
    assert site.read("mkdocs.yml") == layout.format(after)


def test_an_inherited_history_does_not_stop_the_code_being_added(site, train):
    site.write("base.yml", "plugins: {pullbook: {history: [{repo: corp/train}]}}")
    site.write("mkdocs.yml", "INHERIT: base.yml\nplugins: {pullbook: {seeds: saved}}\n")
    assert "Take it out of `history`" in site.run("follow", "--code", train).stderr
    assert load_workspace(site.root / "mkdocs.yml").settings.history == ()
