"""Which upgrades a run checks, and what it says of those that it leaves."""

import difflib
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from pullbook.checkup.project import unread_files
from pullbook.checkup.providers import Providers
from pullbook.checkup.run import Run
from pullbook.checkup.usage import Usage, tops_of
from pullbook.model.checkup import PackageResult
from pullbook.model.unchecked import Unchecked
from pullbook.remote import RefusedError
from pullbook.stack.bumps import bumps, is_loosely_changed
from pullbook.stack.choice import HOW_TO_CHOOSE, PackagePins, choose_pins
from pullbook.stack.dependency import Dependency
from pullbook.stack.former import read_pins_at
from pullbook.stack.found import Trust
from pullbook.text.english import some

_LOOSE = "its range or branch changed, so there is not one version on each side. Commit a lock file."
_DROPPED = "your code imports it, and no file lists it any more. Check what took its place by hand."

_Step = tuple[Dependency, Dependency | None]  # from a pin, to another or else to the latest release


class Wanted(NamedTuple):
    """One upgrade to check."""

    old: Dependency
    new: Dependency | None  # None is the latest release
    pin: Dependency  # the line that the project has today
    imports: frozenset[str]  # the first words of what the code seems to import from the package
    # The folders whose code has its own pin of the package, each with whether that is this one
    folders: Mapping[str, bool]

    def holds_for(self, file: str) -> bool:
        """Whether a file runs with this pin, by the nearest of the folders."""
        around = [folder for folder in self.folders if file.startswith(folder)]
        return self.folders[max(around, key=len)] if around else True


@dataclass
class Plan:
    """The upgrades to check, the packages that cannot be, and what else there is to say."""

    wanted: list[Wanted] = field(default_factory=list)
    blocked: list[PackageResult] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def block(self, name: str, problem: str) -> None:
        """Say why a package is not checked."""
        self.blocked.append(PackageResult(name=name, problem=problem))


def make_plan(run: Run, usage: Usage, asked: Mapping[str, str | None], base: str | None) -> Plan:
    """`asked` has any packages to check alone, each with any version to move to."""
    return _Planner(run, usage, asked, base).plan()


class _Planner:
    def __init__(self, run: Run, usage: Usage, asked: Mapping[str, str | None], base: str | None) -> None:
        self._project, self._usage, self._asked, self._base = run.project, usage, asked, base
        self._providers, self._plan = Providers(run, usage), Plan()
        self._packages = self._project.packages
        self._steps: dict[str, list[_Step]] = {}  # of each package that is in question
        self._obstacles: dict[str, str] = {}

    def plan(self) -> Plan:
        project, plan = self._project, self._plan
        if self._base:
            self._find_bumps(self._base)
        for name, package in self._packages.items():
            if not self._base or (self._asked.get(name) and name not in self._steps):
                pins = {pin.value: pin for pin in package.pins}
                for pin in chain(*self._nested(package).values()) if pins else ():
                    pins.setdefault(pin.value, pin)
                self._steps[name] = [(pin, None) for pin in pins.values()]
                self._obstacles |= {name: package.obstacle} if package.obstacle else {}
        names = self._named() if self._asked else self._used()
        for name in names:
            self._add(name)
        packages = [self._packages[name] for name in names if name in self._packages]
        trusts = {p.taken.trust if p.pins else Trust.DEEPER for p in packages} or {Trust.DEEPER}
        plan.unchecked += unread_files(project.read, project.files, trusts)
        if not self._packages and not plan.unchecked:
            advice = f"Add a lock file, install into `.venv`, or name a file {HOW_TO_CHOOSE}."
            plan.unchecked.append(Unchecked("pins", "your project", f"nothing lists its packages. {advice}"))
        plan.unchecked += project.code.unreadable()  # which may import anything
        plan.notes += () if self._base else _choices(packages)
        return plan

    def _find_bumps(self, base: str) -> None:
        """What is installed, and what git ignores, says nothing of another commit."""
        project, plan = self._project, self._plan
        read_now = {path for said in project.read.values() for path in said.paths}
        files, read = read_pins_at(project.folder, base, project.chosen, read_now)
        committed = {file: said for file, said in project.read.items() if not project.is_ignored(file)}
        before, after = choose_pins(files, read), choose_pins(project.files, committed)
        known = set(unread_files(project.read, project.files, [Trust.DEEPER]))
        for fault in sorted(set(unread_files(read, files, [Trust.DEEPER])) - known):
            plan.unchecked.append(Unchecked("pins", f"{fault.place} at {base}", fault.reason))
        if not before and self._packages:
            reason = "no file lists this folder's packages there. Leave out --base."
            plan.unchecked.append(Unchecked("pins", base, reason))
        for name, was in before.items():
            if name not in after:
                if self._providers.imports_of(name) and not was.is_own:
                    self._steps[name], self._obstacles[name] = [], _DROPPED
            elif is_loosely_changed(was, after[name]):
                self._steps[name], self._obstacles[name] = [*bumps(was, after[name])], _LOOSE
            elif found := bumps(was, after[name]):
                self._steps[name] = [*found]
        plan.notes += [] if self._steps or plan.unchecked else [f"No pin differs from {base}."]

    def _named(self) -> list[str]:
        for name in sorted(self._asked.keys() - self._packages.keys() - self._steps.keys()):
            near = difflib.get_close_matches(name, self._packages, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"Pin it, or name its file {HOW_TO_CHOOSE}."
            self._plan.block(name, f"no file of pins has it. {advice}")
        return [name for name in self._steps if name in self._asked]

    def _used(self) -> list[str]:
        plan, providers = self._plan, self._providers
        own = {name for name, package in self._packages.items() if package.is_own}
        ignored = sorted(self._project.settings.ignore.intersection(self._steps))
        names = sorted(self._steps.keys() - own - set(ignored))
        self._look_up(names)
        used = [name for name in names if providers.imports_of(name) or self._is_used_otherwise(name)]
        unused, strangers = [name for name in names if name not in used], sorted(providers.unexplained())
        for name in (name for name in unused if name in providers.failures):
            # A bump must be accounted for, while a plain check names the imports that are left.
            if self._base or not isinstance(providers.failures[name], RefusedError):
                plan.block(name, f"your code may import it, but {providers.failures[name]}")
        left = f"{some(strangers)}, which no listed package is known to provide" if strangers else ""
        advice = "If a pinned package does, name it with `--package`."
        if self._base and unused:
            plan.notes.append(f"Also changed, but not seen to be used by your code: {some(unused)}.")
        elif not self._base and self._packages and not used and strangers:
            plan.unchecked.append(Unchecked("code", "your code", f"it imports {left}. {advice}"))
        elif not self._base and self._packages and not used and not ignored:
            plan.notes.append("Your code imports none of the packages that your files list.")
        if strangers and (unused if self._base else used):
            plan.notes.append(f"Your code also imports {left}. {advice}")
        plan.notes += [f"Left out by `ignore`: {some(ignored)}."] if ignored else []
        return used

    def _look_up(self, names: Sequence[str]) -> None:
        """Without --base, a package that only a lock has is seldom imported, and a lock has hundreds."""
        providers, listed = self._providers, [name for name in names if name in self._packages]
        doubtful = providers.sharing_a_name(listed)
        if providers.unexplained():
            unseen = (n for n in listed if not (providers.imports_of(n) or self._is_used_otherwise(n)))
            doubtful |= {name for name in unseen if self._base or self._packages[name].is_declared}
        packages = (self._packages[name] for name in doubtful)
        providers.look_up({p.name: p.taken.lines[0] for p in packages if p.pins or self._base})

    def _is_used_otherwise(self, name: str) -> bool:
        """Only its source shows whether code passes a package's flags, and few are pinned by a repository."""
        if not (steps := self._steps[name]):
            return False
        if name in self._project.settings.repos or any(pin and pin.repository for s in steps for pin in s):
            return True
        return self._providers.is_run(name) or (bool(self._base) and self._providers.is_required(name))

    def _nested(self, package: PackagePins) -> dict[str, list[Dependency]]:
        """Each deeper folder that pins a package and has code that imports it, with all of its pins."""
        pins: defaultdict[str, list[Dependency]] = defaultdict(list)
        for listing in (each for each in package.listings if each.trust is Trust.DEEPER and each.pins):
            pins[f"{posixpath.dirname(listing.file)}/"] += listing.pins.values()
        imports = self._providers.imports_of(package.name) if pins else ()
        files = {file.name for name in imports for file in self._usage.importers[name]}
        return {folder: own for folder, own in pins.items() if any(f.startswith(folder) for f in files)}

    def _folders(self, package: PackagePins, pin: Dependency) -> dict[str, bool]:
        """The top is left to its own pin, unless this is a Dockerfile's, whose image may run any code."""
        folders = self._nested(package)
        if any(pin in own for own in folders.values()) and package.pins and not pin.step:
            folders |= {} if package.taken.trust is Trust.DEEPER else {"": package.pins}
        return {folder: pin.value in (each.value for each in own) for folder, own in folders.items()}

    def _add(self, name: str) -> None:
        if obstacle := self._obstacles.get(name):
            self._plan.block(name, obstacle)
        tops, version = frozenset(tops_of(self._providers.imports_of(name))), self._asked.get(name)
        for old, new in self._steps[name]:
            pin = new or old
            target = pin.at_version(version) if version else new
            self._plan.wanted.append(Wanted(old, target, pin, tops, self._folders(self._packages[name], pin)))


def _choices(packages: Iterable[PackagePins]) -> Iterator[str]:
    """Say which file was taken, where another says otherwise."""
    taken: defaultdict[str, list[str]] = defaultdict(list)
    for package in (each for each in packages if each.pins and each.rivals):
        taken[package.taken.file].append(package.name)
    for file, names in taken.items():
        yield f"Your files disagree on {some(names)}, and {file} was taken. Choose another {HOW_TO_CHOOSE}."
