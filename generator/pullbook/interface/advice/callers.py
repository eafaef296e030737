"""How the project mended one of its own uses of something that it changed."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache, partial

from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import file_changes
from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.mends import MENDED_TYPES, PARAMETER_COMES, Around, MendSearch, rank_of
from pullbook.interface.advice.referents import Referents
from pullbook.interface.advice.rewrites import FileEdit
from pullbook.model.advice import MendedCaller, NewName

_SCRIPTS = (".py", ".sh", ".yaml", ".yml")
_MOST_COMMITS = 3  # for one change
_MOST_FILES = 60  # of one commit


class MendedCallers:
    """Reads each commit that made one of some changes at most once."""

    def __init__(self, changes: Sequence[Traced], between: Between) -> None:
        self._between = between
        commits = {commit: None for each in changes for commit in _commits_to_search(each, between)}
        self._files = _edited_files(commits, between.clone)
        self._edits: dict[str, list[FileEdit]] = {}
        roots = between.old.snapshot.layout.roots + between.new.snapshot.layout.roots
        self._referents_in = cache(partial(_referents_in, roots))

    def caller(self, traced: Traced, name: NewName | None) -> MendedCaller | None:
        """The mended use for one of those changes."""
        for commit, around in _commits_to_search(traced, self._between).items():
            search = MendSearch(traced, name, around, self._between.new.snapshot, self._referents_in)
            with suppress(RecursionError):  # code may be nested too deeply to compare
                if found := search.best(commit, self._edits_of(commit)):
                    return found
        return None

    def _edits_of(self, commit: str) -> list[FileEdit]:
        if commit not in self._edits:
            read = self._between.blobs.read
            texts = ((path, read(was), read(now)) for path, was, now in self._files[commit])
            edits = (FileEdit(path, was, now) for path, was, now in texts if was and now)
            self._edits[commit] = [edit for edit in edits if edit.lost_lines or edit.gained_lines]
        return self._edits[commit]


def _edited_files(commits: Collection[str], clone: Clone) -> dict[str, list[tuple[str, str, str]]]:
    """The scripts that each commit edits, each with its blobs before and after."""
    found: dict[str, list[tuple[str, str, str]]] = {commit: [] for commit in commits}
    with suppress(GitError):  # a partial clone may lack their trees
        steps = [(commit, None) for commit in commits]
        for commit, files in zip(commits, file_changes(clone, steps), strict=True) if steps else ():
            edited = [
                (path, was, now) for path, was, now, _ in files if was and now and path.endswith(_SCRIPTS)
            ]
            found[commit] = sorted(edited, key=lambda file: (rank_of(file[0]), file))[:_MOST_FILES]
    if clone.supplier:
        clone.supplier.bring_blobs({blob for own in found.values() for _, *ids in own for blob in ids})
    return found


def _referents_in(roots: tuple[str, ...], edit: FileEdit, around: Around) -> list[Referents]:
    return [Referents(edit.path, *side, roots) for side in zip(edit.syntax, around, strict=True)]


def _commits_to_search(traced: Traced, between: Between) -> dict[str, Around]:
    """Those that made a change, and then those that may have announced it."""
    key, change = traced.pair.key, traced.change
    is_inside_a_loss = change.type == "removed" and change.under and len(key.path) > 1
    if change.type not in MENDED_TYPES or change.is_lost or is_inside_a_loss or key.sort == "c":
        return {}
    around = {step.commit: step.snapshots for step in traced.steps if step.is_gained}
    earlier = [*around][: [*around].index(change.commits[-1])] if change.commits and around else []
    is_announced = change.type not in PARAMETER_COMES
    commits = [*reversed(change.commits), *(reversed(earlier) if is_announced else ())]
    ends = between.old.snapshot, between.new.snapshot
    return {commit: around.get(commit, ends) for commit in commits[:_MOST_COMMITS]}
