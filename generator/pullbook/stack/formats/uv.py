"""uv.lock, which lists the packages of every machine. Its edges say which of them one machine gets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import tomli

from pullbook.stack.dependency import Dependency
from pullbook.stack.formats.file import PinsFile, Said
from pullbook.stack.formats.indexes import indexes_at
from pullbook.stack.formats.locks import Table, built_files, locked, packages
from pullbook.stack.formats.requirements import at_location
from pullbook.stack.markers import Machines


def parse(file: PinsFile) -> Said:
    """Read uv.lock."""
    document = tomli.loads(file.text)
    rivals = tuple(frozenset(map(_marker_name, items)) for items in document.get("conflicts", ()))
    machines = replace(file.with_pythons(document.get("requires-python", "")).machines, rival_extras=rivals)
    listed = list(packages(file, document, "package"))
    graph = _Graph([package for _, package in listed], document.get("manifest", {}), machines)
    if graph.missing:
        yield file.cut_short("it lacks a package that another of its packages needs")
    installed = graph.installed()
    for index, (blank, package) in enumerate(listed):
        found = _dependency(blank, package)
        yield found if index in installed else machines.leave_out(found)


def _dependency(blank: Dependency, package: Table) -> Dependency:
    source, version = package["source"], package.get("version")
    if url := source.get("git"):
        return blank.from_git(url, url.partition("#")[2], version)
    if "registry" in source:
        return locked(
            blank.from_indexes(indexes_at(source["registry"])), package["version"], built_files(package)
        )
    return at_location(source.get("url") or source.get("path") or ".", blank, version)


def _marker_name(conflict: Table) -> str:
    """What markers call an extra or a group that conflicts with another, as in `extra-3-app-gpu`."""
    package = conflict["package"]
    kind = next((kind for kind in ("extra", "group") if kind in conflict), None)
    return (
        f"{kind}-{len(package)}-{package}-{conflict[kind]}" if kind else f"project-{len(package)}-{package}"
    )


def _edges(package: Table) -> Iterator[Table]:
    """What a package needs with all of its extras and groups."""
    yield from package.get("dependencies", ())
    for key in ("optional-dependencies", "dev-dependencies"):
        yield from chain.from_iterable(package.get(key, {}).values())


class _Graph:
    """The packages of a lock, each known by its index."""

    def __init__(self, listed: Sequence[Table], manifest: Table, machines: Machines) -> None:
        self._packages, self._manifest, self._machines = listed, manifest, machines
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        for index, package in enumerate(listed):
            self._by_name[package["name"]].append(index)
        self._needed = {edge["name"] for package in listed for edge in _edges(package)}
        self.missing = self._needed - self._by_name.keys()
        self._overrides: defaultdict[str, list[str]] = defaultdict(list)
        for override in manifest.get("overrides", ()):
            self._overrides[override["name"]].append(override.get("marker", ""))

    def installed(self) -> set[int]:
        """The packages that some machine gets, with any of the project's own extras and groups."""
        reached: defaultdict[tuple[int, str], int] = defaultdict(int)  # a package and an extra, to machines
        everywhere = self._machines.reach("").possibly
        waiting = [(edge, everywhere) for edge in self._first_edges()]
        while waiting:
            edge, machines = waiting.pop()
            for index, extra, more in self._targets(edge, machines):
                if more & ~reached[index, extra]:
                    reached[index, extra] |= more
                    waiting += ((onward, more) for onward in self._onward(index, extra))
        return {index for (index, _), machines in reached.items() if machines}

    def _first_edges(self) -> Iterator[Table]:
        """Edges to the project's own packages, to all that they need, and to what nothing else needs."""
        yield from self._manifest.get("requirements", ())
        yield from chain.from_iterable(self._manifest.get("dependency-groups", {}).values())
        members = set(self._manifest.get("members", ()))
        for package in self._packages:
            is_own = package["name"] in members or "." in package["source"].values()
            if is_own or package["name"] not in self._needed:
                yield {"name": package["name"]}
                yield from _edges(package)

    def _targets(self, edge: Table, machines: int) -> Iterator[tuple[int, str, int]]:
        machines &= self._machines.reach(edge.get("marker", "")).possibly
        machines &= self._machines.any_of(self._overrides.get(edge["name"], [""]))
        for index in self._by_name.get(edge["name"], ()):
            package = self._packages[index]
            if all(edge[key] == package.get(key) for key in ("version", "source") if key in edge):
                forks = self._machines.any_of(package.get("resolution-markers") or [""])
                for extra in ("", *edge.get("extra", ()), *edge.get("extras", ())):
                    yield index, extra, machines & forks

    def _onward(self, index: int, extra: str) -> Iterable[Table]:
        package = self._packages[index]
        lists: Mapping[str, Iterable[Table]] = package.get("optional-dependencies", {}) if extra else package
        return lists.get(extra or "dependencies", ())
