"""What an upgrade does to a project's interface, ranked and grouped so that a person can take it in."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pullbook.github import web_url
from pullbook.model import Catalog, Key, Repository
from pullbook.model.interface import (
    CodeRead,
    Conflict,
    Finding,
    InstalledPackage,
    InterfaceChange,
    InterfaceReport,
    MadeBy,
)
from pullbook.views import wording
from pullbook.views.addresses import entry_page
from pullbook.views.advice import Hint
from pullbook.views.changes import ChangeLine, enclosing, lines_of, sentences
from pullbook.views.findings import dates_of, first_in, what_to_write
from pullbook.views.parts import Code, Inline, PageLink, WebLink, joined, with_code

LINES_SHOWN = 6  # of one entry's changes; the others are folded
MOST_LINES = 300  # in one section, so that no page grows without bound
MOST_NAMED = 3  # of files or entries, in one sentence
NO_COMMIT = "No commit was found for these"
HIDDEN = "A hidden entry"

NameEntry = Callable[[MadeBy], Inline]


class ChangeGroup(NamedTuple):
    """The changes to an interface that the same entries made."""

    heading: Inline  # the entries that made these changes
    lines: tuple[ChangeLine, ...]
    folded: tuple[ChangeLine, ...] = ()
    advice: tuple[Hint, ...] = ()  # for all the lines


class ChangeSection(NamedTuple):
    """The changes of one sort, in their groups."""

    total: int  # of changes, with those that are part of a wider one left out
    groups: tuple[ChangeGroup, ...]
    not_listed: int


class UseGroup(NamedTuple):
    """The places in some code that have the same faults."""

    said: Inline  # what changed
    origin: Inline  # the first release that has the faults, and the entries that made them
    lines: tuple[ChangeLine, ...]
    advice: tuple[Hint, ...]


class InterfaceView(NamedTuple):
    """What an upgrade does to an interface."""

    lead: str
    breaks: ChangeSection
    deprecations: ChangeSection
    used: ChangeSection  # to names that only the user's code shows to matter, where no line breaks
    rest: ChangeSection  # to names that nothing shows to be public
    limits: str


class UsesView(NamedTuple):
    """The lines of the user's code that an upgrade breaks, or may break."""

    lead: str
    certain: ChangeSection  # a group for each fault, with a line for each place
    possible: ChangeSection
    broken_packages: tuple["PackageView", ...]
    doubtful_packages: tuple["PackageView", ...]


class PackageView(NamedTuple):
    """The lines of one installed package that an upgrade breaks, and those that it may."""

    package: InstalledPackage
    certain: ChangeSection
    possible: ChangeSection


def interface_view(report: InterfaceReport, name_entry: NameEntry) -> InterfaceView:
    """Sort a report's changes into what breaks, what is deprecated, and the rest."""
    public = [change for change in report.changes if change.public]
    others = [change for change in report.changes if not change.public and not change.findings]
    breaks = [change for change in public if change.type != "deprecated"]
    rest = outermost([change for change in others if not change.is_used], breaks)
    return InterfaceView(
        lead=lead(report),
        breaks=_section(breaks, report, name_entry),
        deprecations=_section(
            [change for change in public if change.type == "deprecated"], report, name_entry
        ),
        used=_section([change for change in others if change.is_used], report, name_entry),
        rest=_section(rest, report, name_entry),
        limits=" ".join(limits(report)),
    )


def uses_view(report: InterfaceReport, repo: str, name_entry: NameEntry, is_whole: bool) -> UsesView | None:
    """List the lines of the user's code that an upgrade breaks, and those that it may. None without code."""
    if report.code is None:
        return None
    every = [finding for change in report.changes for finding in change.findings]
    findings = [finding for finding in every if not finding.package]
    certain = len({finding.location.start for finding in findings if finding.certain})
    possible = len({finding.location.start for finding in findings}) - certain
    broken, doubtful = list[PackageView](), list[PackageView]()
    for package in sorted({finding.package for finding in every if finding.package}):
        sure, unsure = (_uses(report, name_entry, is_certain, package) for is_certain in (True, False))
        (broken if sure.total else doubtful).append(PackageView(package, sure, unsure))
    own = " ".join(_verdict(report.code, repo, certain, possible, is_whole))
    installed = _packages_verdict(report.code.packages, len(broken), len(doubtful))
    said = " ".join(filter(None, (installed, own) if broken and not certain else (own, installed)))
    sure, unsure = _uses(report, name_entry, True), _uses(report, name_entry, False)
    return UsesView(said, sure, unsure, tuple(broken), tuple(doubtful))


def conflict_sentence(conflict: Conflict, name_entry: NameEntry) -> Inline:
    """Say what is needed, what the user has instead, and which entry made it so."""
    needs = f"needs {conflict.name}{conflict.needed}"
    if conflict.required_by:
        return f"{conflict.required_by} {needs}, which leaves out {conflict.pinned}."
    has = f"{conflict.source} {'allows' if conflict.is_range else 'pins'} {conflict.pinned}"
    return joined(" ", f"It {needs}, and {has}.", made_by_whom(conflict.entries, False, name_entry))


def _packages_verdict(checked: int, broken: int, doubtful: int) -> str | None:
    """Only counts, since a site may show it."""
    if broken:
        more = f", and {doubtful:,} more may" if doubtful else ""
        return f"{wording.count(broken, 'installed package')} that your code imports will break{more}."
    if doubtful:
        return f"{wording.count(doubtful, 'installed package')} may break."
    said = wording.count(
        checked, "installed package that imports it was", "installed packages that import it were"
    )
    return f"{said} checked too." if checked else None


def _verdict(code: CodeRead, repo: str, certain: int, possible: int, is_whole: bool) -> Iterator[str]:
    none = "No other line" if code.accepted else "No line"
    if code.accepted:
        said = wording.count(code.accepted, "line that may break is", "lines that may break are")
        yield f'{said} marked "pullbook: ignore".'
    if certain:
        more = f", and {possible:,} more may be affected" if possible else ""
        yield f"{wording.count(certain, 'line')} of your code will break{more}."
    elif possible and is_whole:
        yield f"{none} of your code was found to break for certain, but {possible:,} may be affected."
    elif possible:
        yield f"{wording.count(possible, 'line')} of your code may be affected."
    if not is_whole:
        yield "The check is incomplete, so lines may break unseen."
    elif not code.is_mentioned and code.packages:
        yield f"Your own code neither imports nor launches {repo}."
    elif not code.is_mentioned:
        yield f"Your code does not use {repo}: nothing in it imports or launches that."
    elif not certain and not possible:
        unused = f"Your code mentions {repo}, but no use of its names, flags or variables was found."
        yield f"{none} of your code was found to break." if code.uses else unused
    if code.uses and not certain:
        yield f"{wording.count(code.uses, 'use was', 'uses were')} checked."
    yield f"{wording.count(code.files, 'file was', 'files were')} searched."


def public_breaks(report: InterfaceReport) -> list[InterfaceChange]:
    """Return what breaks or may break the public interface, without the parts of a wider removal."""
    return outermost([change for change in report.changes if change.public and change.type != "deprecated"])


def lead(report: InterfaceReport) -> str:
    """Say in a sentence how much of the public interface breaks."""
    if not report.has_names:
        return "The code was not compared, since no Python package or installed C header was found."
    breaks = public_breaks(report)
    certain = sum(change.certain for change in breaks)
    if not breaks:
        return "No public name, flag, variable or requirement was found to break."
    if not certain:
        return f"{wording.count(len(breaks), 'change')} to the public interface may break your code."
    probable = f", and {len(breaks) - certain:,} more may" if certain < len(breaks) else ""
    return f"{wording.count(certain, 'change breaks', 'changes break')} the public interface{probable}."


def rest_sentence(view: InterfaceView) -> str | None:
    """Count the changes that are not listed, for an output that cannot fold them."""
    changes = wording.count(view.rest.total, "more change is", "more changes are")
    return (
        f"{changes} to names that nothing shows to be public; `--format json` lists them."
        if view.rest.total
        else None
    )


def limits(report: InterfaceReport) -> Iterator[str]:
    """Yield sentences that say what a comparison did not look at."""
    yield "This compares names, parameters, defaults and requirements, and not behaviour."
    if report.other_languages:
        yield f"Changes to names in {wording.series(report.other_languages)} were not read."
    if unread := report.unread:
        named = ", ".join(f"{each.file} ({each.cause})" for each in unread[:MOST_NAMED])
        more = f" and {len(unread) - MOST_NAMED:,} more" if len(unread) > MOST_NAMED else ""
        yield f"{wording.count(len(unread), 'file')} could not be read: {named}{more}."


def general_limits(reports: Sequence[InterfaceReport]) -> Iterator[str]:
    """Yield the limits of an upgrade that has no report of its own, from a project's other reports."""
    yield from limits(InterfaceReport((), (), ()))
    if languages := sorted({language for report in reports for language in report.other_languages}):
        yield f"Any changes to names in {wording.series(languages)} were not read."
    if unread := {each.file for report in reports for each in report.unread}:
        yield f"{wording.count(len(unread), 'file')} could not be read in some of this project's releases."


def outermost(
    changes: Sequence[InterfaceChange], listed: Sequence[InterfaceChange] = ()
) -> list[InterfaceChange]:
    """Leave out each change that is part of another, or of one `listed`, as a function is of its module."""
    names = {change.qualified for change in (*changes, *listed)}
    return [change for change in changes if names.isdisjoint(enclosing(change))]


def presence(having: str, lacking: str) -> str:
    """Say which releases are known to have a name, and which to lack it."""
    return " ".join(filter(None, (having and f"In {having}.", lacking and f"Not in {lacking}.")))


def on_site(catalog: Catalog, repository: Repository) -> NameEntry:
    """Name an entry by a link to its page, and its title."""
    return _namer(catalog, repository, lambda link, page: PageLink(link.label, page))


def on_github(catalog: Catalog, repository: Repository) -> NameEntry:
    """Name an entry by a link to its pull request, and its title."""
    return _namer(catalog, repository, lambda link, _: link)


def on_both(catalog: Catalog, repository: Repository) -> NameEntry:
    """Name an entry by a link to its page, whose label is the link to its pull request, and its title."""
    return _namer(catalog, repository, PageLink)


def _namer(
    catalog: Catalog, repository: Repository, with_page: Callable[[WebLink, str], Inline]
) -> NameEntry:
    def name(made_by: MadeBy) -> Inline:
        if Key.of(repository.host, repository.repo, *made_by) in catalog.hidden:
            return HIDDEN
        label = f"#{made_by.number}" if made_by.number else made_by.commit[:7]
        link = WebLink(label, web_url(repository.host, repository.repo, *made_by) or "")
        if not (entry := catalog.entry_of(repository, made_by)):
            return link
        title = with_code(wording.clip(wording.title(entry.facts), 120))
        return joined(" ", with_page(link, entry_page(entry)), title)

    return name


def _section(
    changes: Sequence[InterfaceChange], report: InterfaceReport, name_entry: NameEntry
) -> ChangeSection:
    shown = outermost(changes)
    made: dict[tuple[tuple[MadeBy, ...], bool], list[InterfaceChange]] = defaultdict(list)
    for change in shown:
        made[change.entries, change.is_lost].append(change)
    groups, room = [], MOST_LINES
    for (entries, is_lost), members in sorted(made.items(), key=lambda item: _urgency(item[1]), reverse=True):
        if members := sorted(members, key=lambda change: _urgency([change]), reverse=True)[:room]:
            room -= len(members)
            lines = tuple(lines_of(members, report.changes))
            cut = LINES_SHOWN if len(lines) > LINES_SHOWN + 1 else len(lines)
            heading = made_by_whom(entries, is_lost, name_entry) or NO_COMMIT
            groups.append(ChangeGroup(heading, lines[:cut], lines[cut:]))
    return ChangeSection(len(shown), tuple(groups), len(shown) - (MOST_LINES - room))


def use_groups(
    report: InterfaceReport, name_entry: NameEntry, is_certain: bool, package: InstalledPackage | None = None
) -> Iterator[UseGroup]:
    """Group the places by their faults. All that the same entries did to one call is one fault."""
    # A line that imports a name from a removed module is listed under the name alone.
    inner = {
        (name, found.location.start, found.certain, found.package)
        for change in report.changes
        for found in change.findings
        for name in enclosing(change)
    }
    at: dict[object, dict[InterfaceChange, Finding]] = defaultdict(dict)
    for change in filter(lambda change: change.findings, report.changes):
        bare = replace(change, findings=())
        for found in change.findings:
            is_wanted = (found.certain, found.package) == (is_certain, package)
            if is_wanted and (change.qualified, found.location.start, is_certain, package) not in inner:
                at[found.location, found.doubt, dates_of(found), change.entries][bare] = found
    alike: dict[tuple[InterfaceChange, ...], list[Finding]] = defaultdict(list)
    for faults in at.values():
        # A place counts as mended only if all its faults are.
        alike[tuple(faults)].append(max(faults.values(), key=lambda found: not found.edit))
    for changes, places in alike.items():
        first = first_in(places)
        yield UseGroup(
            joined(" ", *sentences(changes)),
            joined(" ", first, made_by_whom(changes[0].entries, changes[0].is_lost, name_entry)),
            tuple(_place(found, is_dated=not first) for found in places),
            tuple(what_to_write(changes, places)),
        )


def _place(found: Finding, is_dated: bool) -> ChangeLine:
    since = f"(first in {dates_of(found)})" if is_dated and found.first_release else None
    place = joined(" ", Code(str(found.location)), since)
    return ChangeLine(joined(": ", place, found.doubt and with_code(found.doubt)), code=found.text.strip())


def _uses(
    report: InterfaceReport, name_entry: NameEntry, is_certain: bool, package: InstalledPackage | None = None
) -> ChangeSection:
    groups, total = [], 0
    for said, origin, lines, advice in use_groups(report, name_entry, is_certain, package):
        if shown := lines[: max(MOST_LINES - total, 0)]:
            groups.append(ChangeGroup(joined(" ", said, origin), shown, advice=advice))
        total += len(lines)
    return ChangeSection(total, tuple(groups), max(total - MOST_LINES, 0))


def made_by_whom(entries: Sequence[MadeBy], is_lost: bool, name_entry: NameEntry) -> Inline:
    """Name the entries that made some changes."""
    more = f"and {len(entries) - MOST_NAMED:,} earlier" if len(entries) > MOST_NAMED else ""
    names = joined("; ", *map(name_entry, entries[-MOST_NAMED:]), more)
    if is_lost and entries:
        return joined("", "Added by ", names, ", which is not in the version that you move to")
    return names


def _urgency(changes: Sequence[InterfaceChange]) -> tuple[object, ...]:
    return any(change.is_used for change in changes), weight(changes)


def weight(changes: Sequence[InterfaceChange]) -> tuple[bool, int, int]:
    """A raised requirement stops everyone, and a removed module more people than a removed name does."""
    certain = [change for change in changes if change.certain]
    is_raised = any(change.type == "requirement_raised" for change in certain)
    return is_raised, sum(5 if change.is_module else 1 for change in certain), len(changes)
