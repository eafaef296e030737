"""What the upgrade view says of the user's code. Unless that is published, it gives only counts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pullbook.model import Catalog, Repository
from pullbook.model.interface import InterfaceReport, Upgrade
from pullbook.model.own_code import OwnCode, Touch
from pullbook.model.steps import Steps
from pullbook.model.unchecked import Unchecked
from pullbook.text.english import some
from pullbook.views.findings import how_far
from pullbook.views.interface import NameEntry, UseGroup, conflict_sentence, use_groups
from pullbook.views.parts import Code, Inline, joined, with_code
from pullbook.views.wording import count
from pullbook.views.your_code import ONLY_COUNTS, cost_sentences

HEADING = "What breaks your code"
TOUCHING = (
    "These change a definition that your code uses, or one that such a definition calls, "
    "so they may change how it behaves. The fixes that your pin lacks are first."
)
MOST_NAMED = 3

_COMMIT = re.compile(r"[0-9a-f]{7,}")
_BEFORE_VERSION = re.compile(r"^\D+(?=\d)")  # the "core_v" of "core_v0.15.0"


class OwnBlock(NamedTuple):
    """Some findings, or a sentence, in a section."""

    heading: str | None = None
    lead: Inline = ""
    groups: tuple[UseGroup, ...] = ()


class OwnSection(NamedTuple):
    """One section about the user's own stack."""

    id: str
    heading: str
    blocks: tuple[OwnBlock, ...]
    size: int = 0
    is_alarm: bool = False


class StepView(NamedTuple):
    """One release in the picture of those after the pin."""

    tag: str
    label: str
    lines: int  # that certainly break
    begun: int  # of those, the ones that the release before does not break
    figure: str
    mark: str
    tone: str
    said: str


def own_sections(
    tag: str, repository: Repository, catalog: Catalog, name_entry: NameEntry
) -> Iterator[OwnSection]:
    """Yield the sections for the upgrade from the pin to a release, in the terminal's order."""
    upgrades = catalog.own_code.upgrades[repository.key]
    upgrade, steps = upgrades[tag], _all_steps(upgrades)
    report, is_published = upgrade.report, catalog.own_code.is_published
    verdict, *counts = cost_sentences(upgrade, repository, catalog)
    if report and not report.code:
        counts.append(with_code("To check it, list its folder under `stack.code`."))
    if not is_published and (_has_code(upgrade) or upgrade.conflicts or upgrade.unchecked):
        counts.append(ONLY_COUNTS)
    certain, possible = (list(_findings(report, name_entry, sure)) for sure in (True, False))
    blocks = [OwnBlock(lead=joined(" ", verdict, *counts)), *(certain if is_published else ())]
    if steps and (far := how_far(steps, catalog.pins[repository.key].ref)):
        blocks.append(OwnBlock("How far you can go", far))
    broken = len(_lines(report, is_certain=True))
    yield OwnSection("own", HEADING, tuple(blocks), broken, is_alarm=bool(broken))
    if not is_published:
        return
    if conflicts := [conflict_sentence(conflict, name_entry) for conflict in upgrade.conflicts]:
        yield _listing("conflicts", "What else must move", conflicts)._replace(is_alarm=True)
    if possible:
        doubtful = len(_lines(report, is_certain=False) - _lines(report, is_certain=True))
        yield OwnSection("doubts", "What may affect your code", tuple(possible), doubtful)
    if gaps := list(map(gap_sentence, (*upgrade.unchecked, *catalog.own_code.common_gaps))):
        yield _listing("unchecked", "What was not checked", gaps)


def not_checked_here(repository: Repository, catalog: Catalog) -> tuple[Inline, Inline]:
    """What stands before and after the command for an upgrade that the site did not check."""
    pin, upgrades = catalog.pins[repository.key].ref, catalog.own_code.upgrades.get(repository.key, {})
    why = f"This site checks only those from your pin, {pin}, to each later release. To check this one, run "
    if repository.key not in catalog.interfaces:
        why = "This repository's files were not read. Run `pullbook sync` with `contents` left on, and then "
    has_code = any(map(_has_code, upgrades.values()))
    after = "." if has_code else ". Add `--code` and its folder, unless `stack.code` has that."
    return with_code(f"Your code was not checked for this upgrade. {why}"), with_code(after)


def step_views(upgrades: Mapping[str, Upgrade], own_code: OwnCode) -> Iterator[StepView]:
    """Yield what each release costs, lowest first."""
    before: set[object] = set()
    safest = _newest_safe(upgrades)
    for tag, upgrade in upgrades.items():
        lines = _lines(upgrade.report, is_certain=True)
        begun, doubtful = len(lines - before), len(_lines(upgrade.report, is_certain=False) - lines)
        is_whole = own_code.is_whole(upgrade)
        causes = _causes(upgrade.report, before) if own_code.is_published else None
        clauses = (
            count(len(lines), "line breaks", "lines break") if lines else is_whole and "no break was found",
            begun and f"{begun:,} first here{f' ({causes})' if causes else ''}",
            doubtful and f"{count(doubtful, 'more line' if lines else 'line')} may break",
            upgrade.conflicts and f"{count(len(upgrade.conflicts), 'other version')} must move",
            not is_whole and "the check is incomplete",
            tag == safest and "this is the newest safe release",
        )
        mark = "safe" if tag == safest else f"{begun:,} new" if begun else ""
        yield StepView(
            *(tag, short_name(tag), len(lines), begun),
            figure=f"{len(lines):,}" if lines or is_whole else "?",
            mark=mark,
            tone="broken" if lines else "clear" if is_whole else "unknown",
            said=f"{tag}: {'; '.join(clause for clause in clauses if clause)}.",
        )
        before = lines


def steps_caption(pin: str, upgrades: Mapping[str, Upgrade]) -> str | None:
    """Explain the picture. There is none without code, or if the pin is past the latest release."""
    has_steps = any(
        each.report and each.report.steps and each.report.steps.costs for each in upgrades.values()
    )
    if not any(map(_has_code, upgrades.values())) or not (has_steps or len(upgrades) > 1):
        return None
    safest = _newest_safe(upgrades)
    verdict = (
        "No later release is safe" if safest == pin else f"The newest safe one is {safest or 'not known'}"
    )
    if safest and safest in upgrades and (conflicts := upgrades[safest].conflicts):
        verdict += f", though {count(len(conflicts), 'other version')} in your stack must move with it"
    reports = filter(None, (each.report for each in upgrades.values()))
    in_packages = any(found.package for each in reports for c in each.changes for found in c.findings)
    whose = "lines of your code and your installed packages" if in_packages else "of your lines"
    return f"How many {whose} break in each release. {verdict}."


def gap_sentence(gap: Unchecked) -> Inline:
    """Say what was not checked, and why."""
    return joined(": ", Code(gap.place), with_code(gap.reason))


def touched(touches: Sequence[Touch]) -> Inline:
    """Say which of the definitions that the code reaches an entry changes."""
    named = (
        joined(" ", Code(name), through and joined("", "(through ", Code(through), ")"))
        for name, through in touches[:MOST_NAMED]
    )
    more = f"and {len(touches) - MOST_NAMED:,} more" if touches[MOST_NAMED:] else None
    return joined("", "Changes ", joined(" ", joined(", ", *named), more), ".")


def short_name(ref: str) -> str:
    """A tag's version alone, or the start of a commit's id."""
    return ref[:7] if _COMMIT.fullmatch(ref) else _BEFORE_VERSION.sub("", ref)


def _has_code(upgrade: Upgrade) -> bool:
    return bool(upgrade.report and upgrade.report.code)


def _all_steps(upgrades: Mapping[str, Upgrade]) -> Steps | None:
    """Those to the latest release, so that the page names one newest safe release whatever the target."""
    report = [*upgrades.values()][-1].report if upgrades else None
    return report.steps if report else None


def _newest_safe(upgrades: Mapping[str, Upgrade]) -> str | None:
    return steps.newest_safe if (steps := _all_steps(upgrades)) else None


def _lines(report: InterfaceReport | None, is_certain: bool) -> set[object]:
    findings = (found for change in report.changes for found in change.findings) if report else ()
    return {found.location.start for found in findings if found.certain == is_certain}


def _causes(report: InterfaceReport | None, before: set[object]) -> str:
    """Name what breaks the lines that did not break `before`."""
    names = {
        change.subject: None
        for change in (report.changes if report else ())
        if any(found.certain and found.location.start not in before for found in change.findings)
    }
    return some(list(names), MOST_NAMED) if names else ""


def _findings(report: InterfaceReport | None, name_entry: NameEntry, is_certain: bool) -> Iterator[OwnBlock]:
    if not report:
        return
    packages = {found.package for change in report.changes for found in change.findings if found.package}
    for package in (None, *sorted(packages)):
        if groups := tuple(use_groups(report, name_entry, is_certain, package)):
            heading = (
                f"The installed {package} {'breaks' if is_certain else 'may break'}" if package else None
            )
            yield OwnBlock(heading, groups=groups)


def _listing(id: str, heading: str, sentences: list[Inline]) -> OwnSection:
    groups = tuple(UseGroup(said, "", (), ()) for said in sentences)
    return OwnSection(id, heading, (OwnBlock(groups=groups),), len(groups))
