"""A wheel's files, as a commit that the interface reader sees."""

import warnings
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import pytest

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone
from pullbook.interface.project import Interface
from pullbook.model.symbols import ABSENT, Symbol
from pullbook.progress import silent
from pullbook.remote import RemoteError
from pullbook.remote.metadata import repositories_in
from pullbook.remote.wheel_commits import REFS, commit_files
from pullbook.remote.wheels import Wheel
from tests.remote.index import install, wheel_files, zipped

FIRE = "def fire(): ...\n"


@pytest.fixture
def wheel(tmp_path):
    def make(files, metadata=""):
        (tmp_path / "kiln.whl").write_bytes(zipped(wheel_files("kiln", "1.0", files, metadata)))
        return Wheel.from_archive(tmp_path / "kiln.whl", "kiln")

    return make


@pytest.fixture
def revision(into):
    with Interface(Clone(into), (), Cache(None), silent) as interface:
        yield lambda wheel: interface.at(commit_files(into, wheel.state, "kiln", wheel.files, None))


def test_the_interface_is_that_of_the_wheels_own_packages(wheel, revision):
    paths = ["single.py", "tools/__init__.py", "space/core/__init__.py", "kiln-1.0.data/purelib/pure/a.py"]
    paths += ["space/lib/glaze.py", "kiln-1.0.data/scripts/run.py", "tools/include/a.h", "setup.py"]
    made = wheel(dict.fromkeys(paths, FIRE))
    assert made.import_names == {"single", "tools", "space.core", "space.lib.glaze", "pure.a"}
    layout = revision(made).layout
    assert set(layout.shipped) == {*made.import_names, "space.lib"}
    assert layout.headers == layout.compiled == {}


def test_a_compiled_module_exists_and_its_stub_is_read(wheel, revision):
    compiled = ["fast.cpython-311-x86_64-linux-gnu.so", "stable.abi3.so", "plain.so", "win.pyd", "_C.abi3.so"]
    files = {f"kiln/{name}": "" for name in (*compiled, "__init__.py", "lib/libheat.so")}
    seen = revision(wheel(files | {"kiln/_C/__init__.pyi": FIRE}))
    assert seen.layout.shipped == ("kiln", "kiln._C", "kiln.fast", "kiln.plain", "kiln.stable", "kiln.win")
    assert seen.state(Symbol("python", "kiln.fast", ("anything",))) != ABSENT
    assert seen.state(Symbol("python", "kiln._C", ("anything",))) == ABSENT
    assert seen.state(Symbol("python", "kiln._C", ("fire",))).kind == "function"


def test_requirements_extras_and_commands_are_read(wheel, revision):
    lines = [
        "clay (>=1.2)",
        'ash>=2; python_version < "3.12"',
        "gas>=3; extra == 'hot'",
        'coal; (os_name == "nt" or os_name == "posix") and extra == "hot"',
        'peat; extra == "old" or extra == "cold"',
        'coke; (os_name == "nt") and (extra == "old")',
    ]
    metadata = "Requires-Python: >=3.9\n" + "".join(f"Requires-Dist: {line}\n" for line in lines)
    points = "[console_scripts]\nkiln-fire = kiln:fire\n\n[other.plugins]\nplug = kiln:fire\n"
    seen = revision(wheel({"kiln/__init__.py": FIRE, "{info}/entry_points.txt": points}, metadata))
    needs = seen.layout.requirements
    assert needs.complete
    assert [(r.name, r.specifier, r.marker, r.extra) for r in (*needs.items, *needs.extras)] == [
        ("python", ">=3.9", None, None),
        ("clay", ">=1.2", None, None),
        ("ash", ">=2", 'python_version < "3.12"', None),
        ("gas", ">=3", None, "hot"),
        ("coal", "", 'os_name == "nt" or os_name == "posix"', "hot"),
        ("peat", "", None, "old"),
        ("coke", "", 'os_name == "nt"', "old"),
        ("peat", "", None, "cold"),
    ]
    assert seen.programs == {"kiln-fire"}


@pytest.mark.parametrize(
    "path", ["/a.py", "../a.py", "a/../../b.py", ".git/config", "a/.GIT/b", "a\\b.py", "a\nb.py", "C:/a.py"]
)
def test_an_unsafe_path_is_refused(wheel, path):
    with pytest.raises(RemoteError, match="unsafe path"):
        wheel({path: ""})


def test_links_duplicates_and_odd_compression_are_refused(tmp_path):
    link, odd = ZipInfo("link.py"), ZipInfo("odd.py")
    link.external_attr, odd.compress_type = 0o120777 << 16, ZIP_BZIP2
    faults = {link: "a link", odd: "compressed", "a.py": "twice", "k.data/purelib/a.py": "twice"}
    for entry, fault in faults.items():
        (file := tmp_path / "kiln.whl").write_bytes(zipped(wheel_files("kiln", "1.0", {"a.py": ""})))
        with ZipFile(file, "a") as archive, warnings.catch_warnings(action="ignore"):
            archive.writestr(entry, "")
        with pytest.raises(RemoteError, match=fault):
            Wheel.from_archive(file, "kiln")


@pytest.mark.parametrize(
    ("limit", "most"), [("MOST_FILES", 5), ("LARGEST_FILE", 999), ("LARGEST_TOTAL", 2500)]
)
def test_a_wheel_past_a_limit_is_refused(wheel, monkeypatch, limit, most):
    monkeypatch.setattr(f"pullbook.remote.wheels.{limit}", most)
    assert wheel({"a.py": "", "big.so": " " * 9999}).import_names == {"a", "big"}
    with pytest.raises(RemoteError, match=r"has over|has more"):
        wheel({f"{name}.py": " " * 1000 for name in "abc"})


def test_an_installed_copy_gives_no_file_from_outside_its_folder(tmp_path):
    (tmp_path / "private.py").write_text("password = 1")
    info = install(tmp_path / "site", "kiln", "1.0", {"kiln.py": FIRE})
    record = (info / "RECORD").read_text()
    (info / "RECORD").write_text(f"{record}../private.py,,\n{tmp_path}/private.py,,\n")
    assert set(dict(Wheel.from_installed(info, "kiln").files())) == {"kiln.py", "pyproject.toml"}
    (tmp_path / "site/link.py").symlink_to(tmp_path / "private.py")
    (tmp_path / "site/up").symlink_to(tmp_path)
    faults = {
        "link.py": "link",
        "up/private.py": "link",
        "a/../../private.py": "unsafe",
        "gone.py": "damaged",
    }
    for path, fault in faults.items():
        (info / "RECORD").write_text(f"{record}{path},,\n")
        with pytest.raises(RemoteError, match=fault):
            Wheel.from_installed(info, "kiln")


def test_damage_inside_a_wheel_adds_nothing_to_the_repository(tmp_path, into):
    with ZipFile(file := tmp_path / "kiln.whl", "w") as archive:
        for path, text in wheel_files("kiln", "1.0", {"a.py": "", "kiln.py": FIRE}).items():
            archive.writestr(path, text)
    file.write_bytes(file.read_bytes().replace(b"fire", b"wire"))
    with pytest.raises(RemoteError, match="damaged"):
        commit_files(into, "key", "kiln", Wheel.from_archive(file, "kiln").files, None)
    assert [path for path in (into / "objects").rglob("*") if path.is_file()] == []


def test_the_lock_of_a_git_that_was_killed_stops_nothing(wheel, into):
    files = wheel({"kiln.py": FIRE}).files
    commit = commit_files(into, "key", "kiln", files, None)
    (ref,) = (into / REFS).iterdir()
    ref.rename(f"{ref}.lock")
    assert commit_files(into, "key", "kiln", files, None) == commit


def test_a_parent_needs_neither_its_tree_nor_its_own_parent(wheel, into):
    who = "A <a@example.com> 1 +0000"
    text = f"tree {'1' * 40}\nparent {'2' * 40}\nauthor {who}\ncommitter {who}\n\nStart\n"
    written = Clone(into).stream(("hash-object", "-t", "commit", "-w", "--stdin"), text)
    (into / "shallow").write_text(parent := b"".join(written).decode())
    child = commit_files(into, "key", "kiln", wheel({"kiln.py": FIRE}).files, parent.strip())
    assert Clone(into).ask("rev-list", child) == f"{child}\n{parent}"


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        (
            "Home-page: https://github.com/octo/home\nProject-URL: Bugs, https://github.com/octo/bugs/issues\n"
            "Project-URL: Source Code, https://www.github.com/Octo/Mono/tree/main/kiln\n\n"
            "https://github.com/octo/kiln",
            ["github.com/octo/mono", "github.com/octo/home", "github.com/octo/bugs"],
        ),
        ("Project-URL: repository, git+https://me:pw@example.com/a/b.git", ["example.com/a/b"]),
        ("Project-URL: Homepage, https://gitlab.com/a/b/c/-/tree/main", ["gitlab.com/a/b/c"]),
        ("Project-URL: Homepage, https://example.com/en/latest\nHome-page: https://octo.github.io/a/b", []),
        ("Project-URL: Source, https://github.com/sponsors/octo\nHome-page: https://github.com/../..", []),
        ("Home-page: https://github.com/a/b\n\nhttps://github.com/fork/kiln", ["github.com/a/b"]),
        ("Project-URL: Funding, https://github.com/octo/fund", []),
        (
            "\nLike https://github.com/octo/oven and https://github.com/octo/kiln-examples, "
            "at <https://github.com/octo/Kiln>.",
            ["github.com/octo/kiln", "github.com/octo/kiln-examples"],
        ),
    ],
)
def test_metadata_names_repositories(metadata, expected):
    assert ["/".join(key) for key in repositories_in(f"Name: kiln\n{metadata}")] == expected
