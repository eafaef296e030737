"""What `pullbook show` prints, as text and as Markdown."""

from collections.abc import Iterable, Iterator

from pullbook.assemble.answer import Answers, EntryAnswer, dependencies_of
from pullbook.assemble.timeline import ChangeMention, Part, timeline_of, untold_links
from pullbook.model import Catalog, Entry, Link
from pullbook.render.changelog_file import plain
from pullbook.render.terminal import fact_rows, table_lines
from pullbook.views import wording
from pullbook.views.interface import lines_of, outermost
from pullbook.views.parts import Inline, WebLink, as_text, joined, with_code

FILES_NAMED = 5


def story_lines(entry: Entry, catalog: Catalog) -> Iterator[str]:
    """Yield an entry's story as plain text."""
    answers, steps = Answers(catalog), timeline_of(entry, catalog)
    answer = answers.of(entry)
    yield f"{wording.reference(entry.facts)} {wording.title(entry.facts)}"
    yield from filter(None, (answer.text, answer.caveat and f"({answer.caveat})"))
    yield ""
    yield from table_lines(_details(entry))
    if entry.note:
        yield "\nNote"
        yield from (f"  {line}" for line in entry.note.splitlines())
    if steps:
        yield "\nTimeline"
    for step in steps:
        indent = "  " * step.depth
        yield f"  {wording.day(step.at) if step.at else '':>11}  {indent}{step.text}"
        if step.evidence:
            yield f"  {'':11}  {indent}({step.evidence})"
    for heading, items in _lists(entry, answer, untold_links(entry, steps), answers, catalog):
        yield from [f"\n{heading}", *(f"  {as_text(item)}" for item in items)] if items else ()


def story_markdown(entry: Entry, catalog: Catalog) -> Iterator[str]:
    """Yield the same as a Markdown document, whose links lead to the repository's host."""
    answers, steps, facts = Answers(catalog), timeline_of(entry, catalog), entry.facts
    answer, name = answers.of(entry), wording.reference(facts)
    link = WebLink(name, facts.url) if facts.url else name
    yield f"# {plain(link)} {plain(with_code(wording.title(facts)))}"
    yield f"\n**{plain(_linked(answer.landing))}** {plain(_linked(answer.release))}"
    if answer.caveat:
        yield f"\n{plain(answer.caveat)}"
    yield ""
    yield from (f"- {label}: {plain(value)}" for label, value in _details(entry) if value)
    if entry.note:
        yield f"\n## Note\n\n{entry.note.strip()}"
    if steps:
        yield "\n## Timeline\n"
    for step in steps:
        sentence = joined(": ", step.at and wording.day(step.at), _linked(step.parts))
        yield f"{'    ' * step.depth}- {plain(joined(' ', sentence, step.evidence and f'({step.evidence})'))}"
    for heading, items in _lists(entry, answer, untold_links(entry, steps), answers, catalog):
        yield from [f"\n## {heading}\n", *(f"- {plain(item)}" for item in items)] if items else ()


def _details(entry: Entry) -> list[tuple[str, str | None]]:
    facts, paths = entry.facts, entry.facts.files or ()
    more = f" and {len(paths) - FILES_NAMED:,} more" if len(paths) > FILES_NAMED else ""
    commits = [
        ("Merged as", entry.own_merge.commit if entry.own_merge else None),
        ("Landed as", " ".join(filter(None, (facts.commit, wording.copy_place(entry))))),
    ]
    return [
        ("State", wording.status_label(entry)),
        ("Project", entry.project.name),
        ("Kind", f"{wording.kind_label(entry)}: {entry.verdict.reason}"),
        ("First release", entry.first_release),
        *fact_rows(facts, commits),
        ("Components", ", ".join(entry.components)),
        ("Files", ", ".join(paths[:FILES_NAMED]) + more),
        ("Sources", ", ".join(entry.sources)),
    ]


def _lists(
    entry: Entry, answer: EntryAnswer, related: Iterable[Link], answers: Answers, catalog: Catalog
) -> Iterator[tuple[str, list[Inline]]]:
    """The heading and items of each list that follows the timeline."""

    def item(opening: str | None, link: Link, state: str | None = None) -> Inline:
        name = wording.reference(link, entry.facts.repo)
        target = joined(" ", opening, WebLink(name, link.url) if link.url else name)
        return joined(" ", joined(": ", target, state), f"({link.evidence})")

    needs = []
    for link in dependencies_of(entry, answer.successor, catalog):
        other = catalog.entries.get(link.key)
        needs.append(
            item(None if link.certain else "Probably", link, answers.of(other).text if other else None)
        )
    yield "Depends on", needs
    every = entry.interface or ()
    yield "Changes to the public interface", list(lines_of(outermost([c for c in every if c.public]), every))
    yield "Related", [item(wording.link_label(link), link) for link in related]


def _linked(parts: Iterable[Part]) -> Inline:
    pieces = (WebLink(p.label, p.url) if isinstance(p, ChangeMention) and p.url else str(p) for p in parts)
    return joined("", *pieces)
