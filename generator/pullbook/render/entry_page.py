"""One pull request's page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pullbook.assemble.timeline import Mention, Step, Tag, timeline_of, untold_links
from pullbook.model import Entry, Link, Record, web_url
from pullbook.render import wording
from pullbook.render.addresses import project_file
from pullbook.render.badges import Badges
from pullbook.render.description import Description, note_block
from pullbook.render.escape import Markdown, code, escape, front_matter, inline, link
from pullbook.render.templating import dotted, fill, joined

MOST_LISTED = 60  # of links, checks or sources, so that no page grows without bound
LONGEST_TITLE = 1000


class StepView(NamedTuple):
    indent: Markdown
    at: str | None
    sentence: Markdown
    evidence: Markdown | None
    probable: bool


class LinkView(NamedTuple):
    relation: str
    target: Markdown
    title: Markdown | None
    evidence: Markdown


class Surroundings(NamedTuple):
    """All that an entry's page and row take from the rest of the catalog.

    `entry_versions` skips this for an entry that stands alone, so a new field may need a condition there.
    """

    steps: list[StepView]
    links: list[LinkView]  # those that the steps do not tell
    more_links: int
    release: Markdown | None
    outcome: Markdown | None
    branch: str | None


def surroundings(entry: Entry, badges: Badges) -> Surroundings:
    steps = timeline_of(entry, badges.outline.catalog)
    untold = untold_links(entry, steps)
    return Surroundings(
        list(_steps(steps, badges)),
        [_link(relation, entry, badges) for relation in untold[:MOST_LISTED]],
        max(len(untold) - MOST_LISTED, 0),
        badges.first_release(entry),
        badges.outcome(entry),
        badges.side_branch(entry),
    )


def entry_markdown(entry: Entry, description: Description, badges: Badges) -> str:
    title = wording.clip(wording.title(entry.facts), LONGEST_TITLE)
    around = surroundings(entry, badges)
    body = fill(
        "entry.md",
        title=inline(title),
        place=_place(entry, badges),
        badges=joined(
            " ", badges.state(entry), badges.kind(entry), around.release, *badges.components(entry)
        ),
        note=note_block(entry.note, entry.facts),
        around=around,
        description=description,
        details=[(name, value) for name, value in _details(entry, badges) if value],
    )
    return f"{_front_matter(entry, title)}\n\n{body}\n"


def _front_matter(entry: Entry, title: str) -> Markdown:
    facts = entry.facts
    return front_matter(
        {
            "title": title,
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
    )


def _place(entry: Entry, badges: Badges) -> Markdown:
    facts = entry.facts
    name = wording.reference(facts)
    return dotted(
        badges.to(entry.project.name, project_file(entry.project)),
        link(name, facts.url) if facts.url else name,
        wording.fork(facts),
        badges.credit(entry),
    )


def _steps(steps: Sequence[Step], badges: Badges) -> Iterator[StepView]:
    depth = -1
    for step in steps:
        depth = min(step.depth, depth + 1)  # a deeper indent would be read as code
        sentence = joined("", *(_part(part, badges) for part in step.parts))
        evidence = inline(step.evidence) if step.evidence else None
        yield StepView(Markdown("    " * depth), step.at, sentence, evidence, step.probable)


def _part(part: str | Mention | Tag, badges: Badges) -> Markdown:
    if isinstance(part, Mention):
        return badges.mention(part.label, part.key, part.url)
    if isinstance(part, Tag):
        return badges.release(part.repository, part.name)
    return escape(part)


def _link(relation: Link, entry: Entry, badges: Badges) -> LinkView:
    other = badges.outline.catalog.entries.get(relation.key)
    return LinkView(
        wording.link_label(relation),
        badges.mention(wording.reference(relation, entry.facts.repo), relation.key, relation.url),
        inline(wording.clip(wording.title(other.facts), 120)) if other else None,
        inline(relation.evidence),
    )


def _details(entry: Entry, badges: Badges) -> Iterator[tuple[str, str | None]]:
    facts = entry.facts
    yield "Repository", None if facts.repo else "Not shown on the saved page"
    yield "Author", badges.author(entry)
    yield "Merged by", facts.merged_by
    yield "Branch", _branches(facts)
    yield "Commits", str(facts.commits or "")
    yield "Landed as", _commit(facts, facts.commit)
    yield "Labels", _listed([code(label) for label in facts.labels or ()])
    yield "Reviewers", _listed(facts.reviewers or ())
    yield "Checks", _checks(facts)
    yield "Deployments", _listed([wording.deployments(group) for group in facts.deployments or ()])
    yield "Kind", joined(": ", wording.kind_label(entry), inline(entry.verdict.reason))
    yield "Sources", _listed([code(source) for source in entry.sources])


def _branches(facts: Record) -> Markdown:
    is_elsewhere = facts.head_repo and facts.head_repo.lower() != (facts.repo or "").lower()
    head = f"{facts.head_repo}:{facts.head}" if is_elsewhere else facts.head
    source = joined(" ", "from", code(head)) if facts.head and head else None
    return joined(" ", source, joined(" ", "into", code(facts.base)) if facts.base else None)


def _commit(facts: Record, commit: str | None) -> Markdown | None:
    if commit and (url := web_url(facts.host, facts.repo, None, commit)):
        return link(code(commit[:7]), url)
    return code(commit[:7]) if commit else None


def _checks(facts: Record) -> Markdown:
    results = _listed([f"{check.name} {check.result}" for check in facts.checks or ()])
    commit = _commit(facts, facts.checks_commit)
    return dotted(
        facts.checks_summary,
        results,
        joined(" ", "shown for the branch's commit", commit) if commit else None,
    )


def _listed(items: Sequence[str]) -> Markdown:
    more = f"and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else None
    return joined(", ", *items[:MOST_LISTED], more)
