import pytest

from pullbook.output import Ledger, OwnedFolder, digest
from pullbook.problems import PullbookError
from pullbook.progress import silent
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
    folder.stream("a", [b"abcd"])
    folder.stream("a", new)
    assert folder.read("a") == b"".join(new)


@pytest.fixture
def made_by(tmp_path):
    def build(**items):
        made = []

        def make(item):
            made.append(item)
            return item.encode(), item.upper()

        ledger = Ledger(tmp_path / "ledger", OwnedFolder(tmp_path / "out"), silent)
        results = ledger.write("Writing", items, digest, make)
        assert [byproduct for _, byproduct in results.values()] == [item.upper() for item in items.values()]
        assert all((tmp_path / "out" / path).read_text() == item for path, item in items.items())
        return made

    return build


def test_only_files_whose_inputs_changed_are_made_again(made_by):
    assert made_by(a="one", b="two") == ["one", "two"]
    assert made_by(a="one", b="three", c="four") == ["three", "four"]


def test_a_file_that_was_edited_or_deleted_is_made_again(made_by, tmp_path):
    made_by(a="one", b="two", c="three")
    (tmp_path / "out/a").write_text("edited")
    (tmp_path / "out/b").unlink()
    assert made_by(a="one", b="two", c="three") == ["one", "two"]


@pytest.mark.parametrize("damage", [lambda data: data[:9], lambda data: data.replace(b"ONE", b"TWO")])
def test_a_damaged_ledger_is_ignored(made_by, tmp_path, damage):
    made_by(a="one")
    (tmp_path / "ledger").write_bytes(damage((tmp_path / "ledger").read_bytes()))
    assert made_by(a="one") == ["one"]
