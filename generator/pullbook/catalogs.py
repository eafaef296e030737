"""From seeds, histories and pins to a catalog, which is kept until any of them changes."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from pullbook.assemble.scope import histories_linked, histories_named
from pullbook.cache.keys import digest
from pullbook.cache.store import Cache
from pullbook.github import RepoKey
from pullbook.histories import NO_RANGE, Asked, Between, Histories
from pullbook.history import clone_state
from pullbook.history.visibility import listed_as_private
from pullbook.model import Catalog, Entry, Reading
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
    asked: Asked | None = None,
    between: Between | None = None,
    for_site: bool = False,
    withheld: Collection[RepoKey] = (),
) -> Catalog:
    """Read the seeds and the histories, and assemble their entries.

    Finding `links` takes time that a plain list has no use for. Given `repos`, only their histories are
    read, and those that the links of the entries that the question is `about` need. `asked` names
    further commits of a repository, so that each entry says whether it is in them. Given a range, an entry
    has its interface only if it came or went `between` the ends. Only a site needs the changes between every
    two releases, and only a site lacks the private and `withheld` repositories.
    """
    is_for_anyone = for_site and not workspace.settings.publish_private
    left_out = sorted({*withheld, *listed_as_private(workspace)}) if is_for_anyone else None
    loader = _Loader(workspace, progress, links, asked or {}, between, for_site, left_out)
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
    asked: Asked
    between: Between | None
    for_site: bool
    withheld: Sequence[RepoKey] | None

    def __post_init__(self) -> None:
        self._cache = Cache(self.workspace.cache)
        self._state_of = cache(partial(_state_of, self.workspace))

    def catalog(self, sources: Sequence[HistorySource]) -> Catalog:
        purpose = self.links, self.for_site, bool(self.asked), self.between and self.between == NO_RANGE
        request = "catalog", [source.key for source in sources], purpose
        made_from = digest(request, self._common_inputs, list(map(self._state_of, sources)))
        if kept := self._cache.get(request, Catalog, made_from):
            return kept
        catalog = self._assemble(sources)
        failures = self._failures(sources)
        catalog = replace(catalog, made_from=digest(made_from, failures))
        return catalog if failures else self._cache.put(request, catalog, made_from)

    def _failures(self, sources: Sequence[HistorySource]) -> list[object]:
        """What went wrong in git, or for lack of memory. The same inputs may do better on the next run."""
        problems = (
            problem for history, _ in self._histories.read(sources).values() for problem in history.problems
        )
        unread = (reading.path for reading in self._readings if reading.problem == OUT_OF_MEMORY)
        return [*(problem for problem in problems if problem.severity == "error"), *unread]

    @cached_property
    def _common_inputs(self) -> bytes:
        workspace, listed = self.workspace, self._listed
        settings = workspace.config_file, workspace.settings, "seeds" in workspace.settings.model_fields_set
        pins = listed and (listed.found, listed.problems)
        return digest(settings, seeds_state(workspace.seeds), pins, self.asked, self.between, self.withheld)

    @cached_property
    def _listed(self) -> "Dependencies | None":
        settings = self.workspace.settings
        if not settings.stack.pins and not any(source.pin for source in settings.history):
            return None
        from pullbook.stack.pins import listed_dependencies

        return listed_dependencies(self.workspace)

    @cached_property
    def _histories(self) -> Histories:
        return Histories(self.workspace, self.progress, self._listed, self.asked, self.between, self.for_site)

    @cached_property
    def _readings(self) -> list[Reading]:
        return read_seeds(self.workspace.seeds, self.progress)

    def _assemble(self, sources: Sequence[HistorySource]) -> Catalog:
        from pullbook.assemble.catalog import assemble, with_links

        settings, readings = self.workspace.settings, self._readings
        read = self._histories.read(sources)
        unread = {source.key for source in settings.history} - read.keys()
        histories = [history for history, _ in read.values()]
        catalog = assemble(readings, histories, settings, unread, self.withheld)
        catalog = with_links(catalog) if self.links else catalog
        problems = (*catalog.problems, *(self._listed.problems if self._listed else ()))
        if not self.workspace.seeds.is_dir() and (
            "seeds" in settings.model_fields_set or not settings.history
        ):
            problems = (Problem(settings.seeds, "no such folder. Create it, or correct `seeds`."), *problems)
        pins = {r.key: pin for r in catalog.repositories if (pin := read[r.key].pin)}
        failed = {key: h.problems[0] for key, (h, _) in read.items() if h.problems and not h.repository}
        return replace(catalog, pins=pins, problems=problems, unread=failed)


def _state_of(workspace: Workspace, source: HistorySource) -> bytes:
    return digest(clone_state(workspace.clone_of(source)), read_published(workspace.published_of(source)))
