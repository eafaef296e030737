"""What a release or an entry does to the user's code. Its files and names are shown only if they asked."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pullbook.model import Catalog, Entry, Repository
from pullbook.model.interface import Finding, InterfaceReport, Upgrade
from pullbook.model.unchecked import Subject, Unchecked
from pullbook.views import wording
from pullbook.views.addresses import SEARCH, UPGRADE
from pullbook.views.changes import ChangeLine
from pullbook.views.interface import (
    ChangeSection,
    NameEntry,
    conflict_sentence,
    lead,
    on_site,
    public_breaks,
    uses_view,
)
from pullbook.views.outline import Outline
from pullbook.views.parts import Code, Inline, PageLink, joined, with_code

MOST_TOUCHES = 60
ONLY_COUNTS = with_code("This site has only counts. Set `stack.publish_code` to show your lines.")
TO_MINE = PageLink("Code that you use", SEARCH, (("mine", "1"),), "mine")

_SUBJECTS: dict[Subject, tuple[str, str]] = {
    "repository": ("repository", "repositories"),
    "pins": ("file of pins", "files of pins"),
    "code": ("file or folder of your code", "files or folders of your code"),
    "use": ("use in your code", "uses in your code"),
}

Titled = tuple[tuple[str, ChangeSection], ...]


class ReleaseCostView(NamedTuple):
    """What an upgrade from the pin to one release does to the user's code."""

    pin: str
    is_broken: bool
    verdict: Inline
    closing: Inline
    new: Titled = ()  # the findings that the release before is not known to have
    earlier: Titled = ()
    must_move: tuple[ChangeLine, ...] = ()


class EntryEffectView(NamedTuple):
    """What one entry does to the user's code."""

    verdict: Inline  # empty if it breaks no line
    is_broken: bool
    lines: Titled
    touches: tuple[ChangeLine, ...]


def from_pin(label: str, repository: Repository, tag: str) -> PageLink:
    """Link to the upgrade view, from the pin to a release."""
    query = ("repo", f"{repository.host}/{repository.repo}"), ("from", "pin"), ("to", tag)
    return PageLink(label, UPGRADE, query)


def cost_sentences(upgrade: Upgrade, repository: Repository, catalog: Catalog) -> list[Inline]:
    """Say what an upgrade breaks, what else must move and what was not checked, in counts alone."""
    others = wording.count(len(upgrade.conflicts), "other version")
    said = (
        _verdict(upgrade.report, repository, catalog, catalog.own_code.is_whole(upgrade)),
        upgrade.conflicts and f"{others} in your stack must move with it.",
        upgrade.unchecked and not_checked(upgrade.unchecked),
    )
    return [sentence for sentence in said if sentence]


def not_checked(unchecked: Sequence[Unchecked]) -> Inline:
    """Only counts, since a place may be a file of the user's or a private repository."""
    counts = Counter(subject for subject, _ in sorted({(each.subject, each.place) for each in unchecked}))
    said = wording.series([wording.count(count, *_SUBJECTS[subject]) for subject, count in counts.items()])
    return with_code(f"{said} could not be checked. `pullbook upgrade` says more.")


def has_more_to_show(upgrade: Upgrade) -> bool:
    """Tell whether `publish_code` would add to an upgrade's counts."""
    return bool(upgrade.conflicts or (upgrade.report and any(c.findings for c in upgrade.report.changes)))


def release_cost(repository: Repository, tag: str, catalog: Catalog) -> ReleaseCostView | None:
    """Describe the upgrade from the pin to a release, if the code was checked against that."""
    upgrade = catalog.own_code.upgrades.get(repository.key, {}).get(tag)
    if not upgrade or not (report := upgrade.report) or not report.code:
        return None
    verdict, *rest = cost_sentences(upgrade, repository, catalog)
    view = ReleaseCostView(
        pin=catalog.pins[repository.key].ref or "",
        is_broken=report.breaks_code,
        verdict=joined(" ", verdict, _what_is_new(report, tag), *rest),
        closing=from_pin(f"Plan the upgrade to {tag}", repository, tag),
    )
    if not catalog.own_code.is_published:
        why = ONLY_COUNTS if has_more_to_show(upgrade) else None
        return view._replace(closing=joined(" ", why, view.closing))
    name_entry = on_site(catalog, repository)
    return view._replace(
        new=_lines(_only(report, lambda found: found.since in (tag, None)), name_entry),
        earlier=_lines(_only(report, lambda found: found.since not in (tag, None)), name_entry),
        must_move=tuple(ChangeLine(conflict_sentence(each, name_entry)) for each in upgrade.conflicts),
    )


def entry_effect(entry: Entry, outline: Outline) -> EntryEffectView | None:
    """Describe the lines that an entry breaks, and the definitions in use that it changes."""
    catalog, report = outline.catalog, outline.findings_by_entry.get(entry.key)
    touches, repository = catalog.own_code.touches_of(entry.key), catalog.repository_of(entry)
    if not repository or not (report or touches):
        return None
    named = [
        joined(", ", Code(name), through and joined(" ", "which", Code(through), "calls"))
        for name, through in touches[:MOST_TOUCHES]
    ]
    if len(touches) > MOST_TOUCHES:
        named.append(f"And {len(touches) - MOST_TOUCHES:,} more.")
    changed = tuple(map(ChangeLine, named))
    if not report:
        return EntryEffectView("", False, (), changed)
    findings = [found for change in report.changes for found in change.findings]
    packages = len({found.package for found in findings if found.package})
    verdict = joined(
        " ",
        (own := _amount(findings)) and f"In your code, {own}.",
        f"It bears on {wording.count(packages, 'installed package')}." if packages else None,
    )
    return EntryEffectView(verdict, report.breaks_code, _lines(report, on_site(catalog, repository)), changed)


def _verdict(report: InterfaceReport | None, repository: Repository, catalog: Catalog, is_whole: bool) -> str:
    if not report or (report.lacks_files and not report.breaks_code):
        return "What it breaks is not known, since the files were not read."
    if not report.has_names:
        return lead(report)
    if uses := uses_view(report, repository.repo, on_site(catalog, repository), is_whole):
        return uses.lead
    breaks = lead(report) if is_whole or public_breaks(report) else "The check is incomplete."
    return f"{breaks} Your own code was not checked."


def _what_is_new(report: InterfaceReport, tag: str) -> str | None:
    findings = [found for change in report.changes for found in change.findings]
    firsts = {found.since for found in findings}
    if not findings or None in firsts:
        return None
    if tag not in firsts:
        return "None of these findings is new in this release."
    if firsts == {tag}:
        return "All these findings are new in this release."
    earlier = [found for found in findings if found.since != tag]
    new = _amount([found for found in findings if found.since == tag], earlier)
    return new and f"New in this release: {new}."


def _amount(findings: Sequence[Finding], earlier: Sequence[Finding] = ()) -> str | None:
    """Count the user's own lines, as in "2 lines break, and 1 more may", but none that broke `earlier`."""

    def lines(some: Sequence[Finding], is_certain: bool) -> set[tuple[str, int, int]]:
        return {f.location.start for f in some if not f.package and (f.certain or not is_certain)}

    certain = lines(findings, True) - lines(earlier, True)
    possible = len(lines(findings, False) - lines(earlier, True) - certain)
    if not certain:
        return f"{wording.count(possible, 'line')} may break" if possible else None
    more = f", and {possible:,} more may" if possible else ""
    return wording.count(len(certain), "line breaks", "lines break") + more


def _only(report: InterfaceReport, is_kept: Callable[[Finding], bool]) -> InterfaceReport:
    changes = (replace(c, findings=tuple(filter(is_kept, c.findings))) for c in report.changes if c.findings)
    return replace(report, changes=tuple(changes))


def _lines(report: InterfaceReport, name_entry: NameEntry) -> Titled:
    return tuple((title, part) for title, part in _sections(report, name_entry) if part.total)


def _sections(report: InterfaceReport, name_entry: NameEntry) -> Iterator[tuple[str, ChangeSection]]:
    if uses := uses_view(report, "", name_entry, True):
        yield "Lines that break", uses.certain
        yield "Lines that may break", uses.possible
        for package, certain, possible in (*uses.broken_packages, *uses.doubtful_packages):
            yield f"{package} breaks", certain
            yield f"{package} may break", possible
