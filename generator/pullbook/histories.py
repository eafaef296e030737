"""Read some histories whole: each with its notes, its pin and its interface, and the large ones at once."""

import gc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from pullbook.cache.store import Cache
from pullbook.github import RepoKey
from pullbook.history import is_kept, read_history, size_of
from pullbook.history.ends import RefResolver
from pullbook.history.git.clone import Clone, GitError
from pullbook.interface.spans import Comparisons, Span, every_span, sizes_of, spans_between
from pullbook.model import History, Pin, Repository
from pullbook.problems import Problem
from pullbook.progress import Progress
from pullbook.release_notes.published import read_published
from pullbook.releases.refs import LATEST
from pullbook.settings import HistorySource, Workspace
from pullbook.support.jobs import run_jobs

if TYPE_CHECKING:
    from pullbook.stack.formats import Dependencies

Asked = Mapping[RepoKey, Mapping[str, str]]  # further commits of each repository, by name
Between = tuple[str | None, str | None]  # two REFs. No old one is the start; no new one, the first branch.

NO_RANGE: Between = (LATEST, LATEST)
_MANY_OBJECTS = 5000  # a clone with fewer is traced in less time than a worker takes to start


class PinnedHistory(NamedTuple):
    """A history, and which of its commits the user runs."""

    history: History
    pin: Pin | None


@dataclass
class Histories:
    """Reads each history once. Given a range, it compares only what came or went `between` its ends."""

    workspace: Workspace
    progress: Progress
    listed: "Dependencies | None"
    asked: Asked
    between: Between | None
    with_tables: bool
    _read: dict[HistorySource, PinnedHistory] = field(default_factory=dict)

    def read(self, sources: Sequence[HistorySource]) -> dict[RepoKey, PinnedHistory]:
        """The histories, in the same order."""
        if new := [source for source in sources if source not in self._read]:
            pinned = {source: self._pinned(source, history) for source, history in self._traced(new).items()}
            gc.collect()  # what tracing left is full of cycles, and is a third of a large build's memory
            self._read |= pinned | self._compared(pinned)
        return {source.key: self._read[source] for source in sources}

    def _traced(self, sources: Sequence[HistorySource]) -> dict[HistorySource, History]:
        workspace, cache = self.workspace, Cache(self.workspace.cache)
        asked = {source: dict(self.asked.get(source.key, {})) for source in sources}
        jobs = {source: partial(_traced, workspace, source, asked[source]) for source in sources}
        sizes = {source: size_of(workspace.clone_of(source)) for source in sources}
        large = [s for s in sorted(sources, key=lambda s: -sizes[s]) if sizes[s] >= _MANY_OBJECTS]
        large = [s for s in large if not is_kept(s, workspace.clone_of(s), cache, asked[s])]
        found = dict(zip(large, run_jobs([jobs[source] for source in large], self.progress), strict=True))
        return {source: found.get(source) or jobs[source](self.progress) for source in sources}

    def _pinned(self, source: HistorySource, history: History) -> PinnedHistory:
        if not self.listed or not history.repository:
            return PinnedHistory(history, None)
        from pullbook.history.pinned import with_pin
        from pullbook.stack.pins import PinFinder

        workspace = self.workspace
        finder = PinFinder(workspace, source, self.listed.found)
        if pin := finder.find(history.repository):
            clone, cache = workspace.clone_of(source), Cache(workspace.cache)
            history = with_pin(history, pin, source, clone, self.progress, cache)
        return PinnedHistory(replace(history, problems=(*history.problems, *finder.problems)), pin)

    def _compared(self, read: Mapping[HistorySource, PinnedHistory]) -> dict[HistorySource, PinnedHistory]:
        """Those whose clones have files, each with its interface."""
        readable = {
            s: r for s, each in read.items() if (r := each.history.repository) and r.unread is not None
        }
        if not readable:
            return {}
        from pullbook.interface.reading import read_interfaces  # its parsers are slow to load

        wanted = [self._wanted(source, repository, read[source]) for source, repository in readable.items()]
        interfaces = read_interfaces(self.workspace, wanted, self.progress, self.with_tables)
        return {
            source: read[source]._replace(history=replace(read[source].history, interface=interface))
            for source, interface in interfaces.items()
        }

    def _wanted(self, source: HistorySource, repository: Repository, read: PinnedHistory) -> Comparisons:
        spans = self._spans(source, repository, read)
        return Comparisons(source, repository, sizes_of(read.history.landings, spans))

    def _spans(self, source: HistorySource, repository: Repository, read: PinnedHistory) -> list[Span]:
        if not self.between:
            return list(every_span(repository))
        ends = RefResolver(self.workspace.clone_of(source), repository, read.pin).ends(*self.between)
        for text, end in zip(self.between, ends, strict=True):
            # A commit that was not asked about has no marks yet, so the history will be read again.
            if text and (not end or (end.commit and end.name not in self.asked.get(source.key, ()))):
                return []
        old, new = (end.name if end else None for end in ends)
        return spans_between(repository, read.history.landings, old, new or repository.branches[0])


def _traced(
    workspace: Workspace, source: HistorySource, asked: Mapping[str, str], progress: Progress
) -> History:
    clone, cache = workspace.clone_of(source), Cache(workspace.cache)
    history = read_history(source, clone, progress, cache, asked)
    if not history.repository:
        return history
    from pullbook.release_notes.reader import read_release_notes

    published, own = (
        read_published(workspace.published_of(source)),
        cache.of_repository(source.key, source.is_remote),
    )
    try:
        notes = read_release_notes(Clone(clone), history.repository, published, own)
    except GitError as error:
        problem = Problem(f"release notes of {source.repo}", str(error))
        return replace(history, problems=(*history.problems, problem))
    return replace(history, release_notes=notes)
