import pytest

from pullbook.cache.keys import digest
from pullbook.cache.store import Cache
from pullbook.model import OwnMerge
from pullbook.output.folder import OwnedFolder
from pullbook.output.ledger import Ledger, view_digest
from pullbook.progress import silent


@pytest.fixture
def made_by(tmp_path):
    def build(**items):
        made = []

        def make(item):
            made.append(item)
            return item.encode(), item.upper()

        ledger = Ledger(Cache(tmp_path / "cache"), OwnedFolder(tmp_path / "out"), silent)
        results = ledger.write("Writing", items, items.get, digest, make, str, None)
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
    [file] = tmp_path.glob("cache/store/*")
    file.write_bytes(damage(file.read_bytes()))
    assert made_by(a="one") == ["one"]


def test_a_record_of_one_unknown_value_has_another_digest_than_no_record():
    assert view_digest([OwnMerge(None)]) != view_digest([None])
