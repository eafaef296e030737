"""Environment markers, decided for the machines that the user's code may run on, and never for this one."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import and_, or_
from typing import NamedTuple, Self

from packaging.markers import Marker
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from pullbook.stack.dependency import Dependency

# The first and the last patch of each version stand for all of them.
_PATCHES = (0, 99)
_PYTHONS = tuple(f"3.{minor}.{patch}" for minor in range(6, 20) for patch in _PATCHES)
_OPERAND = r"""(?:\b[a-z][\w.]*\b|"[^"]*"|'[^']*')"""
# os_name == "nt", 'arm' not in platform_machine
_COMPARISON = re.compile(rf"{_OPERAND}\s*(?:[<>=!~]+|not\s+in\b|in\b)\s*{_OPERAND}")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_UNDECIDED = re.compile(r"extra|dependency_groups|platform.(?:release|version)")
_CHOSEN_EXTRA = re.compile(r'extra == "(.*)"')


class _Platform(NamedTuple):
    title: str
    sys_platform: str
    platform_system: str
    os_name: str
    processors: dict[str, str]  # as `platform_machine` spells them


_PLATFORMS = {
    "linux": _Platform("Linux", "linux", "Linux", "posix", {"x86_64": "x86_64", "arm64": "aarch64"}),
    "macos": _Platform("macOS", "darwin", "Darwin", "posix", {"x86_64": "x86_64", "arm64": "arm64"}),
    "windows": _Platform("Windows", "win32", "Windows", "nt", {"x86_64": "AMD64", "arm64": "ARM64"}),
}


class Reach(NamedTuple):
    """Where a marker holds, with a bit for each machine."""

    possibly: int
    surely: int


@dataclass(frozen=True)
class Machines:
    """The machines that are still possible, given what the settings and the files say."""

    system: str = "linux"
    processor: str = ""  # or else any
    pythons: tuple[str, ...] = _PYTHONS
    rival_extras: tuple[frozenset[str], ...] = ()  # of each set, at most one is installed

    @classmethod
    def of(cls, platform: str, python: str | None) -> Self:
        """The machines that the settings allow."""
        system, _, processor = platform.partition("-")
        return cls(system, processor, _patches(python) if python else _PYTHONS)

    def with_python(self, version: str) -> Self:
        """Narrow them to a version such as 3.12, unless what is known already rules that out."""
        found = re.match(r"(\d\.\d+)(\.\d+)?", version)
        if not found or not any(python.startswith(f"{found[1]}.") for python in self.pythons):
            return self
        return self if len(self.pythons) == 1 else replace(self, pythons=_patches(found[0]))

    def with_pythons(self, specifier: str) -> Self:
        """Narrow them to a range of versions, unless what is known already rules that out."""
        with suppress(InvalidSpecifier):
            allowed = SpecifierSet(specifier)
            bounds = re.findall(r"\d\.\d+\.\d+", specifier) if len(self.pythons) > 1 else []
            minors = {python.rpartition(".")[0] for python in self.pythons}
            known = [*self.pythons, *(bound for bound in bounds if bound.rpartition(".")[0] in minors)]
            return replace(self, pythons=tuple(dict.fromkeys(allowed.filter(known))) or self.pythons)
        return self

    def reach(self, marker: str) -> Reach:
        """Evaluate a marker. An empty one holds everywhere, and a malformed one raises ValueError."""
        return _reach(self, marker)

    def any_of(self, markers: Iterable[str]) -> int:
        """The machines on which one of some markers may hold."""
        return reduce(or_, (self.reach(marker).possibly for marker in markers), 0)

    def apply(self, marker: str, dependency: Dependency) -> Dependency:
        """Give what is left of a dependency under a marker."""
        reach = self.reach(marker)
        if not reach.possibly:
            return self.leave_out(dependency)
        return (
            dependency if reach.surely == self.reach("").surely else dependency.only_if(str(Marker(marker)))
        )

    def leave_out(self, dependency: Dependency) -> Dependency:
        """Say that markers keep a dependency off all of these machines."""
        minors = {python.rpartition(".")[0] for python in self.pythons}
        where = _PLATFORMS[self.system].title
        if len(minors) == 1:
            where += f" with Python {minors.pop()}"
        return dependency.absent(f"is not installed from this file on {where}, because of a marker")


def _patches(version: str) -> tuple[str, ...]:
    return (version,) if version.count(".") == 2 else tuple(f"{version}.{patch}" for patch in _PATCHES)


def _environments(machines: Machines) -> Iterator[dict[str, str]]:
    """Every variable is given, or `packaging` would take this machine's."""
    platform = _PLATFORMS[machines.system]
    for python in machines.pythons:
        for processor, spelt in platform.processors.items():
            if machines.processor in ("", processor):
                yield {
                    "python_version": python.rpartition(".")[0],
                    "python_full_version": python,
                    "implementation_version": python,
                    "implementation_name": "cpython",
                    "platform_python_implementation": "CPython",
                    "sys_platform": platform.sys_platform,
                    "platform_system": platform.platform_system,
                    "os_name": platform.os_name,
                    "platform_machine": spelt,
                }


@lru_cache(maxsize=4096)
def _reach(machines: Machines, marker: str) -> Reach:
    """`packaging` knows only true and false, so it gets one comparison at a time."""
    if not marker:
        everywhere = (1 << len(list(_environments(machines)))) - 1
        return Reach(everywhere, everywhere)
    text = str(Marker(marker))
    if not _COMPARISON.fullmatch(text):
        return _joined(
            machines, ast.parse(_COMPARISON.sub(lambda part: repr(part[0]), text), mode="eval").body
        )
    if _UNDECIDED.search(_QUOTED.sub("", text)):
        return Reach(_reach(machines, "").possibly, 0)
    holds = map(Marker(text).evaluate, _environments(machines))
    bits = sum(1 << index for index, is_true in enumerate(holds) if is_true)
    return Reach(bits, bits)


def _joined(machines: Machines, node: ast.expr) -> Reach:
    if not isinstance(node, ast.BoolOp):
        return _reach(machines, ast.literal_eval(node))
    is_and = isinstance(node.op, ast.And)
    comparisons = [str(part.value) for part in node.values if isinstance(part, ast.Constant)]
    if is_and and _asks_for_rivals(comparisons, machines.rival_extras):
        return Reach(0, 0)
    parts = [_joined(machines, part) for part in node.values]
    return Reach(*(reduce(and_ if is_and else or_, bits) for bits in zip(*parts, strict=True)))


def _asks_for_rivals(comparisons: Iterable[str], rivals: Collection[frozenset[str]]) -> bool:
    chosen = {found[1] for found in map(_CHOSEN_EXTRA.fullmatch, comparisons) if found}
    return any(len(chosen & extras) > 1 for extras in rivals)
