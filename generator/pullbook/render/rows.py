"""An entry as one item of a list."""

from pullbook.model import Entry
from pullbook.render import wording
from pullbook.render.addresses import entry_page
from pullbook.render.badges import Badges
from pullbook.render.escape import Markdown, inline
from pullbook.render.outline import is_routine
from pullbook.render.templating import dotted, fill, joined

LONGEST_TITLE = 256  # GitHub's limit; a commit's subject has none


def row(entry: Entry, summary: str | None, badges: Badges) -> Markdown:
    facts = entry.facts
    # Beside the day that it landed, "Merged" goes without saying.
    state = badges.state(entry) if entry.followed or entry.reverted or not facts.landed_at else None
    details = dotted(
        badges.kind(entry),
        wording.short_reference(facts) if facts.repo else f"{entry.project.name} {wording.reference(facts)}",
        wording.fork(facts),
        badges.credit(entry),
        wording.when(facts),
        badges.side_branch(entry),
        badges.first_release(entry),
        badges.outcome(entry),
    )
    return fill(
        "row.md",
        title=badges.to(inline(wording.clip(wording.title(facts), LONGEST_TITLE)), entry_page(entry)),
        summary=inline(summary) if summary and not is_routine(entry) else None,
        details=joined(" ", state, details),
    )
