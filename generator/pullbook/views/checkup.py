"""What `pullbook check` says, in whichever format: verdicts, findings by their cause, and what was left."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from pullbook.github import web_url
from pullbook.model.checkup import Checkup, PackageResult, TouchedLine
from pullbook.model.interface import Finding, InterfaceChange, Location, MadeBy
from pullbook.model.pin import place_in
from pullbook.model.unchecked import Unchecked
from pullbook.text.english import some
from pullbook.views.advice import Hint
from pullbook.views.changes import enclosing, sentences
from pullbook.views.findings import first_in, how_far, what_to_write
from pullbook.views.interface import conflict_sentence, made_by_whom
from pullbook.views.parts import Inline, joined, linked, with_code
from pullbook.views.wording import clip, count, series

_COMMIT = re.compile(r"[0-9a-f]{40,64}")

Outcome = Literal["breaks", "incomplete", "doubtful", "clear"]
OUTCOMES: tuple[Outcome, ...] = ("breaks", "incomplete", "doubtful", "clear")  # the worst first


class OutcomeLine(NamedTuple):
    """The verdict on a package, on all that have the same problem, or on the whole run."""

    outcome: Outcome
    subject: str
    said: Inline
    is_problem: bool = False  # nothing was compared


class FindingGroup(NamedTuple):
    """The places that have the same faults. All the faults of one call are one place."""

    package: PackageResult
    heading: str  # as in "kiln 2.0 breaks your code"
    changes: tuple[InterfaceChange, ...]
    said: tuple[Inline, ...]  # what changed, and then any doubt
    advice: tuple[Hint, ...]
    made_by: Mapping[str, Inline]  # each entry by its label, such as "#12"
    places: tuple[TouchedLine, ...]

    @property
    def certain(self) -> bool:
        """Whether these places certainly break."""
        return self.places[0].finding.certain

    def message(self, finding: Finding) -> Inline:
        """What there is to say at one place, in one line. It names the place if the pin stands in for it."""
        where = (finding.package or finding.location.cell) and f"At {finding.location}:"
        advice = (hint.said for hint in self.advice if not hint.diff)
        return joined(" ", where or None, *self.said, *advice, joined("; ", *self.made_by.values()))

    @property
    def other_places(self) -> str:
        """The places after the first, in brief."""
        others = [str(place.finding.location) for place in self.places[1:]]
        return f"Also at {some(others)}." if others else ""


class CheckupView(NamedTuple):
    """All that a report says."""

    summary: OutcomeLine
    verdicts: tuple[OutcomeLine, ...]  # the worst first
    groups: tuple[FindingGroup, ...]  # the certain first, and of those the user's own
    steps: tuple[Inline, ...]  # how far each package that breaks something can go
    conflicts: tuple[Inline, ...]
    unchecked: tuple[Inline, ...]  # without the packages' own problems, which are verdicts
    notes: tuple[Inline, ...]

    @property
    def gaps(self) -> tuple[Inline, ...]:
        """All that was not checked."""
        skipped = (joined(": ", v.subject, v.said) for v in self.verdicts if v.is_problem)
        return *skipped, *self.unchecked


def checkup_view(checkup: Checkup, with_probable: bool) -> CheckupView:
    """Arrange what a check found. Probable findings are always counted, and listed only if asked for."""
    packages = checkup.packages
    verdicts = [_verdict(p, p.is_whole and not checkup.unchecked) for p in packages if not p.problem]
    groups = [group for package in packages for group in _groups(package) if group.certain or with_probable]
    conflicts = (
        joined(": ", _target(package), conflict_sentence(conflict, partial(_entry, package)))
        for package in packages
        for conflict in package.conflicts
    )
    return CheckupView(
        _summary(checkup, with_probable),
        tuple(sorted([*verdicts, *_problems(packages)], key=lambda line: OUTCOMES.index(line.outcome))),
        tuple(sorted(groups, key=lambda group: (not group.certain, bool(group.places[0].finding.package)))),
        tuple(f"{p.name}: {said}" for p in packages if p.steps and (said := how_far(p.steps, p.old))),
        tuple(conflicts),
        tuple(by_reason([*checkup.unchecked, *(each for p in packages for each in p.unchecked)])),
        tuple(map(with_code, checkup.notes)),
    )


def pin_of(package: PackageResult) -> str | None:
    """The file and line of a package's pin, as far as they are known."""
    return package.pin_file and place_in(package.pin_file, package.pin_line)


def by_reason(unchecked: Iterable[Unchecked]) -> Iterator[Inline]:
    """Say each reason once, after the places that it holds for."""
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for each in unchecked:
        places[each.reason][each.place] = None
    return (joined(": ", some(list(names)), with_code(reason)) for reason, names in places.items())


def in_repository(package: PackageResult, finding: Finding, folder: str) -> tuple[str | None, Location | int]:
    """The file to mark, from the repository's top, and the range or else the line in it. 0 is no line.

    A line of an installed package or of a notebook's cell is no line of the repository, so the pin stands in.
    """
    if not finding.package and not finding.location.cell:
        return posixpath.join(folder, finding.location.file), finding.location
    pin = package.pin_file and posixpath.normpath(posixpath.join(folder, package.pin_file))
    if pin and not pin.startswith(("/", "../")):
        return pin, package.pin_line or 0
    return None if finding.package else posixpath.join(folder, finding.location.file), 0


def _short(version: str | None) -> str | None:
    return version[:7] if version and _COMMIT.fullmatch(version) else version


def _target(package: PackageResult) -> str:
    return " ".join(filter(None, (package.name, _short(package.new))))


def _subject(package: PackageResult) -> str:
    versions = " -> ".join(filter(None, map(_short, dict.fromkeys((package.old, package.new)))))
    return " ".join(filter(None, (package.name, versions, (pin := pin_of(package)) and f"({pin})")))


def _problems(packages: Iterable[PackageResult]) -> Iterator[OutcomeLine]:
    alike = defaultdict(list)
    for package in packages:
        if package.problem:
            alike[package.problem].append(package)
    for problem, sharing in alike.items():
        subject = series([p.name for p in sharing]) if sharing[1:] else _subject(sharing[0])
        yield OutcomeLine("incomplete", subject, with_code(f"not checked: {problem}"), is_problem=True)


def _tally(packages: Iterable[PackageResult]) -> tuple[list[str], int]:
    """Clauses for what certainly breaks, and how many other lines may."""
    findings = [line.finding for package in packages for line in package.lines]
    certain = {(found.package, found.location.start) for found in findings if found.certain}
    probable = {(found.package, found.location.start) for found in findings} - certain
    own = sum(not package for package, _ in certain)
    broken = [str(package) for package in sorted({package for package, _ in certain if package})]
    clauses = [count(own, "line breaks", "lines break")] if own else []
    if broken:
        clauses.append(f"the installed {some(broken)} {'break' if broken[1:] else 'breaks'}")
    return clauses, len(probable)


def _results(packages: Sequence[PackageResult], is_whole: bool) -> tuple[Outcome, list[str]]:
    """What came of some packages that were compared. No all-clear is given unless the check was whole."""
    clauses, probable = _tally(packages)
    reads = [package.read for package in packages if package.read]
    uses, accepted = sum(read.uses for read in reads), sum(read.accepted for read in reads)
    conflicts = sum(len(package.conflicts) for package in packages)
    outcome: Outcome = "doubtful" if probable or conflicts else "clear"
    outcome = "breaks" if clauses else outcome if is_whole else "incomplete"
    if probable:
        clauses.append(f"{count(probable, 'more line' if clauses else 'line')} may break")
    if outcome != "breaks" and uses:
        if is_whole and not probable:
            clauses.append(f"no {'other break' if accepted else 'break'} found")
        clauses.append(f"{count(uses, 'use')} checked")
    elif is_whole and reads and not clauses:
        is_mentioned = any(read.is_mentioned or read.packages for read in reads)
        unused = f"your code does not use {'them' if packages[1:] else 'it'}"
        clauses.append(
            "no use of a name, flag or variable was found in your code" if is_mentioned else unused
        )
    if accepted:
        clauses.append(f"{count(accepted, 'line')} accepted by `# pullbook: ignore`")
    if conflicts:
        clauses.append(count(conflicts, "version conflict"))
    return outcome, clauses


def _verdict(package: PackageResult, is_whole: bool) -> OutcomeLine:
    if package.old == package.new:
        said = "nothing newer to check." if package.repo else "no newer wheel to check."
        return OutcomeLine("clear", _subject(package), said)
    outcome, clauses = _results([package], is_whole)
    if not is_whole or not package.read:
        clauses.append("incomplete, so lines may break unseen")
    if not package.repo:
        # The reason matters only where a pull request would have been named.
        why = f", since {package.without_repo}" if package.without_repo and package.lines else ""
        clauses.append(f"only wheels were compared{why}")
    return OutcomeLine(outcome, _subject(package), with_code(f"{'; '.join(clauses)}."))


def _summary(checkup: Checkup, with_probable: bool) -> OutcomeLine:
    compared = [p for p in checkup.packages if not p.problem and p.old != p.new]
    is_whole = not checkup.unchecked and all(package.is_whole for package in checkup.packages)
    outcome, clauses = _results(compared, is_whole)
    skipped = sum(bool(package.problem) for package in checkup.packages)
    if skipped:
        clauses.append(f"{count(skipped, 'package')} not checked")
    if checkup.unchecked or any(package.unchecked for package in checkup.packages):
        clauses.append("the check is incomplete")
    said = f"{'; '.join(clauses)}." if clauses else "there was no upgrade to check."
    if _tally(compared)[1] and not with_probable:
        said += " `--probable` lists those that may break."
    subject = f"{count(len(compared), 'upgrade')} checked" if compared else "Nothing was compared"
    return OutcomeLine(outcome, subject, with_code(said))


def _groups(package: PackageResult) -> Iterator[FindingGroup]:
    at: dict[object, list[TouchedLine]] = defaultdict(list)
    # A line that imports a name from a removed module is listed under the name alone.
    inner = {
        (wider, found.location.start, found.certain)
        for found, change in package.lines
        for wider in enclosing(change)
    }
    for line in package.lines:
        if (line.change.qualified, line.finding.location.start, line.finding.certain) not in inner:
            at[line.finding.location, line.finding.doubt, line.finding.package].append(line)
    alike = defaultdict(list)
    for lines in at.values():
        alike[tuple(line.change for line in lines), lines[0].finding.doubt, lines[0].finding.package].append(
            lines
        )
    for (changes, doubt, installed), faults in alike.items():
        # A place counts as mended only if all its faults are.
        places = [max(lines, key=lambda line: not line.finding.edit) for lines in faults]
        first = first_in([line.finding for lines in faults for line in lines])
        victim = f"the installed {installed}" if installed else "your code"
        heading = f"{_target(package)} {'may break' if doubt else 'breaks'} {victim}"
        *said, last = sentences(changes)
        said += filter(
            None, (joined(" ", last, first), doubt and with_code(f"This is not certain: {doubt}."))
        )
        made_by = {
            _label(entry): made_by_whom([entry], change.is_lost, partial(_entry, package))
            for change in changes
            for entry in change.entries
            if package.repo
        }
        places.sort(key=lambda place: bool(place.finding.location.cell))  # a file's line is easier to open
        advice = what_to_write(changes, [place.finding for place in places])
        yield FindingGroup(package, heading, changes, tuple(said), tuple(advice), made_by, tuple(places))


def _entry(package: PackageResult, made_by: MadeBy) -> Inline:
    """Name an entry by a link to it, and its title. A commit between two wheels is nobody's."""
    if not package.repo:
        return ""
    url = web_url(*package.repo, *made_by) if package.repo.host else None  # a clone may be on no host
    title = with_code(clip(package.titles.get(made_by, ""), 120))
    return joined(" ", linked(_label(made_by), url), title)


def _label(made_by: MadeBy) -> str:
    return f"#{made_by.number}" if made_by.number else made_by.commit[:7]
