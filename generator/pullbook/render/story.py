"""What `pullbook show` prints."""

from collections.abc import Iterator

from pullbook.assemble.answer import Answers, dependencies_of
from pullbook.assemble.timeline import timeline_of, untold_links
from pullbook.model import Catalog, Entry, Link
from pullbook.release_notes.lines import lines_of_notes
from pullbook.render.layouts import ReportLayout
from pullbook.render.terminal import Fact, fact_rows
from pullbook.views import wording
from pullbook.views.changes import lines_of
from pullbook.views.interface import outermost
from pullbook.views.parts import Inline, joined, linked
from pullbook.views.quoted_notes import said_in

FILES_NAMED = 5
_APPLIES: dict[bool | None, str] = {
    True: "Its commit applies cleanly.",
    False: "Its commit does not apply cleanly, though a cherry-pick may still merge it.",
}


def story_lines(
    entry: Entry, catalog: Catalog, layout: ReportLayout, applies_to_pin: bool | None
) -> Iterator[str]:
    """Yield an entry's story."""
    answers, steps = Answers(catalog), timeline_of(entry, catalog)
    answer = answers.of(entry)

    def item(opening: str | None, link: Link, state: str | None = None) -> str:
        target = joined(" ", opening, linked(wording.reference(link, entry.facts.repo), link.url))
        return layout.item(joined(" ", joined(": ", target, state), f"({link.evidence})"))

    def needed(link: Link) -> str:
        other = catalog.entries.get(link.key)
        return item(None if link.certain else "Probably", link, answers.of(other).text if other else None)

    every = entry.interface or ()
    changes = lines_of(outermost([change for change in every if change.public]), every)
    related = [item(wording.link_label(link), link) for link in untold_links(entry, steps)]
    yield from layout.opening(entry.facts, answer)
    yield ""
    yield from layout.facts([("On your pin", _APPLIES.get(applies_to_pin)), *_details(entry)])
    yield from layout.section("Note", layout.note(entry.note or ""))
    yield from layout.section("In the release notes", [*map(layout.item, _noted(entry))])
    yield from layout.section("Timeline", [*map(layout.step, steps)])
    yield from layout.section("Depends on", [*map(needed, dependencies_of(entry, answer.successor, catalog))])
    yield from layout.section("Changes to the public interface", [*map(layout.change, changes)])
    yield from layout.section("Related", related)


def _noted(entry: Entry) -> Iterator[Inline]:
    for release, heading, text in entry.noted:
        lines = [*lines_of_notes(heading or ""), *lines_of_notes(text)]
        yield joined(": ", release, *(said_in(line, entry.key.repository) for line in lines))


def _details(entry: Entry) -> list[Fact]:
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
