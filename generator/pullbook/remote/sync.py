"""One run of `sync`. Whatever fails becomes a problem, and the rest goes on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import starmap, zip_longest

from pullbook.github import GITHUB, RepoKey, full_name
from pullbook.github.references import Reference
from pullbook.history import clone_state
from pullbook.history.git.clone import GitError
from pullbook.history.public_commits import check_commits
from pullbook.history.visibility import (
    Visibility,
    learnt_of,
    list_as_private,
    listed_as_private,
    private_histories,
    remember,
)
from pullbook.model import Key
from pullbook.problems import Problem, PullbookError, Severity, UsageError
from pullbook.progress import Progress
from pullbook.read.folder import SYNC_CURSOR
from pullbook.remote import HostError, RefusedError, RemoteError
from pullbook.remote.anonymous import ask_visibility, commits_at, web_address
from pullbook.remote.api import Api, Pulls
from pullbook.remote.clones import CloneUpdate, clone_url, update_clone
from pullbook.remote.hosts import Hosts
from pullbook.remote.releases import update_releases
from pullbook.remote.store import Store
from pullbook.remote.updates import Listing, Refresher
from pullbook.settings import HistorySource, Workspace
from pullbook.stack.dependency import Dependency
from pullbook.stack.pins import PinFinder, listed_dependencies
from pullbook.support.files import locked

_MOST_FAILURES = 5  # pull requests in a row, after which the fault is taken to be the repository's


@dataclass(slots=True)
class Outcome:
    """What one run of `sync` did."""

    clones: dict[str, CloneUpdate] = field(default_factory=dict)  # each one that is now current
    refreshed: int = 0  # saved pull requests that are now current
    listed: list[str] = field(default_factory=list)  # repositories whose pull requests all are
    changed: set[Key] = field(default_factory=set)
    removed: int = 0
    problems: list[Problem] = field(default_factory=list)


def sync_site(
    workspace: Workspace,
    saved: Sequence[Reference],
    committed: Collection[RepoKey],
    hosts: Hosts,
    progress: Progress,
) -> Outcome:
    """Update the clones, the listings and the saved pull requests, and drop what is not wanted.

    `committed` has the repositories that are named by seeds which git may see.
    """
    run = _Run(workspace, hosts, progress)
    with locked(workspace.cache / "sync.lock", "sync"), run.connections:
        run.update_histories()
        run.settle_stores(saved)
        run.open_listings()
        jobs = [*starmap(run.update_listing, run.listings.items()), run.refresh(saved)]
        # Run a step of each job in turn. They share a rate limit, and none may use it up before the rest.
        list(zip_longest(*jobs))
        run.update_releases()  # last, so that pull requests have first call on the limit
        run.settle_stores(saved)
        run.forget_unwanted(saved)
        run.update_private_list(committed)
        run.report_renames()
    return run.outcome


def _if_private(visibility: Visibility | None) -> Visibility | None:
    """Having been private keeps a repository off the site, but having been public does not put it there."""
    return visibility if visibility == "private" else None


class _Run:
    def __init__(self, workspace: Workspace, hosts: Hosts, progress: Progress) -> None:
        self._workspace = workspace
        self._hosts = hosts
        self._progress = progress
        self.connections = ExitStack()
        self._pulls: dict[str, Pulls] = {}
        self._failures = Counter[RepoKey]()  # in a row, for each repository
        self._listed = [source for source in workspace.settings.history if source.api]
        self.listings: dict[HistorySource, Listing] = {}
        self.outcome = Outcome()

    def open_listings(self) -> None:
        for source in self._listed:
            with self._carrying_on(source.host, source.name):
                listing = Listing(Store.of(self._workspace.synced, source.key), source.name, source.since)
                self.listings[source] = listing
                if listing.lost_files:
                    message = "some of its synced files were missing or damaged, so it is listed again."
                    self._note(source.repo, message, "notice")

    def update_histories(self) -> None:
        listed = listed_dependencies(self._workspace)
        self.outcome.problems += (replace(problem, severity="warning") for problem in listed.problems)
        for source in self._workspace.settings.history:
            with self._carrying_on(source.host, source.name):
                if source.is_remote:
                    self._update_history(source, listed.found)
                else:
                    answer = self._ask(source, listed.found)
                    self._learn(source, answer or _if_private(learnt_of(self._workspace, source)))

    def _update_history(self, source: HistorySource, listed: Sequence[Dependency]) -> None:
        """A clone counts as public only while all that it holds came from a source that was."""
        clone = self._workspace.clone_of(source)
        earlier, before = learnt_of(self._workspace, source), clone_state(clone)
        answer = self._ask(source, listed)
        private = _if_private(answer or earlier)
        self._learn(source, earlier if answer == earlier else private)
        try:
            update = self._update_clone(source, listed)
        except RemoteError:
            if not answer and clone_state(clone) == before:  # the host is down, and nothing came from it
                self._learn(source, earlier)
            raise
        self._learn(source, answer or private)
        self.outcome.clones[source.repo] = update
        for warning in update.warnings:
            self._note(full_name(source.host, source.name), warning, "warning")

    def _ask(self, source: HistorySource, listed: Sequence[Dependency]) -> Visibility | None:
        """None if the settings say, or there is no telling."""
        if source.private is not None:
            return None
        try:
            return self._ask_source(source, listed)
        except (RemoteError, GitError) as error:
            cause = str(error).removesuffix(".")
            advice = "To say so yourself, give the history `private: false` or `private: true`."
            self._note(source.repo, f"could not learn whether it is public: {cause}. {advice}", "notice")
            return None

    def _ask_source(self, source: HistorySource, listed: Sequence[Dependency]) -> Visibility:
        route = self._workspace.route_of(source)
        url = route.url if source.git else clone_url(source, self._hosts.server(source.host))
        if not url:
            raise RemoteError("its clone has no origin")
        address = web_address(url, self._workspace.clone_of(source), self._hosts)
        visibility = ask_visibility(address)
        if visibility == "public" and route.clones:
            check_commits(self._workspace, source, self._pin(source, listed), partial(commits_at, address))
        return visibility

    def _pin(self, source: HistorySource, listed: Sequence[Dependency]) -> str | None:
        return source.pin or PinFinder(self._workspace, source, listed).commit_to_fetch()

    def _learn(self, source: HistorySource, visibility: Visibility | None) -> None:
        remember(self._workspace, source, visibility if source.private is None else None)

    def settle_stores(self, saved: Sequence[Reference]) -> None:
        """Keep each private repository's pull requests out of git's sight, and no other's."""
        workspace = self._workspace
        wanted = {*(source.key for source in self._listed), *(reference.repository for reference in saved)}
        private = [Store.of(workspace.synced, key) for key in sorted(wanted & private_histories(workspace))]
        for store in [*Store.all_in(workspace.synced), *private]:
            with self._carrying_on(GITHUB, self._place_of(store)):
                store.settle(private=store in private or bool(store.is_private()))

    def update_private_list(self, committed: Collection[RepoKey]) -> None:
        """A repository that could not be asked stays as it was listed."""
        with self._carrying_on(GITHUB, self._workspace.settings.seeds):
            listed = listed_as_private(self._workspace)
            said = {key: Store.of(self._workspace.synced, key).is_private() for key in committed}
            private = {key for key in committed if said[key] or (said[key] is None and key in listed)}
            if private != listed:
                list_as_private(self._workspace, private)

    def _place_of(self, store: Store) -> str:
        path = store.folder.relative_to(self._workspace.seeds).as_posix()
        return f"{self._workspace.settings.seeds}/{path}"

    def _update_clone(self, source: HistorySource, listed: Sequence[Dependency]) -> CloneUpdate:
        def update(pinned: str | None) -> CloneUpdate:
            clone, server = self._workspace.clone_of(source), self._hosts.server(source.host)
            return update_clone(clone, source.model_copy(update={"pin": pinned}), server, self._progress)

        first = update(before := self._pin(source, listed))
        # Only a clone can tell which packages are the repository's, so a new one may reveal the pin.
        after = self._pin(source, listed)
        return first if after == before else first._replace(warnings=update(after).warnings)

    def refresh(self, saved: Sequence[Reference]) -> Iterator[None]:
        """Refresh the saved pull requests, yielding after each request."""
        for host in sorted({r.host for r in saved if not self._hosts.is_named(r.host)}):
            message = (
                f"only a seed names this host, so it was not contacted. To allow it, set GH_HOST={host}."
            )
            self._note(host, message, "warning")
        refresher = Refresher(self._workspace.synced, self._workspace.cache / "etags.json")
        queue = refresher.most_overdue_first(r for r in saved if self._hosts.is_named(r.host))
        listed = {source.key: listing for source, listing in self.listings.items()}
        for done, reference in enumerate(queue):
            self._progress("Refreshing pull requests", done, len(queue))
            repository = reference.repository
            with self._carrying_on(reference.host, reference.repo):
                if repository in listed and listed[repository].is_current(reference.number):
                    self.outcome.refreshed += 1
                elif self._failures[repository] < _MOST_FAILURES:
                    self._refresh_one(refresher, reference)
                    yield
                else:
                    raise RemoteError(
                        f"{_MOST_FAILURES} of its pull requests failed in a row, so the rest were not asked "
                        "for. The next run starts with them."
                    )
        try:
            refresher.save()
        except PullbookError as error:
            self._note("the cache", str(error), "warning")

    def _refresh_one(self, refresher: Refresher, reference: Reference) -> None:
        try:
            if refresher.refresh(reference, self._pulls_of(reference.host)):
                self.outcome.changed.add(Key.of(*reference))
        except HostError:
            raise
        except RemoteError as error:
            self._note(f"{full_name(reference.host, reference.repo)}#{reference.number}", str(error))
            if not isinstance(error, RefusedError):
                self._failures[reference.repository] += 1
        else:
            self.outcome.refreshed += 1
            self._failures[reference.repository] = 0

    def update_listing(self, source: HistorySource, listing: Listing) -> Iterator[None]:
        """List a repository's pull requests, yielding after each page."""
        with self._carrying_on(source.host, source.name):
            yield from listing.update(self._pulls_of(source.host), self._progress)
            self.outcome.listed.append(source.repo)
        self.outcome.changed |= {Key.of(source.host, source.name, number) for number in listing.changed}

    def update_releases(self) -> None:
        """A failure is only a warning, since a history works without the API."""
        for source in self._workspace.settings.history:
            try:
                if self._is_on_its_host(source):
                    file = self._workspace.published_of(source)
                    update_releases(self._pulls_of(source.host).api, source.name, file)
            except UsageError:
                raise
            except PullbookError as error:
                if not any(problem.message == str(error) for problem in self.outcome.problems):
                    message = f"its releases' notes were not fetched, so any earlier ones stay: {error}"
                    self._note(source.repo, message, "warning")

    def _is_on_its_host(self, source: HistorySource) -> bool:
        """A clone from elsewhere may only share its name with a repository there."""
        if source.api or not source.git:
            return source.api or source.repo in self.outcome.clones
        url, own = (
            self._workspace.route_of(source).url,
            f"{self._hosts.server(source.host).web}/{source.name}",
        )
        with suppress(RemoteError):
            address = web_address(url or "", self._workspace.clone_of(source), self._hosts)
            return address.lower().removesuffix(".git") == own.lower()
        return False

    def forget_unwanted(self, saved: Sequence[Reference]) -> None:
        """Otherwise a synced record would keep an entry on the site after its seed was removed."""
        listed = {Store.of(self._workspace.synced, source.key).folder for source in self._listed}
        wanted = defaultdict(set)
        for reference in saved:
            wanted[Store.of(self._workspace.synced, reference.repository).folder].add(reference.number)
        for store in Store.all_in(self._workspace.synced):
            if store.folder in listed:
                continue
            place = self._place_of(store)
            # A whole listing costs too many requests to drop for what may be a slip in the settings.
            if (store.folder / SYNC_CURSOR).exists():
                message = (
                    "no history has `api: true` for this any more, yet it is still published. Delete it."
                )
                self._note(place, message, "warning")
            else:
                with self._carrying_on(GITHUB, place):
                    self.outcome.removed += store.keep_only(wanted[store.folder])

    def report_renames(self) -> None:
        for pulls in self._pulls.values():
            for old, new in sorted(pulls.renamed.items()):
                message = (
                    f"this is now {new}. Its pull requests keep the old name here, so they do not join any "
                    f"saved under the new one. Put `repo: {new}` in its history, and in a note for each seed."
                )
                self._note(full_name(*old), message, "warning")

    def _pulls_of(self, host: str) -> Pulls:
        if host not in self._pulls:
            api = Api(self._hosts.server(host), self._progress)
            self._pulls[host] = Pulls(self.connections.enter_context(closing(api)))
        return self._pulls[host]

    @contextmanager
    def _carrying_on(self, host: str, repo: str) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except HostError as error:
            self._note(host, str(error))
        except PullbookError as error:
            self._note(full_name(host, repo), str(error))
        except OSError as error:
            self._note(
                full_name(host, repo), f"{error.filename}: {error.strerror}. Mend that, and run again."
            )

    def _note(self, place: str, message: str, severity: Severity = "error") -> None:
        if (problem := Problem(place, message, severity)) not in self.outcome.problems:
            self.outcome.problems.append(problem)
