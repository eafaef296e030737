from pullbook.output import Ledger, OwnedFolder, digest
from pullbook.progress import silent


def write(root, texts):
    """Return what was announced and what was made, in order."""
    steps = []

    def make(text):
        steps.append(text)
        return text.encode(), len(text)

    ledger = Ledger(root / "ledger", OwnedFolder(root / "out"), silent)
    written = ledger.write("Writing", texts, digest, make, prepare=steps.append)
    assert [length for _, length in written.values()] == [len(text) for text in texts.values()]
    return steps


def test_only_changed_or_damaged_files_are_prepared_and_then_made(tmp_path):
    texts = {"a": "kept", "b": "old", "c": "damaged"}
    assert write(tmp_path, texts) == [["kept", "old", "damaged"], "kept", "old", "damaged"]
    (tmp_path / "out/c").write_text("dam")
    assert write(tmp_path, texts | {"b": "newer"}) == [["newer", "damaged"], "newer", "damaged"]
    assert [(tmp_path / "out" / path).read_text() for path in texts] == ["kept", "newer", "damaged"]
