"""A check as JSON. Every key is always present, and unknown is null."""

import json
from dataclasses import replace
from typing import Any

from pullbook.github import full_name
from pullbook.model.checkup import Checkup, PackageResult, TouchedLine
from pullbook.model.interface import InterfaceChange
from pullbook.render.data import advice_json, conflict_json, finding_json, steps_json, unchecked_json
from pullbook.render.terminal import advice_lines
from pullbook.views.advice import all_hints
from pullbook.views.changes import sentence
from pullbook.views.checkup import pin_of
from pullbook.views.findings import remedies
from pullbook.views.parts import as_text


def checkup_json(checkup: Checkup) -> str:
    """Write all that a check found, with the probable findings too."""
    packages = [_package(package, checkup) for package in checkup.packages]
    unchecked = list(map(unchecked_json, checkup.unchecked))
    return dumped({"packages": packages, "unchecked": unchecked, "notes": checkup.notes})


def dumped(value: object) -> str:
    """Write JSON that can drive neither a terminal nor a workflow's runner, which obeys `##[`."""
    return json.dumps(value, indent=2).replace("##[", "##\\u005b")


def _package(package: PackageResult, checkup: Checkup) -> dict[str, Any]:
    # No findings and no problem is an all-clear, so whatever could hide a finding is a problem.
    gaps = (*package.unchecked, *(checkup.unchecked if package.old != package.new else ()))
    more = f" And {len(gaps) - 1:,} more, under `unchecked`." if gaps[1:] else ""
    return {
        "name": package.name,
        "repo": package.repo and full_name(*package.repo),
        "from": package.old,
        "to": package.new,
        "source": pin_of(package),
        "problem": package.problem or (f"{gaps[0]}{more}" if gaps else None),
        "uses_checked": package.read and package.read.uses,
        **steps_json(package.steps),
        "findings": list(map(_finding, package.lines)),
        "without_repo": package.without_repo,
        "accepted": package.read and package.read.accepted,
        "conflicts": list(map(conflict_json, package.conflicts)),
        "unchecked": list(map(unchecked_json, package.unchecked)),
    }


def _finding(line: TouchedLine) -> dict[str, Any]:
    change = line.change
    return finding_json(line.finding) | {
        "type": change.type,
        "qualified": change.qualified,
        "message": as_text(sentence(replace(change, doubt=None))),
        "entries": [entry._asdict() for entry in change.entries],
        "is_lost": change.is_lost,
        "instead": _instead(change),
        "advice": advice_json(change.advice),
    }


def _instead(change: InterfaceChange) -> str | None:
    return "\n".join(advice_lines((*remedies(change), *all_hints(change.advice)), 0)) or None
