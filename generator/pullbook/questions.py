"""The questions that commands ask: what a move between two commits changes, and what a release has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pullbook.assemble.scope import histories_named
from pullbook.assemble.select import Filters, find, matching, repositories_for, touches
from pullbook.catalogs import load_catalog
from pullbook.github import RepoKey
from pullbook.github.references import parse_mention
from pullbook.history import resolve_ref
from pullbook.interface import open_interface
from pullbook.model import Catalog, Entry, Repository
from pullbook.model.interface import FoundName, InterfaceReport
from pullbook.model.unchecked import Unchecked
from pullbook.problems import PullbookError, UsageError
from pullbook.progress import Progress
from pullbook.releases.compare import Comparison, compare
from pullbook.releases.order import families_of
from pullbook.releases.refs import LATEST, unknown_ref
from pullbook.settings import Workspace
from pullbook.stack.unchecked import unchecked_in, unpinned_imports, unread_histories, unread_pins
from pullbook.support.globs import path_matches

if TYPE_CHECKING:
    from pullbook.interface.project import Interface
    from pullbook.stack.uses.code import UserCode

PIN = "pin"
ANY = "any"


class NamedCommit(NamedTuple):
    """What a person's name for a commit came to."""

    name: str
    commit: str | None = None  # set if it is no release or listed branch, so the history must be asked


_Ends = tuple[NamedCommit | None, NamedCommit | None]  # of a move


class Upgrades(NamedTuple):
    """The moves that could be compared, and all that could not be checked."""

    catalog: Catalog
    spans: list[Comparison]
    unchecked: tuple[Unchecked, ...]


@dataclass(frozen=True, slots=True)
class Questions:
    """Answers the commands' questions about one site, and reads only the histories that each needs."""

    workspace: Workspace
    progress: Progress

    def entries(
        self, filters: Filters, links: bool, asked: Mapping[RepoKey, Mapping[str, str]] | None = None
    ) -> Catalog:
        """A catalog with all that the filters can pass."""
        return load_catalog(self.workspace, self.progress, links, filters.repos, filters.select, asked)

    def moves(
        self, filters: Filters, old: str | None, new: str | None, links: bool
    ) -> tuple[Catalog, list[Comparison]]:
        """Compare two REFs in the one repository that has both, or from `pin` in each that is pinned."""
        catalog = self.entries(filters, links)
        candidates = repositories_for(catalog, filters)
        if old != PIN:
            spans = self._span_in_one(catalog, candidates, old, new)
        elif pinned := [r for r in candidates if (pin := catalog.pins.get(r.key)) and pin.ref]:
            spans = {r.key: self._span_in_one(catalog, [r], old, new)[r.key] for r in pinned}
        else:
            raise _no_pin(catalog, candidates)
        return self._compared(catalog, filters, spans, links)

    def upgrades(
        self, filters: Filters, old: str, new: str, links: bool, code: "UserCode | None"
    ) -> Upgrades:
        """Like `moves`, with what each does to the interface, the code and the stack. Nothing is dropped."""
        catalog = self.entries(filters, links)
        sources = histories_named(self.workspace, filters.repos)
        keys = {source.key for source in sources}
        readable = [repository for repository in catalog.repositories if repository.key in keys]
        if old == PIN:
            ends, unchecked = self._ends_from_pins(catalog, readable, new)
        else:
            ends, unchecked = self._span_in_one(catalog, readable, old, new) if readable else {}, []
        catalog, spans = self._compared(catalog, filters, ends, links)  # which may read a history again
        if old == PIN:
            unchecked += unread_pins(self.workspace, catalog, sources)
        else:
            unchecked += unread_histories(catalog, sources)
        if not spans and not unchecked:
            raise _no_pin(catalog, readable or repositories_for(catalog, filters))
        if code and old == PIN:
            unchecked += unpinned_imports(self.workspace, catalog, sources, code, self.progress)
        spans = [self._with_stack(self.with_interface(span, catalog, filters.paths, code)) for span in spans]
        for span in spans:
            unchecked += unchecked_in(span.repository.repo, span.interface, has_code=code is not None)
        return Upgrades(catalog, spans, tuple(dict.fromkeys(unchecked)))

    def _ends_from_pins(
        self, catalog: Catalog, repositories: Sequence[Repository], new: str
    ) -> tuple[dict[RepoKey, _Ends], list[Unchecked]]:
        ends: dict[RepoKey, _Ends] = {}
        unchecked = []
        for repository in repositories:
            if not (pin := catalog.pins.get(repository.key)):
                continue
            if not pin.ref:
                unchecked.append(Unchecked("repository", repository.repo, f"{pin.source}: {pin.obstacle}"))
            elif new == LATEST and not self._resolve(catalog, repository, new, pin.ref):
                unchecked.append(Unchecked("repository", repository.repo, "it has no release. Give --to."))
            else:
                ends |= self._span_in_one(catalog, [repository], PIN, new)
        return ends, unchecked

    def _compared(
        self, catalog: Catalog, filters: Filters, spans: Mapping[RepoKey, _Ends], links: bool
    ) -> tuple[Catalog, list[Comparison]]:
        asked = {
            key: {end.name: end.commit for end in ends if end and end.commit} for key, ends in spans.items()
        }
        if any(asked.values()):
            catalog = self.entries(filters, links, asked)
        entries = filters.select(catalog)
        return catalog, [
            compare(
                r,
                (e for e in entries if e.key.repository == r.key),
                *(end.name if end else None for end in spans[r.key]),
            )
            for r in catalog.repositories
            if r.key in spans
        ]

    def with_interface(
        self, span: Comparison, catalog: Catalog, paths: tuple[str, ...] = (), code: "UserCode | None" = None
    ) -> Comparison:
        """Add what a move does to the interface, or to the part of it that is defined under `paths`.

        With the user's code, each change has its uses, and one that has any is kept wherever it is defined.
        """
        report = self._report(span, catalog, code)
        if report and any(paths):
            kept = (change for change in report.changes if change.uses or path_matches(change.file, paths))
            report = replace(report, changes=tuple(kept))
        return span._replace(interface=report)

    def _with_stack(self, span: Comparison) -> Comparison:
        """Add which gains touch watched paths, and which other pins are too old for the target."""
        source = self.workspace.source_of(span.repository.key)
        span = span._replace(watched=[entry for entry in span.gained if touches(entry, source.watch)])
        if not span.interface or not self.workspace.settings.stack.pins:
            return span
        # These load the parsers of the interface and of pins.
        from pullbook.stack.conflicts import conflicts
        from pullbook.stack.pins import listed_dependencies

        listed = listed_dependencies(self.workspace).found
        with self._interface(span.repository) as interface:
            required = interface.requirements(span.repository.commit_of(span.target))
        return span._replace(conflicts=list(dict.fromkeys(conflicts(required, listed)))) if required else span

    def code(self, given: Sequence[Path] = ()) -> "UserCode | None":
        """The user's code, in the given folders or else in those of `stack.code`. None if there are none."""
        if not (folders := given or list(map(self.workspace.path_of, self.workspace.settings.stack.code))):
            return None
        from pullbook.stack.uses.code import UserCode  # its parsers are slow to load, and often not needed

        return UserCode(folders)

    def _report(self, span: Comparison, catalog: Catalog, code: "UserCode | None") -> InterfaceReport | None:
        repository, known = span.repository, catalog.interfaces.get(span.repository.key)
        if not known or not span.old:
            return None
        if (report := known.reports.get((span.old, span.target))) and not code:
            return report
        from pullbook.stack.uses.search import with_uses

        old, new = repository.commit_of(span.old), repository.commit_of(span.target)
        with self._interface(repository) as interface:
            if (report := report or interface.compare(old, new)) and code:
                report = with_uses(repository.repo, interface, old, new, report, code)
        return report and known.credited(report)

    def names(self, text: str, repos: tuple[str, ...]) -> tuple[Catalog, list[FoundName]]:
        """Find the names that a word or an error may mean, the best first."""
        filters = Filters(repos=repos)
        catalog = self.entries(filters, links=False)
        readable = [r for r in repositories_for(catalog, filters) if r.key in catalog.interfaces]
        if not readable:
            raise PullbookError("No history's files were read. Run `pullbook sync`, with `contents` left on.")
        found = [name for repository in readable for name in self._names_in(repository, text, catalog)]
        return catalog, sorted(found, key=lambda name: name.history.rank)

    def _names_in(self, repository: Repository, text: str, catalog: Catalog) -> Iterator[FoundName]:
        known, branch = catalog.interfaces[repository.key], repository.branches[0]
        families = sorted(
            families_of(repository).items(), key=lambda pair: pair[0] == repository.usual_family
        )
        *others, usual = [[(r.tag, r.commit) for r in releases] for _, releases in families] or [[]]
        with self._interface(repository) as interface:
            # The branch comes last, since a name that is too new for any release explains an error too.
            for name in interface.find(text, *others, [*usual, ("", repository.commit_of(branch))]) or ():
                added, removed = known.made_by(name.added_by), known.made_by(name.removed_by)
                releases, unknown_in = (
                    tuple(filter(None, tags)) for tags in (name.releases, name.unknown_in)
                )
                tagged = replace(name, releases=releases, unknown_in=unknown_in)
                on_branch = None if "" in name.unknown_in else "" in name.releases
                yield FoundName(repository.repo, tagged, added, removed, on_branch)

    def entry(self, wanted: str, place: str | None = None) -> tuple[Catalog, Entry, str | None]:
        """Find one entry. With a REF as `place`, also give the name that the entry knows it by, if any."""
        mention = parse_mention(wanted)
        repos = [mention.name] if mention and mention.name and "/" in mention.name else []

        def load(asked: Mapping[RepoKey, Mapping[str, str]] | None = None) -> Catalog:
            return load_catalog(
                self.workspace, self.progress, True, repos, lambda c: matching(c, wanted), asked
            )

        catalog = load()
        entry = find(catalog, wanted)
        if place in (None, ANY) or not (repository := catalog.repository_of(entry)):
            return catalog, entry, place
        if place == PIN and (pin := catalog.pins.get(repository.key)) and pin.obstacle:
            raise _no_pin(catalog, [repository])
        if (ref := self._resolve(catalog, repository, place or "", entry.first_release)) and ref.commit:
            catalog = load({repository.key: {ref.name: ref.commit}})
            entry = catalog.entries[entry.key]
        return catalog, entry, ref.name if ref else None

    def _span_in_one(
        self, catalog: Catalog, candidates: Sequence[Repository], old: str | None, new: str | None
    ) -> dict[RepoKey, _Ends]:
        """The one repository that has both ends of a move, with those ends."""
        spans, known = {}, set()
        for repository in candidates:
            # One end settles the other's family of tags.
            start = self._resolve(catalog, repository, old, new) if old else None
            end = self._resolve(catalog, repository, new, start.name if start else None) if new else None
            known |= {text for text, ref in ((old, start), (new, end)) if ref}
            if bool(start) == bool(old) and bool(end) == bool(new):
                spans[repository.key] = start, end
        if len(spans) == 1:
            return spans
        if spans:
            names = ", ".join(repository.repo for repository in candidates if repository.key in spans)
            raise UsageError(f"Those releases are in {names}. Choose one repository.")
        if missing := next((text for text in (old, new) if text and text not in known), None):
            if missing == PIN:
                raise _no_pin(catalog, candidates)
            raise UsageError(unknown_ref(missing, candidates))
        raise UsageError(f"{old} and {new} are releases of different repositories.")

    def _resolve(
        self, catalog: Catalog, repository: Repository, text: str, beside: str | None
    ) -> NamedCommit | None:
        if text == PIN and (pin := catalog.pins.get(repository.key)):
            found = (pin.ref, pin.commit) if pin.ref and pin.commit else None
        else:
            clone = self.workspace.clone_of(self.workspace.source_of(repository.key))
            found = resolve_ref(clone, repository, text, beside)
        # The history is asked even about a pin, since only then has it entries for the pin's own commits.
        tags = (release.tag for release in (*repository.releases, *repository.prereleases))
        return found and NamedCommit(
            found[0], None if found[0] in (*tags, *repository.branches) else found[1]
        )

    def _interface(self, repository: Repository) -> "Interface":
        return open_interface(self.workspace, self.workspace.source_of(repository.key), self.progress)


def _no_pin(catalog: Catalog, repositories: Sequence[Repository]) -> UsageError:
    pins = filter(None, (catalog.pins.get(repository.key) for repository in repositories))
    obstacles = [f"{pin.source}: {pin.obstacle}" for pin in pins]
    advice = "Give --from, or set `pin` under `history`, or name a lock file with `pullbook follow`."
    return UsageError("\n".join(obstacles) or f"Nothing says which version you run. {advice}")
