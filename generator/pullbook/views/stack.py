"""Where the user stands: how far behind each pin is, and which followed pull requests it has."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from pullbook.assemble.gather import HISTORY
from pullbook.github import RepoKey
from pullbook.model import Catalog, Entry, Pin, Repository
from pullbook.model.interface import InterfaceReport
from pullbook.model.steps import Steps
from pullbook.releases.compare import compare, marks
from pullbook.releases.order import by_tag, families_of, latest
from pullbook.settings import SYNCED
from pullbook.views import wording
from pullbook.views.interface import public_breaks

# Compares a repository's interface at two commits, or gives None if it cannot be read.
InterfaceComparer = Callable[[Repository, str, str], InterfaceReport | None]

_NOT_LANDED = {
    "open": "It was still open when last seen.",
    "draft": "It was still a draft when last seen.",
    "closed": "It was closed without merging.",
    "reverted": "It was reverted.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class RepositoryStatus:
    """One repository's pin against its latest release. Without both, the counts are None."""

    repository: Repository
    pin: Pin | None
    latest: str | None
    upgrades: tuple[str, ...] | None = None  # the final releases above the pin, lowest first
    changes: int | None = None  # what the latest release has and the pin lacks
    breaks: int | None = None  # certain breaks of public names on the way; None if they were not read
    steps: Steps | None = None  # None if the user's code was not checked

    @property
    def ref(self) -> str | None:
        """The name of the pinned commit, if there is one."""
        return self.pin.ref if self.pin else None

    @property
    def behind(self) -> int | None:
        """The number of releases above the pin."""
        return None if self.upgrades is None else len(self.upgrades)

    @property
    def distance(self) -> str | None:
        """How far behind it is, as in "2 releases, 140 changes"."""
        if not self.behind:
            return None if self.behind is None else "up to date"
        least = "at least " if self.repository.hides_changes(self.ref, self.latest) else ""
        return f"{wording.count(self.behind, 'release')}, {least}{wording.count(self.changes or 0, 'change')}"

    @property
    def breakage(self) -> str | None:
        """What breaks on the way, if there is a way to go."""
        if not self.behind:
            return None
        return "not read" if self.breaks is None else f"{self.breaks:,}" if self.breaks else "none detected"


@dataclass(frozen=True, slots=True, kw_only=True)
class FollowedStatus:
    """One followed pull request against its repository's pin."""

    entry: Entry
    in_pin: bool | None = None
    smallest_upgrade: str | None = None
    answer: str  # as a sentence


@dataclass(frozen=True, slots=True)
class StackView:
    """What `status` shows."""

    repositories: tuple[RepositoryStatus, ...]
    followed: tuple[FollowedStatus, ...]


def stack_view(catalog: Catalog, compare_interface: InterfaceComparer) -> StackView:
    """Set each pin against its repository's releases and followed pull requests."""
    entries: dict[RepoKey, list[Entry]] = defaultdict(list)
    for entry in catalog.entries.values():
        entries[entry.key.repository].append(entry)
    statuses = {
        r.key: _repository(r, catalog.pins.get(r.key), entries[r.key], compare_interface)
        for r in catalog.repositories
    }
    followed = sorted(filter(_is_followed, catalog.entries.values()), key=lambda entry: entry.key.repository)
    return StackView(
        tuple(statuses.values()), tuple(_followed(e, statuses.get(e.key.repository)) for e in followed)
    )


def _is_followed(entry: Entry) -> bool:
    """Whether the user saved it, or wrote a note on it."""
    return entry.followed or any(s != HISTORY and not s.startswith(f"{SYNCED}/") for s in entry.sources)


def _repository(
    repository: Repository, pin: Pin | None, entries: Sequence[Entry], compare_interface: InterfaceComparer
) -> RepositoryStatus:
    newest = latest(repository, pin.ref if pin else None)
    if not (newest and pin and pin.ref and pin.commit):
        return RepositoryStatus(repository=repository, pin=pin, latest=newest.tag if newest else None)
    upgrades = _upgrades(repository, entries, pin.ref, newest.tag)
    changes, breaks, report = 0, 0 if repository.unread is not None else None, None
    if upgrades:
        changes = len(compare(repository, entries, pin.ref, newest.tag).gained)
        report = compare_interface(repository, pin.ref, newest.tag)
        breaks = sum(c.certain for c in public_breaks(report)) if report and report.has_names else None
    return RepositoryStatus(
        repository=repository,
        pin=pin,
        latest=newest.tag,
        upgrades=upgrades,
        changes=changes,
        breaks=breaks,
        steps=report.steps if report else None,
    )


def _upgrades(repository: Repository, entries: Sequence[Entry], pin: str, newest: str) -> tuple[str, ...]:
    """The final releases above a pin, in the family of the latest."""
    own, family = by_tag(repository).get(pin), by_tag(repository)[newest].family
    finals = [
        release for release in families_of(repository)[family] if release.is_final and not release.is_repeat
    ]
    if own and own.family == family:
        return tuple(release.tag for release in finals if release.height > own.height)

    # A commit has no version, and releases are cut on branches, so ancestry does not place it either.
    def is_above(tag: str) -> bool:
        span = compare(repository, entries, pin, tag)
        return len(span.gained) > len(span.lost)

    return tuple(takewhile(is_above, (release.tag for release in reversed(finals))))[::-1]


def _followed(entry: Entry, status: RepositoryStatus | None) -> FollowedStatus:
    if not status or not status.ref:
        cause = "no pin is known" if status else "its repository's history is not read"
        released = f" It is first in {entry.first_release}." if entry.first_release else ""
        return FollowedStatus(entry=entry, answer=f"Unknown: {cause}.{released}")
    if entry.releases is None and entry.status in ("merged", "unknown"):
        return FollowedStatus(entry=entry, answer="Unknown: no commit in the history is known to be it.")
    having = marks(entry)
    if status.ref in having:
        answer = "In your pin." if having[status.ref] == "1" else "Its work is in your pin."
        return FollowedStatus(entry=entry, in_pin=True, answer=answer)
    if smallest := next((tag for tag in status.upgrades or () if tag in having), None):
        answer = f"Not in your pin. The smallest upgrade that has it is {smallest}."
        return FollowedStatus(entry=entry, in_pin=False, smallest_upgrade=smallest, answer=answer)
    if entry.status != "merged":
        reason = _NOT_LANDED[entry.status]
    elif entry.releases:
        reason = f"No later release has it, though {entry.releases[-1]} does."
    else:
        early = f", though {entry.prereleases[0]} does" if entry.prereleases else ""
        reason = f"No final release has it yet{early}."
    return FollowedStatus(entry=entry, in_pin=False, answer=f"Not in your pin. {reason}")
