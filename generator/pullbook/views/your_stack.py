"""The front page's "Your stack": a card for each pin, with counts that lead to the upgrade view."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pullbook.model import Catalog, Pin, Repository
from pullbook.model.interface import Upgrade
from pullbook.releases.compare import compare
from pullbook.views import addresses, wording
from pullbook.views.parts import Code, Inline, PageLink, dotted, joined, with_code
from pullbook.views.stack import RepositoryStatus, stack_view
from pullbook.views.your_code import ONLY_COUNTS, cost_sentences, from_pin, has_more_to_show, not_checked


class CardVersion(NamedTuple):
    """One version on a card, and what it costs to go there."""

    label: str
    name: Inline
    remarks: Sequence[Inline]
    is_broken: bool = False


class StackItem(NamedTuple):
    """One pinned repository on the front page, or what could not be checked."""

    repo: str
    versions: tuple[CardVersion, ...] = ()
    obstacle: Inline | None = None  # why it has none
    details: Inline | None = None
    must_move: bool = False

    @property
    def is_broken(self) -> bool:
        """Whether the latest release breaks the user's code."""
        return any(version.is_broken for version in self.versions)


def your_stack(catalog: Catalog) -> tuple[StackItem, ...]:
    """Describe each pin. Those whose latest release breaks the code are first."""
    unchecked = catalog.own_code.unchecked
    rest = (StackItem("Not checked", obstacle=not_checked(unchecked)),) if unchecked else ()
    if not catalog.pins:
        return rest
    statuses = stack_view(catalog, lambda repository, _, tag: _upgrade(catalog, repository, tag).report)
    items = (_item(status, status.pin, catalog) for status in statuses.repositories if status.pin)
    return (*sorted(items, key=lambda item: (not item.is_broken, not item.must_move)), *rest)


def _upgrade(catalog: Catalog, repository: Repository, tag: str | None) -> Upgrade:
    return catalog.own_code.upgrades.get(repository.key, {}).get(tag or "", Upgrade(None))


def _item(status: RepositoryStatus, pin: Pin, catalog: Catalog) -> StackItem:
    publish_code = catalog.own_code.is_published
    repo = status.repository.repo
    source = joined(" ", "Pinned in", Code(pin.source)) if publish_code else None
    if not pin.ref:
        # The obstacle quotes the user's files, and may name a private fork.
        why = pin.obstacle if publish_code else f"{pin.cause}. `pullbook status` says more."
        return StackItem(repo, obstacle=with_code(f"Your version is not known: {why}"), details=source)
    lacking = PageLink("What your version lacks", addresses.SEARCH, (("repo", repo), ("pinned", "no")))
    own = CardVersion("Your version", pin.ref, [_waiting(status)])
    later = tuple(_targets(status, catalog))
    upgrade = _upgrade(catalog, status.repository, status.latest)
    withheld = ONLY_COUNTS if later and not publish_code and has_more_to_show(upgrade) else None
    details = dotted(lacking, source, withheld)
    return StackItem(repo, (own, *later), details=details, must_move=bool(later and upgrade.conflicts))


def _waiting(status: RepositoryStatus) -> str:
    if status.behind is None:
        return "There is no release to compare it with."
    return f"The latest is ahead by {status.distance}." if status.behind else "No later release waits."


def _targets(status: RepositoryStatus, catalog: Catalog) -> Iterator[CardVersion]:
    repository = status.repository
    if not status.behind or not status.latest:
        return

    def target(label: str, tag: str) -> CardVersion:
        upgrade = _upgrade(catalog, repository, tag)
        remarks = [*cost_sentences(upgrade, repository, catalog), *_touching(status, tag, catalog)]
        is_broken = bool(upgrade.report and upgrade.report.breaks_code)
        return CardVersion(label, from_pin(tag, repository, tag), remarks, is_broken)

    safe = status.steps and status.steps.newest_safe
    if safe == status.latest:
        yield target("Latest, and newest safe", status.latest)
        return
    if safe == status.ref:
        yield CardVersion("Newest safe", "Your own", ["No later release is safe."])
    elif safe:
        yield target("Newest safe", safe)
    elif status.steps:
        yield CardVersion("Newest safe", "Not known", [])
    yield target("Latest", status.latest)


def _touching(status: RepositoryStatus, tag: str, catalog: Catalog) -> Iterator[str]:
    repository = status.repository
    if not (trace := catalog.own_code.traces.get(repository.key)) or not status.ref:
        return
    entries = [entry for entry in catalog.entries.values() if entry.key.repository == repository.key]
    gained = {entry.key for entry in compare(repository, entries, status.ref, tag).gained}
    if count := len(gained & trace.touches.keys()):
        yield f"{wording.count(count, 'change touches', 'changes touch')} code that you use."
    if trace.unchecked_for(gained):
        yield "Not every change to code that you use could be traced."
