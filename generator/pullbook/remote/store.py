"""The files under `seeds/synced/`: a folder for each repository, and a file for each range of numbers.

They hold GitHub's JSON, cut down to what an entry uses. A private repository's folder is under
`uncommitted/`, which git ignores. Ignoring it where it is would not do, since git may already track it.
"""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

from pullbook.github import RepoKey, web_url
from pullbook.support.files import keep_out_of_git, write_atomically, writing

Pull = dict[str, Any]

# None keeps a value whole. Leaving out counters such as stars is what keeps an unchanged file unchanged.
_USER = {"login": None, "type": None}
_REPOSITORY = {"full_name": None, "private": None, "fork": None, "parent": {"full_name": None}}
_KEPT: Mapping[str, Any] = {
    **dict.fromkeys(("number", "html_url", "title", "state", "draft", "commits", "merge_commit_sha")),
    **dict.fromkeys(("created_at", "updated_at", "closed_at", "merged_at")),
    "user": _USER,
    "merged_by": _USER,
    "base": {"ref": None, "repo": _REPOSITORY},
    "head": {"ref": None, "repo": {"full_name": None}},
    "labels": {"name": None},
    "body": None,
    "changed_files": None,
    "files": {"filename": None, "previous_filename": None, "path": None},
}

NUMBERS_PER_FILE = 250
UNCOMMITTED = "uncommitted"

# github.com/octo+app.pulls. The owner and the ending keep a repository that is named `.github` or
# `old_files` from being passed over as clutter.
_FOLDERS = "*/*+*.pulls"
# 000250.json
_BLOCK_NAME = re.compile(r"[0-9]{6,}\.json")


def is_pull(value: object) -> TypeGuard[Pull]:
    """Whether it has the parts that syncing itself relies on."""
    match value:
        case {"number": int(number), "updated_at": str(), "base": {"repo": {"full_name": str()}}}:
            return number > 0
    return False


def trim(pull: Pull) -> Pull:
    """Cut a pull request down to the fields that are stored."""
    trimmed: Pull = _keep(pull, _KEPT)
    if not trimmed.get("merged_at"):
        trimmed.pop("merge_commit_sha", None)  # a test merge, which changes whenever the base moves
    if "files" not in trimmed:
        trimmed.pop("changed_files", None)  # it only tells whether that list is whole
    return trimmed


def repository_of(pull: Pull) -> dict[str, Any]:
    """The repository that a pull request is to be merged into."""
    repository: dict[str, Any] = pull["base"]["repo"]
    return repository


def file_under(pull: Pull, host: str, repo: str) -> None:
    """Make a pull request name its repository as `repo`, in every place that names it."""
    head = pull.get("head")
    if isinstance(head, dict) and head.get("repo") == {"full_name": repository_of(pull)["full_name"]}:
        head["repo"] = {"full_name": repo}
    repository_of(pull)["full_name"] = repo
    pull["html_url"] = web_url(host, repo, pull["number"])


def encode(pulls: Iterable[Pull]) -> bytes:
    """A JSON list with one field a line, in a fixed order, so that a diff shows only what changed."""
    objects = (
        ",\n".join(f'  "{key}": {json.dumps(pull[key], ensure_ascii=False)}' for key in _KEPT if key in pull)
        for pull in pulls
    )
    # Half of a surrogate pair has no UTF-8, and this handler writes it as the JSON escape that it came as.
    return ("[{\n" + "\n}, {\n".join(objects) + "\n}]\n").encode(errors="backslashreplace")


def _keep(value: Any, kept: Mapping[str, Any] | None) -> Any:
    if kept and isinstance(value, list):
        return [_keep(item, kept) for item in value]
    if kept and isinstance(value, dict):
        return {key: _keep(value[key], inner) for key, inner in kept.items() if key in value}
    return value


@dataclass(frozen=True, slots=True)
class Store:
    """One repository's synced pull requests."""

    synced: Path
    name: Path  # github.com/octo+app.pulls

    @classmethod
    def of(cls, synced: Path, key: RepoKey) -> "Store":
        """Give a repository's store, which need not exist yet."""
        return cls(synced, Path(key.host.replace(":", "_"), f"{key.repo.replace('/', '+')}.pulls"))

    @classmethod
    def all_in(cls, synced: Path) -> list["Store"]:
        """List the stores on disk."""
        roots = (synced, synced / UNCOMMITTED)
        names = {found.relative_to(root) for root in roots for found in root.glob(_FOLDERS) if found.is_dir()}
        return [cls(synced, name) for name in sorted(names)]

    @property
    def folder(self) -> Path:
        """Where its files are now."""
        return self._private if self._private.is_dir() else self._public

    @property
    def _public(self) -> Path:
        return self.synced / self.name

    @property
    def _private(self) -> Path:
        return self.synced / UNCOMMITTED / self.name

    def is_private(self) -> bool | None:
        """Whether any stored pull request says so. None if there is none."""
        said = [_says_private(pull) for file in self.blocks() for pull in read_block(file).values()]
        return any(said) if said else None

    def settle(self, private: bool) -> None:
        """Move its files out of git's sight, or back."""
        home, other = (self._private, self._public) if private else (self._public, self._private)
        if private:
            keep_out_of_git(self.synced / UNCOMMITTED)
        with writing(home):
            if self._private.is_dir() and self._public.is_dir():  # as after a checkout of an older commit
                shutil.rmtree(self._public)
            if other.is_dir():
                home.parent.mkdir(parents=True, exist_ok=True)
                other.rename(home)
            elif private:
                home.mkdir(parents=True, exist_ok=True)

    def get(self, number: int) -> Pull | None:
        """One stored pull request, if it is there."""
        return read_block(self._block_of(number)).get(number)

    def blocks(self) -> Iterator[Path]:
        """The store's files, in order of number."""
        return (file for file in sorted(self.folder.glob("*.json")) if _BLOCK_NAME.fullmatch(file.name))

    def put(self, pulls: Iterable[Pull]) -> tuple[set[int], dict[Path, dict[int, Pull]]]:
        """Store pull requests. Give the numbers that changed, and each touched file with what it holds."""
        pulls = list(pulls)
        if any(map(_says_private, pulls)):
            self.settle(private=True)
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
        """Remove every pull request but these, and say how many went."""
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


def _says_private(pull: Pull) -> bool:
    return bool(repository_of(pull).get("private"))


def read_block(file: Path) -> dict[int, Pull]:
    """Read one file. A missing or damaged one holds nothing, so what belongs in it is fetched again."""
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
