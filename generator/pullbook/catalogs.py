"""From seeds, histories and pins to a catalog, which is kept until any of them changes."""

import gc
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from pullbook.assemble.scope import histories_linked, histories_named
from pullbook.github import RepoKey
from pullbook.history import clone_state, read_history
from pullbook.history.visibility import listed_as_private
from pullbook.model import Catalog, Entry, History, Pin, Reading
from pullbook.output.cache import digest, keep_among, recall
from pullbook.problems import Problem, PullbookError
from pullbook.progress import Progress, silent
from pullbook.read.folder import read_seeds, seeds_state
from pullbook.read.limits import OUT_OF_MEMORY
from pullbook.settings import HistorySource, Workspace
from pullbook.support.files import keep_out_of_git

if TYPE_CHECKING:
    from pullbook.stack.formats import Dependencies

_MOST_KEPT = 12  # a site's catalog, and one for each set of histories that questions have needed


def load_catalog(
    workspace: Workspace,
    progress: Progress = silent,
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
    with suppress(PullbookError):  # a question can be asked of a folder that is read-only
        keep_out_of_git(workspace.cache)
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


class _Loader:
    """Reads each input at most once, and only for a catalog that was not kept.

    What reads and assembles is imported then too, since a kept catalog loads in less time than that takes.
    """

    def __init__(
        self,
        workspace: Workspace,
        progress: Progress,
        links: bool,
        asked: Mapping[RepoKey, Mapping[str, str]],
        for_site: bool,
        withheld: Sequence[RepoKey] | None,
    ) -> None:
        self._workspace, self._progress, self._withheld = workspace, progress, withheld
        self._links, self._asked, self._for_site = links, asked, for_site
        self._histories: dict[HistorySource, tuple[History, Pin | None]] = {}
        self._state_of = cache(lambda source: clone_state(workspace.clone_of(source)))

    def catalog(self, sources: Sequence[HistorySource]) -> Catalog:
        request = digest([source.key for source in sources], self._links, self._for_site, bool(self._asked))
        file = self._workspace.cache / "catalogs" / request.hex()
        made_from = digest(request, self._common_inputs, list(map(self._state_of, sources)))
        kept: Catalog | None = recall(file, made_from)
        if kept:
            return kept
        catalog = self._assemble(sources)
        failures = self._failures(sources)
        catalog = replace(catalog, made_from=digest(made_from, failures))
        if not failures:
            keep_among(file, catalog, made_from, _MOST_KEPT)
        return catalog

    def _failures(self, sources: Sequence[HistorySource]) -> list[object]:
        """What went wrong in git, or for lack of memory. The same inputs may do better on the next run."""
        problems = (problem for source in sources for problem in self._history(source)[0].problems)
        unread = (reading.path for reading in self._readings if reading.problem == OUT_OF_MEMORY)
        return [*(problem for problem in problems if problem.severity == "error"), *unread]

    @cached_property
    def _common_inputs(self) -> bytes:
        workspace, listed = self._workspace, self._listed
        settings = workspace.config_file, workspace.settings, "seeds" in workspace.settings.model_fields_set
        pins = listed and (listed.found, listed.problems)
        return digest(settings, seeds_state(workspace.seeds), pins, self._asked, self._withheld)

    @cached_property
    def _listed(self) -> "Dependencies | None":
        settings = self._workspace.settings
        if not settings.stack.pins and not any(source.pin for source in settings.history):
            return None
        from pullbook.stack.pins import listed_dependencies

        return listed_dependencies(self._workspace)

    @cached_property
    def _readings(self) -> list[Reading]:
        return read_seeds(self._workspace.seeds, self._progress)

    def _assemble(self, sources: Sequence[HistorySource]) -> Catalog:
        from pullbook.assemble.catalog import assemble, with_links

        settings, readings = self._workspace.settings, self._readings
        read = {source.key: self._history(source) for source in sources}
        gc.collect()  # what tracing left is full of cycles, and is a third of a large build's memory
        unread = {source.key for source in settings.history} - read.keys()
        histories = [history for history, _ in read.values()]
        catalog = assemble(readings, histories, settings, unread, self._withheld)
        catalog = with_links(catalog) if self._links else catalog
        problems = (*catalog.problems, *(self._listed.problems if self._listed else ()))
        if not self._workspace.seeds.is_dir() and (
            "seeds" in settings.model_fields_set or not settings.history
        ):
            problems = (Problem(settings.seeds, "no such folder. Create it, or correct `seeds`."), *problems)
        pins = {r.key: pin for r in catalog.repositories if (pin := read[r.key][1])}
        failed = {key: h.problems[0] for key, (h, _) in read.items() if h.problems and not h.repository}
        return replace(catalog, pins=pins, problems=problems, unread=failed)

    def _history(self, source: HistorySource) -> tuple[History, Pin | None]:
        if source not in self._histories:
            self._histories[source] = self._pinned(source, self._read(source))
        return self._histories[source]

    def _read(self, source: HistorySource) -> History:
        workspace, progress = self._workspace, self._progress
        clone, folder = workspace.clone_of(source), workspace.cache_of(source)
        history = read_history(source, clone, progress, folder, self._asked.get(source.key))
        if not history.repository or history.repository.unread is None:
            return history
        from pullbook.interface import read_interface

        interface = read_interface(workspace, source, history.repository, progress, self._for_site)
        return replace(history, interface=interface)

    def _pinned(self, source: HistorySource, history: History) -> tuple[History, Pin | None]:
        if not self._listed or not history.repository:
            return history, None
        from pullbook.history.pinned import with_pin
        from pullbook.stack.pins import PinFinder

        workspace = self._workspace
        finder = PinFinder(workspace, source, self._listed.found)
        if pin := finder.find(history.repository):
            clone, folder = workspace.clone_of(source), workspace.cache_of(source)
            history = with_pin(history, pin, source, clone, self._progress, folder)
        return replace(history, problems=(*history.problems, *finder.problems)), pin
