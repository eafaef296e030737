"""What `pullbook status` prints, as text, Markdown and JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from pullbook.github import full_name
from pullbook.model.unchecked import Unchecked
from pullbook.releases.caveats import how_it_was_read
from pullbook.render.changelog_file import plain
from pullbook.views import wording
from pullbook.views.stack import RepositoryStatus, StackView

_COLUMNS = ("Repository", "Pin", "Latest", "Behind", "Breaks", "Pinned in")


def status_lines(view: StackView, unchecked: Sequence[Unchecked]) -> Iterator[str]:
    """Yield a table of the repositories, and then the followed pull requests."""
    rows = [_COLUMNS, *(_cells(s, unchecked) for s in view.repositories)] if view.repositories else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    yield from (f"\n{remark}" for remark in _remarks(view, unchecked))
    if view.followed:
        yield "\nFollowed pull requests"
    for followed in view.followed:
        facts = followed.entry.facts
        yield f"  {wording.reference(facts)} {wording.title(facts)}\n    {followed.answer}"


def status_markdown(view: StackView, unchecked: Sequence[Unchecked]) -> Iterator[str]:
    """Yield the same as a Markdown document."""
    yield "# Your stack"
    if view.repositories:
        yield ""
        rows = (
            [plain(cell).replace("|", "&#124;") for cell in _cells(s, unchecked)] for s in view.repositories
        )
        yield from (f"| {' | '.join(row)} |" for row in (_COLUMNS, ["---"] * len(_COLUMNS), *rows))
    yield from (f"\n{plain(remark)}" for remark in _remarks(view, unchecked))
    if view.followed:
        yield "\n## Followed pull requests\n"
    for followed in view.followed:
        facts = followed.entry.facts
        name = plain(wording.reference(facts))
        link = f"[{name}]({facts.url})" if facts.url else name
        yield f"- {link} {plain(wording.title(facts))}: {plain(followed.answer)}"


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
    return {"repositories": repositories, "followed": followed, "unchecked": list(map(asdict, unchecked))}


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
        elif status.pin and (caveats := " ".join(how_it_was_read(status.repository))):
            yield f"{status.repository.repo}: {caveats}"
    yield from (f"Not checked: {each}" for each in unchecked)
