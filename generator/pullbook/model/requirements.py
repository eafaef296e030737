"""What a project requires, and whether the lowest version of a package rose."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

# Every key is given, so that the answer does not depend on the machine that asks.
_ENVIRONMENTS = [
    dict.fromkeys(("python_full_version", "implementation_version"), f"3.{minor}.0")
    | {"python_version": f"3.{minor}", "sys_platform": platform, "platform_system": system, "os_name": family}
    | {"platform_machine": machine, "platform_release": "0", "platform_version": "0"}
    | {"implementation_name": "cpython", "platform_python_implementation": "CPython"}
    for minor in range(6, 20)
    for platform, system, family, machines in (
        ("linux", "Linux", "posix", ("x86_64", "aarch64")),
        ("darwin", "Darwin", "posix", ("x86_64", "arm64")),
        ("win32", "Windows", "nt", ("AMD64",)),
    )
    for machine in machines
]


class Requirement(NamedTuple):
    """One line of what a project requires."""

    name: str  # as written, or `python`
    specifier: str  # such as `>=2.1`; empty for any version
    file: str
    marker: str | None = None
    conditional: bool = False  # setup.py adds it under a test that cannot be decided
    extra: str | None = None

    @property
    def versions(self) -> str:
        """The versions that it allows, with any condition under which it applies."""
        return (self.specifier or "any") + (f" (if {self.marker})" if self.marker else "")


class Requirements(NamedTuple):
    """What a project requires. If it is not `complete`, a name's absence proves nothing."""

    items: tuple[Requirement, ...]
    complete: bool
    unread: tuple[str, ...]  # files that are missing, too large or malformed
    extras: tuple[Requirement, ...] = ()  # no part of the interface, since few users have each

    def of(self, name: str) -> tuple[Requirement, ...]:
        """The lines for one package, however its name is spelt. Markers can give it several."""
        return tuple(item for item in self.items if canonicalize_name(item.name) == canonicalize_name(name))

    def in_extras(self, name: str) -> tuple[Requirement, ...]:
        """The lines that extras have for one package."""
        return self._replace(items=self.extras).of(name)


def is_raised(old: Sequence[Requirement], new: Sequence[Requirement]) -> bool:
    """Whether one package's lowest version rose, or it gained one, on some platform that needs it in both.

    Give it `before.of(name)` and `after.of(name)`. A package that is newly required is not raised.
    """
    if [(line.specifier, line.marker) for line in old] == [(line.specifier, line.marker) for line in new]:
        return False
    environments = _ENVIRONMENTS if any(line.marker for line in (*old, *new)) else _ENVIRONMENTS[:1]
    lowest = (
        (lowest_version(old, environment), lowest_version(new, environment)) for environment in environments
    )
    return any(before and after and after > before for before, after in lowest)


def lowest_version(lines: Sequence[Requirement], environment: dict[str, str]) -> tuple[Version, bool] | None:
    """The lowest version, and whether it is itself excluded. None if no line applies."""
    sure: list[tuple[Version, bool]] = []
    possible: list[tuple[Version, bool]] = []
    for line in lines:
        with suppress(ValueError, KeyError):
            if not line.marker or Marker(line.marker).evaluate(environment):
                bounds = [
                    s for s in SpecifierSet(line.specifier) if s.operator in (">=", ">", "~=", "==", "===")
                ]
                lowest = [(Version(s.version.removesuffix(".*")), s.operator == ">") for s in bounds]
                (possible if line.conditional else sure).append(max(lowest, default=(Version("0"), False)))
    return max(sure) if sure else min(possible, default=None)
