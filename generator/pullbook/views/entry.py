"""One entry's page, and its row in lists."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pullbook.assemble.answer import EntryAnswer, dependencies_of
from pullbook.assemble.timeline import ChangeMention, Part, ReleaseMention, Step, timeline_of, untold_links
from pullbook.github import web_url
from pullbook.model import Entry, Key, Link, Record
from pullbook.releases.compare import InPin, in_pin
from pullbook.views import wording
from pullbook.views.addresses import SEARCH, entry_page, project_file
from pullbook.views.changes import ChangeLine, lines_of
from pullbook.views.interface import outermost
from pullbook.views.outline import Outline, is_routine
from pullbook.views.parts import (
    Code,
    Inline,
    PageLink,
    PageView,
    Row,
    dotted,
    joined,
    linked,
    with_code,
)
from pullbook.views.release_notes import NotesView, quoted_lines
from pullbook.views.your_code import TO_MINE, EntryEffectView, entry_effect

MOST_LISTED = 60  # of links, checks or sources, so that no page grows without bound
MOST_FILES = 200
LONGEST_TITLE = 1000
LONGEST_ROW_TITLE = 256  # GitHub's limit; a commit's subject has none

_IN_PIN = {"yes": "in your version", "partly": "partly in your version", "no": "not in your version"}


class TimelineLine(NamedTuple):
    """One line of a timeline."""

    depth: int
    at: str | None
    sentence: Inline
    evidence: Inline
    probable: bool


class RelatedView(NamedTuple):
    """Another change that an entry names, with a remark on it."""

    name: Inline
    remark: Inline


@dataclass(frozen=True, slots=True, kw_only=True)
class EntryView(PageView):
    """Fields hold the entry, and what its page and row take from the rest of the catalog.

    What follows from those is a property, so that a rebuild works it out only for a page that changed.
    """

    entry: Entry
    landing: Inline  # whether it landed
    answer: Inline  # which release has it
    caveat: str | None
    steps: tuple[TimelineLine, ...]
    dependencies: tuple[RelatedView, ...]
    related: tuple[RelatedView, ...]  # the links that the steps do not tell
    release: PageLink | None
    outcome: Inline | None
    side_branch: str | None
    pinned: InPin | None
    recurring: tuple[str, ...]  # the lines of its description that are a template's
    quoted: tuple[NotesView, ...]  # the lines of the maintainers' notes that cite it
    effect: EntryEffectView | None  # on the user's code

    @property
    def heading(self) -> Inline:
        """The title, as the page shows it."""
        return with_code(wording.clip(self.title, LONGEST_TITLE))

    @property
    def meta(self) -> dict[str, object]:
        """The page's front matter."""
        entry, facts = self.entry, self.entry.facts
        return {
            "title": wording.clip(self.title, LONGEST_TITLE),
            "project": entry.project.name,
            "repo": facts.repo,
            "number": facts.number,
            "state": facts.state,
            "kind": entry.verdict.kind,
            "components": entry.components,
            "author": facts.author,
            "merged_by": facts.merged_by,
            "merged_at": facts.merged_at,
            "first_release": entry.first_release,
            "url": facts.url,
            "hide": ["toc"],
        }

    @property
    def place(self) -> Inline:
        """The line that says where the entry is from."""
        project, facts = self.entry.project, self.entry.facts
        return dotted(
            PageLink(project.name, project_file(project)),
            linked(wording.reference(facts), facts.url),
            wording.fork(facts),
            _credit(facts),
        )

    @property
    def mine(self) -> PageLink | None:
        """The badge of an entry that changes code that the user uses."""
        return TO_MINE if self.effect and self.effect.touches else None

    @property
    def badges(self) -> Inline:
        """Links to the entries of the same state, kind and components. The answer links to its release."""
        components = (PageLink(c, SEARCH, (("component", c),), "component") for c in self.entry.components)
        pinned = None
        if self.pinned:
            pinned = PageLink(
                _IN_PIN[self.pinned].capitalize(), SEARCH, (("pinned", self.pinned),), "release"
            )
        waiting = None if self.entry.releases else self.release
        return joined(" ", _state(self.entry), _kind(self.entry), waiting, pinned, self.mine, *components)

    @property
    def details(self) -> Iterator[tuple[str, Inline | None]]:
        """The name and value of each fact. An empty one is not shown."""
        entry, facts = self.entry, self.entry.facts
        yield "Repository", None if facts.repo else "Not shown on the saved page"
        yield "Author", _author(facts)
        yield "Merged by", facts.merged_by
        yield "Branch", _branches(facts)
        yield "Commits", str(facts.commits or "")
        if entry.own_merge:
            yield "Merged as", _commit(facts, entry.own_merge.commit)
        yield "Landed as", joined(" ", _commit(facts, facts.commit), wording.copy_place(entry))
        yield "Labels", _listed([Code(label) for label in facts.labels or ()])
        yield "Reviewers", _listed(facts.reviewers or ())
        yield "Checks", _checks(facts)
        yield "Deployments", _listed([wording.deployments(group) for group in facts.deployments or ()])
        yield "Kind", joined(": ", wording.kind_label(entry), with_code(entry.verdict.reason))
        yield "Sources", _listed([Code(source) for source in entry.sources])

    @property
    def interface(self) -> tuple[list[ChangeLine], list[ChangeLine]]:
        """Sentences on the changes that it made: those to public names, and the others, which are folded."""
        every = self.entry.interface or ()
        changes = outermost(every)
        lines = list(lines_of(changes[:MOST_FILES], every))
        shown = min(sum(change.public for change in changes), MOST_LISTED)
        public = lines[:shown] or [ChangeLine("It changes only names that nothing shows to be public.")]
        return public, [*lines[shown:], *map(ChangeLine, _left_to_json(len(changes)))]

    @property
    def files(self) -> tuple[Inline, ...]:
        """The paths that it changed."""
        paths = self.entry.facts.files or ()
        shown = (Code(wording.clip(path, LONGEST_ROW_TITLE)) for path in paths[:MOST_FILES])
        return (*shown, *_left_to_json(len(paths)))

    def row(self, summary: str | None) -> Row:
        """Return the entry as one item of a list."""
        entry, facts = self.entry, self.entry.facts
        # Beside the day that it landed, "Merged" goes without saying.
        state = _state(entry) if entry.followed or entry.reverted or not facts.landed_at else None
        name = wording.short_reference(facts)
        details = dotted(
            _kind(entry),
            name if facts.repo else f"{entry.project.name} {name}",
            wording.fork(facts),
            _credit(facts),
            wording.when(facts),
            self.side_branch,
            self.release,
            self.pinned and _IN_PIN[self.pinned],
            self.outcome,
        )
        return Row(
            PageLink(with_code(wording.clip(self.title, LONGEST_ROW_TITLE)), self.path),
            joined(" ", state, self.mine, details),
            with_code(summary) if summary and not is_routine(entry) else None,
        )


def entry_view(entry: Entry, outline: Outline) -> EntryView:
    """Gather all that an entry's page and row show."""
    repository = outline.catalog.repository_of(entry)
    steps = timeline_of(entry, outline.catalog)
    answer = outline.answers.of(entry)
    release = None
    is_waiting = entry.releases == () and not entry.reverted
    if repository and repository.releases and (entry.releases or is_waiting):
        release = outline.release_link(repository, entry.first_release)
    is_aside = repository and entry.branches and repository.branches[0] not in entry.branches
    return EntryView(
        template="entry.md",
        path=entry_page(entry),
        title=wording.title(entry.facts),
        date=entry.facts.date,
        entry=entry,
        landing=_sentence(answer.landing, outline),
        answer=_sentence(answer.release, outline),
        caveat=answer.caveat,
        steps=tuple(_steps(steps, outline)),
        dependencies=_dependencies(entry, answer, outline),
        related=_related(untold_links(entry, steps), entry, outline),
        release=release,
        outcome=_outcome(entry, answer, outline),
        side_branch=f"on {entry.branches[0]}" if is_aside else None,
        pinned=in_pin(entry, outline.catalog),
        recurring=outline.recurring.get(entry.key, ()),
        quoted=tuple(quoted_lines(entry, outline)),
        effect=entry_effect(entry, outline),
    )


def _steps(steps: Sequence[Step], outline: Outline) -> Iterator[TimelineLine]:
    depth = -1
    for step in steps:
        depth = min(step.depth, depth + 1)  # a deeper indent would be read as code
        sentence = _sentence(step.parts, outline)
        yield TimelineLine(depth, step.at, sentence, with_code(step.evidence or ""), step.probable)


def _sentence(parts: Iterable[Part], outline: Outline) -> Inline:
    """Neighbouring words become one part, which is quicker to escape."""
    merged: list[Inline] = []
    for part in parts:
        if isinstance(part, ChangeMention):
            merged.append(_mention(part.label, part.key, part.url, outline))
        elif isinstance(part, ReleaseMention):
            merged.append(outline.named_release(part.repository, part.name))
        elif merged and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part)
    return joined("", *merged)


def _mention(label: str, key: Key, url: str | None, outline: Outline) -> Inline:
    """Link to our own entry where there is one."""
    return PageLink(label, page) if (page := outline.page_of(key)) else linked(label, url)


def _dependencies(entry: Entry, answer: EntryAnswer, outline: Outline) -> tuple[RelatedView, ...]:
    links, items = dependencies_of(entry, answer.successor, outline.catalog), []
    for link in links[:MOST_LISTED]:
        name = joined(" ", None if link.certain else "Probably", _titled(link, entry, outline))
        state = None
        if other := outline.catalog.entries.get(link.key):
            said = outline.answers.of(other)
            state = _sentence((*said.landing, " ", *said.release), outline)
        items.append(RelatedView(name, joined(" ", state, with_code(link.evidence))))
    return (*items, *_more(links))


def _related(links: Sequence[Link], entry: Entry, outline: Outline) -> tuple[RelatedView, ...]:
    items = (
        RelatedView(
            joined(" ", wording.link_label(link), _titled(link, entry, outline)), with_code(link.evidence)
        )
        for link in links[:MOST_LISTED]
    )
    return (*items, *_more(links))


def _titled(link: Link, entry: Entry, outline: Outline) -> Inline:
    other = outline.catalog.entries.get(link.key)
    name = _mention(wording.reference(link, entry.facts.repo), link.key, link.url, outline)
    return joined(": ", name, with_code(wording.clip(wording.title(other.facts), 120)) if other else None)


def _more(links: Sequence[Link]) -> Iterator[RelatedView]:
    if len(links) > MOST_LISTED:
        yield RelatedView(f"And {len(links) - MOST_LISTED:,} more.", "The project's JSON lists them.")


def _left_to_json(total: int) -> Iterator[str]:
    if total > MOST_FILES:
        yield f"And {total - MOST_FILES:,} more, which the project's JSON lists."


def _outcome(entry: Entry, answer: EntryAnswer, outline: Outline) -> Inline | None:
    """Say in a row where the work can be had, for an entry that did not land, stay or ship."""
    if answer.elsewhere:
        return _sentence(answer.elsewhere, outline)
    for link in entry.links if entry.status in ("closed", "reverted") else ():
        if link.type in ("relanded_by", "superseded_by"):
            successor = _mention(wording.reference(link, entry.facts.repo), link.key, None, outline)
            return joined(" ", wording.link_label(link).lower(), successor)
    return f"first in {entry.prereleases[0]}" if entry.prereleases and not entry.releases else None


def _state(entry: Entry) -> PageLink:
    return PageLink(wording.status_label(entry), SEARCH, (("state", entry.status),), "state")


def _kind(entry: Entry) -> PageLink:
    return PageLink(wording.kind_label(entry), SEARCH, (("kind", entry.verdict.kind),), "kind")


def _author(facts: Record) -> PageLink | None:
    return PageLink(name, SEARCH, (("author", name),)) if (name := facts.byline) else None


def _credit(facts: Record) -> Inline | None:
    """The merger is named as the merger, and only when the author is unknown."""
    if author := _author(facts):
        return joined(" ", "by", author)
    return facts.merged_by and f"merged by {facts.merged_by}"


def _branches(facts: Record) -> Inline:
    is_elsewhere = facts.head_repo and facts.head_repo.lower() != (facts.repo or "").lower()
    head = f"{facts.head_repo}:{facts.head}" if is_elsewhere else facts.head
    source = joined(" ", "from", Code(head)) if facts.head and head else None
    return joined(" ", source, joined(" ", "into", Code(facts.base)) if facts.base else None)


def _commit(facts: Record, commit: str | None) -> Inline | None:
    return linked(Code(commit[:7]), web_url(facts.host, facts.repo, None, commit)) if commit else None


def _checks(facts: Record) -> Inline:
    results = _listed([f"{check.name} {check.result}" for check in facts.checks or ()])
    commit = _commit(facts, facts.checks_commit)
    return dotted(
        facts.checks_summary, results, commit and joined(" ", "shown for the branch's commit", commit)
    )


def _listed(items: Sequence[Inline]) -> Inline:
    more = f"and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else None
    return joined(", ", *items[:MOST_LISTED], more)
