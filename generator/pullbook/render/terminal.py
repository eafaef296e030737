"""Records, entries and upgrades as plain text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from textwrap import wrap

from pullbook.model import Catalog, Entry, Record
from pullbook.model.interface import FoundName
from pullbook.releases.order import spans_of
from pullbook.views import wording
from pullbook.views.advice import Hint, all_hints, hints
from pullbook.views.changes import sentence
from pullbook.views.interface import on_github
from pullbook.views.parts import as_text
from pullbook.views.quoted_notes import QuotedLine
from pullbook.views.upgrade import EntryItem, UpgradeSection

Fact = tuple[str, str | None]  # a name and its value, if it has one

_WRAP = partial(wrap, width=110, break_long_words=False, break_on_hyphens=False)
_UNREAD = "since the source that would define it could not be read"


def record_lines(facts: Record) -> Iterator[str]:
    """Yield the lines that `read` prints for a record."""
    yield wording.headline(facts)
    day = (facts.date_label or "date").capitalize(), facts.date
    size = "Description", facts.body and wording.count(len(facts.body), "character")
    yield from fact_lines([("State", facts.state or "unknown"), day, *fact_rows(facts), size])


def _log_day(facts: Record) -> str:
    day = (facts.date or "undated")[:10]
    return day if facts.state_date == facts.date else f"{facts.date_label} {day}"


def log_lines(entries: Sequence[Entry]) -> Iterator[str]:
    """Yield a line for each entry, in columns."""
    rows = [
        (
            _log_day(entry.facts),
            entry.status,
            entry.verdict.kind + ("?" if entry.verdict.probable or entry.verdict.is_guess else ""),
            entry.first_release or (f"({entry.prereleases[0]})" if entry.prereleases else ""),
            wording.reference(entry.facts),
            wording.title(entry.facts),
        )
        for entry in entries
    ]
    return columns(rows)


def upgrade_lines(sections: Iterable[UpgradeSection]) -> Iterator[str]:
    """Yield the lines that say what an upgrade breaks, gains and loses."""
    for heading, level, lead, items, not_listed, _ in sections:
        yield from filter(None, (heading, f"  {lead}" if lead and level > 1 else lead))
        for item in items:
            if isinstance(item, EntryItem):
                entry, asides = item.entry, (item.entry.verdict.probable and "probably breaking", item.remark)
                title = " ".join([wording.title(entry.facts), *(f"({aside})" for aside in asides if aside)])
                yield f"  {wording.reference(entry.facts, entry.facts.repo):8} {title}"
            elif isinstance(item, QuotedLine):
                yield from _quoted_lines(item)
            else:
                yield f"  {as_text(item.heading)}"
                yield from (f"      {as_text(line.said)}" for line in (*item.lines, *item.folded))
                yield from advice_lines(item.advice, 4)
        yield f"  And {not_listed:,} more.\n" if not_listed else ""


def _quoted_lines(line: QuotedLine) -> Iterator[str]:
    """All are indented, so that none can pass for one of Pullbook's own headings."""
    text, margin = as_text(line.said), "    " + "  " * line.depth
    if line.kind in ("release", "heading"):
        yield from ("", f"  {text}") if line.kind == "release" else (margin + text,)
    elif line.kind == "code":
        yield from (f"{margin}    {each}".rstrip() for each in text.split("\n"))
    else:
        first = f"{margin[:-2]}  - " if line.kind == "item" else f"{margin}  "
        yield from _WRAP(text, initial_indent=first, subsequent_indent=" " * len(first))


def advice_lines(advice: Iterable[Hint], depth: int) -> Iterator[str]:
    """Yield each piece of advice, with its code under it."""
    for said, diff in advice:
        yield " " * depth + as_text(said)
        yield from (" " * (depth + 2) + line for line in diff)


def found_lines(found: Sequence[FoundName], catalog: Catalog) -> Iterator[str]:
    """Yield the lines that say where each name is to be had."""
    for name in found:
        repository = next(r for r in catalog.repositories if r.repo == name.repo)
        name_entry, history = on_github(catalog, repository), name.history
        unknown = spans_of(history.unknown_in, repository)
        on_branch = {True: "yes", False: "no", None: f"unknown, {_UNREAD}"}[name.on_branch]
        since = history.changed_in or repository.branches[0]
        yield f"{history.qualified} in {name.repo}"
        yield from fact_lines(
            [
                ("Releases", spans_of(history.releases, repository) or ("none known" if unknown else "none")),
                ("Unknown in", unknown and f"{unknown}, {_UNREAD}"),
                (f"On {repository.branches[0]}"[:13], on_branch),
                *(("Added by", as_text(name_entry(entry))) for entry in name.added_by),
                *(("Changed by", as_text(name_entry(entry))) for entry in name.changed_by),
                ("Change", f"In {since}: {as_text(sentence(history.change))}" if history.change else None),
                *(("Removed by", as_text(name_entry(entry))) for entry in name.removed_by),
            ]
        )
        # A change's own sentence has the new name.
        yield from advice_lines((hints if history.change else all_hints)(history.advice), 2)
        yield ""


def fact_rows(facts: Record, landed_as: Sequence[Fact] = ()) -> list[Fact]:
    """Return the name and value of each of a record's facts. `landed_as` stands in for its commit."""
    checks = [facts.checks_summary, *(f"{check.name} {check.result}" for check in facts.checks or ())]
    return [
        ("Fork of", facts.fork_of),
        ("Author", facts.byline),
        ("Merged by", facts.merged_by),
        ("From", facts.head and ":".join(filter(None, (facts.head_repo, facts.head)))),
        ("Into", facts.base),
        ("Commits", str(facts.commits or "")),
        *(landed_as or [("Landed as", facts.commit)]),
        ("Labels", ", ".join(facts.labels or ())),
        ("Reviewers", ", ".join(facts.reviewers or ())),
        ("Checks", ", ".join(filter(None, checks))),
        ("Deployments", "; ".join(map(wording.deployments, facts.deployments or ()))),
        ("URL", facts.url),
    ]


def fact_lines(facts: Iterable[Fact]) -> Iterator[str]:
    """Yield a line for each name that has a value."""
    return (f"  {name:14}{value}" for name, value in facts if value)


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield each row with its cells lined up. A column that is empty all the way down takes no room."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width).rstrip()
