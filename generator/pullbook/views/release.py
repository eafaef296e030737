"""A page for each release, one for what is unreleased, and a project's list of them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from pullbook.github import RepoKey, bare_name
from pullbook.model import Entry, Project, Repository
from pullbook.model.interface import InterfaceReport
from pullbook.releases.caveats import how_it_was_read, share_in
from pullbook.releases.compare import Comparison, compare_each, family_of
from pullbook.releases.order import by_version, latest
from pullbook.views import wording
from pullbook.views.addresses import RELEASES, SEARCH, UPGRADE, nth_page, project_file
from pullbook.views.comparison import NONE_DETECTED, amount, breaks_nothing
from pullbook.views.interface import InterfaceView, interface_view, on_site
from pullbook.views.lists import (
    PROBABLY_BREAKING,
    ROWS_A_PAGE,
    HeadingCount,
    Lists,
    ListView,
    RowGroup,
    anchor_of,
    directory,
    kind_heading,
    kind_order,
)
from pullbook.views.outline import Outline
from pullbook.views.parts import DraftRow, Inline, PageLink, PageView, Row, dotted, joined, without
from pullbook.views.release_notes import breaks_by_mention, notes_view
from pullbook.views.wording import KIND_HEADINGS
from pullbook.views.your_code import release_cost

LOSSES_SHOWN = 20

_PRESSING = tuple(map(str.lower, (KIND_HEADINGS["breaking"], PROBABLY_BREAKING, KIND_HEADINGS["security"])))


def release_views(project: Project, lists: Lists) -> Iterator[PageView]:
    """Yield the pages of each of a project's releases, and then the list of them."""
    outline = lists.outline
    repositories = _released(project, outline)
    items, to_list = [], release_list_links(project, outline)
    for repository in repositories:
        spans = {span.new: span for span in compare_each(repository, outline.landed_in(repository))}
        # By version, since a day's patch releases of old lines would bury the latest release.
        for tag in (None, *(release.tag for release in reversed(by_version(repository)))):
            span = spans[tag]._replace(interface=_report(spans[tag], outline))
            own = _with_own_rows(span, lists)
            first = _first_page(span, project, to_list[repository.key], own)
            cost = release_cost(repository, tag, outline.catalog) if tag else None
            pages = _pages(span, replace(first, cost=cost), own)
            items.append((repository.repo, _row(span, pages[0].counts, outline)))
            yield from pages
    if items:
        as_of = max(repository.as_of for repository in repositories)
        place = dotted(PageLink(project.name, project_file(project)), f"history as of {wording.day(as_of)}")
        path, title = project_file(project, RELEASES), f"{project.name} releases"
        yield from directory(ListView(path=path, title=title, date=as_of, place=place), items)


def release_list_links(project: Project, outline: Outline) -> dict[RepoKey, PageLink]:
    """Link to where each repository starts in its project's list of releases."""
    links, rows = {}, 0
    for repository in _released(project, outline):
        page = nth_page(project_file(project, RELEASES), rows // ROWS_A_PAGE + 1)
        fragment = f"#{anchor_of(repository.repo)}" if rows else ""
        links[repository.key] = PageLink("All releases", page, fragment=fragment)
        rows += len(repository.releases) + 1  # what is unreleased has a row too
    return links


def _released(project: Project, outline: Outline) -> list[Repository]:
    return [repository for repository in outline.repositories(project) if repository.releases]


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


def _with_own_rows(span: Comparison, lists: Lists) -> Lists:
    family = family_of(span)
    rows = {entry.key: _in_context(entry, span, family, lists) for entry in span.gained}
    rows |= {entry.key: _in_context(entry, span, family, lists, is_lost=True) for entry in span.lost}
    return lists._replace(changed=rows)


def _pages(span: Comparison, first: ListView, lists: Lists) -> list[ListView]:
    places = [*span.repository.branches, None]

    def place_of(entry: Entry) -> str | None:
        return entry.branches[0] if entry.branches else None

    # What is unreleased is listed branch by branch, since only some branches are ever released.
    by_place = not span.new and len(set(map(place_of, span.gained))) > 1

    def heading(entry: Entry) -> str:
        place = f"On {place_of(entry)}" if entry.branches else "In a pre-release only"
        return f"{place}: {kind_heading(entry).lower()}" if by_place else kind_heading(entry)

    gained = sorted(span.gained, key=lambda e: (by_place and places.index(place_of(e)), kind_order(e)))
    pages = lists.pages(first, gained, heading)
    losses = tuple(HeadingCount(group.heading or "", len(span.lost), first.path) for group in first.closing)
    return [replace(page, counts=page.counts + losses) for page in pages] if losses else pages


def _with_revert(row: Row, entry: Entry, span: Comparison, tag: str, outline: Outline) -> Row:
    """A bare "Reverted" would read as if this release lacked it."""
    first_without = outline.answers.first_without(entry, tag)
    if not entry.reverted and not first_without:
        return row
    made = next(release.date for release in span.repository.releases if release.tag == tag)
    is_later = first_without or any(event.what == "reverted" and event.at > made for event in entry.events)
    label = "Reverted later" if is_later else "Reverted elsewhere"
    badge = PageLink(label, SEARCH, (("state", "reverted"),), "state")
    lacking: Inline = "no release has the revert yet" if is_later else "this release has it"
    if first_without:
        lacking = joined(
            " ", "first release without it:", outline.release_link(span.repository, first_without)
        )
    details = without(row.details, lambda part: isinstance(part, PageLink) and part.role == "state")
    return row._replace(
        details=dotted(joined(" ", badge, details), lacking, None if entry.reverted else _afterwards(entry))
    )


def _afterwards(entry: Entry) -> str:
    """For an entry that some release lost, though the branch where it landed has it."""
    is_restored = any(event.what == "restored" for event in entry.events)
    return "landed again since" if is_restored else f"still on {entry.landed_on}"


def _in_context(
    entry: Entry, span: Comparison, family: Collection[str] | None, lists: Lists, is_lost: bool = False
) -> Row | DraftRow:
    """Say how much of it the other release has. Name neither this release, nor one of another family."""
    is_unnamed = entry.first_release == span.new or (family and entry.first_release not in family)
    share = share_in(entry, span.new if is_lost else span.old)
    may_be_reverted = not is_lost and (entry.reverted or any(e.what == "reverted" for e in entry.events))
    if not share and not may_be_reverted:
        return lists.rows[entry.key].without_release() if is_unnamed else lists.rows[entry.key]
    row, own = lists.row_to_change(entry), ("release", entry.first_release or "Unreleased")
    details = row.details
    if is_unnamed:
        details = without(details, lambda part: isinstance(part, PageLink) and (part.role, part.label) == own)
    row = row._replace(details=dotted(details, share))
    return _with_revert(row, entry, span, span.new, lists.outline) if may_be_reverted and span.new else row


def _first_page(span: Comparison, project: Project, to_list: PageLink, lists: Lists) -> ListView:
    name = lists.outline.repository_name(span.repository) or bare_name(span.repository.repo)
    notes, report = notes_view(span.repository, span.new, lists.outline), span.interface
    name_entry = on_site(lists.outline.catalog, span.repository)
    return ListView(
        path=lists.outline.release_link(span.repository, span.new).path,
        title=wording.release_name(name, span.new) if span.new else f"{name}: unreleased",
        place=dotted(
            PageLink(project.name, project_file(project)),
            to_list,
            _day(span),
            f"history as of {wording.day(span.repository.as_of)}",
        ),
        opening=(_overview(span, lists.outline),),
        caveat=" ".join(how_it_was_read(span.repository)),
        notes=notes,
        by_mention=tuple(breaks_by_mention(report, notes.notes, name_entry)) if notes and report else (),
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
        landed = f"{changes} landed that no release has yet"
        what: Inline = f"{landed}: {split}." if len(counts) > 1 else f"{landed}."
    elif span.old:
        what = joined("", f"{changes} that ", outline.release_link(span.repository, span.old), " lacks.")
    else:
        is_first = span.new == span.repository.releases[0].tag
        what = f"{changes} in the earliest release of {'this history' if is_first else 'its family'}."
    return joined(
        " ",
        what,
        _caveat(span) or (NONE_DETECTED if span.gained and breaks_nothing(span) else None),
        _comparison("Compare with another release", span),
    )


def _comparison(label: str, span: Comparison) -> PageLink | None:
    if not span.new or not span.old:
        return None
    return PageLink(label, UPGRADE, (("repo", span.repository.repo), ("from", span.old), ("to", span.new)))


def _row(span: Comparison, counts: Sequence[HeadingCount], outline: Outline) -> Row:
    details = dotted(
        _day(span),
        wording.count(len(span.gained), "change") + (f" since {span.old}" if span.old else ""),
        "incomplete" if _caveat(span) else None,
        *(count.link() for count in counts if count.heading.lower().endswith(_PRESSING)),
    )
    return Row(outline.named_release(span.repository, span.new), details)
