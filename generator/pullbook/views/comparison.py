"""What pages, Markdown and the terminal all say of an upgrade between two releases."""

from collections.abc import Iterator, Sequence

from pullbook.model import KINDS, Entry
from pullbook.releases.caveats import how_it_was_read
from pullbook.releases.compare import Comparison
from pullbook.views import wording

NONE_DETECTED = "Breaking changes: none detected."


def amount(entries: Sequence[Entry]) -> str:
    """Count changes, as in "29 pull requests and 2 direct commits"."""
    pulls = sum(bool(entry.facts.number) for entry in entries)
    changes = wording.count(pulls, "pull request")
    if not (commits := len(entries) - pulls):
        return changes
    direct = wording.count(commits, "direct commit")
    return f"{changes} and {direct}" if pulls else direct


def outcome(span: Comparison) -> str:
    """Say in a sentence how much an upgrade gains and loses."""
    gain, loss = (amount(entries) if entries else "nothing" for entries in (span.gained, span.lost))
    return f"You gain {gain}, and lose {loss}."


def caveats_of(span: Comparison) -> list[str]:
    """Return a sentence for each thing that was not read."""
    left_out = wording.left_out(span.repository, span.old, span.new)
    return [*filter(None, [left_out]), *how_it_was_read(span.repository)]


def remarks(span: Comparison, is_filtered: bool = False) -> Iterator[str]:
    """Yield what a reader must know to trust an upgrade's lists, and that nothing breaks if that is so."""
    if is_filtered:
        yield "This list is filtered."
    elif not wording.left_out(span.repository, span.old, span.new) and breaks_nothing(span):
        yield NONE_DETECTED
    yield from caveats_of(span)


def breaks_nothing(span: Comparison) -> bool:
    """Whether neither the entries nor the code, if that was read, show a break."""
    changes = span.interface.changes if span.interface else ()
    is_break = any((change.public or change.findings) and change.type != "deprecated" for change in changes)
    return not is_break and not any(entry.verdict.kind == "breaking" for entry in span.gained)


def by_kind(entries: Sequence[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    """Yield each kind's heading and entries, in display order, for the kinds that have any."""
    for kind in KINDS:
        if members := [entry for entry in entries if entry.verdict.kind == kind]:
            yield wording.KIND_HEADINGS[kind], members
