import pytest

from pullbook.output.folder import OwnedFolder
from pullbook.problems import PullbookError
from tests.sites import tree


def run(root, **files):
    folder = OwnedFolder(root)
    folder.write_all((f"sub/{name}", data) for name, data in files.items())
    folder.finish()


def test_stale_files_go_and_the_users_stay(tmp_path):
    run(tmp_path, a=b"1", b=b"2")
    (tmp_path / "sub/mine").write_bytes(b"mine")
    run(tmp_path, a=b"3")
    assert tree(tmp_path / "sub") == {"a": b"3", "mine": b"mine"}


def test_a_users_file_is_never_overwritten(tmp_path):
    run(tmp_path, a=b"1")
    (tmp_path / "sub/b").write_bytes(b"mine")
    with pytest.raises(PullbookError, match="sub/b: Pullbook did not write this file"):
        run(tmp_path, a=b"1", b=b"2")
    assert (tmp_path / "sub/b").read_bytes() == b"mine"


def test_what_an_interrupted_run_left_is_removed_by_the_next(tmp_path):
    OwnedFolder(tmp_path).write_all([("old/half", b"ha")])
    run(tmp_path, a=b"1")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".pullbook-files", "sub"]


def test_a_damaged_manifest_cannot_reach_outside(tmp_path):
    (tmp_path / "seed").write_bytes(b"precious")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.pullbook-files").write_bytes(b"../seed\n\xff\0\n/\n")
    run(tmp_path / "out", a=b"1")
    assert (tmp_path / "seed").exists()


@pytest.mark.parametrize("new", [[b"ab", b"cd"], [b"ab"], [b"ab", b"x", b"d"], [b"abcd", b"ef"], [b"x"], []])
def test_a_streamed_file_ends_up_as_exactly_its_chunks(tmp_path, new):
    folder = OwnedFolder(tmp_path)
    folder.claim(["a"])
    folder.write("a", [b"abcd"])
    folder.write("a", new)
    assert folder.read("a") == b"".join(new)
