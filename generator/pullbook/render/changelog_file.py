"""Entries as one Markdown document, which reads well as plain text and is ready to paste."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from pullbook.model import Catalog, Entry, Repository
from pullbook.releases.caveats import share_in
from pullbook.releases.compare import Comparison
from pullbook.views import wording
from pullbook.views.comparison import by_kind, outcome, remarks
from pullbook.views.interface import (
    ChangeSection,
    InterfaceView,
    UsesView,
    interface_view,
    on_github,
    rest_sentence,
    uses_view,
)
from pullbook.views.parts import Code, Inline, Joined, WebLink, with_code

# Only what would mean something to CommonMark or GitHub in the middle of a line.
_MEANINGFUL = re.compile(
    r"""[\\`*] | \](?=[(\[:]) | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9]) | ~(?=\S.*~) | \$(?=\S.*\$)
      | ^[>+-] | ^\#(?!\w) | ^\[(?=[ xX]\]) | (?<=^\d)[.)](?=\ ) | (?<=^\d\d)[.)](?=\ )""",
    re.VERBOSE,
)
# Python-Markdown honours no backslash before these.
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|&(?=#?\w+;)")


def changelog(entries: Sequence[Entry], catalog: Catalog) -> Iterator[str]:
    """Yield the lines of a changelog: by repository, then by first release, then by kind."""
    by_repository = defaultdict(list)
    for entry in entries:
        by_repository[entry.key.repository if entry.key.repo else (entry.project.name, "")].append(entry)
    if not entries:
        yield "# Changelog\n\nNo entries."
    for _, members in sorted(by_repository.items()):
        name = members[0].facts.repo or members[0].project.name
        yield f"# Changelog: {plain(name)}\n"
        yield from _releases(members, catalog.repository_of(members[0]))


def upgrade_notes(span: Comparison, catalog: Catalog, is_filtered: bool) -> Iterator[str]:
    """Yield the lines that say what a move between releases breaks, gains and loses."""
    yield f"# {plain(span.repository.repo)}: {plain(span.old or 'the start')} to {plain(span.target)}\n"
    yield " ".join([outcome(span), *remarks(span, is_filtered)]) + "\n"
    if span.interface:
        name_entry = on_github(catalog, span.repository)
        if uses := uses_view(span.interface, name_entry):
            yield from _uses(uses)
        yield from _interface(interface_view(span.interface, name_entry))
    for heading, entries in by_kind(span.gained):
        yield from _section(f"## {heading}", entries, lambda entry: share_in(entry, span.old))
    yield from _section("## What you would lose", span.lost, lambda entry: share_in(entry, span.target))


def plain(part: Inline) -> str:
    """Write text and code so that it reads as typed, with as few escapes as that takes."""
    match part:
        case Joined():
            return part.separator.join(map(plain, part.parts))
        case Code():
            fence = "`" * (max(map(len, re.findall("`+", part.text)), default=0) + 1)
            return f"`{part.text}`" if fence == "`" else f"{fence} {part.text} {fence}"
        case str():
            text = _MEANINGFUL.sub(r"\\\g<0>", " ".join(part.split("\n")))
            return _MARKUP.sub(lambda found: "&lt;" if found[0] == "<" else "&amp;", text)
        case WebLink():
            return f"[{plain(part.label)}]({part.url})"
    return plain(part.label)


def _uses(view: UsesView) -> Iterator[str]:
    yield f"## What breaks your code\n\n{view.lead}\n"
    yield from _changes(view.certain)
    if view.possible.total:
        yield "### What may affect your code\n"
        yield from _changes(view.possible)


def _interface(view: InterfaceView) -> Iterator[str]:
    yield f"## What breaks\n\n{view.lead}\n"
    yield from _changes(view.breaks)
    if view.deprecations.total:
        yield "### Newly deprecated\n"
        yield from _changes(view.deprecations)
    yield " ".join(filter(None, (rest_sentence(view), plain(view.limits)))) + "\n"


def _changes(section: ChangeSection) -> Iterator[str]:
    for group in section.groups:
        yield f"- {plain(group.heading)}"
        yield from (f"    - {plain(line)}" for line in (*group.lines, *group.folded))
    if section.not_listed:
        yield f"- And {section.not_listed:,} more."
    if section.groups:
        yield ""


def _releases(entries: Sequence[Entry], repository: Repository | None) -> Iterator[str]:
    groups = defaultdict(list)
    for entry in entries:
        landed = "Unreleased" if entry.releases == () else "Landed"
        fallback = landed if entry.status == "merged" else wording.APART_HEADINGS[entry.status]
        # A release that has the work as another entry's lists that one.
        own = next((tag for tag in entry.releases or () if tag not in entry.originals_in), None)
        if not entry.is_copy or entry.followed:
            groups[own or entry.first_release or fallback].append(entry)
    headings = {"Unreleased": "Unreleased", "Landed": "Landed"}
    if repository:
        yield f"History as of {repository.as_of[:10]}.\n"
        headings |= {r.tag: f"{plain(r.tag)} ({r.date[:10]})" for r in reversed(repository.releases)}
    apart = wording.APART_HEADINGS.values()
    # A note can move an entry, with its releases, to a repository that has no history.
    headings |= {name: plain(name) for name in groups if name not in headings and name not in apart}
    for name, heading in headings.items():
        if name in groups:
            yield f"## {heading}\n"
            for kind, members in by_kind(groups[name]):
                yield from _section(f"### {kind}", members)
    for heading in apart:
        yield from _section(f"## {heading}", groups[heading])


def _section(
    heading: str, entries: Sequence[Entry], remark: Callable[[Entry], str | None] = lambda _: None
) -> Iterator[str]:
    if entries:
        yield f"{heading}\n"
        yield from (_item(entry, remark(entry)) for entry in entries)
        yield ""


def _item(entry: Entry, remark: str | None) -> str:
    facts = entry.facts
    name = wording.reference(facts, facts.repo)
    asides = [
        f"[{name}]({facts.url})" if facts.url else name,
        facts.byline and f"by {plain(facts.byline)}",
        entry.verdict.probable and "probably breaking",
        entry.verdict.is_guess and "kind guessed",
        entry.reverted and entry.releases and "reverted later",
        remark and plain(remark),
    ]
    return (
        f"- {plain(with_code(wording.title(facts)))} ({', '.join(str(aside) for aside in asides if aside)})"
    )
