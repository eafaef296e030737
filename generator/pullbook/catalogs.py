"""From seeds, histories and pins to a catalog, which is kept until any of them changes."""

import gc
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from pullbook.assemble.scope import histories_linked, histories_named
from pullbook.cache.keys import digest
from pullbook.cache.store import Cache
from pullbook.github import RepoKey
from pullbook.history import clone_state, read_history
from pullbook.history.git.clone import Clone, GitError
from pullbook.history.visibility import listed_as_private
from pullbook.model import Catalog, Entry, History, Pin, Reading
from pullbook.problems import Problem
from pullbook.progress import Progress
from pullbook.read.folder import read_seeds, seeds_state
from pullbook.read.limits import OUT_OF_MEMORY
from pullbook.release_notes.published import read_published
from pullbook.settings import HistorySource, Workspace

if TYPE_CHECKING:
    from pullbook.stack.formats import Dependencies


def load_catalog(
    workspace: Workspace,
    progress: Progress,
    links: bool = True,
    repos: Iterable[str] = (),
    about: Callable[[Catalog], Collection[Entry]] | None = None,
    asked: Mapping[RepoKey, Mapping[str, str]] | None = None,
    for_site: bool = False,
    withheld: Collection[RepoKey] = (),
) -> Catalog:
    """Read the seeds and the histories, and assemble their entries.

    Finding `links` takes time that a plain list has no use for. Given `repos`, only their histories are
    read, and those that the links of the entries that the question is `about` need. `asked` names
    further commits of a repository, so that each entry says whether it is in them. Only a site needs the
    changes between every pair of releases, and only a site lacks the private and `withheld` repositories.
    """
    is_for_anyone = for_site and not workspace.settings.publish_private
    left_out = sorted({*withheld, *listed_as_private(workspace)}) if is_for_anyone else None
    loader = _Loader(workspace, progress, links, asked or {}, for_site, left_out)
    sources = histories_named(workspace, repos)
    while True:
        catalog = loader.catalog(sources)
        unread = [source for source in workspace.settings.history if source not in sources]
        if not (links and about and unread):
            return catalog
        if not (more := histories_linked(workspace, catalog, about(catalog), unread)):
            return catalog
        sources += more


@dataclass
class _Loader:
    """Reads each input at most once, and only for a catalog that was not kept.

    What reads and assembles is imported then too, since a kept catalog loads in less time than that takes.
    """

    workspace: Workspace
    progress: Progress
    links: bool
    asked: Mapping[RepoKey, Mapping[str, str]]
    for_site: bool
    withheld: Sequence[RepoKey] | None

    def __post_init__(self) -> None:
        self._cache = Cache(self.workspace.cache)
        self._history = cache(
            lambda source: self._pinned(source, self._with_notes(source, self._read(source)))
        )
        self._published = cache(lambda source: read_published(self.workspace.published_of(source)))
        self._state_of = cache(
            lambda source: digest(clone_state(self.workspace.clone_of(source)), self._published(source))
        )

    def catalog(self, sources: Sequence[HistorySource]) -> Catalog:
        request = "catalog", [s.key for s in sources], self.links, self.for_site, bool(self.asked)
        made_from = digest(request, self._common_inputs, list(map(self._state_of, sources)))
        if kept := self._cache.get(request, Catalog, made_from):
            return kept
        catalog = self._assemble(sources)
        failures = self._failures(sources)
        catalog = replace(catalog, made_from=digest(made_from, failures))
        return catalog if failures else self._cache.put(request, catalog, made_from)

    def _failures(self, sources: Sequence[HistorySource]) -> list[object]:
        """What went wrong in git, or for lack of memory. The same inputs may do better on the next run."""
        problems = (problem for source in sources for problem in self._history(source)[0].problems)
        unread = (reading.path for reading in self._readings if reading.problem == OUT_OF_MEMORY)
        return [*(problem for problem in problems if problem.severity == "error"), *unread]

    @cached_property
    def _common_inputs(self) -> bytes:
        workspace, listed = self.workspace, self._listed
        settings = workspace.config_file, workspace.settings, "seeds" in workspace.settings.model_fields_set
        pins = listed and (listed.found, listed.problems)
        return digest(settings, seeds_state(workspace.seeds), pins, self.asked, self.withheld)

    @cached_property
    def _listed(self) -> "Dependencies | None":
        settings = self.workspace.settings
        if not settings.stack.pins and not any(source.pin for source in settings.history):
            return None
        from pullbook.stack.pins import listed_dependencies

        return listed_dependencies(self.workspace)

    @cached_property
    def _readings(self) -> list[Reading]:
        return read_seeds(self.workspace.seeds, self.progress)

    def _assemble(self, sources: Sequence[HistorySource]) -> Catalog:
        from pullbook.assemble.catalog import assemble, with_links

        settings, readings = self.workspace.settings, self._readings
        read = {source.key: self._history(source) for source in sources}
        gc.collect()  # what tracing left is full of cycles, and is a third of a large build's memory
        unread = {source.key for source in settings.history} - read.keys()
        histories = [history for history, _ in read.values()]
        catalog = assemble(readings, histories, settings, unread, self.withheld)
        catalog = with_links(catalog) if self.links else catalog
        problems = (*catalog.problems, *(self._listed.problems if self._listed else ()))
        if not self.workspace.seeds.is_dir() and (
            "seeds" in settings.model_fields_set or not settings.history
        ):
            problems = (Problem(settings.seeds, "no such folder. Create it, or correct `seeds`."), *problems)
        pins = {r.key: pin for r in catalog.repositories if (pin := read[r.key][1])}
        failed = {key: h.problems[0] for key, (h, _) in read.items() if h.problems and not h.repository}
        return replace(catalog, pins=pins, problems=problems, unread=failed)

    def _read(self, source: HistorySource) -> History:
        clone, asked = self.workspace.clone_of(source), self.asked.get(source.key, {})
        history = read_history(source, clone, self.progress, self._cache, asked)
        if not history.repository or history.repository.unread is None:
            return history
        from pullbook.interface import read_interface

        interface = read_interface(self.workspace, source, history.repository, self.progress, self.for_site)
        return replace(history, interface=interface)

    def _with_notes(self, source: HistorySource, history: History) -> History:
        if not history.repository:
            return history
        from pullbook.release_notes.reader import read_release_notes

        clone = Clone(self.workspace.clone_of(source))
        try:
            own = self._cache.of_repository(source.key, source.is_remote)
            notes = read_release_notes(clone, history.repository, self._published(source), own)
        except GitError as error:
            problem = Problem(f"release notes of {source.repo}", str(error))
            return replace(history, problems=(*history.problems, problem))
        return replace(history, release_notes=notes)

    def _pinned(self, source: HistorySource, history: History) -> tuple[History, Pin | None]:
        if not self._listed or not history.repository:
            return history, None
        from pullbook.history.pinned import with_pin
        from pullbook.stack.pins import PinFinder

        workspace = self.workspace
        finder = PinFinder(workspace, source, self._listed.found)
        if pin := finder.find(history.repository):
            history = with_pin(history, pin, source, workspace.clone_of(source), self.progress, self._cache)
        return replace(history, problems=(*history.problems, *finder.problems)), pin
