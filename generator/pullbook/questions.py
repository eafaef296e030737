"""The questions that commands ask: what an upgrade between two commits changes, and what a release has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from pullbook.assemble.scope import histories_named
from pullbook.assemble.select import Filters, find, matching, repositories_for, touches
from pullbook.catalogs import load_catalog
from pullbook.check.stack import unpinned_imports, unread_histories, unread_pins
from pullbook.check.upgrade import check_upgrade
from pullbook.github import RepoKey
from pullbook.github.references import parse_mention
from pullbook.histories import NO_RANGE, Asked, Between
from pullbook.history.ends import PIN, Ends, RefResolver
from pullbook.history.git.apply import commit_applies
from pullbook.history.git.clone import Clone
from pullbook.interface import open_interface
from pullbook.model import Catalog, Entry, Repository
from pullbook.model.interface import FoundName
from pullbook.model.own_code import TouchTrace
from pullbook.model.unchecked import Unchecked
from pullbook.problems import PullbookError, UsageError
from pullbook.progress import Progress
from pullbook.releases.compare import Comparison, compare, in_pin
from pullbook.releases.order import families_of
from pullbook.releases.refs import LATEST, unknown_ref
from pullbook.settings import Workspace
from pullbook.support.globs import path_matches

if TYPE_CHECKING:
    from pullbook.check.code.folders import UserCode

ANY = "any"


class Upgrades(NamedTuple):
    """The upgrades that could be compared, and all that could not be checked."""

    catalog: Catalog
    spans: list[Comparison]
    unchecked: tuple[Unchecked, ...]


@dataclass(frozen=True, slots=True)
class Questions:
    """Answers the commands' questions about one site, and reads only the histories that each needs."""

    workspace: Workspace
    progress: Progress

    def entries(
        self, filters: Filters, links: bool, between: Between | None = None, asked: Asked | None = None
    ) -> Catalog:
        """A catalog with all that the filters can pass."""
        workspace, progress = self.workspace, self.progress
        return load_catalog(workspace, progress, links, filters.repos, filters.select, asked, between)

    def spans(
        self, filters: Filters, old: str | None, new: str | None, links: bool
    ) -> tuple[Catalog, list[Comparison]]:
        """Compare two REFs in the one repository that has both, or from `pin` in each that is pinned."""
        catalog = self.entries(filters, links, (old, new))
        candidates = repositories_for(catalog, filters)
        if old != PIN:
            spans = self._span_in_one(catalog, candidates, old, new)
        elif pinned := [r for r in candidates if (pin := catalog.pins.get(r.key)) and pin.ref]:
            spans = {r.key: self._span_in_one(catalog, [r], old, new)[r.key] for r in pinned}
        else:
            raise _no_pin(catalog, candidates)
        return self._compared(catalog, filters, (old, new), spans, links)

    def upgrades(
        self, filters: Filters, old: str, new: str, links: bool, code: "UserCode | None"
    ) -> Upgrades:
        """Like `spans`, with what each does to the interface, the code and the stack. Nothing is dropped."""
        catalog = self.entries(filters, links, (old, new))
        sources = histories_named(self.workspace, filters.repos)
        keys = {source.key for source in sources}
        readable = [repository for repository in catalog.repositories if repository.key in keys]
        if old == PIN:
            ends, unchecked = self._ends_from_pins(catalog, readable, new)
        else:
            ends, unchecked = self._span_in_one(catalog, readable, old, new) if readable else {}, []
        catalog, spans = self._compared(catalog, filters, (old, new), ends, links)  # it may read again
        if old == PIN:
            unchecked += unread_pins(self.workspace, catalog, sources)
        else:
            unchecked += unread_histories(catalog, sources)
        if not spans and not unchecked:
            raise _no_pin(catalog, readable or repositories_for(catalog, filters))
        if code and old == PIN:
            unchecked += unpinned_imports(self.workspace, catalog, sources, code, self.progress)
        for place, span in enumerate(spans):
            spans[place], gaps = self.checked(span, catalog, filters.paths, code, is_old_given=old != PIN)
            unchecked += gaps
        return Upgrades(catalog, spans, tuple(dict.fromkeys(unchecked)))

    def _ends_from_pins(
        self, catalog: Catalog, repositories: Sequence[Repository], new: str
    ) -> tuple[dict[RepoKey, Ends], list[Unchecked]]:
        ends: dict[RepoKey, Ends] = {}
        unchecked = []
        for repository in repositories:
            if not (pin := catalog.pins.get(repository.key)):
                continue
            if not pin.ref:
                unchecked.append(Unchecked("repository", repository.repo, f"{pin.source}: {pin.obstacle}"))
            elif new == LATEST and not self._resolver(catalog, repository).commit(new, pin.ref):
                unchecked.append(Unchecked("repository", repository.repo, "it has no release. Give --to."))
            else:
                ends |= self._span_in_one(catalog, [repository], PIN, new)
        return ends, unchecked

    def _compared(
        self, catalog: Catalog, filters: Filters, between: Between, spans: Mapping[RepoKey, Ends], links: bool
    ) -> tuple[Catalog, list[Comparison]]:
        asked = {
            key: {end.name: end.commit for end in ends if end and end.commit} for key, ends in spans.items()
        }
        if any(asked.values()):
            catalog = self.entries(filters, links, between, asked)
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

    def checked(
        self,
        span: Comparison,
        catalog: Catalog,
        paths: tuple[str, ...] = (),
        code: "UserCode | None" = None,
        is_old_given: bool = False,
    ) -> tuple[Comparison, tuple[Unchecked, ...]]:
        """Add what a check of the upgrade finds, and which gains touch watched paths.

        With `paths`, only the changes that are defined under them, or that have findings, are kept.
        """
        watch = self.workspace.source_of(span.repository.key).watch
        span = span._replace(watched=[entry for entry in span.gained if touches(entry, watch)])
        if not span.old:
            return span, ()
        report, conflicts, unchecked = check_upgrade(
            self.workspace, catalog, span.repository, span.old, span.target, code, self.progress, is_old_given
        )
        if report and any(paths):
            kept = (
                change for change in report.changes if change.findings or path_matches(change.file, paths)
            )
            report = replace(report, changes=tuple(kept))
        return span._replace(interface=report, conflicts=conflicts), unchecked

    def traces(
        self, catalog: Catalog, filters: Filters, spans: Sequence[Comparison], code: "UserCode"
    ) -> list[TouchTrace]:
        """The entries that change what the code reaches, in each repository that is asked about."""
        from pullbook.check.mine import trace_touches  # its parsers are slow to load, and often not needed

        asked = [(s.repository, s.old) for s in spans] or [
            (r, None) for r in repositories_for(catalog, filters)
        ]
        traces = [trace_touches(self.workspace, catalog, r, code, self.progress, start) for r, start in asked]
        if not any(trace.is_traced for trace in traces):
            gaps = (f"not traced: {gap}" for trace in traces for gap in trace.gaps)
            raise PullbookError("\n".join(gaps))
        return traces

    def names(self, text: str, repos: tuple[str, ...]) -> tuple[Catalog, list[FoundName]]:
        """Find the names and texts that a word or an error may mean, the best first."""
        filters = Filters(repos=repos)
        catalog = self.entries(filters, links=False, between=NO_RANGE)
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
        with open_interface(
            self.workspace, self.workspace.source_of(repository.key), self.progress
        ) as interface:
            # The branch comes last, since a name that is too new for any release explains an error too.
            for name in interface.find(text, *others, [*usual, ("", repository.commit_of(branch))]) or ():
                added, removed = known.made_by(name.added_by), known.made_by(name.removed_by)
                releases, unknown_in = (
                    tuple(filter(None, tags)) for tags in (name.releases, name.unknown_in)
                )
                tagged = replace(
                    name, releases=releases, unknown_in=unknown_in, changed_in=name.changed_in or None
                )
                on_branch = None if "" in name.unknown_in else "" in name.releases
                changed = known.made_by(name.change.commits if name.change else ())
                yield FoundName(repository.repo, tagged, added, removed, changed, on_branch)

    def entry(self, wanted: str, place: str | None = None) -> tuple[Catalog, Entry, str | None]:
        """Find one entry. With a REF as `place`, also give the name that the entry knows it by, if any."""
        mention = parse_mention(wanted)
        repos = [mention.name] if mention and mention.name and "/" in mention.name else []

        def load(asked: Asked | None = None) -> Catalog:
            return load_catalog(
                self.workspace, self.progress, True, repos, lambda c: matching(c, wanted), asked
            )

        catalog = load()
        entry = find(catalog, wanted)
        if place in (None, ANY) or not (repository := catalog.repository_of(entry)):
            return catalog, entry, place
        if place == PIN and (pin := catalog.pins.get(repository.key)) and pin.obstacle:
            raise _no_pin(catalog, [repository])
        if (
            ref := self._resolver(catalog, repository).commit(place or "", entry.first_release)
        ) and ref.commit:
            catalog = load({repository.key: {ref.name: ref.commit}})
            entry = catalog.entries[entry.key]
        return catalog, entry, ref.name if ref else None

    def applies_to_pin(self, entry: Entry, catalog: Catalog) -> bool | None:
        """Whether the commit of a change that the pin lacks applies cleanly there. None if not known."""
        key, commit = entry.key.repository, entry.facts.commit
        pin = catalog.pins[key].commit if in_pin(entry, catalog) in ("no", "partly") else None
        if not commit or not pin:
            return None
        return commit_applies(Clone(self.workspace.clone_of(self.workspace.source_of(key))), commit, pin)

    def _span_in_one(
        self, catalog: Catalog, candidates: Sequence[Repository], old: str | None, new: str | None
    ) -> dict[RepoKey, Ends]:
        """The one repository that has both ends of an upgrade, with those ends."""
        spans, known = {}, set()
        for repository in candidates:
            start, end = self._resolver(catalog, repository).ends(old, new)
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

    def _resolver(self, catalog: Catalog, repository: Repository) -> RefResolver:
        clone = self.workspace.clone_of(self.workspace.source_of(repository.key))
        return RefResolver(clone, repository, catalog.pins.get(repository.key))


def _no_pin(catalog: Catalog, repositories: Sequence[Repository]) -> UsageError:
    pins = filter(None, (catalog.pins.get(repository.key) for repository in repositories))
    obstacles = [f"{pin.source}: {pin.obstacle}" for pin in pins]
    advice = "Give --from, or set `pin` under `history`, or name a lock file with `pullbook follow`."
    return UsageError("\n".join(obstacles) or f"Nothing says which version you run. {advice}")
