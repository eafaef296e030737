"""The front page's "Your stack". It names the user's files and lines only if they asked for that."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pullbook.github import RepoKey
from pullbook.model import Catalog, Pin
from pullbook.model.interface import Upgrade
from pullbook.model.unchecked import Subject, Unchecked
from pullbook.views import addresses, wording
from pullbook.views.changes import ChangeLine
from pullbook.views.interface import (
    ChangeGroup,
    ChangeSection,
    conflict_sentence,
    lead,
    on_site,
    public_breaks,
    uses_view,
)
from pullbook.views.parts import Code, Inline, PageLink, dotted, joined, with_code
from pullbook.views.stack import RepositoryStatus, stack_view

CHANGES_SHOWN = 5  # of those that break the user's code, for each repository
LINES_SHOWN = 5  # of the user's code, for each change

_NO_USES = ChangeSection(0, (), 0)
_UNREAD = Upgrade(None)
_SUBJECTS: Mapping[Subject, tuple[str, str]] = {
    "repository": ("repository", "repositories"),
    "pins": ("file of pins", "files of pins"),
    "code": ("file or folder of your code", "files or folders of your code"),
    "use": ("use in your code", "uses in your code"),
}


class StackItem(NamedTuple):
    """One pinned repository on the front page, or what could not be checked."""

    repo: str
    standing: Inline  # what the user runs, and what waits
    verdict: Inline | None = None  # what the upgrade to the latest release breaks
    is_broken: bool = False
    uses: ChangeSection = _NO_USES
    more: str | None = None
    unchecked: Inline | None = None
    details: Inline | None = None
    must_move: ChangeSection = _NO_USES


def your_stack(
    catalog: Catalog,
    to_latest: Mapping[RepoKey, Upgrade],
    unchecked: Sequence[Unchecked],
    publish_code: bool,
) -> tuple[StackItem, ...]:
    """Describe each pin, given its upgrade to the latest release. Those that break the code are first."""
    rest = (StackItem("Not checked", with_code(_counted(unchecked))),) if unchecked else ()
    if not catalog.pins:
        return rest
    # Another repository that was not read takes nothing from what is known of this one.
    is_whole = all(each.subject == "repository" for each in unchecked)
    statuses = stack_view(
        catalog, lambda repository, *_: to_latest.get(repository.key, _UNREAD).report
    ).repositories
    items = (
        _item(
            status, status.pin, to_latest.get(status.repository.key, _UNREAD), catalog, is_whole, publish_code
        )
        for status in statuses
        if status.pin
    )
    return (*sorted(items, key=lambda item: (not item.is_broken, not item.must_move.total)), *rest)


def _counted(unchecked: Sequence[Unchecked]) -> str:
    """Only counts, since a place may be a file of the user's or a private repository."""
    counts = Counter(subject for subject, _ in sorted({(each.subject, each.place) for each in unchecked}))
    said = wording.series([wording.count(count, *_SUBJECTS[subject]) for subject, count in counts.items()])
    return f"{said} could not be checked. `pullbook upgrade` says more."


def _item(
    status: RepositoryStatus,
    pin: Pin,
    upgrade: Upgrade,
    catalog: Catalog,
    is_whole: bool,
    publish_code: bool,
) -> StackItem:
    repository, report = status.repository, upgrade.report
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
    name_entry = on_site(catalog, repository)
    if conflicts := upgrade.conflicts:
        heading = f"{wording.count(len(conflicts), 'other version')} in your stack must move with it."
        lines = tuple(ChangeLine(conflict_sentence(each, name_entry)) for each in conflicts if publish_code)
        group = ChangeGroup(heading, lines[:LINES_SHOWN], lines[LINES_SHOWN:])
        item = item._replace(must_move=ChangeSection(len(conflicts), (group,), 0))
    if not report or (report.lacks_files and not report.breaks_code):
        return item._replace(verdict="What it breaks is not known, since the files were not read.")
    if not report.has_names:
        return item._replace(verdict=lead(report))
    unchecked = upgrade.unchecked
    is_whole = is_whole and not unchecked
    if not (uses := uses_view(report, repository.repo, name_entry, is_whole)):
        breaks = lead(report) if is_whole or public_breaks(report) else "The check is incomplete."
        return item._replace(verdict=f"{breaks} Your own code was not checked.")
    groups = list(uses.certain.groups[:CHANGES_SHOWN])
    for package, certain, _ in uses.broken_packages:
        own = certain.groups[:CHANGES_SHOWN]
        groups += (
            ChangeGroup(joined(" ", f"{package} breaks:", group.heading), group.lines) for group in own
        )
    shown = tuple(ChangeGroup(group.heading, group.lines[:LINES_SHOWN]) for group in groups if publish_code)
    packages = (*uses.broken_packages, *uses.doubtful_packages)
    total = (
        uses.certain.total + uses.possible.total + sum(p.certain.total + p.possible.total for p in packages)
    )
    is_all_shown = sum(len(group.lines) for group in shown) == total
    return item._replace(
        verdict=uses.lead,
        unchecked=with_code(_counted(unchecked)) if unchecked else None,
        is_broken=report.breaks_code,
        uses=ChangeSection(uses.certain.total, shown, 0),
        more=None if is_all_shown or unchecked else "lists every line, and the change behind it.",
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
