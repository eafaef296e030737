"""A clone may lack any tree or blob. What is there is read, and nothing is claimed from what is not."""

import os
import shutil

import pytest

from pullbook.cache.store import Cache
from pullbook.history import read_history
from pullbook.history.git.clone import Clone
from pullbook.history.git.contents import LARGEST_FILE
from pullbook.history.git.objects import BlobReader, tree_of
from pullbook.progress import silent
from pullbook.settings import HistorySource
from tests.history.support import links
from tests.remote.support import files
from tests.repositories import git

FILE, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


class Project:
    """Commits any bytes under any name and mode, through git's index."""

    def __init__(self, path, *options):
        self.path, self.day = path, 0
        path.mkdir()
        self.git("init", "--template=", "--initial-branch=main", *options)
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *arguments, stdin=None):
        return git(self.path, *arguments, stdin=stdin)

    def commit(self, message, changes, on="main", start=None):
        """`changes` gives each path its text, a mode and a text, or None to delete it."""
        parent = start or (on if self.day else None)
        self.git("read-tree", parent or "--empty")
        rows = b""
        for path, change in changes.items():
            mode, text = change if isinstance(change, tuple) else (FILE, change)
            blob = self.git("hash-object", "-w", "--stdin", stdin=os.fsencode(text or ""))
            entry = f"{0 if text is None else mode} {text if mode == SUBMODULE else blob}\t{path}\0"
            rows += os.fsencode(entry)
        self.git("update-index", "-z", "--index-info", stdin=rows)
        self.day += 1
        person = f"Ada <ada@example.com> {1_767_225_600 + self.day * 86_400} +0000"
        parents = f"parent {self.git('rev-parse', parent)}\n" if parent else ""
        content = (
            f"tree {self.git('write-tree')}\n{parents}author {person}\ncommitter {person}\n\n{message}\n"
        )
        commit = self.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=content.encode())
        self.git("update-ref", f"refs/heads/{on}", commit)
        return commit

    def clone(self, path, *options):
        self.git("clone", "--quiet", "--template=", *options, self.path.as_uri(), path)
        return path

    def without(self, path, *names):
        """Copy the repository, less some objects."""
        shutil.copytree(self.path / ".git", path)
        for name in (self.git("rev-parse", name) for name in names):
            (path / "objects" / name[:2] / name[2:]).unlink()
        return path


def lines(word, count=8):
    return "".join(f"{word} step {letter}\n" for letter in "abcdefgh"[:count])


def with_every_relation(path, *options):
    """Only patches show that #3 undoes #2 and that #5 copies #4. Only lines show that #7 has #6's work."""
    project = Project(path, *options)
    start = {"src/cache.py": lines("cache"), "lib/net.py": lines("net"), "api/load.py": lines("load")}
    project.commit("Start", start | {".mailmap": "Ada Lovelace <ada@example.com>\n"})
    project.git("tag", "v1.0.0")
    project.commit("Warm the cache (#2)", {"src/cache.py": lines("cache") + lines("warm")})
    project.commit("Save memory (#3)", {"src/cache.py": lines("cache")})
    project.commit("Retry a request (#4)", {"lib/net.py": lines("net") + lines("retry")})
    project.commit("Survive outages (#5)", {"lib/net.py": lines("net") + lines("retry")}, "1.0", "v1.0.0")
    project.commit("Load safely (#6)", {"api/load.py": lines("load") + lines("safe")}, "1.0")
    project.git("tag", "v1.0.1", "1.0")
    project.commit("Rewrite the loader (#7)", {"api/load.py": lines("new") + lines("safe")})
    tried = project.commit("Try colours (#8)", {"colours.txt": lines("colour")})
    project.commit(f'Revert "Try colours (#8)" (#9)\n\nThis reverts commit {tried}.', {"colours.txt": None})
    project.commit("Explain the loader (#10)", {"api/load.py": lines("new") + lines("safe") + lines("why")})
    project.git("tag", "v1.1.0")
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return with_every_relation(tmp_path_factory.mktemp("partial") / "app")


def read(path, cache=None, **settings):
    return read_history(
        HistorySource(repo="octo/app", git=str(path), **settings), path, silent, Cache(cache), {}
    )


def by_number(history):
    assert [problem for problem in history.problems if problem.severity == "error"] == []
    return {each.record.number: each for each in (*history.landings, *history.spare) if each.record.number}


def claims(history):
    """Which of the three things that only files show were found."""
    found = by_number(history)
    assert links(found[9]) == {("reverts", 8)} and found[8].reverted  # messages show this one
    assert not any(landing.shares for landing in found.values())
    shown = {"revert": found[2].reverted, "copy": "v1.0.1" in found[4].releases}
    return {name for name, holds in (shown | {"lines": "v1.1.0" in found[6].releases}).items() if holds}


def relations(history):
    return {
        n: (each.releases, each.reverted, each.links, each.events) for n, each in by_number(history).items()
    }


@pytest.mark.parametrize("hash_function", ["sha1", "sha256"])
def test_a_whole_clone_shows_every_relation(tmp_path, hash_function):
    history = read(with_every_relation(tmp_path / "app", f"--object-format={hash_function}").path)
    assert (claims(history), history.repository.unread) == ({"revert", "copy", "lines"}, 0)
    assert [event.by for event in by_number(history)[6].events if event.what == "included"] == [7]


@pytest.mark.parametrize(
    ("options", "unread", "paths_of_2"),
    [
        ("--bare --filter=tree:0", None, None),
        ("--bare --filter=tree:1", None, None),
        ("--bare --filter=blob:none", None, ("src/cache.py",)),
        ("--filter=tree:0", None, None),
        ("--filter=blob:none", None, ("src/cache.py",)),
    ],
)
def test_a_filtered_clone_is_read_by_its_messages_and_left_as_it_was(
    project, tmp_path, options, unread, paths_of_2
):
    clone = project.clone(tmp_path / "clone", *options.split())
    before = files(clone)
    history = read(clone)
    assert (claims(history), history.repository.unread) == (set(), unread)
    assert relations(history) == relations(read(project.path, contents=False))
    assert by_number(history)[2].record.files == paths_of_2
    assert files(clone) == before  # its remote is there, so a fetch would have worked


def test_a_clone_of_top_folders_gives_the_paths_that_are_in_them(project, tmp_path):
    found = by_number(read(project.clone(tmp_path / "clone", "--bare", "--filter=tree:1")))
    assert {n for n, landing in found.items() if landing.record.files} == {8, 9}


def test_empty_trees_are_no_contents(repo):
    repo.revert(repo.commit("Add a cache (#1)"), number=2)
    history = read(repo.path)
    assert (history.repository.unread, by_number(history)[1].reverted) == (None, True)
    assert by_number(history)[1].record.files is None


@pytest.mark.parametrize(
    ("lost", "unread", "found"),
    [
        ("main~6:src/cache.py", 2, {"copy", "lines"}),
        ("main~6:src", 2, {"copy", "lines"}),
        ("main~6^{tree}", 2, {"copy", "lines"}),
        ("main:lib/net.py", 2, {"revert", "lines"}),
        ("main:lib", 2, {"revert", "lines"}),
        ("main:api/load.py", 1, {"revert", "copy", "lines"}),
        ("main:api", 1, {"revert", "copy", "lines"}),
        ("main:.mailmap", 1, {"revert", "copy", "lines"}),
    ],
)
def test_one_lost_object_costs_only_what_needs_it_until_it_is_back(project, tmp_path, lost, unread, found):
    clone, cache = project.without(tmp_path / "clone", lost), tmp_path / "cache"
    history = read(clone, cache)
    assert (claims(history), history.repository.unread) == (found, unread)
    shutil.rmtree(clone)
    assert read(project.without(clone), cache) == read(project.path)


@pytest.mark.parametrize("kind", ["--filter=tree:0", "--filter=tree:1", "--filter=blob:none", "--depth=3"])
def test_a_clone_that_gains_its_files_or_loses_them_reads_as_it_does_cold(project, tmp_path, kind):
    clone, cache = tmp_path / "clone", tmp_path / "cache"
    for options in ([kind], [], [kind]):
        shutil.rmtree(clone, ignore_errors=True)
        project.clone(clone, "--bare", "--no-single-branch", *options)
        assert read(clone, cache) == read(clone)


def test_the_oldest_commit_of_a_shallow_clone_did_not_add_every_file(project, tmp_path):
    history = read(project.clone(tmp_path / "clone", "--bare", "--depth=4"))
    paths = {number: landing.record.files for number, landing in by_number(history).items()}
    assert paths == {7: None, 8: ("colours.txt",), 9: ("colours.txt",), 10: ("api/load.py",)}
    assert history.repository.unread == 1


def test_a_folder_that_is_missing_is_not_an_empty_one(project, tmp_path):
    assert tree_of(Clone(project.without(tmp_path / "clone", "main:lib")), "main") is None


def removal(tmp_path, path, later, mode=FILE):
    """v1.0.1 drops some lines in #2. In v1.1.0, the file is `later`."""
    project = Project(tmp_path / "app")
    project.commit("Start", {path: (mode, lines("keep") + lines("drop"))})
    project.git("tag", "v1.0.0")
    project.commit("Drop a step (#2)", {path: (mode, lines("keep"))}, "1.0", "main")
    project.git("tag", "v1.0.1", "1.0")
    project.commit("Go on (#3)", {path: (mode, later)})
    project.git("tag", "v1.1.0")
    return project


@pytest.mark.parametrize("lost", ["main:src/a.py", "main:src", "main^{tree}"])
def test_lines_are_not_gone_from_a_file_that_is_missing(tmp_path, lost):
    project = removal(tmp_path, "src/a.py", lines("drop"))
    landing = by_number(read(project.without(tmp_path / "clone", lost)))[2]
    assert (landing.releases, landing.shares) == (("v1.0.1",), ())


def test_lines_are_not_gone_from_a_file_that_is_too_large_to_read(tmp_path):
    history = read(removal(tmp_path, "a.py", lines("drop") + "x" * LARGEST_FILE).path)
    assert (by_number(history)[2].releases, history.repository.unread) == (("v1.0.1",), 0)


@pytest.mark.parametrize("lost", ["v1.0.1:src/a.py", "v1.0.1:src"])
def test_a_noted_copy_is_not_undone_by_a_file_that_is_missing(tmp_path, lost):
    project = Project(tmp_path / "app")
    start = project.commit("Start", {"src/a.py": lines("old")})
    fix = project.commit("Fix a leak (#2)", {"src/a.py": lines("old") + lines("fix")})
    project.git("tag", "v1.1.0")
    message = f"Fix a leak (#2)\n\n(cherry picked from commit {fix})"
    project.commit(message, {"src/a.py": lines("fix") + lines("old")}, "1.0", start)
    project.git("tag", "v1.0.1", "1.0")
    landing = by_number(read(project.without(tmp_path / "clone", lost)))[2]
    assert (set(landing.releases), landing.shares) == ({"v1.0.1", "v1.1.0"}, ())


def test_no_change_is_said_to_bring_lines_that_its_unread_parent_may_have(tmp_path):
    project = Project(tmp_path / "app")
    project.commit("Start", {"src/a.py": lines("old")})
    project.commit("Load safely (#2)", {"src/a.py": lines("old") + lines("safe")}, "1.0", "main")
    project.git("tag", "v1.0.1", "1.0")
    project.commit("Rewrite it (#3)", {"src/a.py": lines("new") + lines("safe")})
    project.commit("Explain it (#4)", {"src/a.py": lines("new") + lines("safe") + lines("why")})
    project.git("tag", "v1.1.0")
    landing = by_number(read(project.without(tmp_path / "clone", "main~:src/a.py")))[2]
    assert "v1.1.0" in landing.releases
    assert [event.by for event in landing.events if event.by] == []


@pytest.mark.parametrize(
    ("path", "mode", "shown"),
    [
        ("my docs/a b.txt", FILE, "my docs/a b.txt"),
        ("a b", FILE, "a b"),
        ("two\nlines", FILE, "two lines"),
        ("caf\udce9/caf\udce9", FILE, "caf\ufffd/caf\ufffd"),
        ("--all", FILE, "--all"),
        (":(top)*", FILE, ":(top)*"),
        ("link", LINK, "link"),
    ],
)
@pytest.mark.parametrize("is_gone", [False, True])
def test_lines_are_looked_for_under_any_name(tmp_path, path, mode, shown, is_gone):
    project = removal(tmp_path, path, lines("new") + ("" if is_gone else lines("drop")), mode)
    landing = by_number(read(project.path))[2]
    assert (landing.record.files, "v1.1.0" in landing.releases) == ((shown,), is_gone)
    assert [event.by for event in landing.events if event.by] == [3] * is_gone


def test_a_blob_that_is_not_there_is_none_under_any_name(project):
    with BlobReader(Clone(project.path), LARGEST_FILE) as blobs:
        for path in ("a b", "a\nb", "caf\udce9"):
            assert blobs.read(f"main:{path}") is None
        assert blobs.read("main:src/cache.py") == lines("cache").encode()


@pytest.mark.parametrize(
    ("old", "new", "other", "is_proof"),
    [
        pytest.param("\0old logo", "\0new logo", "\0other logo", True, id="binary"),
        pytest.param((LINK, "old/place"), (LINK, "new/place"), (LINK, "other/place"), True, id="link"),
        pytest.param(*((SUBMODULE, digit * 40) for digit in "abc"), True, id="submodule"),
        pytest.param("run it\n", (PROGRAM, "run it\n"), (PROGRAM, "run it\n"), False, id="mode"),
    ],
)
def test_changes_that_have_no_text_are_copies_only_if_they_are_the_same(tmp_path, old, new, other, is_proof):
    project = Project(tmp_path / "app")
    start = project.commit("Start", {"thing": old})
    project.commit("Refresh the thing (#2)", {"thing": new})
    project.commit("Follow upstream (#3)", {"thing": new}, "1.0", start)
    project.commit("Try another (#4)", {"thing": other}, "1.1", start)
    project.git("tag", "v1.0.1", "1.0")
    project.git("tag", "v1.1.1", "1.1")
    history = read(project.path)
    landing = by_number(history)[2]
    assert (landing.record.files, history.repository.unread) == (("thing",), 0)
    assert landing.releases == ("v1.0.1",) * is_proof


def test_a_tag_named_like_an_option_is_a_release_like_any_other(project, tmp_path):
    clone = project.without(tmp_path / "clone")
    git(clone, "update-ref", "refs/tags/--output=v2.0", "main")
    assert by_number(read(clone, tags="v"))[10].releases == ("v1.1.0", "--output=v2.0")
    assert Clone(clone).commit_named("--output=v2.0") == project.git("rev-parse", "main")
