"""What an upgrade from one release to another gains and loses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from pullbook.model import Catalog, Entry, Landing, Repository
from pullbook.model.interface import Conflict, InterfaceReport
from pullbook.releases.order import by_tag, families_of

# Whether a release has an entry: "1" if it does, "~" if it has the work as another entry's, "0" if neither.
Mark = Literal["1", "~", "0"]
InPin = Literal["yes", "partly", "no"]

# By an entry's marks before and after the upgrade. The browser's upgrade.js is tested against this.
_GAINED = ("0", "1")
_LOST = ("1", "0")


class Comparison(NamedTuple):
    """What `new` has and `old` lacks, and the reverse. No `old` is the start; no `new`, the first branch."""

    repository: Repository
    old: str | None
    new: str | None
    gained: list[Entry]
    lost: list[Entry]
    interface: InterfaceReport | None = None  # None if the files were not read
    watched: Sequence[Entry] = ()  # those gained that change a watched path
    conflicts: Sequence[Conflict] = ()

    @property
    def target(self) -> str:
        """The name of where the upgrade ends."""
        return self.new or self.repository.branches[0]


def marks(entry: Entry | Landing) -> dict[str | None, Mark]:
    """The entry's mark in each release, branch and commit that has it."""
    known: dict[str | None, Mark] = dict.fromkeys(
        (*(entry.releases or ()), *entry.branches, *entry.prereleases, *entry.asked_in), "1"
    )
    known.update(dict.fromkeys(entry.originals_in, "~"))
    return known


def in_pin(entry: Entry, catalog: Catalog) -> InPin | None:
    """Whether the user's version has an entry's work. None without a pin, or if the history lacks it."""
    pin = catalog.pins.get(entry.key.repository)
    if not pin or not pin.ref or entry.releases is None:
        return None
    if pin.ref in marks(entry):
        return "yes"
    return "partly" if any(pin.ref in share.where for share in entry.shares) else "no"


def compare(repository: Repository, entries: Iterable[Entry], old: str | None, new: str | None) -> Comparison:
    """Compare two releases by the repository's `entries`, which keep their order."""
    span = _filled([Comparison(repository, old, new, [], [])], entries)[0]
    if (family := family_of(span)) is None:
        return span

    def narrowed(entry: Entry) -> Entry:
        first = next((tag for tag in entry.releases or () if tag in family), entry.first_in_family)
        return replace(entry, first_in_family=first)

    return span._replace(gained=list(map(narrowed, span.gained)), lost=list(map(narrowed, span.lost)))


def family_of(span: Comparison) -> set[str] | None:
    """The tags of the one family that an upgrade stays in, where its repository has several."""
    tags, families = by_tag(span.repository), families_of(span.repository)
    named = {tags[name].family for name in (span.old, span.new) if name in tags}
    if len(named) != 1 or len(families) < 2:
        return None
    return {r.tag for r in families.get(named.pop(), ()) if not r.is_repeat or r.tag == span.new}


def compare_each(repository: Repository, entries: Sequence[Entry]) -> list[Comparison]:
    """What is unreleased, and then each release against the one before it, newest first."""
    spans = zip(repository.previous, (release.tag for release in repository.releases), strict=True)
    released = _filled([Comparison(repository, old, new, [], []) for old, new in spans], entries)
    waiting = [entry for entry in entries if not entry.releases and entry.status == "merged"]
    return [Comparison(repository, None, None, waiting, []), *reversed(released)]


def _filled(comparisons: list[Comparison], entries: Iterable[Entry]) -> list[Comparison]:
    # Entries share few distinct sets of releases, so each set is worked out once.
    lists: dict[object, list[list[Entry]]] = {}
    for entry in entries:
        held = entry.releases, entry.branches, entry.prereleases, entry.asked_in, entry.originals_in
        alike = held, entry.is_bump
        if alike not in lists:
            lists[alike] = list(_lists_of(entry, comparisons))
        for members in lists[alike]:
            members.append(entry)
    return comparisons


def _lists_of(entry: Entry, comparisons: Sequence[Comparison]) -> Iterable[list[Entry]]:
    known = marks(entry)
    for span in comparisons:
        before, after = known.get(span.old, "0"), known.get(span.target, "0")
        if (before, after) == _GAINED:
            yield span.gained
        elif (before, after) == _LOST and not entry.is_bump:  # every release has a number of its own
            yield span.lost
