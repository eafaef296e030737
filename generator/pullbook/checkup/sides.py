"""The two sides of one upgrade: from the package's repository, or else from its wheels."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import NamedTuple

from packaging.version import Version

from pullbook.cache.store import Cache
from pullbook.check.steps.route import UpgradeRoute
from pullbook.checkup.origins import Claim, claims
from pullbook.checkup.plan import Wanted
from pullbook.checkup.run import Run
from pullbook.checkup.tags import NO_REPOSITORY, End, NotThereError, PackageTags
from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import tree_of
from pullbook.interface.project import Interface
from pullbook.model.unchecked import Unchecked
from pullbook.remote import RefusedError, RemoteError
from pullbook.remote.cached import cached_clone
from pullbook.remote.partial import partial_clone
from pullbook.remote.published import Published


class Sides(NamedTuple):
    """Two commits to compare."""

    old: End
    new: End
    interface: Interface | None  # None if they are the same
    route: UpgradeRoute
    claim: Claim | None = None  # None if they are wheels
    without_repo: str | None = None  # why they are
    unchecked: tuple[Unchecked, ...] = ()


@contextmanager
def open_sides(wanted: Wanted, imported: frozenset[str], run: Run) -> Iterator[Sides]:
    """`imported` has the first word of all that the code imports. Raises `PullbookError`."""
    with ExitStack() as downloads:
        old = new = downloads.enter_context(closing(run.published(wanted.old)))
        if wanted.new and wanted.new.indexes != wanted.old.indexes:
            new = downloads.enter_context(closing(run.published(wanted.new)))
        finder, reason = _Finder(wanted, imported, (old, new), run), NO_REPOSITORY
        for claim in claims(wanted, old, run):
            with ExitStack() as stack:
                try:
                    sides = finder.in_repository(claim, stack)
                except NotThereError as error:
                    reason = str(error)
                    continue
                yield sides
                return
        with ExitStack() as stack:
            yield finder.in_wheels(reason, stack)


class _Finder:
    """What it opens stays open as long as the stack that it is given."""

    def __init__(
        self, wanted: Wanted, imported: frozenset[str], published: tuple[Published, Published], run: Run
    ) -> None:
        self._wanted, self._imported, self._published, self._run = wanted, imported, published, run
        self._name = wanted.old.package
        self._has_wheels = all(pin.version and not pin.repository for pin in (wanted.old, wanted.new) if pin)

    def in_repository(self, claim: Claim, stack: ExitStack) -> Sides:
        wanted, run = self._wanted, self._run
        remote = stack.enter_context(partial_clone(run.cache, claim.origin, run.offline, run.progress))
        tags = PackageTags(self._name, claim, remote)
        old = tags.end_of(wanted.old)
        folder = tags.folder_at(old)
        new = tags.end_of(wanted.new) if wanted.new else self._latest(old, tags, claim)
        if old.commit == new.commit:
            if wanted.new and wanted.new.repository != wanted.old.repository:
                raise RemoteError("it has the same tag in another repository. Compare the two by hand.")
            return Sides(old, old, None, tags.route(old, old), claim)
        remote.bring_sides(new.commit)
        if folder and folder != tags.folder_at(new):
            raise NotThereError(f"it has moved within {claim.origin.name}")
        built, unchecked = self._built(remote.clone, old, new)
        source = (f"/{folder}/",) if folder else ()
        interface = stack.enter_context(self._interface(remote.clone, source, built))
        self._require_imports(interface, old, claim, is_alone=not folder)
        route = tags.route(old, new)
        if built and route.between:  # each would need its wheel
            route = route._replace(between=None)
        return Sides(old, new, interface, route, claim, unchecked=unchecked)

    def in_wheels(self, reason: str, stack: ExitStack) -> Sides:
        wanted, (former, later) = self._wanted, self._published
        if not self._has_wheels:
            raise RemoteError(f"{reason}. Correct its pin or its line in `repos`, or list it under `ignore`.")
        try:
            old = wanted.old.version or ""
            new = wanted.new.version if wanted.new else self._newer_in_index()
            if not new or new == old:
                return Sides(
                    End(old, "", None), End(old, "", None), None, UpgradeRoute(old), without_repo=reason
                )
            path = stack.enter_context(cached_clone(self._run.cache, self._name, "wheels"))
            Clone(path).ask("init", "--template=")
            first = former.commit(old, path)
            ends = End(old, first, Version(old)), End(new, later.commit(new, path, first), Version(new))
        except RefusedError as error:
            raise RemoteError(f"{reason}, and {error} Or give its repository under `repos`.") from None
        interface = stack.enter_context(self._interface(Clone(path), (), {}))
        for end in ends if wanted.imports else ():
            if not (revision := interface.at(end.commit)) or not revision.top_names:
                advice = "Check the package that has its code, and list this one under `ignore`"
                raise RemoteError(f"its wheel of {end.name} has no Python of its own. {advice}.")
        is_final = not Version(new).is_prerelease
        route = (
            UpgradeRoute(old, None, new if is_final else None)
            if Version(new) > Version(old)
            else UpgradeRoute()
        )
        return Sides(*ends, interface, route, without_repo=reason)

    def _latest(self, old: End, tags: PackageTags, claim: Claim) -> End:
        """A project may stop tagging, or publish no wheel, so both must say that nothing is newer."""
        if claim.by != "index" and ((new := tags.latest_after(old)) != old or claim.by == "user"):
            return new
        with suppress(RefusedError):
            if self._has_wheels and (version := self._newer_in_index()):
                return tags.end_at(version)
        return tags.latest_after(old)

    def _newer_in_index(self) -> str | None:
        latest = self._published[1].latest()
        with suppress(ValueError):
            return latest if Version(latest) > Version(self._wanted.old.version or "") else None
        return latest

    def _built(self, clone: Clone, old: End, new: End) -> tuple[dict[str, str], tuple[Unchecked, ...]]:
        """Where a build writes the stubs, as PyTorch's does, the wheels have names that the source lacks."""
        if not any(path.endswith(".pyi.in") for path in tree_of(clone, old.commit) or ()):
            return {}, ()
        sides = list(zip((old, new), (self._wanted.old, self._wanted.new), self._published, strict=True))
        versions = {end: (pin and pin.version) or end.version for end, pin, _ in sides}
        with suppress(RefusedError):
            if all(versions.values()):
                built = {end.commit: each.commit(str(versions[end]), clone.path) for end, _, each in sides}
                return built, ()
        reason = "its stubs exist only in its wheels, which could not be had. Pin a published version."
        return {}, (Unchecked("repository", self._name, reason),)

    def _require_imports(self, interface: Interface, old: End, claim: Claim, is_alone: bool) -> None:
        """A build may write or rename packages. To miss what the code imports would be a false all-clear."""
        revision = interface.at(old.commit)
        if not revision or not (revision.top_names or revision.layout.headers):
            raise NotThereError(f"no Python package or C header was found in {claim.origin.name}")
        lacking = self._wanted.imports - revision.top_names
        lacking |= self._imported & revision.other_packages if self._has_wheels and is_alone else set()
        if lacking and (self._has_wheels or not self._imported & revision.top_names):
            raise NotThereError(f"{min(lacking)} was not found among the packages of {claim.origin.name}")

    def _interface(self, clone: Clone, source: tuple[str, ...], built: Mapping[str, str]) -> Interface:
        def report(task: str, done: int, total: int | None) -> None:
            self._run.progress(f"{task} of {self._name}", done, total)

        cache = Cache(self._run.cache, (clone.path.name, source, built))
        return Interface(clone, source, cache, report, built)
