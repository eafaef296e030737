"""Real pip, against an index on loopback."""

import base64
import itertools
import os
import time

import pytest
from packaging.tags import sys_tags

from pullbook.cache.store import Cache
from pullbook.github import RepoKey
from pullbook.history.git.clone import Clone
from pullbook.progress import silent
from pullbook.remote import RefusedError, RemoteError
from pullbook.remote.published import Published
from tests.remote.github import HANG_UP, Reply
from tests.remote.index import FakeIndex, install, wheel_files, zipped

pytestmark = pytest.mark.usefixtures("index")

KILN = {"kiln/__init__.py": "def fire(): ...\n"}
SOURCE = "Project-URL: Source, https://github.com/octo/kiln\n"
REPOSITORY = [RepoKey("github.com", "octo/kiln")]
HTML = (("Content-Type", "text/html"),)


@pytest.fixture
def kiln(tmp_path):
    def make(
        name="kiln", indexes=("",), installed=None, offline=False, progress=silent, announce=pytest.fail
    ):
        return Published(name, indexes, installed, Cache(tmp_path / "cache"), offline, progress, announce)

    return make


@pytest.fixture
def other():
    server = FakeIndex()
    yield server
    server.close()


def drip():
    while True:
        yield b" "
        time.sleep(0.05)


def test_the_latest_version_is_final_not_yanked_and_has_a_wheel(index, kiln):
    index.serves_metadata = False
    index.publish("kiln", "1.9", KILN)
    index.publish("kiln", "1.10", KILN, attributes='data-requires-python="&gt;=3.99"')
    index.publish("kiln", "2.0", KILN, attributes='data-yanked=""')
    index.publish("kiln", "3.0rc1", KILN)
    index.offer("kiln", "kiln-4.0.tar.gz", b"")
    assert kiln().latest() == "1.10"
    assert index.downloads == []
    index.publish("kiln", "1.11", KILN)
    assert kiln(offline=True).latest() == "1.10"
    assert kiln().latest() == "1.11"


def test_the_wheel_for_this_machine_comes_first(index, kiln):
    index.publish("kiln", "1.0", {"native.py": ""}, tag=str(next(sys_tags())))
    index.publish("kiln", "1.0", {"foreign.py": ""}, tag="cp399-cp399-manylinux1_x86_64")
    assert kiln().import_names("1.0") == {"native"}


def test_a_wheel_for_another_python_serves(index, kiln):
    index.publish("kiln", "1.0", KILN, tag="cp36-cp36m-manylinux1_x86_64")
    index.publish("kiln", "2.0", KILN, "Requires-Python: >=3.99\n", tag="cp399-cp399-manylinux_2_99_s390x")
    index.publish("kiln", "3.0", KILN, tag="cp398-cp398-linux_s390x", attributes='data-yanked=""')
    assert kiln().latest() == "2.0"
    assert kiln().import_names("1.0") == kiln().import_names("2.0") == {"kiln"}


@pytest.mark.parametrize("serves_metadata", [True, False])
def test_a_wheel_is_downloaded_once_and_its_answers_are_kept(index, kiln, into, serves_metadata):
    index.serves_metadata = serves_metadata
    file = index.publish("kiln", "1.0", KILN, SOURCE)
    package = kiln("Kiln")
    assert package.repositories("1.0") == REPOSITORY
    assert index.downloads == ([] if serves_metadata else [file])
    assert package.import_names("1.0") == {"kiln"}
    commit = package.commit("1.0", into)
    assert index.downloads == [file]

    index.requests.clear()
    for later in kiln(), kiln(offline=True):
        assert (later.repositories("1.0"), later.import_names("1.0")) == (REPOSITORY, {"kiln"})
        assert later.commit("1.0", into) == commit
        child = later.commit("1.0", into, commit)
        assert Clone(into).ask("rev-parse", f"{child}^").strip() == commit
    assert index.requests == []


def test_offline_what_is_not_kept_is_an_error(index, kiln, into):
    package = kiln(offline=True)
    for ask in package.latest, lambda: package.repositories("1"), lambda: package.commit("1", into):
        with pytest.raises(RemoteError, match=r"not in the cache\. Run once without --offline"):
            ask()
    assert index.requests == []


def test_an_installed_copy_answers_for_its_version_as_the_wheel_would(index, kiln, into, tmp_path):
    info = install(tmp_path / "site", "kiln", "1.0+cpu", KILN, SOURCE)
    package = kiln(installed=info)
    assert (package.repositories("1.0.0"), package.import_names("1.0")) == (REPOSITORY, {"kiln"})
    commit = package.commit("1.0", into)
    assert index.requests == []
    index.publish("kiln", "1.0", KILN, SOURCE)
    assert kiln().commit("1.0", into) == commit
    (tmp_path / "site/kiln/__init__.py").write_text("def patched(): ...\n")
    assert kiln(installed=info).commit("1.0", into) != commit


def test_another_version_and_an_editable_install_do_not_answer(kiln, tmp_path):
    info = install(tmp_path / "site", "kiln", "1.0+ours", KILN)
    for version in "1.1", "1.0+theirs":
        with pytest.raises(RemoteError, match="not in the cache"):
            kiln(installed=info, offline=True).import_names(version)
    (info / "direct_url.json").write_text('{"dir_info": {"editable": true}}')
    with pytest.raises(RemoteError, match="not in the cache"):
        kiln(installed=info, offline=True).import_names("1.0")


def test_a_large_download_is_announced_before_its_bytes_come(index, kiln, into, monkeypatch):
    monkeypatch.setattr("pullbook.remote.published.LARGEST_UNANNOUNCED", 1_000_000)
    monkeypatch.setattr("pullbook.remote.pip.PATIENCE_SECONDS", 30)
    data = index.files[index.publish("kiln", "1.0", KILN | {"kiln/weights": os.urandom(2_000_000)})]
    said, steps = [], []

    def once_announced():
        while not said:
            time.sleep(0.01)
        yield data

    reply = Reply(200, once_announced(), (("Content-Length", len(data)),))
    index.intercept = lambda path: path.endswith(".whl") and reply
    kiln(announce=said.append, progress=lambda *step: steps.append(step)).commit("1.0", into)
    assert said == ["Downloading kiln 1.0, which is 2 MB."]
    assert steps[-1] == ("Downloading kiln 1.0", len(data), len(data))


def test_a_large_wheel_is_not_downloaded_for_its_names(index, kiln):
    index.serves_metadata = False
    index.publish("kiln", "1.0", KILN)
    index.intercept = lambda path: path.endswith(".whl") and Reply(200, drip(), (("Content-Length", 10**8),))
    assert kiln().import_names("1.0") is None
    assert kiln(offline=True).import_names("1.0") is None


def test_what_an_index_lacks_is_a_refusal_and_no_source_is_fetched(index, kiln):
    with pytest.raises(RefusedError, match="has no package kiln"):
        kiln().latest()
    index.offer("kiln", "kiln-1.0.tar.gz", b"")
    with pytest.raises(RefusedError, match=r"no wheel of version 1\.0 of kiln"):
        kiln().repositories("1.0")
    index.publish("kiln", "2.0", KILN)
    with pytest.raises(RefusedError, match=r"no wheel of version 3\.0"):
        kiln().repositories("3.0")
    assert index.downloads == []


PAGE_FAULTS = {
    "401": (Reply(401), "401"),
    "403": (Reply(403), "403"),
    "503": (Reply(503), "503"),
    "hangs up": (HANG_UP, "(?i)connection"),
    "loops": (Reply(302, b"", (("Location", "/simple/kiln/"),)), "redirects"),
    "cuts off": (Reply(200, b"<a", (*HTML, ("Content-Length", 999))), "cut off"),
    "is no index": (Reply(200, b"{}", (("Content-Type", "text/plain"),)), "Content-Type"),
}
WHEEL_FAULTS = {
    "404": (Reply(404), "404"),
    "wrong hash": (Reply(200, zipped(wheel_files("kiln", "1.0", {}))), "does not have the hash"),
    "cuts off": (Reply(200, b"PK", (("Content-Length", 999),)), "cut off"),
}


def assert_fails_cleanly(ask, cause, into):
    with pytest.raises(RemoteError, match=cause) as caught:
        ask()
    assert not isinstance(caught.value, RefusedError)
    assert "secret" not in str(caught.value)
    assert Clone(into).ask("for-each-ref") == ""
    assert not (into.parent / "cache").exists()


@pytest.mark.parametrize("fault", PAGE_FAULTS)
def test_an_index_that_does_not_answer_is_not_taken_to_lack_the_package(
    index, kiln, into, monkeypatch, fault
):
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//secret-user:secret@"))
    reply, cause = PAGE_FAULTS[fault]
    index.intercept = lambda path: reply
    assert_fails_cleanly(lambda: kiln().commit("1.0", into), cause, into)


def test_the_latest_version_is_not_guessed_while_one_index_is_down(index, other, kiln, into):
    index.publish("kiln", "1.0", KILN)
    other.intercept = lambda path: Reply(500)
    assert_fails_cleanly(kiln(indexes=("", other.url)).latest, "500", into)
    other.intercept = lambda path: Reply(403)
    assert kiln(indexes=("", other.url)).latest() == "1.0"


@pytest.mark.parametrize("fault", WHEEL_FAULTS)
def test_a_failed_download_keeps_nothing(index, kiln, into, fault):
    index.publish("kiln", "1.0", KILN)
    reply, cause = WHEEL_FAULTS[fault]
    index.intercept = lambda path: path.endswith(".whl") and reply
    assert_fails_cleanly(lambda: kiln().commit("1.0", into), cause, into)


@pytest.mark.parametrize("serves_metadata", [True, False])
@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ("Name: oven\nVersion: 1.0", "name|another"),
        ("Name: kiln\nVersion: 2.0", r"version.*2\.0"),
        (None, "no valid wheel"),
    ],
)
def test_a_wheel_that_is_not_what_was_asked_for_is_an_error(
    index, kiln, into, serves_metadata, metadata, cause
):
    index.serves_metadata = serves_metadata
    files = wheel_files("kiln", "1.0", {"{info}/METADATA": f"Metadata-Version: 2.1\n{metadata}\n"})
    index.files[index.publish("kiln", "1.0", KILN)] = zipped(files) if metadata else b"no zip"
    assert_fails_cleanly(lambda: kiln().commit("1.0", into), cause, into)


def test_a_stall_ends(index, kiln, into, monkeypatch):
    monkeypatch.setenv("PIP_TIMEOUT", "0.2")
    index.intercept = lambda path: time.sleep(2)
    assert_fails_cleanly(kiln().latest, "(?i)time|respond", into)


def test_a_drip_ends(index, kiln, into, monkeypatch):
    monkeypatch.setattr("pullbook.remote.pip.PATIENCE_SECONDS", 2)
    index.intercept = lambda path: Reply(200, drip(), HTML)
    assert_fails_cleanly(kiln().latest, "too slow", into)


def test_an_endless_download_ends(index, kiln, into, monkeypatch):
    monkeypatch.setattr("pullbook.remote.pip.LARGEST_DOWNLOAD", 100_000)
    index.serves_metadata = False
    index.publish("kiln", "1.0", KILN)
    flood = (time.sleep(0.01) or bytes(100_000) for _ in itertools.count())
    index.intercept = lambda path: path.endswith(".whl") and Reply(200, flood)
    assert_fails_cleanly(lambda: kiln().commit("1.0", into), "the most that is downloaded", into)


def test_pips_settings_give_the_index_and_its_password_but_build_nothing(index, kiln, tmp_path, monkeypatch):
    project = tmp_path / "project"
    (project / "pip").mkdir(parents=True)
    for file in "setup.py", "pip/__init__.py":
        (project / file).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "pins.txt").write_text(f"kiln @ {project.as_uri()}\n")
    (tmp_path / "pip.conf").write_text(
        "[global]\nrequire-virtualenv = true\nquiet = 3\nno-index = false\npython = /missing\n"
        f"[install]\nindex-url = {index.url.replace('//', '//me:secret@')}\nno-binary = :all:\n"
        f"require-hashes = true\nuser = true\ntarget = {tmp_path / 'target'}\n"
        f"editable = {project}\nrequirement = {tmp_path / 'pins.txt'}\nconstraint = {tmp_path / 'pins.txt'}\n"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.delenv("PIP_INDEX_URL")
    for name in "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS":  # which the machine's own file may set
        monkeypatch.setenv(name, " ")
    monkeypatch.chdir(project)
    index.publish("kiln", "1.0", KILN)
    index.offer("kiln", "kiln-1.0.tar.gz", b"")
    assert (kiln().latest(), kiln().import_names("1.0")) == ("1.0", {"kiln"})
    assert index.requests[-1].headers["Authorization"] == f"Basic {base64.b64encode(b'me:secret').decode()}"
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "target").exists()


def test_a_name_goes_only_to_the_indexes_that_it_came_from(index, other, kiln, monkeypatch):
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{index.url}/extra")
    monkeypatch.setenv("PIP_FIND_LINKS", f"{index.url}/links")
    other.publish("kiln", "1.0", KILN)
    package = kiln(indexes=(other.url,))
    assert (package.latest(), package.import_names("1.0")) == ("1.0", {"kiln"})
    with pytest.raises(RefusedError, match="no known index"):
        kiln(indexes=()).latest()
    assert index.requests == []


@pytest.mark.parametrize(
    ("name", "version", "indexes"),
    [
        ("--pre", "1", ("",)),
        ("./kiln", "1", ("",)),
        ("kiln\n", "1", ("",)),
        ("kiln", "1 --pre", ("",)),
        ("kiln", "1.*", ("",)),
        ("kiln", "1", ("--pre",)),
    ],
)
def test_outside_text_never_becomes_an_argument(index, kiln, name, version, indexes):
    with pytest.raises(RemoteError, match=r"is not a.*Correct"):
        kiln(name, indexes).repositories(version)
    assert index.requests == []
