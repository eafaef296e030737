"""How the project mended one of its own uses of something that it changed."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from pullbook.history.git.clone import GitError
from pullbook.history.git.objects import file_changes
from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.mends import MENDED_TYPES, PARAMETER_COMES, Around, MendSearch, rank_of
from pullbook.interface.advice.referents import Referents
from pullbook.interface.advice.rewrites import FileEdit
from pullbook.model.advice import MendedCaller, NewName

_SCRIPTS = (".py", ".sh", ".yaml", ".yml")
_MOST_COMMITS = 3  # for one change
_MOST_FILES = 60  # of one commit


def callers_for(
    changes: Sequence[Traced], new_names: Sequence[NewName | None], between: Between
) -> list[MendedCaller | None]:
    """The mended use for each change, in the same order."""
    places = [_commits_to_search(each, between) for each in changes]
    blobs: dict[str, list[tuple[str, str, str]]] = {commit: [] for own in places for commit in own}
    with suppress(GitError):  # a partial clone may lack their trees
        steps = [(commit, None) for commit in blobs]
        for commit, files in zip(blobs, file_changes(between.clone, steps), strict=True) if steps else ():
            edited = [
                (path, was, now) for path, was, now, _ in files if was and now and path.endswith(_SCRIPTS)
            ]
            blobs[commit] = sorted(edited, key=lambda file: (rank_of(file[0]), file))[:_MOST_FILES]
    if between.clone.supplier:
        between.clone.supplier.bring_blobs(
            {blob for own in blobs.values() for _, *ids in own for blob in ids}
        )

    @cache
    def edits_of(commit: str) -> list[FileEdit]:
        texts = ((path, between.blobs.read(was), between.blobs.read(now)) for path, was, now in blobs[commit])
        edits = (FileEdit(path, was, now) for path, was, now in texts if was and now)
        return [edit for edit in edits if edit.lost_lines or edit.gained_lines]

    @cache
    def referents_in(edit: FileEdit, around: Around) -> list[Referents]:
        roots = between.old.snapshot.layout.roots + between.new.snapshot.layout.roots
        return [Referents(edit.path, *side, roots) for side in zip(edit.syntax, around, strict=True)]

    def caller(traced: Traced, name: NewName | None, commits: dict[str, Around]) -> MendedCaller | None:
        for commit, around in commits.items():
            search = MendSearch(traced, name, around, between.new.snapshot, referents_in)
            with suppress(RecursionError):  # code may be nested too deeply to compare
                if found := search.best(commit, edits_of(commit)):
                    return found
        return None

    return list(map(caller, changes, new_names, places))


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
