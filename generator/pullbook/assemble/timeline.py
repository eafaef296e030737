"""What became of an entry, as the timeline that its page and `pullbook show` both print."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pullbook.github import web_url
from pullbook.model import Catalog, Entry, Event, Key, Link, LinkType, Repository
from pullbook.releases.caveats import part_of
from pullbook.releases.order import first_in_each_line, release_tags, spans_of
from pullbook.text.english import day, series


@dataclass(frozen=True, slots=True)
class ChangeMention:
    """Another pull request, issue or commit, which may or may not be an entry."""

    key: Key
    label: str
    url: str | None

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True, slots=True)
class ReleaseMention:
    """A release that a sentence names."""

    name: str
    repository: Repository

    def __str__(self) -> str:
        return self.name


Part = str | ChangeMention | ReleaseMention


@dataclass(frozen=True, slots=True)
class Step:
    """One line of a timeline."""

    at: str | None
    parts: tuple[Part, ...]  # one sentence, which itself says "probably" where that applies
    probable: bool = False
    evidence: str | None = None
    depth: int = 0  # 0 for the entry's own steps, and more for what became of a linked one

    @property
    def text(self) -> str:
        """The sentence as plain text."""
        return "".join(map(str, self.parts))


# How each link reads: once its actor has merged, and while that one is open or if it was closed.
# A dependency is no event, so it has no phrase, and is listed apart.
_PHRASES: Mapping[LinkType, tuple[str, str]] = {
    "reverts": ("reverts ", "would revert "),
    "reverted_by": ("was reverted by ", "would be reverted by "),
    "relands": ("re-lands ", "would re-land "),
    "relanded_by": ("landed again as ", "would land again as "),
    "backports": ("backports ", "would backport "),
    "backported_by": ("was backported as ", "would be backported by "),
    "ports": ("ports ", "would port "),
    "ported_by": ("was ported as ", "would be ported by "),
    "supersedes": ("supersedes ", "supersedes "),
    "superseded_by": ("was superseded by ", "was superseded by "),
    "closes": ("closes ", "would close "),
}
_DONE_TO_IT = ("reverted_by", "relanded_by", "backported_by", "ported_by")
# Those that lead on to where the work can be had.
_FOLLOWED = ("superseded_by", "relanded_by", "ports", "ported_by", "backports")
_DEEPEST = 2
_MOST_OF_A_KIND = 8
_MOST_EVENTS = 20


def timeline_of(entry: Entry, catalog: Catalog) -> tuple[Step, ...]:
    """Return the entry's steps in order, with what became of the entries that it leads to."""
    return tuple(_Timeline(entry, catalog, entry.key, 0, {entry.key}).steps())


def untold_links(entry: Entry, steps: Sequence[Step]) -> list[Link]:
    """Return the entry's links that its timeline does not tell, apart from its dependencies."""
    told = {
        part.key for step in steps if not step.depth for part in step.parts if isinstance(part, ChangeMention)
    }
    return [link for link in entry.links if link.key not in told and link.type != "depends_on"]


def mention(host: str, repo: str | None, number: int | None, commit: str | None, home: Key) -> ChangeMention:
    """Name a pull request or a commit, with its repository unless that is `home`'s."""
    key = Key.of(host, repo, number, commit)
    elsewhere = repo if repo and key.repository != home.repository else ""
    short_id = f"{elsewhere and f'{elsewhere}@'}{(commit or '')[:7]}"
    label = f"{elsewhere}#{number}" if number else short_id
    return ChangeMention(key, label, web_url(host, repo, number, commit))


class _Timeline:
    """Tells of one entry. Below the top, each sentence starts with that entry's name."""

    def __init__(self, entry: Entry, catalog: Catalog, root: Key, depth: int, told: set[Key]) -> None:
        self._entry = entry
        self._facts = entry.facts
        self._catalog = catalog
        self._repository = catalog.repository_of(entry)
        self._root = root
        self._depth = depth
        self._told = told

    def steps(self) -> Iterator[Step]:
        if self._depth == 0 and self._facts.created_at:
            author = self._facts.author
            yield self._step(self._facts.created_at, f"was opened by {author}" if author else "was opened")
        yield from self._state()
        events = [event for event in self._entry.events if not self._is_its_merge(event)][-_MOST_EVENTS:]
        links = {(link.type in _DONE_TO_IT, link.key): link for link in self._entry.links}
        passages = [self._event(event, links.get((True, self._actor(event).key))) for event in events]
        actors = {self._actor(event).key for event in events}
        told_here = (link for link in self._entry.links if link.type in _PHRASES)
        untold = [link for link in told_here if not (link.type in _DONE_TO_IT and link.key in actors)]
        passages += [*self._links(untold), *([step] for step in (*self._releases(), *self._shares()))]
        # What has no date follows what has, and what became of a linked entry stays under its link.
        for passage in sorted(filter(None, passages), key=lambda steps: steps[0].at or "9999"):
            yield from passage

    def outcome(self) -> Iterator[Step]:
        """Where it stands, in a sentence."""
        if self._entry.reverted:
            yield self._step(None, "was reverted")
        elif self._entry.releases is not None and self._repository:
            yield next(self._releases())
        else:
            yield from self._state()

    def _state(self) -> Iterator[Step]:
        facts = self._facts
        if merge := self._entry.own_merge:
            yield self._step(facts.landed_at, f"was merged into {facts.base}", *self._as_commit(merge.commit))
        elif facts.state == "merged":
            details = (*self._landing_place(), *self._as_commit(facts.commit))
            yield self._step(facts.landed_at, "landed", *details, evidence=facts.state_reason)
        elif facts.state == "closed":
            yield self._step(facts.closed_at, "was closed without merging", evidence=facts.state_reason)
        elif facts.state:
            state = "open" if facts.state == "open" else "a draft"
            yield self._step(
                facts.updated_at, f"was still {state} when last seen", evidence=facts.state_reason
            )

    def _is_its_merge(self, event: Event) -> bool:
        """Whether `_state` tells of it."""
        if merge := self._entry.own_merge:
            return merge.commit is not None and event.commit.startswith(merge.commit)
        return event.what == "landed"

    def _as_commit(self, commit: str | None) -> tuple[Part, ...]:
        return (" as commit ", self._mention(None, commit)) if self._facts.number and commit else ()

    def _landing_place(self) -> tuple[Part, ...]:
        """A branch that only came to have it through a later merge is not where it landed."""
        base, where = self._facts.base, self._entry.landed_on
        if where and (self._is_tag(where) or self._facts.is_stacked):
            return self._place(where)
        return (f" on {base}",) if base else ()

    def _event(self, event: Event, link: Link | None) -> list[Step]:
        if event.what == "landed":
            return [self._step(event.at, "landed", *self._place(event.where), *self._as_commit(event.commit))]
        if event.what == "included":
            through = (" through " if event.by else " through commit ", self._actor(event))
            said = "The files after that change have its lines, or nearly all. Those before it do not."
            return [self._step(event.at, "was included", *self._place(event.where), *through, evidence=said)]
        if event.what == "dropped":
            said = "The change is among that merge's ancestors, but its lines are not in the merge's files."
            merge = (*self._place(event.where), " by the merge ", self._actor(event))
            return [self._step(event.at, "was left out", *merge, evidence=said)]
        if event.what == "tied":
            return [self._step(event.at, "came and went with ", self._actor(event), " from then on")]
        verb = "was cherry-picked" if event.what == "picked" else f"was {event.what}"
        actor = (" by " if event.by else " by commit ", self._actor(event))
        step = self._step(event.at, verb, *self._place(event.where), *actor, link=link)
        # When one pull request acts twice, the link's evidence is about the first time.
        return [replace(step, evidence=None) if link and link.commit not in (None, event.commit) else step]

    def _releases(self) -> Iterator[Step]:
        if self._entry.releases is None or not (repository := self._repository):
            return
        firsts = first_in_each_line(repository, self._entry.releases)
        if not firsts:
            if not (self._entry.reverted and self._depth):
                yield self._unreleased(repository)
            return
        first, *others = firsts
        yield self._step(first.date, "was first released in ", ReleaseMention(first.tag, repository))
        if len(others) > _MOST_OF_A_KIND and not self._depth:
            spans = spans_of(self._entry.releases, repository)
            yield self._step(None, f"reached {len(others):,} other release lines, and is in {spans}")
        elif others and not self._depth:
            yield self._step(None, f"reached other release lines in {', '.join(r.tag for r in others)}")

    def _unreleased(self, repository: Repository) -> Step:
        entry = self._entry
        if shipped := first_in_each_line(repository, entry.originals_in):
            where = ReleaseMention(shipped[0].tag, repository)
            return self._step(
                shipped[0].date, "is in no release itself, but the same work shipped in ", where
            )
        if entry.prereleases:
            return self._step(None, f"is in no final release; first in {entry.prereleases[0]}")
        if entry.branches and repository.branches[0] not in entry.branches:
            as_of = day(repository.as_of)
            return self._step(None, f"is on {entry.branches[0]}, and in no release itself, as of {as_of}")
        yet = "" if entry.reverted else " yet"
        return self._step(None, f"is in no release{yet}, as of {day(repository.as_of)}")

    def _shares(self) -> Iterator[Step]:
        if self._depth or not self._entry.shares or not (repository := self._repository):
            return
        # What a pre-release or a tag of another family has of it answers no question of the reader's.
        aside = {r.tag for r in repository.releases if r.family != repository.usual_family}
        aside |= {r.tag for r in repository.prereleases}
        for share in self._entry.shares[:_MOST_OF_A_KIND]:
            if not (places := [name for name in share.where if name not in aside]):
                continue
            if len(places) > _MOST_OF_A_KIND:
                places[_MOST_OF_A_KIND - 1 :] = [f"{len(places) - _MOST_OF_A_KIND + 1} more"]
            who = f"{series(places)} {'have' if len(places) > 1 else 'has'}"
            yield Step(None, (f"{who} {part_of(share)}.",))

    def _links(self, links: Sequence[Link]) -> Iterator[list[Step]]:
        if self._depth:
            wanted = (*_FOLLOWED, "reverted_by")
            links = [link for link in links if link.type in wanted and link.key not in self._told]
        for kind, group in groupby(links, key=lambda link: link.type):
            alike = list(group)
            for link in alike[:_MOST_OF_A_KIND]:
                yield [self._link(link), *self._follow(link)]
            if len(alike) > _MOST_OF_A_KIND:
                yield [self._step(None, f"{_PHRASES[kind][0]}{len(alike) - _MOST_OF_A_KIND} more")]

    def _link(self, link: Link) -> Step:
        other = self._catalog.entries.get(link.key)
        target = self._mention(link.number, link.commit, link)
        name = (target,) if link.number else ("commit ", target)
        if (
            link.type in ("ports", "ported_by")
            and other
            and other.facts.state == "merged"
            and other.facts.base
        ):
            words = f"The same work {'' if link.certain else 'probably '}reached {other.facts.base} as "
            return Step(
                other.facts.landed_at, (words, *name, "."), not link.certain, link.evidence, self._depth
            )
        actor = other if link.type in _DONE_TO_IT else self._entry
        is_pending = actor is not None and actor.facts.state not in ("merged", None)
        at = other.facts.state_date if other and link.type in _DONE_TO_IT else None
        return self._step(at, _PHRASES[link.type][is_pending], *name, link=link)

    def _follow(self, link: Link) -> Iterator[Step]:
        other = self._catalog.entries.get(link.key)
        if other is None or other.key in self._told:
            return
        if link.type in _FOLLOWED or (link.type in _DONE_TO_IT and other.facts.state != "merged"):
            self._told.add(other.key)
            timeline = _Timeline(other, self._catalog, self._root, self._depth + 1, self._told)
            takes_over = link.type == "superseded_by" or (link.type == "relanded_by" and other.reverted)
            yield from timeline.steps() if takes_over and self._depth < _DEEPEST else timeline.outcome()

    def _step(
        self, at: str | None, verb: str, *rest: Part, link: Link | None = None, evidence: str | None = None
    ) -> Step:
        """`verb` is worded to follow a name, as in "#7 was reverted". The entry's own steps drop both."""
        probable = link is not None and not link.certain
        auxiliary = next((word for word in ("was ", "is ") if verb.startswith(word)), "")
        words = ("probably " if probable else "") + verb.removeprefix(auxiliary)
        opening: tuple[Part, ...] = (words[0].upper() + words[1:],)
        if self._depth:
            opening = (self._mention(self._facts.number, self._facts.commit), f" {auxiliary}{words}")
        return Step(at, (*opening, *rest, "."), probable, link.evidence if link else evidence, self._depth)

    def _place(self, where: str) -> tuple[Part, ...]:
        if self._repository and self._is_tag(where):
            has_page = where in release_tags(self._repository)
            return " on the branch of ", ReleaseMention(where, self._repository) if has_page else where
        return (f" on {where}",)

    def _is_tag(self, where: str) -> bool:
        return self._repository is not None and where not in self._repository.branches

    def _actor(self, event: Event) -> ChangeMention:
        return self._mention(event.by, event.commit)

    def _mention(self, number: int | None, commit: str | None, link: Link | None = None) -> ChangeMention:
        if link:
            return replace(mention(link.host, link.repo, number, commit, self._root), url=link.url)
        return mention(self._facts.host, self._facts.repo, number, commit, self._root)
