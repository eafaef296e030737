"""Which of the steps that install one package still hold when their script ends."""

import re
from collections.abc import Iterable

from pullbook.stack.dependency import Dependency


def in_effect(lines: Iterable[Dependency]) -> list[Dependency]:
    """Leave out each step that a later one replaces, or that pip has no need to carry out."""
    held: list[Dependency] = []
    for line in lines:
        earlier = [each for each in held if is_later(line, each)]
        if not _is_satisfied(line, earlier):
            replaced = {each for each in earlier if _replaces(line, each)}
            held = [*(each for each in held if each not in replaced), line]
    return held


def is_later(one: Dependency, other: Dependency) -> bool:
    """Whether it is a later step of the same script for the same package. A bare URL may be any package."""
    if not (one.step and other.step and one.step.script == other.step.script):
        return False
    return one.step.number > other.step.number and (
        one.package == other.package or not (one.name and other.name)
    )


def settles(line: Dependency, gap: Dependency) -> bool:
    """Whether a line holds whatever a gap installs. No installer lets one requirement defy another."""
    if not (line.step and gap.step):
        return not gap.step
    is_in_time = line.step.script == gap.step.script and line.step.number >= gap.step.number
    return is_in_time and gap.implies(line.conditions)


def _is_satisfied(line: Dependency, earlier: list[Dependency]) -> bool:
    if line.by != "range" or not line.step or line.step.is_forced:
        return False
    is_installed = any(line.implies(each.conditions) for each in earlier)
    return is_installed and not any(
        each.by == "absent" or line.excludes(as_version(each)) for each in earlier
    )


def as_version(line: Dependency) -> Dependency:
    """The version that pip sees in what was built from a tag."""
    found = re.search(r"\d+\.\d[\w.]*$", line.value) if line.by == "ref" else None
    return line.at_version(found[0]) if found else line


def _replaces(later: Dependency, earlier: Dependency) -> bool:
    is_beside = later.step and earlier.step and later.step.into != earlier.step.into
    return not is_beside and earlier.implies(later.conditions)
