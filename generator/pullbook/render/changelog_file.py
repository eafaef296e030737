"""Entries as one Markdown document, ready to paste as a CHANGELOG.md."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pullbook.model import KINDS, Catalog, Entry, Repository
from pullbook.render.escape import escape
from pullbook.render.pages import MarkdownWriter
from pullbook.views import wording
from pullbook.views.parts import with_code


def changelog(entries: Sequence[Entry], catalog: Catalog) -> Iterator[str]:
    """Yield the lines of a changelog: by repository, then by first release, then by kind."""
    by_repository = defaultdict(list)
    for entry in entries:
        by_repository[entry.key.repository if entry.key.repo else (entry.project.name, "")].append(entry)
    if not entries:
        yield "# Changelog\n\nNo entries."
    for _, members in sorted(by_repository.items()):
        name = members[0].facts.repo or members[0].project.name
        yield f"# Changelog: {escape(name)}\n"
        yield from _releases(members, catalog.repository_of(members[0]))


def upgrade_notes(
    title: str, gained: Sequence[Entry], lost: Sequence[Entry], caveat: str | None
) -> Iterator[str]:
    """Yield the lines that say what a move between releases gains and loses."""
    yield f"# {escape(title)}\n"
    if caveat:
        yield f"{caveat}\n"
    elif not any(entry.verdict.kind == "breaking" for entry in gained):
        yield "Breaking changes: none detected.\n"
    yield from _by_kind(gained, "##")
    yield from _section("## What you would lose", lost)


def _releases(entries: Sequence[Entry], repository: Repository | None) -> Iterator[str]:
    groups = defaultdict(list)
    for entry in entries:
        landed = "Unreleased" if entry.releases == () else "Landed"
        fallback = landed if entry.status == "merged" else wording.APART_HEADINGS[entry.status]
        groups[entry.first_release or fallback].append(entry)
    headings = {"Unreleased": "Unreleased", "Landed": "Landed"}
    if repository:
        yield f"History as of {repository.as_of[:10]}.\n"
        headings |= {r.tag: f"{escape(r.tag)} ({r.date[:10]})" for r in reversed(repository.releases)}
    apart = wording.APART_HEADINGS.values()
    # A note can move an entry, with its releases, to a repository that has no history.
    headings |= {name: escape(name) for name in groups if name not in headings and name not in apart}
    for name, heading in headings.items():
        if name in groups:
            yield f"## {heading}\n"
            yield from _by_kind(groups[name], "###")
    for heading in apart:
        yield from _section(f"## {heading}", groups[heading])


def _by_kind(entries: Sequence[Entry], level: str) -> Iterator[str]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.verdict.kind].append(entry)
    for kind in KINDS:
        yield from _section(f"{level} {wording.KIND_HEADINGS[kind]}", groups[kind])


def _section(heading: str, entries: Sequence[Entry]) -> Iterator[str]:
    if entries:
        yield f"{heading}\n"
        yield from map(_item, entries)
        yield ""


def _item(entry: Entry) -> str:
    facts = entry.facts
    name = wording.reference(facts, facts.repo)
    author = facts.byline
    asides = [
        f"[{name}]({facts.url})" if facts.url else name,
        author and f"by {escape(author)}",
        entry.verdict.probable and "probably breaking",
        entry.reverted and entry.releases and "reverted later",
    ]
    title = MarkdownWriter().inline(with_code(wording.title(facts)))
    return f"- {title} ({', '.join(str(aside) for aside in asides if aside)})"
