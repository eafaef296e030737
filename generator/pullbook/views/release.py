"""A page for each release, one for what is unreleased, and a project's list of them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from pullbook.github import bare_name
from pullbook.model import KINDS, Entry, Project
from pullbook.model.interface import InterfaceReport
from pullbook.releases.caveats import how_it_was_read, share_in
from pullbook.releases.compare import Comparison, compare_each, family_of
from pullbook.releases.order import latest
from pullbook.views import wording
from pullbook.views.addresses import RELEASES, UPGRADE, project_file
from pullbook.views.comparison import NONE_DETECTED, amount, breaks_nothing
from pullbook.views.interface import InterfaceView, interface_view, on_site
from pullbook.views.lists import Lists, ListView, RowGroup, directory, kind_heading, kind_order
from pullbook.views.outline import Outline
from pullbook.views.parts import Inline, PageLink, Row, dotted, joined, without

LOSSES_SHOWN = 20


def release_views(project: Project, lists: Lists) -> Iterator[ListView]:
    """Yield the pages of each of a project's releases, and then the list of them."""
    outline = lists.outline
    repositories = [r for r in outline.repositories(project) if r.releases]
    items = []
    for repository in repositories:
        for span in compare_each(repository, outline.landed_in(repository)):
            span = span._replace(interface=_report(span, outline))
            items.append((repository.repo, _row(span, outline)))
            yield from _pages(span, project, lists)
    if items:
        as_of = max(repository.as_of for repository in repositories)
        place = dotted(PageLink(project.name, project_file(project)), f"history as of {wording.day(as_of)}")
        path, title = project_file(project, RELEASES), f"{project.name} releases"
        yield from directory(ListView(path=path, title=title, date=as_of, place=place), items)


def _report(span: Comparison, outline: Outline) -> InterfaceReport | None:
    """What is unreleased is compared with the latest release."""
    known, old = outline.catalog.interfaces.get(span.repository.key), span.old
    if not span.new and (newest := latest(span.repository)):
        old = newest.tag
    return known.reports.get((old, span.target)) if known and old else None


def _breaks(span: Comparison, outline: Outline) -> InterfaceView | None:
    if not span.interface:
        return None
    view = interface_view(span.interface, on_site(outline.catalog, span.repository))
    if not span.new and (newest := latest(span.repository)):
        return view._replace(lead=f"This compares {span.target} with {newest.tag}. {view.lead}")
    return view


def _pages(span: Comparison, project: Project, lists: Lists) -> Iterator[ListView]:
    family = family_of(span)
    rows = {entry.key: _in_context(lists.rows[entry.key], entry, span.old, family) for entry in span.gained}
    rows |= {entry.key: _in_context(lists.rows[entry.key], entry, span.new, family) for entry in span.lost}
    lists = lists._replace(rows=rows)
    places = [*span.repository.branches, None]

    def place_of(entry: Entry) -> str | None:
        return entry.branches[0] if entry.branches else None

    # What is unreleased is listed branch by branch, since only some branches are ever released.
    by_place = not span.new and len(set(map(place_of, span.gained))) > 1

    def heading(entry: Entry) -> str:
        place = f"On {place_of(entry)}" if entry.branches else "In a pre-release only"
        return f"{place}: {kind_heading(entry).lower()}" if by_place else kind_heading(entry)

    gained = sorted(span.gained, key=lambda e: (by_place and places.index(place_of(e)), kind_order(e)))
    return lists.pages(_first_page(span, project, lists), gained, heading)


def _in_context(row: Row, entry: Entry, other: str | None, family: Collection[str] | None) -> Row:
    """Say how much of it the other release has, and name no release of another family."""
    details = row.details
    if family and entry.first_release not in family:
        details = without(details, lambda part: isinstance(part, PageLink) and part.role == "release")
    return row._replace(details=dotted(details, share_in(entry, other)))


def _first_page(span: Comparison, project: Project, lists: Lists) -> ListView:
    name = bare_name(span.repository.repo)
    return ListView(
        path=lists.outline.release_link(span.repository, span.new).path,
        title=f"{name} {span.new}" if span.new else f"{name}: unreleased",
        place=dotted(
            PageLink(project.name, project_file(project)),
            PageLink("All releases", project_file(project, RELEASES)),
            _day(span),
            f"history as of {wording.day(span.repository.as_of)}",
        ),
        opening=(_overview(span, lists.outline), _kinds(span.gained)),
        interface=_breaks(span, lists.outline),
        closing=(_losses(span, lists),) if span.lost else (),
    )


def _caveat(span: Comparison) -> str | None:
    if span.new or frozenset() in span.repository.left_out:
        return wording.left_out(span.repository, span.old, span.new)
    return None


def _day(span: Comparison) -> str | None:
    return next((wording.day(r.date) for r in span.repository.releases if r.tag == span.new), None)


def _losses(span: Comparison, lists: Lists) -> RowGroup:
    more = _comparison(f"All {len(span.lost):,} →", span) if len(span.lost) > LOSSES_SHOWN else None
    return lists.group(f"In {span.old}, but not in {span.new}", span.lost[:LOSSES_SHOWN], more)


def _overview(span: Comparison, outline: Outline) -> Inline:
    changes = amount(span.gained)
    if span.new is None:
        counts = Counter(entry.branches[0] for entry in span.gained if entry.branches)
        split = ", ".join(f"{counts[name]:,} on {name}" for name in span.repository.branches if counts[name])
        what: Inline = f"{changes} landed that no release has yet{f': {split}' * (len(counts) > 1)}."
    elif span.old:
        what = joined("", f"{changes} that ", outline.release_link(span.repository, span.old), " lacks.")
    else:
        is_first = span.new == span.repository.releases[0].tag
        what = f"{changes} in the earliest release of {'this history' if is_first else 'its family'}."
    return joined(
        " ",
        what,
        _caveat(span) or (NONE_DETECTED if span.gained and breaks_nothing(span) else None),
        *how_it_was_read(span.repository),
        _comparison("Compare with another release", span),
    )


def _comparison(label: str, span: Comparison) -> PageLink | None:
    if not span.new or not span.old:
        return None
    return PageLink(label, UPGRADE, (("repo", span.repository.repo), ("from", span.old), ("to", span.new)))


def _kinds(entries: Sequence[Entry]) -> Inline:
    counts = Counter(
        entry.verdict.kind.capitalize() if entry.verdict.is_guess else wording.kind_label(entry)
        for entry in sorted(entries, key=lambda entry: KINDS.index(entry.verdict.kind))
    )
    return dotted(*(f"{label}: {number:,}" for label, number in counts.items()))


def _row(span: Comparison, outline: Outline) -> Row:
    details = dotted(
        _day(span),
        wording.count(len(span.gained), "change") + (f" since {span.old}" if span.old else ""),
        "incomplete" if _caveat(span) else None,
        _kinds([entry for entry in span.gained if entry.verdict.kind in ("breaking", "security")]),
    )
    return Row(outline.release_link(span.repository, span.new), details)
