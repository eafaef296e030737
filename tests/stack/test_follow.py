"""`pullbook follow` adds to mkdocs.yml, however that is written."""

import difflib
import subprocess
import sys

import pytest

from pullbook.settings import load_workspace
from tests.repositories import git

TOP = """# Ours
site_name:   'Changes'   # aligned
site_url: !ENV [URL, "http://localhost/"]
extra: {a: !!python/name:os.getcwd ''}
"""


@pytest.fixture(autouse=True)
def train(site, monkeypatch):
    site.write("../train/uv.lock", "version = 1\n")
    monkeypatch.chdir(site.root)
    return site.root.parent / "train"


def settings(site):
    return load_workspace(site.root / "mkdocs.yml").settings


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "plugins",
    [
        "plugins:\n  - search\n  - pullbook # last\n\n# The end\nnav: []\n",
        "plugins:\n- pullbook:\n- search",
        "plugins: [search, pullbook]\n",
        "plugins: [{pullbook: {seeds: saved, history: []}}]\n",
        "plugins: {pullbook: }\n",
        "plugins:\n    pullbook: {}  # empty\n    search: {}\n",
        "plugins:\n  pullbook:\n    stack: ~\n    history: [{repo: octo/old}, ]\n",
        "plugins:\n  - pullbook:\n      history:\n        # - repo: a/b\n  - search\n",
        "plugins:\n  pullbook:\n    history:\n    -   repo: a/b\n        watch:\n\n    # Ours\n    seeds: x",
        "plugins:\n  - pullbook:\n      seeds: &s >-\n        saved\n      output: *s\nnav: []\n",
        "plugins:\n- pullbook: {enabled: false}\n- group:\n    enabled: true\n    plugins: [pullbook]\n",
    ],
)
def test_every_character_is_kept_and_a_second_run_changes_nothing(site, plugins, newline):
    before = (TOP + plugins).replace("\n", newline)
    file = site.write("mkdocs.yml", before)
    site.run("follow", "octo/app", "../train/uv.lock", "octo/lib")
    after = file.read_bytes().decode()
    assert [source.repo for source in settings(site).history][-2:] == ["octo/app", "octo/lib"]
    assert settings(site).stack.pins == ("../train/uv.lock",)
    rest = iter(after)
    assert all(character in rest for character in before if character not in "{}[]~ ")
    assert (after.startswith(TOP.replace("\n", newline)), after.count("\n")) == (True, after.count(newline))
    assert "added" not in site.run("follow", "https://github.com/Octo/App", "../train/./uv.lock").stdout
    assert file.read_bytes().decode() == after


NAMED = "site_name: Café Müller\n# Der Bäcker grüßt\nplugins:\n  - pullbook:\n      history:\n"


@pytest.mark.parametrize(
    ("before", "encoding"),
    [
        *((NAMED.encode(name), name) for name in ("utf-8", "cp1252", "utf-16-le")),
        *((f"\ufeff{NAMED}".encode(name), name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-be")),
        (NAMED.encode().replace(b"# ", b"# it\x92s \x81"), "ascii"),
        (NAMED.replace("\n", "\r\n", 2).encode(), "utf-8"),
        (NAMED.replace("\n", "\r").encode(), "utf-8"),
        (NAMED.replace("  - ", "\xa0\xa0- ").encode(), "utf-8"),
        (NAMED.rstrip().encode(), "utf-8"),
    ],
)
def test_no_byte_of_another_line_changes(site, before, encoding):
    file = site.write("mkdocs.yml", before)
    site.write("../訓練/a.py", "")
    site.run("follow", "octo/app", "../訓練")
    after = file.read_bytes()
    assert after.startswith(before)
    assert "- repo: octo/app" in after.removeprefix(before).decode(encoding)
    assert settings(site).stack.code == ("../訓練",)


def test_a_last_line_keeps_its_lack_of_a_line_end(site):
    site.write("mkdocs.yml", "plugins:\n  - pullbook:\nsite_name: Ours")
    site.run("follow", "octo/app")
    assert site.read("mkdocs.yml").endswith("octo/app\nsite_name: Ours")


def test_commands_that_run_at_once_lose_nothing(site):
    names = ["octo/a", "octo/b", "octo/c", "octo/a"]
    runs = [subprocess.Popen([sys.executable, "-m", "pullbook", "follow", name]) for name in names]
    assert [run.wait() for run in runs] == [0] * len(names)
    assert sorted(source.repo for source in settings(site).history) == names[:3]


def test_new_lines_are_indented_like_the_others(site):
    before = "theme:\n    name: material\nplugins:\n- pullbook:\n      seeds: saved  # ours\n\n# Last\n"
    site.write("mkdocs.yml", before)
    site.run("follow", "octo/app")
    changes = difflib.ndiff(before.splitlines(), site.read("mkdocs.yml").splitlines())
    assert [line for line in changes if line[0] != " "] == ["+       history:", "+       - repo: octo/app"]
    assert site.read("mkdocs.yml").endswith("octo/app\n\n# Last\n")


@pytest.mark.parametrize(
    "own", ["", "plugins: {pullbook: {seeds: x}}", "plugins: {pullbook: {history: !ENV NONE}}"]
)
def test_settings_from_elsewhere_are_left_alone(site, own):
    site.write("base.yml", "plugins: {pullbook: {history: [{repo: octo/old}]}}")
    site.write("mkdocs.yml", text := f"INHERIT: base.yml\n{own}\n")
    assert (
        'Add {"repo": "octo/app"} to `history` by hand' in site.run("follow", "octo/app", exit_code=2).stderr
    )
    assert (site.read("mkdocs.yml"), list(site.root.glob(".*draft"))) == (text, [])


@pytest.mark.parametrize(
    ("source", "repo", "url"),
    [
        ("https://ada:hunter2@github.com/octo/app.git", "octo/app", None),
        ("github.com/octo/app", "octo/app", None),
        ("https://git.example.com/octo/app/tree/main", "git.example.com/octo/app", None),
        ("git@github.com:octo/app.git", "octo/app", "ssh://git@github.com/octo/app.git"),
    ],
)
def test_a_repository_s_address(site, source, repo, url):
    assert "hunter2" not in site.run("follow", source).output + site.read("mkdocs.yml")
    assert [(source.repo, source.git) for source in settings(site).history] == [(repo, url)]


def test_a_folder_is_a_clone_to_follow_or_the_user_s_code(site, train):
    assert "../train/uv.lock" in site.run("follow", "../train").stderr
    assert settings(site).stack.code == ("../train",)
    git(train, "init")
    site.configure()
    assert "follow --code ../train" in site.run("follow", "../train", exit_code=2).stderr
    git(train, "remote", "add", "origin", "https://github.com/octo/train.git")
    for arguments in (["--code", "../train"], ["../train", "../train/uv.lock"]):
        site.run("follow", *arguments)
        assert (settings(site).stack.code, settings(site).history) == (("../train",), ())
        site.configure()
    site.run("follow", "../train")
    assert [(source.repo, source.git) for source in settings(site).history] == [("octo/train", "../train")]


def test_paths_are_written_from_the_settings_folder(site, train, monkeypatch):
    monkeypatch.chdir(train)
    site.run("follow", "uv.lock")
    assert settings(site).stack.pins == ("../train/uv.lock",)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("train/uv.lock", "no such file or folder"),
        ("app", "no such file or folder"),
        ("mkdocs.yml", "no file of pins"),
        ("https://github.com/octo/app/pull/7", "pullbook add"),
    ],
)
def test_one_wrong_source_changes_nothing(site, source, said):
    before = site.read("mkdocs.yml")
    assert said in site.run("follow", "octo/lib", source, exit_code=2).stderr
    assert site.read("mkdocs.yml") == before
