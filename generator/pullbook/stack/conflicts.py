"""The user's versions, of packages and of Python, that a repository does not accept at some commit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from pullbook.github import bare_name
from pullbook.model.interface import Conflict
from pullbook.model.requirements import Requirement, Requirements, lowest_version
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats.projects import poetry_range
from pullbook.stack.markers import Machines
from pullbook.stack.steps import as_version, in_effect
from pullbook.text import clean_line

_SEPARATOR = re.compile(r"[-_.]")


def conflicts(
    old: Requirements, new: Requirements, listed: Iterable[Dependency]
) -> Iterator[tuple[Conflict, Dependency]]:
    """Yield each version that the new requirements leave out, with the line that gives it."""
    by_package: defaultdict[str, list[Dependency]] = defaultdict(list)
    names = {_letters(line.name): line.name for line in (*new.items, *new.extras)}
    for line in listed:
        # A git URL may give no name, and TransformerEngine.git is then transformer-engine.
        if name := names.get(
            _letters(line.name or bare_name(line.repository.repo if line.repository else ""))
        ):
            by_package[canonicalize_name(name)].append(line)
    machines = machines_of(by_package.get("python", ()))
    for name, named in by_package.items():
        for pinned in map(as_version, in_effect(named)):
            lines = unmet(new, name, pinned, machines)
            # An extra, or a range of Pythons, that did not fit before either is no matter of this upgrade.
            is_beside = lines and (lines[0].extra or not _excludes(lines[0], _allowed(pinned)))
            if lines and not (is_beside and _needed(lines) == _needed(unmet(old, name, pinned, machines))):
                version = pinned.version or poetry_range(pinned.value)
                yield Conflict(name, _needed(lines), version, pinned.place, not pinned.version), pinned


def unmet(required: Requirements, name: str, pinned: Dependency, machines: Machines) -> list[Requirement]:
    """A package's requirements if none of them accepts a pin, or else those of its extras if none does."""
    wanted = [_allowed(pinned)]
    if name == "python" and (lowest := lowest_version([Requirement(name, wanted[0], "")], {})):
        # A project that still offers an older Python cannot be locked.
        wanted += [f"=={lowest[0].major}.{lowest[0].minor}.*"] if lowest[0].major else []
    for lines in (required.of(name), required.in_extras(name)):
        applying = [line for line in lines if may_apply(line.marker, machines)]
        if applying and any(all(_excludes(line, each) for line in applying) for each in wanted):
            return applying
    return []


def machines_of(lines: Iterable[Dependency]) -> Machines:
    """The machines that have the Python which some lines give, if they agree on one."""
    versions = {
        re.sub(r"^(\d+\.\d+).*", r"\1", d.version) for d in lines if d.package == "python" and d.version
    }
    return Machines().with_python(versions.pop()) if len(versions) == 1 else Machines()


def may_apply(marker: str | None, machines: Machines) -> bool:
    """Whether a marker may hold. One that asks about more than Python is left for the reader to judge."""
    with suppress(ValueError):
        if marker and not re.search("platform|os_name", marker):
            return bool(machines.reach(marker).possibly)
    return True


def _allowed(pinned: Dependency) -> str:
    """The versions that a line allows, as a specifier. It is empty if they are not known."""
    if not pinned.version:
        return poetry_range(pinned.value) if pinned.by == "range" else ""
    is_series = pinned.package == "python" and pinned.version.count(".") == 1
    return f"=={pinned.version}.*" if is_series else f"=={pinned.version}"


def _excludes(line: Requirement, allowed: str) -> bool:
    with suppress(InvalidSpecifier):
        return bool(allowed) and (SpecifierSet(line.specifier) & SpecifierSet(allowed)).is_unsatisfiable()
    return False


def _needed(lines: Sequence[Requirement]) -> str:
    extras: defaultdict[Requirement, list[str]] = defaultdict(list)
    for line in lines:
        extras[line._replace(extra=None, file="")] += filter(None, [line.extra])
    return " or ".join(dict.fromkeys(_with_condition(line, names) for line, names in extras.items()))


def _with_condition(line: Requirement, extras: Sequence[str]) -> str:
    conditions = [f"you use its {' or '.join(extras)} extra" if extras else None, line.marker]
    conditions.append("setup.py asks for it" if line.conditional else None)
    condition = clean_line(" and ".join(filter(None, conditions)))
    return f"{line.specifier} (if {condition})" if condition else line.specifier


def _letters(name: str) -> str:
    return _SEPARATOR.sub("", name).lower()
