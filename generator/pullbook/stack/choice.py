"""From all that a project's files say to the version of each package that it runs."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from pullbook.stack.dependency import DEFAULT_INDEXES, FROM_FOLDER, Dependency
from pullbook.stack.formats import Dependencies, is_lock
from pullbook.stack.found import Trust
from pullbook.stack.known import package_of
from pullbook.stack.steps import as_version, in_effect

_NOT_PINNED = "no file pins one version. Add a lock file, or install into `.venv`."
HOW_TO_CHOOSE = "with `--pins FILE`, or with `pins` under [tool.pullbook] in pyproject.toml"


class FileListing(NamedTuple):
    """What one file, with those that it includes, says of one package."""

    file: str
    trust: Trust
    lines: list[Dependency]

    @property
    def pins(self) -> dict[Hashable, Dependency]:
        """Each version that it pins. There are several if a marker or a branch is left open."""
        return {version_of(line): line for line in reversed(self.lines) if line.is_exact}

    @property
    def first_pin(self) -> Dependency:
        """The first line that pins a version."""
        return next(line for line in self.lines if line.is_exact)


class PackagePins(NamedTuple):
    """The versions of a package that a project runs, or else why they are not known."""

    name: str
    taken: FileListing
    listings: Sequence[FileListing]  # of every file that has it, the most trusted first
    obstacle: str | None = None

    @property
    def pins(self) -> list[Dependency]:
        """The lines to start from."""
        return [] if self.obstacle else list(self.taken.pins.values())[::-1]

    @property
    def rivals(self) -> list[FileListing]:
        """The files that pin other versions."""
        return [each for each in self.listings if each.pins and self.taken.pins.keys().isdisjoint(each.pins)]

    @property
    def is_declared(self) -> bool:
        """Whether a person listed it, so that it is not there merely for another package."""
        return any(each.trust is not Trust.INSTALLED and not is_lock(each.file) for each in self.listings)

    @property
    def is_own(self) -> bool:
        """Whether a lock takes it from a folder, as it does the members of a workspace."""
        lines = (line for each in self.listings if is_lock(each.file) for line in each.lines)
        return any((line.by, line.value) == ("unknown", FROM_FOLDER) for line in lines)


def choose_pins(
    files: Mapping[str, Trust], read: Mapping[str, Dependencies], installed: Sequence[Dependency] = ()
) -> dict[str, PackagePins]:
    """Each package that a file or the environment has, by its name."""
    sources = [(file, files[file], said.found) for file, said in read.items()]
    sources.append(("the environment", Trust.INSTALLED, tuple(installed)))
    names = {line.package for _, _, lines in sources for line in lines}
    listings: defaultdict[str, list[FileListing]] = defaultdict(list)
    for file, trust, lines in sorted(sources, key=lambda source: source[1]):
        by_name: defaultdict[str, list[Dependency]] = defaultdict(list)
        for line in filter(None, (_named(line, names) for line in lines)):
            by_name[line.package].append(line)
        for name, said in by_name.items():
            if name != "python" and (held := [line for line in in_effect(said) if line.by != "absent"]):
                listings[name].append(FileListing(file, trust, held))
    alternatives = {file for each in listings.values() for file in _at_odds(each)}
    return {name: _chosen(name, _with_indexes(listings[name]), alternatives) for name in sorted(listings)}


def _with_indexes(listings: Sequence[FileListing]) -> list[FileListing]:
    """Only a lock is sure to record the index. Any other line may rest on a file that names a private one."""
    lines = (line for listing in listings for line in listing.lines)
    others = [line.indexes for line in lines if line.indexes != DEFAULT_INDEXES]

    def of(listing: FileListing) -> FileListing:
        # What is installed may also have come from a file that takes it from no index.
        named = [indexes for indexes in others if indexes or listing.trust is Trust.INSTALLED]
        if not named or is_lock(listing.file):
            return listing
        lines = [d.from_indexes(named[0]) if d.indexes == DEFAULT_INDEXES else d for d in listing.lines]
        return listing._replace(lines=lines)

    return list(map(of, listings))


def _at_odds(listings: Iterable[FileListing]) -> list[str]:
    """The deeper files that pin a package, if they disagree. They are then for different environments."""
    deeper = [each for each in listings if each.trust is Trust.DEEPER and each.pins]
    return [each.file for each in deeper] if len({frozenset(each.pins) for each in deeper}) > 1 else []


def _chosen(name: str, listings: Sequence[FileListing], alternatives: set[str]) -> PackagePins:
    """A pin that a more trusted file's range leaves out is not what the project runs."""

    def is_allowed(listing: FileListing) -> bool:
        above = (each.lines for each in listings if each.trust < listing.trust and not each.pins)
        pins = list(map(as_version, listing.pins.values()))
        return not any(all(line.excludes(pin) for line in lines for pin in pins) for lines in above)

    def decides(listing: FileListing) -> bool:
        """A branch or a folder is what is installed, though it names no version."""
        return is_allowed(listing) if listing.pins else any(line.by != "range" for line in listing.lines)

    deciding = list(filter(decides, listings)) or listings[:1]
    installed = next((each for each in deciding if each.trust is Trust.INSTALLED), None)
    first = next((each for each in deciding if each.pins and each.trust == deciding[0].trust), installed)
    if not first:
        return PackagePins(name, deciding[0], listings, _why_loose(deciding[0], listings))
    equals = [each for each in deciding if each.trust == first.trust and each.pins]
    versions = set(first.pins).intersection(*(each.pins for each in equals))
    if installed and (not versions or versions & installed.pins.keys()):  # it settles what files leave open
        first = next((each for each in equals if each.pins.keys() & installed.pins), installed)
        versions = set(installed.pins)
    if not versions:
        other = next(each for each in equals if each.pins.keys() != first.pins.keys())
        example = f"{_said_by(first)}, but {_said_by(other)}"
        return PackagePins(
            name, first, listings, f"your files disagree: {example}. Choose one {HOW_TO_CHOOSE}."
        )
    if {each.file for each in equals} < alternatives:
        cause = "your files are for different environments, and only some of them pin it"
        return PackagePins(name, first, listings, f"{cause}. Choose one {HOW_TO_CHOOSE}.")
    lines = [line for line in first.lines if line.is_exact and version_of(line) in versions]
    return PackagePins(name, first._replace(lines=lines), listings)


def _why_loose(taken: FileListing, listings: Iterable[FileListing]) -> str:
    for line in taken.lines:
        if line.by == "branch":
            return f"{line.place} follows a branch, which moves. Pin a tag or a commit."
        if line.by == "unknown":
            return f"at {line.place}, it {line.value}. Pin a version, a tag or a commit."
    if other := next((each for each in listings if each.pins), None):
        return f"{_said_by(other)}, which {taken.lines[0].place} does not allow. Choose one {HOW_TO_CHOOSE}."
    return _NOT_PINNED


def _said_by(listing: FileListing) -> str:
    return f"{listing.first_pin.place} has {listing.first_pin.value}"


def _named(line: Dependency, names: Iterable[str]) -> Dependency | None:
    """A bare git URL takes the name that another line has for it, give or take its hyphens."""
    if line.name or not line.repository:
        return line if line.name else None
    guess = package_of(line.repository)
    return replace(line, name=min((n for n in names if n.replace("-", "") == guess), default=guess))


def version_of(line: Dependency) -> Hashable:
    """What is the same for `2.8`, `2.8.0+cu128` and the tag `v2.8`."""
    try:
        return line.value if line.by == "commit" else Version(Version(as_version(line).value).public)
    except InvalidVersion:
        return line.value
