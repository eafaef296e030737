"""A kept value comes back whole, or not at all."""

import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pullbook.cache import cleaning
from pullbook.cache.store import Cache
from pullbook.github import RepoKey
from pullbook.model.interface import ChangeTable
from pullbook.model.repository import Tags
from pullbook.model.symbols import Symbol
from tests.repositories import GitRepository
from tests.support import Site, pull


@pytest.fixture
def store(tmp_path):
    return Cache(tmp_path / "cache")


def files_of(store):
    return list((store.root / "store").iterdir())


def test_a_value_holds_for_its_name_its_scope_and_its_inputs(store):
    store.put("a", ("x",), inputs=1)
    assert store.get("a", tuple[str], inputs=1) == ("x",)
    assert store.get("a", tuple[str], inputs=2) is None
    assert store.get("b", tuple[str], inputs=1) is None
    assert store.within("part").get("a", tuple[str], inputs=1) is None


def test_an_empty_value_is_made_once(store):
    assert store.cached("a", list[int], None, list) == []
    assert store.cached("a", list[int], None, lambda: [1]) == []


def test_records_come_back_as_their_types_with_integers_of_any_size(store):
    key = Symbol("python", "kiln", ("fire",), Symbol("python", "kiln.oven", ()))
    kept = {key: (1 << 1000 | 1, -(1 << 64))}
    store.put("a", kept)
    found = store.get("a", dict[Symbol, tuple[int, int]])
    assert found == kept and next(iter(found)).home.scope == "kiln.oven"


def test_equal_sets_of_tags_take_the_memory_of_one(store):
    store.put("a", [Tags(("v1", "v2")), Tags(("v1", "v2"))])
    one, other = store.get("a", list[Tags])
    assert one is other and one == ("v1", "v2")


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("text", int),
        (("other", "", ()), Symbol),
        ({"rows": ()}, ChangeTable),
        ([[]], Tags),
        ([1], Tags),
        (1, Tags),
    ],
)
def test_a_value_of_another_shape_is_missing(store, value, kind):
    store.put("a", value)
    assert store.get("a", kind) is None


def test_a_file_that_is_cut_or_changed_anywhere_is_missing(store):
    store.put("a", ["one", "two"])
    [file] = files_of(store)
    data = file.read_bytes()
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            file.write_bytes(damaged)
            assert store.get("a", list[str]) is None


def test_the_file_of_one_name_does_not_serve_another(store):
    store.put("a", 1)
    store.put("b", 2)
    one, other = files_of(store)
    other.write_bytes(one.read_bytes())
    assert (store.get("a", int), store.get("b", int)) in ((1, None), (None, 2))


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_what_is_no_file_is_missing(store, make):
    store.put("a", "old")
    [file] = files_of(store)
    file.unlink()
    make(file)
    assert store.cached("a", str, None, lambda: "new") == "new"


def test_a_path_that_is_not_unicode_is_only_not_kept(store):
    assert store.put("a", "caf\udce9") == "caf\udce9"
    assert store.get("a", str) is None


def test_what_lacked_an_object_holds_only_until_the_clone_gains_any(store):
    first = store.of_clone("10 objects", lacks_objects=False)
    first.put("whole", 1)
    first.lacks_objects = True
    first.put("partial", 2)
    same = store.of_clone("10 objects", lacks_objects=False)
    same.put("derived", same.get("partial", int) + 1)
    assert same.get("derived", int) == 3
    fetched = store.of_clone("11 objects", lacks_objects=False)
    assert [fetched.get(name, int) for name in ("whole", "partial", "derived")] == [1, None, None]


def test_two_runs_that_keep_one_name_at_once_leave_no_mixture(store):
    script = """if True:
        import pathlib, sys
        from pullbook.cache.store import Cache
        store, own = Cache(pathlib.Path(sys.argv[1])), sys.argv[2]
        for _ in range(200):
            store.put("a", own * 200_000, own)
            assert store.get("a", str, own) in (None, own * 200_000)
    """
    with ThreadPoolExecutor() as pool:
        codes = pool.map(lambda own: subprocess.call([sys.executable, "-c", script, store.root, own]), "xy")
    assert list(codes) == [0, 0]


def test_a_full_disk_leaves_the_earlier_value_and_no_draft(store):
    store.put("a", "small")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        store.put("a", "large" * 1000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (store.get("a", str), len(files_of(store))) == ("small", 1)


def test_the_draft_of_a_killed_run_is_not_in_the_way(store):
    store.put("a", "old")
    [file] = files_of(store)
    file.with_name(f".{file.name}.draft").write_bytes(b"half")
    store.put("a", "new")
    assert (store.get("a", str), files_of(store)) == ("new", [file])


def test_the_longest_unused_values_go_when_there_are_too_many(store, monkeypatch):
    for name in "abc":
        store.put(name, name * 100_000)
    for file in files_of(store):
        os.utime(file, (0, 0))
    store.get("b", str)
    monkeypatch.setattr(cleaning, "MOST_BYTES", 150_000)
    cleaning.clean_once.cache_clear()  # as in a new run
    store.put("d", "d")
    assert [name for name in "abcd" if store.get(name, str)] == ["b", "d"]


def test_all_that_a_build_keeps_comes_back_equal(tmp_path, monkeypatch):
    """A record whose fields are not what its type declares would be worked out again on every run."""
    repo = GitRepository(tmp_path / "app.git")
    files = {
        "app/__init__.py": "import os\nclass Pool:\n    def load(self, a, *, b=1): os.getenv('APP_SIZE')\n",
        "pyproject.toml": "[project]\nname = 'app'\ndependencies = ['clay>=1']\n",
        "CMakeLists.txt": "install(FILES app.h DESTINATION include)",
        "app.h": "int load(int size);",
        "app.c": 'char *size = getenv("APP_SIZE");',
        "README.md": "Use `app.Pool`.",
    }
    repo.commit("Start (#1)", files=files)
    for number in range(65):  # a table has a bit for each release
        repo.tag(f"v1.{number}")
    repo.commit("Tidy (#2)", files={"app/__init__.py": "class Pool:\n    def load(self, c): ...\n"})
    repo.tag("v2.0")
    site = Site(tmp_path / "site", history=[{"repo": "octo/app", "git": str(repo.path)}])
    site.seed(pull(9, "Add a lamp", state="OPEN", body="Depends on #2"))
    kinds, checked, get, put = {}, [], Cache.get, Cache.put

    def noting_get(store, name, kind, inputs=None):
        kinds[repr(name)] = kind
        return get(store, name, kind, inputs)

    def checking_put(store, name, value, inputs=None):
        put(store, name, value, inputs)
        if name != "search tables":  # which is JSON, and so has lists for tuples
            assert get(store, name, kinds[repr(name)], inputs) == value
        checked.append(value)
        return value

    monkeypatch.setattr(Cache, "get", noting_get)
    monkeypatch.setattr(Cache, "put", checking_put)
    site.run("build")
    [table] = [value for value in checked if isinstance(value, ChangeTable)]
    assert max(row.new_in for row in table.rows) >> 64
    checked.clear()
    site.run("build")
    assert checked == []


def test_only_a_shareable_cache_writes_in_a_repositorys_folder(store):
    key = RepoKey.of("GitHub.com:8443", "Octo/App")
    shared, own = store.of_repository(key, shareable=True), store.of_repository(key)
    shared.by_content().put("parsed", 1)
    shared.within("part").put("history", 2)
    own.put("findings", 3)
    assert len(list((store.root / "store/github.com_8443/octo/app").iterdir())) == 2
    assert (own.by_content().get("parsed", int), own.within("part").get("history", int)) == (1, 2)
    assert (own.get("findings", int), shared.get("findings", int)) == (3, None)


def test_nothing_is_written_through_a_link_on_the_way_to_a_repositorys_folder(store, tmp_path):
    store.put("a", 1)
    (outside := tmp_path / "outside").mkdir()
    (store.root / "store/github.com").symlink_to(outside)
    store.of_repository(RepoKey.of("github.com", "octo/app"), shareable=True).put("a", 2)
    assert not list(outside.iterdir())
