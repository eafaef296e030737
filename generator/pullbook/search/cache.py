"""Dictionaries kept from one build to the next, since most builds change only the newest segment."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pullbook.output import keep, recall
from pullbook.search.dictionary import Dictionary


class DictionaryCache:
    """With no folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.used: set[Path] = set()

    def get(self, name: str, build: Callable[[], Dictionary]) -> Dictionary:
        """The dictionary that was kept under this name; or, if it is missing or damaged, a new one."""
        if self.folder is None:
            return build()
        file = self.folder / name
        self.used.add(file)
        dictionary: Dictionary | None = recall(file)
        if dictionary is None:
            dictionary = build()
            keep(file, dictionary)
        return dictionary

    def drop_unused(self) -> None:
        for file in set(self.folder.glob("*") if self.folder else ()) - self.used:
            with suppress(OSError):  # what stays is never read
                file.unlink()
