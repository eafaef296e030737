"""What `pullbook status` prints, as text, Markdown and JSON."""

from collections.abc import Iterator, Sequence

from pullbook.github import full_name
from pullbook.model import Record
from pullbook.model.steps import Steps
from pullbook.model.unchecked import Unchecked
from pullbook.releases.caveats import how_it_was_read, uncounted_tags
from pullbook.render.data import steps_json, unchecked_json
from pullbook.render.layouts import ReportLayout
from pullbook.views import wording
from pullbook.views.findings import how_far
from pullbook.views.parts import Inline, joined, linked
from pullbook.views.stack import RepositoryStatus, StackView

_COLUMNS = ("Repository", "Pin", "Latest", "Behind", "Breaks", "Pinned in")


def status_lines(view: StackView, unchecked: Sequence[Unchecked], layout: ReportLayout) -> Iterator[str]:
    """Yield a table of the repositories, and then the followed pull requests."""
    yield layout.title.format("Your stack")
    if view.repositories:
        yield from layout.table([_COLUMNS, *(_cells(status, unchecked) for status in view.repositories)])
    yield from (f"\n{layout.inline(remark)}" for remark in _remarks(view, unchecked))
    steps = [layout.item(s.repository.repo, _how_far(s.steps, s.ref)) for s in view.repositories if s.steps]
    yield from layout.section("How far your code can go", steps)
    followed = [layout.item(_named(each.entry.facts), each.answer) for each in view.followed]
    yield from layout.section("Followed pull requests", followed)


def status_json(view: StackView, unchecked: Sequence[Unchecked]) -> dict[str, object]:
    """Give the same as data."""
    repositories = [
        {
            "repo": status.repository.repo,
            "pin": status.ref,
            "commit": status.pin.commit if status.pin else None,
            "source": status.pin.source if status.pin else None,
            "latest": status.latest,
            "behind": status.behind,
            "changes": status.changes,
            "breaks": status.breaks,
            **steps_json(status.steps),
            "problem": status.pin.obstacle if status.pin else None,
        }
        for status in view.repositories
    ]
    followed = [
        {
            "repo": status.entry.facts.repo,
            "number": status.entry.facts.number,
            "in_pin": status.in_pin,
            "smallest_upgrade": status.smallest_upgrade,
        }
        for status in view.followed
    ]
    return {
        "repositories": repositories,
        "followed": followed,
        "unchecked": list(map(unchecked_json, unchecked)),
    }


def _how_far(steps: Steps, pin: str | None) -> str:
    unknown = "The newest safe release is not known, since the check is incomplete. Run pullbook upgrade."
    clear = f"No line was found to break in {steps.newest_safe}." if steps.newest_safe else unknown
    return how_far(steps, pin) or clear


def _named(facts: Record) -> Inline:
    return joined(" ", linked(wording.reference(facts), facts.url), wording.title(facts))


def _cells(status: RepositoryStatus, unchecked: Sequence[Unchecked]) -> tuple[str, ...]:
    # A file of pins that was not read may name another version.
    is_unsure = status.behind and status.breaks == 0 and any(each.subject == "pins" for each in unchecked)
    return (
        full_name(status.repository.host, status.repository.repo),
        status.ref or ("unknown" if status.pin else "none"),
        status.latest or "no release",
        status.distance or "",
        "unknown" if is_unsure else status.breakage or "",
        status.pin.source if status.pin else "",
    )


def _remarks(view: StackView, unchecked: Sequence[Unchecked]) -> Iterator[str]:
    if not view.repositories:
        yield "No repository's history is read. Run pullbook follow OWNER/NAME, and then pullbook sync."
    elif not unchecked and not any(status.pin for status in view.repositories):
        yield (
            "Nothing says which versions you run. Give pullbook follow a lock file or a Dockerfile. "
            "If yours has another name for a repository, list that under its history's packages."
        )
    for status in view.repositories:
        if status.pin and status.pin.obstacle:
            yield f"{status.pin.source}: {status.pin.obstacle}"
        elif status.pin:
            caveats = *how_it_was_read(status.repository), uncounted_tags(status.repository)
            if said := " ".join(filter(None, caveats)):
                yield f"{status.repository.repo}: {said}"
    yield from (f"Not checked: {each}" for each in unchecked)
