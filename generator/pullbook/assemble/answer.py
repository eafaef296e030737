"""Did an entry land, and which release has it? Its page and `pullbook show` both open with this answer."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from pullbook.assemble.timeline import ChangeMention, Part, ReleaseMention, mention
from pullbook.model import Catalog, Entry, Event, Key, Link, Release, Repository
from pullbook.releases.caveats import amount, how_it_was_read, uncounted_tags
from pullbook.releases.compare import in_pin, marks
from pullbook.releases.order import by_tag, families_of, first_of, release_tags
from pullbook.text.english import day

Words = tuple[Part, ...]

_SAME_WORK = ("superseded_by", "relanded_by", "ported_by")
# An entry that gathers several others is more than any one of them, so these count only when alone.
_SOURCES = ("ports", "backports")
_MOST_SUCCESSORS = 30


class Successor(NamedTuple):
    """Another entry that carries an entry's work, and the links that lead to it."""

    entry: Entry
    links: tuple[Link, ...]

    @property
    def certain(self) -> bool:
        """What supersedes an entry may be other work, so a longer way through that is an inference."""
        is_replaced = len(self.links) > 1 and any(link.type == "superseded_by" for link in self.links)
        return not is_replaced and all(link.certain for link in self.links)


class EntryAnswer(NamedTuple):
    landing: Words  # whether it landed
    release: Words  # which release has it, and whether the user's version does
    successor: Successor | None
    elsewhere: Words  # the clause of `release` that says where else its work can be had
    caveat: str | None  # what was not read, if `release` says that something lacks it

    @property
    def text(self) -> str:
        """The answer as plain text."""
        return "".join(map(str, (*self.landing, " ", *self.release)))


class Answers:
    """Answers for a catalog's entries."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # The tags from the latest down to the first that lacks an entry, which many entries share.
        self._unbroken: dict[object, list[str]] = {}

    def of(self, entry: Entry) -> EntryAnswer:
        """Say whether an entry landed, and which release has it."""
        repository, successor = self._catalog.repository_of(entry), self._successor(entry)
        elsewhere = self._elsewhere(entry, successor) if successor else self._as_original(entry)
        own, lacks = self._own(entry, repository)
        # "No release has it" would mislead, before a sentence on where its work did land.
        if successor and successor.entry.status == "merged" and not (entry.releases or entry.prereleases):
            own, lacks = (), False
        sentences = [own] if own else []
        if elsewhere:
            sentences.append((str(elsewhere[0]).capitalize(), *elsewhere[1:]))
        if pinned := self._pinned(entry, successor):
            sentences.append(pinned)
        release = tuple(part for sentence in sentences for part in (" ", *sentence, "."))[1:]
        lacks = lacks or in_pin(entry, self._catalog) in ("no", "partly")
        caveat = None
        if repository and lacks:
            tags = None if entry.releases else uncounted_tags(repository)
            caveat = " ".join(filter(None, (*how_it_was_read(repository), tags)))
        if not repository and entry.facts.state not in ("merged", None) and not successor:
            caveat = "Its repository's history was not read."
        return EntryAnswer(
            (*self._landing(entry, repository), "."), release, successor, elsewhere, caveat or None
        )

    def first_without(self, entry: Entry, tag: str) -> str | None:
        """Return the lowest release above `tag` that a revert took an entry out of, if any."""
        repository = self._catalog.repository_of(entry)
        # A release that has both a revert and the entry has undone that revert.
        reverts = [event for event in _events(entry, "reverted") if event.where not in (entry.releases or ())]
        if not repository or not (reverts or entry.reverted):
            return None
        family, having = _family(repository, tag), marks(entry)
        above = takewhile(lambda release: release.tag != tag, reversed(family))
        since = min((event.at for event in reverts), default="")
        return next((r.tag for r in reversed([*above]) if r.tag not in having and r.date >= since), None)

    def _successor(self, entry: Entry) -> Successor | None:
        """Find where the work went of an entry that did not land, did not stay, or is in no release."""
        if not entry.links or (entry.status == "merged" and entry.releases != ()):
            return None
        found, seen = [Successor(entry, ())], {entry.key}
        for step in found:  # nearest first, since the list grows as it is read
            for link in _onward_links(step.entry) if len(found) < _MOST_SUCCESSORS else ():
                other = self._catalog.entries.get(link.key)
                if other and link.key not in seen and not _lost_it_again(other, step.entry):
                    seen.add(link.key)
                    found.append(Successor(other, (*step.links, link)))
        landed = [step for step in found[1:] if step.entry.status == "merged"]
        if shipped := [step for step in landed if _has_shipped(step.entry)]:
            best = max(shipped, key=lambda step: step.certain)
            return best if best.certain or not self._original_release(entry) else None
        if self._original_release(entry):
            return None
        if entry.status == "merged":
            return next((s for s in landed if self._is_aside(entry) and not self._is_aside(s.entry)), None)
        waiting = [s for s in found[1:] if s.entry.status in ("open", "draft") and entry.status != "open"]
        return next(iter(sorted(landed, key=lambda step: self._is_aside(step.entry)) or waiting), None)

    def _landing(self, entry: Entry, repository: Repository | None) -> Words:
        facts = entry.facts
        if facts.state != "merged":
            seen = f", on {day(facts.updated_at)}" if facts.updated_at else ""
            return {
                "closed": ("Closed",),
                "open": (f"Still open when last seen{seen}",),
                "draft": (f"Still a draft when last seen{seen}",),
                None: ("Whether it landed is unknown",),
            }[facts.state]
        where = entry.landed_on if entry.releases is not None else None if facts.is_stacked else facts.base
        if repository and entry.releases is not None and where not in repository.branches:
            where = where and f"the branch of {where}"
        landed = f"Landed on {where}" if where else "Landed"
        if facts.state_reason:
            landed = f"Probably {landed[0].lower()}{landed[1:]}, though GitHub shows it as closed"
        return (landed, *self._reverts(entry))

    def _reverts(self, entry: Entry) -> Words:
        if entry.releases is None:  # no history says so, but another entry may
            for link in entry.links:
                other = self._catalog.entries.get(link.key)
                if link.type == "reverted_by" and other and other.status == "merged":
                    return (f", then {_probably(link.certain)}reverted by ", _name(other, entry))
            return ()
        if entry.reverted and not _events(entry, "reverted") and (drops := _events(entry, "dropped")):
            return (", then left out by the merge ", _actor(drops[-1], entry))
        if entry.reverted:
            reverts = _events(entry, "reverted")
            here = [event for event in reverts if event.where == entry.landed_on] or reverts
            return (", then ", *_done("reverted by ", here[-1], entry)) if here else (", then reverted",)
        restores = [event for event in _events(entry, "restored") if event.where == entry.landed_on]
        return (", was reverted, and ", *_done("landed again as ", restores[-1], entry)) if restores else ()

    def _own(self, entry: Entry, repository: Repository | None) -> tuple[Words, bool]:
        """Which releases have the entry itself, and whether that says that a history lacks it somewhere."""
        if entry.facts.state is None:
            return ("What was saved does not show its state",), False
        if entry.facts.state == "closed":
            # Some projects land a change by hand or by a bot, and then close its pull request.
            return ("GitHub does not show it as merged, and no release is known to have its work",), False
        if entry.facts.state != "merged":
            return ("No release is known to have it",), False
        if not repository:
            unread = "'s history was not read" if entry.facts.repo else " is not known"
            return (f"Whether a release has it is unknown, since its repository{unread}",), False
        if entry.releases is None:
            as_of = day(repository.as_of)
            return (f"Whether a release has it is unknown: no commit up to {as_of} is known to be it",), False
        if first := entry.first_release:
            words, lacks = self._released(entry, first, repository)
            also = _also_where_it_landed(entry, words, repository)
            return (*words, *also, *_sooner_in_another_family(entry, first, repository)), lacks
        return self._unreleased(entry, repository)

    def _unreleased(self, entry: Entry, repository: Repository) -> tuple[Words, bool]:
        tags, as_of = release_tags(repository), day(repository.as_of)
        if not tags and not entry.prereleases:
            return (f"Its repository has no releases, as of {as_of}",), False
        if self._original_release(entry):
            return (), False  # `_as_original` tells of it
        if entry.prereleases:
            return (f"No final release has it, but {entry.prereleases[0]} does",), True
        for share in reversed(entry.shares):
            if tag := next((name for name in share.where if name in tags), None):
                where = ReleaseMention(tag, repository)
                return ("No release has all of it: ", where, f" has {amount(share)}"), True
        # Such work often returns, or is ported, under another title and with nothing to link the two.
        if entry.reverted or self._is_aside(entry):
            return (f"No release is known to have its work, as of {as_of}",), True
        return (f"No release has it yet, as of {as_of}",), True

    def _released(self, entry: Entry, tag: str, repository: Repository) -> tuple[Words, bool]:
        """A patch release can have a change before, or instead of, the releases above it."""
        first: Words = ("First released in ", ReleaseMention(tag, repository))
        family = _family(repository, tag)
        alike = repository.key, tag, entry.releases, entry.originals_in
        if alike not in self._unbroken:
            having = {*(entry.releases or ()), *entry.originals_in}
            self._unbroken[alike] = [*takewhile(having.__contains__, (r.tag for r in reversed(family)))]
        if tag in (top := self._unbroken[alike]):
            return (*first, ", and no release has the revert yet") if entry.reverted else first, False
        if top:
            since = ReleaseMention(top[-1], repository)
            return (*first, ", and in every release from ", since, " on"), False
        if without := self.first_without(entry, tag):
            later = ReleaseMention(without, repository)
            return (*first, "; ", later, " is the first release without it"), True
        newest = ReleaseMention(family[-1].tag, repository)
        if share := next((s for s in entry.shares if newest.name in s.where and s.has), None):
            return (*first, ", but ", newest, f" has only {amount(share)}"), True
        return (*first, ", but not found in the latest, ", newest), True

    def _elsewhere(self, entry: Entry, successor: Successor) -> Words:
        other, name = successor.entry, _name(successor.entry, entry)
        repository = self._catalog.repository_of(other)
        verb: Words = ("is still " + ("open" if other.status == "open" else "a draft"),)
        end = ""
        if repository and other.first_release:
            verb = ("shipped in ", ReleaseMention(other.first_release, repository))
        elif other.status == "merged":
            is_on_branch = repository and other.landed_on in repository.branches
            verb = (f"landed on {other.landed_on}" if is_on_branch else "landed",)
            end = ", in no release yet" if other.releases == () else ", in an unknown release"
        if successor.certain and successor.links[0].type == "superseded_by":
            return ("superseded by ", name, ", which ", *verb, end)
        if other.status != "merged":
            return (f"the same work is {_probably(successor.certain)}in ", name, ", which ", *verb)
        return (f"the same work {_probably(successor.certain)}", *verb, " as ", name, end)

    def _as_original(self, entry: Entry) -> Words:
        repository, tag = self._catalog.repository_of(entry), self._original_release(entry)
        if not repository or not tag:
            return ()
        through = [_actor(event, entry) for event in _events(entry, "included")]
        return (
            "the same work shipped in ",
            ReleaseMention(tag, repository),
            *((" as ", through[0]) if through else ()),
        )

    def _pinned(self, entry: Entry, successor: Successor | None) -> Words:
        own = in_pin(entry, self._catalog)
        theirs = in_pin(successor.entry, self._catalog) if successor else None
        is_theirs = successor and theirs and (not own or (own == "no" and theirs == "yes"))
        subject = successor.entry if successor and is_theirs else entry
        if not (has := theirs if is_theirs else own):
            return ()
        ref = self._catalog.pins[subject.key.repository].ref
        name = _name(subject, entry) if is_theirs else "it"
        if has == "partly":
            share = next(share for share in subject.shares if ref in share.where)
            return (f"Your version, {ref}, does not have all of ", name, f": it has {amount(share)}")
        return (f"Your version, {ref}, {'has' if has == 'yes' else 'does not have'} ", name)

    def _original_release(self, entry: Entry) -> str | None:
        """The first release that its own history shows to have its work, as another entry's."""
        repository = self._catalog.repository_of(entry) if entry.originals_in and not entry.releases else None
        return first_of(repository, entry.originals_in) if repository else None

    def _is_aside(self, entry: Entry) -> bool:
        repository = self._catalog.repository_of(entry)
        return bool(repository and repository.branches[0] not in entry.branches)


def dependencies_of(entry: Entry, successor: Successor | None, catalog: Catalog) -> list[Link]:
    """Return a link to each thing that an entry needs, or that the entries which carry its work need."""
    if not entry.links:
        return []
    carriers = [entry, *(catalog.entries[link.key] for link in (successor.links if successor else ()))]
    own, needed = {carrier.key for carrier in carriers}, dict[Key, Link]()
    for link in (link for carrier in carriers for link in carrier.links):
        if link.type == "depends_on" and (link.key not in own or link in entry.links):
            needed.setdefault(link.key, link)
    return list(needed.values())


def _family(repository: Repository, tag: str) -> tuple[Release, ...]:
    return families_of(repository)[by_tag(repository)[tag].family]


def _sooner_in_another_family(entry: Entry, first: str, repository: Repository) -> Words:
    """The first release is that of one family of tags, which may have started long after the change."""
    tags, oldest = by_tag(repository), entry.releases[0] if entry.releases else first
    if tags[oldest].family == tags[first].family or tags[oldest].date[:10] == tags[first].date[:10]:
        return ()
    return ". ", ReleaseMention(oldest, repository), ", from another family of tags, had it earlier"


def _also_where_it_landed(entry: Entry, said: Words, repository: Repository) -> Words:
    """A backport's own release may be newer than the first to have it, and would then seem to lack it."""
    where = entry.landed_on
    if not where or where in repository.branches or where not in (entry.releases or ()):
        return ()
    named = [by_tag(repository)[part.name] for part in said if isinstance(part, ReleaseMention)]
    if any(release.tag == where or release.family != by_tag(repository)[where].family for release in named):
        return ()
    return ". ", ReleaseMention(where, repository), " has it too"


def _onward_links(entry: Entry) -> Iterator[Link]:
    counts = Counter(link.type for link in entry.links)
    return (k for k in entry.links if k.type in _SAME_WORK or (k.type in _SOURCES and counts[k.type] == 1))


def _lost_it_again(other: Entry, entry: Entry) -> bool:
    """Whether `other` restored an entry among other work, and stands although a revert took that part out."""
    if not entry.reverted or other.reverted:
        return False
    restores = (event for event in _events(entry, "restored") if _actor(event, entry).key == other.key)
    return any(
        revert.where == restore.where and revert.at >= restore.at
        for restore in restores
        for revert in _events(entry, "reverted")
    )


def _has_shipped(entry: Entry) -> bool:
    return entry.status == "merged" and bool(entry.releases)


def _events(entry: Entry, what: str) -> list[Event]:
    return [event for event in entry.events if event.what == what]


def _done(verb: str, event: Event, entry: Entry) -> Words:
    """An event is as certain as the link that it rests on."""
    actor = _actor(event, entry)
    kind = "reverted_by" if event.what == "reverted" else "relanded_by"
    certain = all(link.certain for link in entry.links if (link.type, link.key) == (kind, actor.key))
    return (_probably(certain) + verb + ("" if event.by else "commit "), actor)


def _actor(event: Event, entry: Entry) -> ChangeMention:
    return mention(entry.facts.host, entry.facts.repo, event.by, event.commit, entry.key)


def _name(other: Entry, home: Entry) -> ChangeMention:
    return mention(other.facts.host, other.facts.repo, other.facts.number, other.facts.commit, home.key)


def _probably(certain: bool) -> str:
    return "" if certain else "probably "
