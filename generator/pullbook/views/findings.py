"""What a report says after a finding: what to write, whether `--fix` writes it, and when it first breaks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pullbook.model.advice import NO_ADVICE
from pullbook.model.interface import Finding, InterfaceChange
from pullbook.model.steps import ReleaseCost, Steps
from pullbook.rules import rules
from pullbook.views.advice import NO_EVIDENCE, Hint, hints
from pullbook.views.changes import filled
from pullbook.views.parts import joined, with_code
from pullbook.views.wording import count

_WITH_OLD = {
    True: " The edit works with the old version too.",
    False: " The edit needs the new version.",
    None: "",
}


def what_to_write(changes: Sequence[InterfaceChange], findings: Sequence[Finding]) -> list[Hint]:
    """The advice for some places that have the same faults. Where all are edited, that is enough."""
    edits = [finding.edit for finding in findings if finding.edit]
    told = [] if len(edits) == len(findings) else _advice_on(changes)
    if edits:
        which = f"{len(edits):,} of these {len(findings):,}" if told else "these" if edits[1:] else "this"
        answers = {edit.works_with_old for edit in edits}
        with_old = _WITH_OLD[answers.pop()] if len(answers) == 1 else ""
        told.append(Hint(with_code(f"`--fix` mends {which}.{with_old}")))
    return told


def _advice_on(changes: Sequence[InterfaceChange]) -> list[Hint]:
    """Each piece of advice once, or else that there is none. Changes to one function share much."""
    told = {hint: None for change in changes for hint in remedies(change)}
    told |= {hint: None for change in changes for hint in hints(change.advice)}
    return list(told) if told or any(change.advice != NO_ADVICE for change in changes) else [NO_EVIDENCE]


def first_in(findings: Sequence[Finding]) -> str | None:
    """Name the first release that has some findings, if they agree."""
    dates = set(map(dates_of, findings))
    return f"First in {said}." if len(dates) == 1 and (said := dates.pop()) else None


def dates_of(finding: Finding) -> str | None:
    """Name a finding's first release, and the one in which it came back."""
    first = finding.first_release
    return f"{first}, and again in {finding.back_in}" if finding.back_in else first


def how_far(steps: Steps, old: str | None) -> str | None:
    """Name the newest safe release, and say what each release costs. None if the target costs nothing."""
    if not steps.costs or not steps.costs[-1].certain:
        return None
    if not steps.is_whole:
        return "The newest safe release is not known, since the releases on the way were not read."
    runs = [list(run) for _, run in groupby(steps.costs, lambda cost: cost.certain)]
    costs = f"Lines that break: {'; '.join(map(_run, runs))}."
    if not steps.newest_safe:
        return f"The newest safe release is not known. {costs}"
    if steps.newest_safe == old:
        return f"No later release is safe. {costs}"
    probable = next((cost.probable for cost in steps.costs if cost.release == steps.newest_safe), 0)
    doubt = f", though {count(probable, 'line')} may break there" if probable else ""
    return f"The newest safe release is {steps.newest_safe}{doubt}. {costs}"


def _run(costs: Sequence[ReleaseCost]) -> str:
    first, last = costs[0], costs[-1]
    releases = f"in {first.release}" if first is last else f"from {first.release} to {last.release}"
    return f"{first.certain:,} {releases}" if first.certain else f"none found {releases}"


def remedies(change: InterfaceChange) -> Iterator[Hint]:
    """Yield what follows from the type of a change alone, if anything does."""
    if remedy := rules()[change.type].remedy(change):
        yield Hint(joined("", *filled(remedy, change), "."))
