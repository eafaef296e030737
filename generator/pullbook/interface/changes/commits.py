"""Which commits made each change.

Every commit that only one side has is visited, but a name is looked up only at those that touch a file
which its state rests on. So a change that lands, is reverted and lands again is found both times.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import FileChange, apart, file_changes
from pullbook.history.wording.messages import parse_message
from pullbook.interface.blobs import Blobs
from pullbook.interface.c.build_files import HEADERS
from pullbook.interface.layout import COMPILED, Layout, module_name
from pullbook.interface.left_out import is_left_out
from pullbook.interface.packaging.files import PACKAGING_FILES, requirements
from pullbook.interface.snapshot import Snapshot, differing
from pullbook.model.interface import InterfaceChange
from pullbook.model.requirements import Requirements
from pullbook.model.symbols import Listed, Sort, Symbol, SymbolState
from pullbook.rules import differences
from pullbook.rules.rule import Pair

_DECLARED = ("flag", "option", "variable")
_NO_REQUIREMENTS = Requirements((), False, ())


class Side(NamedTuple):
    """One end of a comparison."""

    commit: str
    snapshot: Snapshot


class Transition(NamedTuple):
    """A commit that altered a name's state. For one that the old side alone has, time runs backwards."""

    commit: str
    is_gained: bool
    requests: frozenset[str]  # the merges of the pull requests that brought it to its side
    states: tuple[SymbolState, SymbolState]
    snapshots: tuple[Snapshot, Snapshot]
    parents: Sequence[str]

    @property
    def is_merge(self) -> bool:
        """Whether it has several parents."""
        return len(self.parents) > 1


@dataclass(slots=True)
class _Files:
    tree: dict[str, str]
    modules: dict[str, tuple[str, str]]
    snapshots: dict[Sort, Snapshot] = field(default_factory=dict)


def with_commits(
    change: InterfaceChange, key: Symbol, listed: Listed, old: SymbolState, steps: Sequence[Transition]
) -> InterfaceChange:
    """A change with the commits that made it, given every step that altered its name."""

    def shows(before: SymbolState, after: SymbolState) -> bool:
        found = differences(Pair(key, listed, before, after))
        return any((other.type, other.qualified) == (change.type, change.qualified) for other in found)

    def may_make(step: Transition) -> bool:
        """The second case is a name that was away for a while, and came back changed."""
        return shows(*step.states) or (shows(old, step.states[1]) and not shows(old, step.states[0]))

    unread = {step.commit for step in steps if any(map(_is_unread, step.states))}
    made = [step for step in steps if step.commit not in unread and may_make(step)]
    landing = unread.union(step.commit for step in made)

    def rank(step: Transition) -> tuple[bool, ...]:
        # A commit counts only if its pull request, as merged, made the change too. A merge only repeats its
        # commits, and what the old side lost matters only if nothing undid it.
        return (
            not landing.issuperset(step.requests),
            step.is_merge,
            not shows(*step.states),
            not step.is_gained,
        )

    ranks = list(map(rank, made))
    best = [step for step, own in zip(made, ranks, strict=True) if own == min(ranks)]
    if not best:
        return change
    return replace(change, commits=tuple(step.commit for step in best), is_lost=not best[0].is_gained)


def turning_commit(clone: Clone, old: str, new: str, holds: Callable[[str], bool | None]) -> str | None:
    """The commit that made something hold, which holds at `new` and not at `old`. None if that is unknown.

    It is a commit of which it holds, and of none of whose parents. Few commits are asked.
    """
    graph = {commit: parents for commit, parents, is_gained in apart(clone, old, new) if is_gained}
    commit: str | None = new
    while commit in graph:
        chain = [commit]
        while graph[chain[-1]] and graph[chain[-1]][0] in graph:
            chain.append(graph[chain[-1]][0])
        last = chain[bisect(chain, False, key=lambda each: not holds(each)) - 1]
        if all(holds(parent) is False for parent in graph[last]):
            return last
        commit = next(filter(holds, graph[last]), None)
    return None


class Walk:
    """One pass over the commits between two sides."""

    def __init__(self, clone: Clone, blobs: Blobs, old: Side, new: Side) -> None:
        self._clone, self._blobs, self._old, self._new = clone, blobs, old, new
        layouts = self._layouts = old.snapshot.layout, new.snapshot.layout
        roots = sorted({root for layout in layouts for root in layout.roots}, key=len, reverse=True)
        self._namespaces = layouts[0].namespaces | layouts[1].namespaces
        self._packages = {name.partition(".")[0] for layout in layouts for name in layout.shipped}
        self._module_name = cache(partial(_importable, roots=roots, packages=self._packages))
        self._watchers: defaultdict[str, set[Symbol]] = defaultdict(set)
        self._declaring: set[str] = set()  # the modules and files that the watched flags and variables are in

    def steps(self, keys: Sequence[Symbol], old_tree: Mapping[str, str]) -> dict[Symbol, list[Transition]]:
        """For each name, the commits that altered its state, oldest first."""
        for key in keys:
            for side in (self._old, self._new):
                self._state(key, side.snapshot)
        found: dict[Symbol, list[Transition]] = {key: [] for key in keys}
        tips = self._old.commit, self._new.commit
        commits = apart(self._clone, *tips)
        graph = {commit: parents for commit, parents, _ in commits}
        requests = _requests_above(graph, tips, set(_request_merges(self._clone, *tips)))
        visits = self._visits(commits, old_tree)
        for (commit, parents, is_gained), (changed, before, after) in zip(commits, visits, strict=True):
            watchers = {
                key for name in self._touched(changed, before, after) for key in self._watchers.get(name, ())
            }
            declaring = _Declaring(self, (before, after), changed)
            for key in watchers:
                if key.sort in _DECLARED:
                    snapshots = declaring.snapshots(key)
                else:
                    snapshots = self._snapshot(before, key.sort), self._snapshot(after, key.sort)
                snapshots = snapshots if is_gained else (snapshots[1], snapshots[0])
                states = self._state(key, snapshots[0]), self._state(key, snapshots[1])
                if states[0] != states[1]:
                    found[key].append(
                        Transition(commit, is_gained, requests[commit], states, snapshots, parents)
                    )
        return found

    def declaring(self, files: _Files, more: Sequence[str] = ()) -> Snapshot:
        """A commit as far as the watched flags and variables go, and those in some more files."""
        names = self._declaring.union(*map(self._names_for, more))
        modules = (
            name for name in names if name in files.modules and not is_left_out(files.modules[name][0])
        )
        shipped = (name for name in modules if name.partition(".")[0] in self._packages)
        paths = (path for path in names if path.endswith(COMPILED) and path in files.tree)
        compiled = {path: files.tree[path] for path in sorted(paths) if not is_left_out(path)}
        return Snapshot(
            self._layout(files)._replace(shipped=tuple(sorted(shipped)), compiled=compiled), self._blobs
        )

    def _touched(self, changed: Sequence[str], before: _Files, after: _Files) -> Iterator[str]:
        for path in changed:
            yield path
            if path.endswith(HEADERS):
                yield path.rpartition("/")[2]
            elif (module := self._module_name(path)) and module in self._watchers:
                versions = (self._snapshot(files, "python").source(module) for files in (before, after))
                yield from differing(module, *versions)

    def _state(self, key: Symbol, snapshot: Snapshot) -> SymbolState:
        """Look a name up, and from here on watch whatever the answer rests on."""
        names = snapshot.consulted = set()
        state = snapshot.state(key)
        if key.sort in _DECLARED:
            names = {*snapshot.declared.consulted.get(key, ()), *self._names_for(state.file)}
            self._declaring |= names
        elif key.sort == "requirement":
            names = {*PACKAGING_FILES, state.file, *snapshot.layout.requirement_files}
        for name in names:
            self._watchers[name].add(key)
        return state

    def _names_for(self, path: str) -> tuple[str, ...]:
        return path, self._module_name(path) or path

    def _visits(
        self, commits: Sequence[tuple[str, list[str], bool]], old_tree: Mapping[str, str]
    ) -> Iterator[tuple[list[str], _Files, _Files]]:
        """Each commit's changed paths, and the files of its first parent and its own."""
        firsts = {commit: parents[0] if parents else None for commit, parents, _ in commits}
        children = Counter(firsts.values())
        shared = [parent for parent in children if parent and parent not in firsts]
        steps = [*((parent, self._old.commit) for parent in shared), *firsts.items()]
        changes = file_changes(self._clone, steps)
        nothing = _Files({}, {})
        start = self._after(nothing, [FileChange(path, None, blob) for path, blob in old_tree.items()])
        live: dict[str | None, _Files] = {parent: self._after(start, next(changes)) for parent in shared}
        live[None] = nothing
        for (commit, parent), changed in zip(firsts.items(), changes, strict=True):
            children[parent] -= 1
            before = live[parent] if children[parent] else live.pop(parent)
            after = self._after(before, changed)
            if children[commit]:
                live[commit] = after
            yield [change.path for change in changed], before, after

    def _after(self, files: _Files, changes: Sequence[FileChange]) -> _Files:
        tree, modules = files.tree.copy(), files.modules.copy()
        for path, _, blob, _ in sorted(changes, key=lambda change: change.new is not None):
            name = self._module_name(path)
            current = modules.get(name or "", (path,))[0]
            if blob is None:
                tree.pop(path, None)
                if name and current == path:
                    modules.pop(name, None)
            else:
                tree[path] = blob
                if name and (current == path or path.endswith(".py")):
                    modules[name] = path, blob
        return _Files(tree, modules)

    def _layout(self, files: _Files) -> Layout:
        return Layout((), self._namespaces, files.modules, (), {}, {}, {}, (), _NO_REQUIREMENTS, (), {})

    def _snapshot(self, files: _Files, sort: Sort) -> Snapshot:
        if sort not in files.snapshots:
            layout = self._layout(files)
            if sort == "c":
                known = {path for side in self._layouts for path in side.headers}
                headers = {
                    p: blob for p, blob in files.tree.items() if p.endswith(HEADERS) and not is_left_out(p)
                }
                installed = {path: headers[path] for path in sorted(known) if path in headers}
                layout = layout._replace(headers=installed, other_headers=headers)
            elif sort == "requirement":
                layout = layout._replace(requirements=requirements(files.tree, self._blobs.read))
            files.snapshots[sort] = Snapshot(layout, self._blobs)
        return files.snapshots[sort]


class _Declaring:
    """The two sides of one commit, for flags and variables, which may go to any file that it touches."""

    def __init__(self, walk: Walk, files: tuple[_Files, _Files], changed: list[str]) -> None:
        self._narrow = cache(lambda: [walk.declaring(side) for side in files])
        self._wide = cache(lambda: [walk.declaring(side, changed) for side in files])

    def snapshots(self, key: Symbol) -> tuple[Snapshot, Snapshot]:
        """Give the commit's parent and the commit, as far as they bear on a flag or a variable."""
        before, after = self._narrow()
        if before.state(key) != after.state(key):
            before, after = self._wide()
        return before, after


def _request_merges(clone: Clone, old: str, new: str) -> Iterator[str]:
    """The merges of pull requests that one side alone has. Another merge may bring the main branch itself."""
    arguments = ["rev-list", "--merges", "--encoding=UTF-8", "--format=%B%x00", "--stdin"]
    for record in clone.stream(arguments, f"{old}...{new}\n"):
        header, _, text = record.decode(errors="replace").lstrip().partition("\n")
        message = parse_message(text, repo="")
        if message.number or message.is_request:
            yield header.removeprefix("commit ")


def _requests_above(
    parents: Mapping[str, Sequence[str]], tips: Sequence[str], requests: Set[str]
) -> dict[str, frozenset[str]]:
    """For each commit, those of the requests by which it first came onto a tip's chain of first parents."""
    found: dict[str, frozenset[str]] = {}
    pending = [(tip, frozenset[str]()) for tip in tips]
    while pending:
        commit, outer = pending.pop()
        if commit in parents and commit not in found:
            found[commit] = outer
            inner = outer | {commit} if commit in requests else outer
            # The first parent is taken first, so that an older merge claims a commit before a newer one.
            pending += [(other, inner) for other in parents[commit][1:]]
            pending += [(first, outer) for first in parents[commit][:1]]
    return found


def _is_unread(state: SymbolState) -> bool:
    return state.kind == "unknown" or state.is_doubted_for("unread file")


def _importable(path: str, roots: Sequence[str], packages: set[str]) -> str | None:
    name = module_name(path, roots)
    return name if name and (name.partition(".")[0] in packages or not is_left_out(path)) else None
