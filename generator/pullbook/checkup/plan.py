"""Which upgrades a run checks, and what it says of those that it leaves."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.checkup.project import unread_files
from pullbook.checkup.run import Run
from pullbook.checkup.usage import Usage
from pullbook.model.checkup import PackageResult
from pullbook.model.unchecked import Unchecked
from pullbook.remote import RefusedError, RemoteError
from pullbook.stack.choice import (
    HOW_TO_CHOOSE,
    NOT_PINNED,
    PackagePins,
    bumps,
    choose_pins,
    is_loosely_changed,
)
from pullbook.stack.dependency import Dependency
from pullbook.stack.found import Trust, read_pins_at
from pullbook.text.english import series

MOST_LOOKUPS = 20  # of packages whose names do not show whether the code imports them
_MOST_NAMED = 12
_AT_ONCE = 4

_Step = tuple[Dependency, Dependency | None]  # from a pin, to another or else to the latest release


class Wanted(NamedTuple):
    """One upgrade to check."""

    old: Dependency
    new: Dependency | None  # None is the latest release
    pin: Dependency  # the line that the project has today
    imports: frozenset[str]  # the first words of what the code seems to import from the package


@dataclass
class Plan:
    """The upgrades to check, the packages that cannot be, and what else there is to say."""

    wanted: list[Wanted] = field(default_factory=list)
    blocked: list[PackageResult] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def make_plan(run: Run, usage: Usage, asked: Mapping[str, str | None], base: str | None) -> Plan:
    """`asked` has any packages to check alone, each with any version to move to."""
    return _Planner(run, usage, asked).plan(base)


class _Planner:
    def __init__(self, run: Run, usage: Usage, asked: Mapping[str, str | None]) -> None:
        self._run, self._project, self._usage, self._asked = run, run.project, usage, asked
        self._plan = Plan()
        self._looked_up: dict[str, set[str]] = {}  # the imports that each of these was found to provide

    def plan(self, base: str | None) -> Plan:
        project, plan = self._project, self._plan
        steps = self._since(base) if base else {name: self._to_latest(name) for name in project.packages}
        names = self._named(steps) if self._asked else self._used(steps, base)
        for name in names:
            self._add(project.packages[name], steps[name])
        packages = [project.packages[name] for name in names]
        trusts = {p.taken.trust if p.pins else Trust.DEEPER for p in packages} or {Trust.DEEPER}
        plan.unchecked += unread_files(project.read, project.files, trusts)
        if not project.packages and not plan.unchecked:
            advice = f"Add a lock file, install into `.venv`, or name a file {HOW_TO_CHOOSE}."
            plan.unchecked.append(Unchecked("pins", "your project", f"nothing lists its packages. {advice}"))
        if base and not steps:
            plan.notes.append(f"No pin differs from {base}.")
        plan.notes += () if base else _choices(packages)
        return plan

    def _to_latest(self, name: str) -> list[_Step]:
        return [(pin, None) for pin in self._project.packages[name].pins]

    def _since(self, base: str) -> dict[str, list[_Step]]:
        """The packages whose pins differ. What is installed says nothing of another commit."""
        project = self._project
        read_now = {path for said in project.read.values() for path in said.paths}
        files, read = read_pins_at(project.folder, base, project.chosen, read_now)
        before, after = choose_pins(files, read), choose_pins(project.files, project.read)
        known = set(unread_files(project.read, project.files, [Trust.DEEPER]))
        for fault in sorted(set(unread_files(read, files, [Trust.DEEPER])) - known):
            self._plan.unchecked.append(Unchecked("pins", f"{fault.place} at {base}", fault.reason))
        steps: dict[str, list[_Step]] = {}
        for name, package in after.items():
            if (found := list(bumps(before.get(name), package))) or is_loosely_changed(
                before.get(name), package
            ):
                steps[name] = [*found]
        return steps

    def _named(self, steps: Mapping[str, list[_Step]]) -> list[str]:
        for name in self._asked.keys() - self._project.packages.keys():
            near = difflib.get_close_matches(name, self._project.packages, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"Pin it, or name its file {HOW_TO_CHOOSE}."
            self._plan.blocked.append(PackageResult(name=name, problem=f"no file of pins has it. {advice}"))
        return [name for name in steps if name in self._asked]

    def _used(self, steps: Mapping[str, list[_Step]], base: str | None) -> list[str]:
        project, usage = self._project, self._usage
        ignored = sorted(project.settings.ignore.intersection(steps))
        names = [name for name in steps if name not in ignored]
        used = set(filter(usage.imports_of, names))
        pinned = (name for name in names if steps[name])
        used |= {name for name in pinned if usage.is_run(name) or self._has_repository(name, steps[name])}
        others = [name for name in names if name not in used and steps[name]]
        if base:  # a bump may also break the installed packages that the code reaches it through
            used |= {name for name in others if self._is_required(name)}
        doubtful = [
            name for name in others if name not in used and (base or project.packages[name].is_declared)
        ]
        if len(doubtful) <= MOST_LOOKUPS and usage.unexplained(()):
            self._look_up([steps[name][0][0] for name in doubtful])
        used |= {name for name, imports in self._looked_up.items() if imports}
        strangers = usage.unexplained(set().union(*self._looked_up.values()))
        self._tell_of(strangers, [name for name in others if name not in used] if base else None, bool(used))
        self._plan.notes += [f"Left out by `ignore`: {_some(ignored)}."] if ignored else []
        return sorted(used)

    def _tell_of(self, strangers: Iterable[str], unused: Sequence[str] | None, has_any: bool) -> None:
        """`unused` has the bumped packages that are left out, and is None without --base."""
        tops = _some(sorted({name.partition(".")[0] for name in strangers}))
        advice = "If a pinned package does, name it with `--package`."
        if unused:
            self._plan.notes.append(f"Also changed, but not seen to be used by your code: {_some(unused)}.")
        if tops and unused is None and not has_any and self._project.packages:
            reason = f"it imports {tops}, which no listed package is known to provide. {advice}"
            self._plan.unchecked.append(Unchecked("code", "your code", reason))
        elif tops and unused != []:
            self._plan.notes.append(
                f"Not checked, since no listed package is known to provide them: {tops}. {advice}"
            )
        elif unused is None and not has_any and self._project.packages:
            self._plan.notes.append("Your code imports none of the packages that your files list.")

    def _has_repository(self, name: str, steps: Sequence[_Step]) -> bool:
        """Only its source shows whether the code sets such a package's flags, and few are pinned so."""
        return name in self._project.settings.repos or any(pin and pin.repository for s in steps for pin in s)

    def _is_required(self, name: str) -> bool:
        """Whether it has Python of its own, and an installed package that the code imports requires it."""
        copy, environments = self._project.installed.get(name), self._project.code.environments[:1]
        has_python = copy is not None and any(file.text.strip() for file in copy.modules.values())
        return has_python and any(map(self._usage.imports_of, environments[0].requiring([name])))

    def _look_up(self, pins: Sequence[Dependency]) -> None:
        """Learn from their wheels what some packages are imported as."""

        def imports_of(pin: Dependency) -> set[str] | RemoteError:
            try:
                with suppress(RefusedError), closing(self._run.published(pin)) as published:
                    return self._usage.imports_within(published.import_names(pin.version or "") or ())
            except RemoteError as error:
                return error
            return set()

        pins = [pin for pin in pins if pin.by == "version" and pin.package not in self._project.installed]
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for pin, found in zip(pins, pool.map(imports_of, pins), strict=True):
                if isinstance(found, RemoteError):
                    self._plan.blocked.append(blocked(pin, f"your code may import it, but {found}"))
                else:
                    self._looked_up[pin.package] = found

    def _add(self, package: PackagePins, steps: Sequence[_Step]) -> None:
        if not steps:
            self._plan.blocked.append(
                PackageResult(name=package.name, problem=package.obstacle or NOT_PINNED)
            )
        imports = self._looked_up.get(package.name) or self._usage.imports_of(package.name)
        tops = frozenset(name.partition(".")[0] for name in imports)
        for old, new in steps:
            version = self._asked.get(package.name)
            target = (new or old).at_version(version) if version else new
            self._plan.wanted.append(Wanted(old, target, new or old, tops))


def blocked(pin: Dependency, problem: str) -> PackageResult:
    """The result for a package that could not be checked."""
    return PackageResult(
        name=pin.package, pin_file=pin.file, pin_line=pin.line, old=pin.value, problem=problem
    )


def _choices(packages: Iterable[PackagePins]) -> Iterator[str]:
    """Say which file was taken, where another says otherwise."""
    taken: defaultdict[str, list[str]] = defaultdict(list)
    for package in (each for each in packages if each.pins and each.rivals):
        taken[package.taken.file].append(package.name)
    for file, names in taken.items():
        yield f"Your files disagree on {_some(names)}, and {file} was taken. Choose another {HOW_TO_CHOOSE}."


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return series([*names[:_MOST_NAMED], f"{rest:,} more"] if rest > 1 else names) if names else ""
