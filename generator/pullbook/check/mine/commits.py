"""Which entries change some definitions. Only the commits that touch their files are read."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from pullbook.check.mine.c import c_prints
from pullbook.check.mine.followed import Followed
from pullbook.check.mine.prints import Names, Print, Prints, python_prints
from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import BlobReader, FileChange, Step, file_changes
from pullbook.interface.c.build_files import HEADERS
from pullbook.interface.layout import COMPILED, PYTHON
from pullbook.interface.left_out import is_left_out
from pullbook.interface.revision import source_text
from pullbook.model import Entry, Key
from pullbook.model.own_code import Touch
from pullbook.progress import Progress


def commits_of(entries: Sequence[Entry], far: Container[str]) -> dict[Key, list[str]]:
    """The commit that landed each entry whose files are known, and any that picked just that entry.

    Picks into the `far` releases are left out, since they may differ and the user never gets them.
    """
    picks = Counter(c for entry in entries for c in {e.commit for e in entry.events if e.what == "picked"})

    def commits(entry: Entry) -> Iterator[str | None]:
        yield entry.facts.commit
        for what, _, commit, where, _ in entry.events:
            if what == "landed" or (what == "picked" and picks[commit] == 1 and where not in far):
                yield commit

    return {e.key: sorted(set(filter(None, commits(e)))) for e in entries if e.facts.files is not None}


def steps_of(
    clone: Clone, entries: Sequence[Entry], landed: Mapping[Key, list[str]]
) -> dict[Key, list[Step]]:
    """Each entry's commits with their first parents. A merge gives what its commits did as a whole."""
    request = "".join(f"{commit}\n" for e in entries for commit in (*landed.get(e.key, ()), *e.commit_ids))
    arguments = ["rev-list", "--no-walk", "--parents", "--ignore-missing", "--stdin"]
    parents = {
        ids[0]: ids[1:] for row in clone.stream(arguments, request, b"\n") if (ids := row.decode().split())
    }

    def steps(entry: Entry) -> list[Step]:
        commits = [commit for commit in landed.get(entry.key, ()) if commit in parents]
        if any(len(parents[commit]) > 2 for commit in commits):  # one merge brought several entries
            commits = [commit for commit in entry.commit_ids if len(parents.get(commit, ())) == 1]
        return [(commit, next(iter(parents[commit]), None)) for commit in commits]

    return {entry.key: steps(entry) for entry in entries}


class DefinitionHistory:
    """Follows definitions through every entry, in no order, and to wherever a commit moves them."""

    def __init__(self, clone: Clone, reader: BlobReader, steps: Mapping[Key, Sequence[Step]]) -> None:
        self._reader, self._prints = reader, lru_cache(2048)(self._prints_of)
        self._edits: defaultdict[str, list[tuple[Key, FileChange, list[FileChange]]]] = defaultdict(list)
        keys = [key for key, own in steps.items() for _ in own]
        for key, changes in zip(keys, file_changes(clone, chain(*steps.values())), strict=False):
            for change in changes:
                self._edits[change.path].append((key, change, changes))
        self.unread = {key for key, own in steps.items() if not own}

    def touches(self, followed: Iterable[Followed], progress: Progress) -> dict[Key, set[Touch]]:
        """The touches of each entry that has any."""
        found: defaultdict[Key, set[Touch]] = defaultdict(set)
        seen: set[Followed] = set()
        pending = set(followed)
        while pending:
            seen |= pending
            files: defaultdict[str, defaultdict[Names, set[Touch]]] = defaultdict(lambda: defaultdict(set))
            for file, names, touch in pending:
                files[file][names].add(touch)
            for done, (file, wanted) in enumerate(files.items(), 1):
                for key, names, elsewhere in self._changes(file, wanted):
                    found[key] |= wanted[names]
                    pending.update(Followed(*place, touch) for place in elsewhere for touch in wanted[names])
                progress("Finding changes to the code that you use", done, len(files))
            pending -= seen
        return found

    def _changes(
        self, file: str, wanted: Iterable[Names]
    ) -> Iterator[tuple[Key, Names, list[tuple[str, Names]]]]:
        """Each change of a definition, with any place that it moved to or from."""
        for key, change, changes in self._edits.get(file, ()):
            before, after = self._sides(change)
            if before is None or after is None:
                self.unread.add(key)
                continue
            for names in wanted:
                if (was := before.get(names)) != (now := after.get(names)):
                    lone = None if was and now else was or now
                    yield key, names, self._counterpart(file, names, lone, changes, not now) if lone else []

    def _counterpart(
        self, file: str, names: Names, own: Print, changes: Sequence[FileChange], is_gone: bool
    ) -> list[tuple[str, Names]]:
        """The one definition that came as this one went, or the reverse, and has its name or its code."""
        ranked: defaultdict[tuple[bool, bool], list[tuple[str, Names]]] = defaultdict(list)
        for change in changes if own.kind != "import" else ():
            if not _is_alike(change.path, file) or (change.path != file and is_left_out(change.path)):
                continue
            lacking, having = self._sides(change)[:: 1 if is_gone else -1]
            if lacking is None or having is None:
                continue
            for other in having.keys() - lacking.keys():
                is_renamed = own.kind == "function" and (change.path, other[:-1]) == (file, names[:-1])
                is_same_code = having[other] == own and (other[-1] == names[-1] or is_renamed)
                if is_same_code or other == names:
                    ranked[other == names, is_same_code].append((change.path, other))
        best = ranked[max(ranked)] if ranked else []
        return best if len(best) == 1 else []

    def _sides(self, change: FileChange) -> tuple[Prints | None, ...]:
        return tuple(self._prints(blob, change.path.endswith(PYTHON)) for blob in (change.old, change.new))

    def _prints_of(self, blob: str | None, is_python: bool) -> Prints | None:
        if not blob:
            return {}
        if (data := self._reader.read(blob)) is None:
            return None
        if not is_python:
            return c_prints(data.decode(errors="replace").replace("\r\n", "\n"))
        return None if (text := source_text(data)) is None else python_prints(text)


def _is_alike(one: str, other: str) -> bool:
    """Whether two files are in one language."""
    return any(one.endswith(endings) and other.endswith(endings) for endings in (".py", COMPILED + HEADERS))
