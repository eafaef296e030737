"""The entries that change the definitions which the user's code reaches. Its parsers are slow to load."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from pullbook.check.c.uses import CUses
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.mine.c import CReach
from pullbook.check.mine.commits import DefinitionHistory, commits_of, steps_of
from pullbook.check.mine.followed import Followed
from pullbook.check.mine.python import PythonReach
from pullbook.check.search import Search
from pullbook.check.ty.checker import Checker
from pullbook.check.ty.server import CheckerError
from pullbook.check.ty.stage import Stage, scratch_folder
from pullbook.check.unread import unread_code
from pullbook.history.git.clone import GitError
from pullbook.history.git.objects import BlobReader
from pullbook.interface import open_interface
from pullbook.interface.blobs import LARGEST_FILE, without_collection
from pullbook.interface.project import Interface
from pullbook.interface.revision import Revision
from pullbook.model import Catalog, Entry, Key, Repository
from pullbook.model.interface import CodeRead
from pullbook.model.own_code import Touch, TouchTrace
from pullbook.model.unchecked import Unchecked
from pullbook.progress import Progress
from pullbook.releases.order import by_tag, family_beside, latest
from pullbook.settings import Workspace
from pullbook.text.english import some

_NAMED = 3
_NOT_READ = "its files were not read. Run `pullbook sync`, with `contents` left on."


class _Reached(NamedTuple):
    followed: set[Followed]
    unchecked: list[Unchecked]
    has_failed: bool  # ty did, and may do better on the next run


def trace_touches(
    workspace: Workspace,
    catalog: Catalog,
    repository: Repository,
    code: UserCode,
    progress: Progress,
    start: str | None = None,
) -> TouchTrace:
    """Trace every entry of a history. The code is read at the pin, or else `start` or the latest release."""
    if repository.key not in catalog.interfaces:
        return _untraced(repository, _NOT_READ)
    pin = catalog.pins.get(repository.key)
    at = (pin and pin.ref) or start
    newest = latest(repository, at)
    ends = [*([newest.tag] if newest else []), repository.branches[0]]
    at = at or ends[0]
    commits = [(pin and pin.commit) or repository.commit_of(at), *map(repository.commit_of, ends)]
    entries = [
        e for e in catalog.entries.values() if e.key.repository == repository.key and e.releases is not None
    ]
    family = family_beside(repository, at)
    landed = commits_of(entries, {tag for tag, r in by_tag(repository).items() if r.family != family})
    inputs = code.state(), at, commits, landed, [entry.key for entry in entries if entry.key not in landed]
    with open_interface(workspace, workspace.source_of(repository.key), progress) as interface:
        if kept := interface.cache.get("touches", TouchTrace, inputs):
            return kept
        own, *later = map(interface.at, commits)
        if not own or (outline := interface.outline(own.commit, own.commit)).lacks_files:
            return _untraced(repository, _NOT_READ)
        if not outline.has_names:
            return _untraced(repository, f"{at} has no Python package or installed C header. Set `source`.")
        dependency = DependencyNames(repository.repo, own, own, None, code)
        try:
            reached = _reached(dependency, list(filter(None, later)), code, progress)
            touches, unread = _touches(interface, entries, landed, reached.followed, progress)
        except (CheckerError, GitError) as error:
            return _untraced(repository, f"{str(error).removesuffix('.')}.")
        gaps = tuple(sorted(set(reached.unchecked)))
        traced = TouchTrace(repository.repo, touches, gaps, unread, at, bool(reached.followed))
        interface.cache.lacks_objects |= bool(unread)
        return traced if reached.has_failed else interface.cache.put("touches", traced, inputs)


@without_collection()
def _reached(
    dependency: DependencyNames, later: Sequence[Revision], code: UserCode, progress: Progress
) -> _Reached:
    with (
        scratch_folder() as folder,
        closing(Checker(Stage(folder, dependency, code.roots), "old", dependency.old)) as checker,
    ):
        search = Search(code, dependency, checker, checker)
        search.read_python(progress)
        python = PythonReach(checker, later)
        followed = set(python.followed(search.result(CodeRead(0, 0, False)).sightings))
    c_uses, c = CUses(code, dependency), CReach(dependency.old)
    followed.update(c.followed(key for key, _ in c_uses.used))
    unchecked = [*search.unchecked, *unread_code(code, dependency, c_uses.units)]
    if hidden := sorted(python.unread | c.unread):
        reason = f"the code behind {some(hidden, _NAMED)} is compiled, or was not found. Check it by hand."
        unchecked.append(Unchecked("use", dependency.repo, reason))
    return _Reached(followed, unchecked, bool(search.unchecked))


@without_collection()
def _touches(
    interface: Interface,
    entries: Sequence[Entry],
    landed: Mapping[Key, list[str]],
    followed: Collection[Followed],
    progress: Progress,
) -> tuple[dict[Key, tuple[Touch, ...]], tuple[Key, ...]]:
    """The touches, and the entries that may have more."""
    if not followed:
        return {}, ()
    steps = steps_of(interface.clone, entries, landed)
    with BlobReader(interface.clone, LARGEST_FILE) as reader:
        history = DefinitionHistory(interface.clone, reader, steps)
        found = history.touches(followed, progress)
    touches = {entry.key: _once_each(found[entry.key]) for entry in entries if entry.key in found}
    return touches, tuple(entry.key for entry in entries if entry.key in history.unread)


def _once_each(touches: Collection[Touch]) -> tuple[Touch, ...]:
    """The direct ones come first. Any other is given through just one of its callers."""
    first: dict[str, Touch] = {}
    for touch in sorted(touches, key=lambda each: (bool(each.through), each.qualified, each.through)):
        first.setdefault(touch.qualified, touch)
    return tuple(first.values())


def _untraced(repository: Repository, reason: str) -> TouchTrace:
    return TouchTrace(repository.repo, {}, (Unchecked("repository", repository.repo, reason),))
