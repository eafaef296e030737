"""A page for each release, one for what is unreleased, and a project's list of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pullbook.model import KINDS, Entry, Project
from pullbook.releases.compare import Comparison, compare_each
from pullbook.render import wording
from pullbook.render.addresses import UPGRADE, project_file, with_query
from pullbook.render.badges import Badges
from pullbook.render.escape import Markdown
from pullbook.render.listing import Lists, Section, kind_heading, kind_order
from pullbook.render.templating import Page, dotted, fill, joined

LOSSES_SHOWN = 20


def release_pages(project: Project, lists: Lists) -> Iterator[Page]:
    badges = lists.badges
    repositories = [r for r in badges.outline.repositories(project) if r.releases]
    items = []
    for repository in repositories:
        for span in compare_each(repository, badges.outline.landed_in(repository)):
            items.append((repository.repo, _row(span, badges)))
            yield from _pages(span, project, lists)
    if items:
        as_of = max(repository.as_of for repository in repositories)
        place = dotted(badges.to(project.name, project_file(project)), f"history as of {wording.day(as_of)}")
        yield from lists.directory(
            project_file(project, "releases.md"), f"{project.name} releases", items, place, as_of
        )


def _caveat(span: Comparison) -> str | None:
    if span.new or frozenset() in span.repository.left_out:
        return wording.left_out(span.repository, span.old, span.new)
    return None


def _day(span: Comparison) -> str | None:
    return next((wording.day(r.date) for r in span.repository.releases if r.tag == span.new), None)


def _pages(span: Comparison, project: Project, lists: Lists) -> Iterator[Page]:
    badges, repository = lists.badges, span.repository
    name = repository.repo.partition("/")[2]
    yield from lists.pages(
        badges.outline.release_page(repository, span.new),
        f"{name} {span.new}" if span.new else f"{name}: unreleased",
        sorted(span.gained, key=kind_order),
        lambda batch: lists.grouped(batch, kind_heading),
        place=dotted(
            badges.to(project.name, project_file(project)),
            badges.to("All releases", project_file(project, "releases.md")),
            _day(span),
            f"history as of {wording.day(repository.as_of)}",
        ),
        opening=[_overview(span, badges), _kinds(span.gained) or None],
        closing=[_losses(span, lists)] if span.lost else (),
    )


def _losses(span: Comparison, lists: Lists) -> Section:
    section = lists.section(f"In {span.old}, but not in {span.new}", span.lost[:LOSSES_SHOWN])
    if len(span.lost) <= LOSSES_SHOWN:
        return section
    return section._replace(more=_comparison(f"All {len(span.lost):,} →", span, lists.badges))


def _overview(span: Comparison, badges: Badges) -> Markdown:
    pulls = sum(bool(entry.facts.number) for entry in span.gained)
    changes = wording.count(pulls, "pull request")
    if commits := len(span.gained) - pulls:
        changes = f"{changes} and " * bool(pulls) + wording.count(commits, "direct commit")
    if span.new is None:
        what = joined("", f"{changes} landed that no release has yet.")
    elif span.old:
        what = joined("", f"{changes} that ", badges.release(span.repository, span.old), " lacks.")
    else:
        what = joined("", f"{changes} in the earliest release of this history.")
    is_breaking = any(entry.verdict.kind == "breaking" for entry in span.gained)
    return joined(
        " ",
        what,
        _caveat(span) or ("Breaking changes: none detected." if span.gained and not is_breaking else None),
        _comparison("Compare with another release", span, badges),
    )


def _comparison(label: str, span: Comparison, badges: Badges) -> Markdown | None:
    if not span.new or not span.old:
        return None
    query = {"repo": span.repository.repo, "from": span.old, "to": span.new}
    return badges.to(label, with_query(UPGRADE, **query))


def _kinds(entries: Sequence[Entry]) -> Markdown:
    counts = Counter(
        wording.kind_label(entry) for entry in sorted(entries, key=lambda e: KINDS.index(e.verdict.kind))
    )
    return dotted(*(f"{label}: {number:,}" for label, number in counts.items()))


def _row(span: Comparison, badges: Badges) -> Markdown:
    return fill(
        "row.md",
        title=badges.release(span.repository, span.new),
        summary=None,
        details=dotted(
            _day(span),
            wording.count(len(span.gained), "change") + (f" since {span.old}" if span.old else ""),
            "incomplete" if _caveat(span) else None,
            _kinds([entry for entry in span.gained if entry.verdict.kind in ("breaking", "security")]),
        ),
    )
