"""The pinned packages that are too old for what a repository requires at some commit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from pullbook.model.pin import Conflict, place_in
from pullbook.model.requirements import Requirement, Requirements
from pullbook.stack.dependency import Dependency
from pullbook.stack.steps import in_effect
from pullbook.text import clean_line


def conflicts(required: Requirements, listed: Iterable[Dependency]) -> Iterator[Conflict]:
    """Yield each pinned version that is below every floor that the requirements give its package."""
    by_package: defaultdict[str, list[Dependency]] = defaultdict(list)
    for dependency in listed:
        by_package[dependency.package].append(dependency)
    for package, named in by_package.items():
        if package and (lines := required.of(package)):
            yield from _too_old(in_effect(named), lines)


def _too_old(candidates: Iterable[Dependency], lines: Sequence[Requirement]) -> Iterator[Conflict]:
    for pinned in candidates:
        version = pinned.version or (pinned.value if pinned.by == "version" else None)
        if version and all(_is_too_old(version, line.specifier) for line in lines):
            needed = " or ".join(dict.fromkeys(map(_with_condition, lines)))
            name = canonicalize_name(lines[0].name)
            yield Conflict(name, needed, version, place_in(pinned.file, pinned.line))


def _with_condition(line: Requirement) -> str:
    conditions = [line.marker, "setup.py asks for it" if line.conditional else None]
    condition = clean_line(" and ".join(filter(None, conditions)))
    return f"{line.specifier} (if {condition})" if condition else line.specifier


def _is_too_old(version: str, specifier: str) -> bool:
    with suppress(InvalidSpecifier, InvalidVersion):
        return any(
            clause.operator in (">=", ">", "==", "~=")
            and not clause.contains(version, prereleases=True)
            and Version(version) <= Version(clause.version.removesuffix(".*"))
            for clause in SpecifierSet(specifier)
        )
    return False
