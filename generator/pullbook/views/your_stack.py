"""The front page's "Your stack". It names the user's files and lines only if they asked for that."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pullbook.github import RepoKey
from pullbook.model import Catalog, Pin
from pullbook.model.interface import InterfaceReport
from pullbook.views import addresses
from pullbook.views.interface import ChangeGroup, ChangeSection, lead, on_site, uses_view
from pullbook.views.parts import Code, Inline, PageLink, dotted, joined, with_code
from pullbook.views.stack import RepositoryStatus, stack_view

CHANGES_SHOWN = 5  # of those that break the user's code, for each repository
LINES_SHOWN = 5  # of the user's code, for each change

_NO_USES = ChangeSection(0, (), 0)


class StackItem(NamedTuple):
    """One pinned repository on the front page."""

    repo: str
    standing: Inline  # what the user runs, and what waits
    verdict: str | None = None  # what the upgrade to the latest release breaks
    is_broken: bool = False
    uses: ChangeSection = _NO_USES
    more: str | None = None
    details: Inline | None = None


def your_stack(
    catalog: Catalog, to_latest: Mapping[RepoKey, InterfaceReport], publish_code: bool
) -> tuple[StackItem, ...]:
    """Describe each pin, given its move to the latest release. Those that break the user's code are first."""
    if not catalog.pins:
        return ()
    statuses = stack_view(catalog, lambda repository, *_: to_latest.get(repository.key)).repositories
    items = (
        _item(status, status.pin, to_latest.get(status.repository.key), catalog, publish_code)
        for status in statuses
        if status.pin
    )
    return tuple(sorted(items, key=lambda item: not item.is_broken))


def _item(
    status: RepositoryStatus, pin: Pin, report: InterfaceReport | None, catalog: Catalog, publish_code: bool
) -> StackItem:
    repository = status.repository
    source = joined(" ", "Pinned in", Code(pin.source)) if publish_code else None
    if not pin.ref:
        # The obstacle quotes the user's files, and may name a private fork.
        why = pin.obstacle if publish_code else f"{pin.cause}. `pullbook status` says more."
        standing = with_code(f"Your version is not known: {why}")
        return StackItem(repository.repo, standing, details=source)
    standing = joined("", "You run ", Code(pin.ref), ". ", _waiting(status))
    item = StackItem(repository.repo, standing, details=dotted(*_links(status), source))
    if not status.behind:
        return item
    if not report:
        return item._replace(verdict="What it breaks is not known, since the files were not read.")
    if not report.has_names:
        return item._replace(verdict=lead(report))
    if not (uses := uses_view(report, on_site(catalog, repository))):
        return item._replace(verdict=f"{lead(report)} Your own code was not checked.")
    shown = tuple(
        ChangeGroup(group.heading, group.lines[:LINES_SHOWN])
        for group in uses.certain.groups[: CHANGES_SHOWN if publish_code else 0]
    )
    is_whole = not uses.possible.total and sum(len(group.lines) for group in shown) == uses.certain.total
    return item._replace(
        verdict=uses.lead,
        is_broken=report.breaks_code,
        uses=ChangeSection(uses.certain.total, shown, 0),
        more=None if is_whole else "lists every line, and the change behind it.",
    )


def _waiting(status: RepositoryStatus) -> str:
    if status.behind is None:
        return "There is no release to compare it with."
    if not status.behind:
        return "No later release waits."
    return f"The latest is {status.latest}, which is ahead by {status.distance}."


def _links(status: RepositoryStatus) -> Iterator[PageLink]:
    repository = status.repository
    if status.behind and status.latest:
        query = ("repo", f"{repository.host}/{repository.repo}"), ("from", "pin"), ("to", status.latest)
        yield PageLink(f"Plan the upgrade to {status.latest}", addresses.UPGRADE, query)
    query_lacking = ("repo", repository.repo), ("pinned", "no")
    yield PageLink("What your version lacks", addresses.SEARCH, query_lacking)
