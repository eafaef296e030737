"""The files under `seeds/synced/`: a folder for each repository, and a file for each range of numbers."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pullbook.remote.payloads import Pull, encode, is_pull
from pullbook.support.files import write_atomically, writing

NUMBERS_PER_FILE = 250

# github.com/octo+app.pulls. The owner and the ending keep a repository that is named `.github` or
# `old_files` from being passed over as clutter.
_FOLDERS = "*/*+*.pulls"
# 000250.json
_BLOCK_NAME = re.compile(r"[0-9]{6,}\.json")


class Store:
    """One repository's synced pull requests."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of(cls, synced: Path, host: str, repo: str) -> "Store":
        return cls(synced / host.replace(":", "_") / f"{repo.lower().replace('/', '+')}.pulls")

    @classmethod
    def all_in(cls, synced: Path) -> list["Store"]:
        return [cls(folder) for folder in sorted(synced.glob(_FOLDERS)) if folder.is_dir()]

    def get(self, number: int) -> Pull | None:
        return read_block(self._block_of(number)).get(number)

    def blocks(self) -> Iterator[Path]:
        return (file for file in sorted(self.folder.glob("*.json")) if _BLOCK_NAME.fullmatch(file.name))

    def put(self, pulls: Iterable[Pull]) -> tuple[set[int], dict[Path, dict[int, Pull]]]:
        """Returns the numbers that changed, and each touched file with what it now holds."""
        arriving = defaultdict(list)
        for pull in pulls:
            arriving[self._block_of(pull["number"])].append(pull)
        changed, touched = set(), {}
        for file, news in arriving.items():
            before = read_block(file)
            after = touched[file] = before | {p["number"]: _latest(before.get(p["number"]), p) for p in news}
            if after != before:
                _write_block(file, after)
                changed |= {number for number, pull in after.items() if pull != before.get(number)}
        return changed, touched

    def keep_only(self, numbers: Collection[int]) -> int:
        """Returns how many others were removed."""
        removed = 0
        for file in self.blocks():
            before = read_block(file)
            after = {number: pull for number, pull in before.items() if number in numbers}
            if after != before:
                _write_block(file, after)
                removed += len(before) - len(after)
        with suppress(OSError):
            self.folder.rmdir()  # succeeds only if it is now empty
        return removed

    def _block_of(self, number: int) -> Path:
        return self.folder / f"{number - number % NUMBERS_PER_FILE:06}.json"


def read_block(file: Path) -> dict[int, Pull]:
    """A missing or damaged file holds nothing, so what belongs in it is fetched again."""
    try:
        pulls = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError, RecursionError):
        return {}
    return {pull["number"]: pull for pull in pulls if is_pull(pull)} if isinstance(pulls, list) else {}


def _write_block(file: Path, pulls: dict[int, Pull]) -> None:
    if pulls:
        write_atomically(file, encode(pulls[number] for number in sorted(pulls)))
    else:
        with writing(file):
            file.unlink()


def _latest(old: Pull | None, new: Pull) -> Pull:
    """A list's item lacks the merger and the commit count, so it only adds to a record of the same age."""
    if old is None or new["updated_at"] > old["updated_at"]:
        return new
    return old | new if new["updated_at"] == old["updated_at"] else old
