"""What a site knows of the user's own code."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.github import RepoKey
from pullbook.model.interface import Upgrade
from pullbook.model.record import Key
from pullbook.model.unchecked import Unchecked
from pullbook.text.english import some

_NAMED = 3


class Touch(NamedTuple):
    """A definition that an entry changed, and that the user's code reaches."""

    qualified: str
    through: str | None = None  # the used definition that calls it, unless the code uses this one itself


class TouchTrace(NamedTuple):
    """What was found in one repository. If it could not be traced at all, `gaps` says why."""

    repo: str
    touches: Mapping[Key, tuple[Touch, ...]]  # each entry's are never empty, and the direct ones are first
    gaps: tuple[Unchecked, ...]  # those that bear on every entry
    unread: tuple[Key, ...] = ()  # the entries that may have more touches
    at: str | None = None  # the version at which the code was read
    is_used: bool = False  # whether the code reaches any definition

    @property
    def is_traced(self) -> bool:
        """Whether an entry's having no touches means anything."""
        return self.at is not None

    def unchecked_for(self, keys: Container[Key]) -> tuple[Unchecked, ...]:
        """What was not traced, as far as it bears on some entries."""
        if not (names := [f"#{k.number}" if k.number else k.stand_in[:7] for k in self.unread if k in keys]):
            return self.gaps
        reason = f"a file of {some(names, _NAMED)} was not read, or does not parse."
        return *self.gaps, Unchecked("repository", self.repo, f"{reason} Check by hand.")


@dataclass(frozen=True, slots=True)
class OwnCode:
    """Unless it `is_published`, a page may give only how many lines each upgrade breaks."""

    is_published: bool = False
    unchecked: tuple[Unchecked, ...] = ()  # of the stack, beside what each upgrade says
    # From each pin to every later final release, by tag and lowest first. Only the last has all the
    # changes; the others have those with findings.
    upgrades: Mapping[RepoKey, Mapping[str, Upgrade]] = field(default_factory=dict)
    traces: Mapping[RepoKey, TouchTrace] = field(default_factory=dict)  # none unless published

    @property
    def traced(self) -> set[RepoKey]:
        """The repositories in which an entry's having no touches means anything."""
        return {key for key, trace in self.traces.items() if trace.is_traced}

    @property
    def common_gaps(self) -> tuple[Unchecked, ...]:
        """What keeps every upgrade from an all-clear. An unread repository says nothing of another."""
        return tuple(gap for gap in self.unchecked if gap.subject != "repository")

    def is_whole(self, upgrade: Upgrade) -> bool:
        """Whether an upgrade's findings are all that there are."""
        return bool(upgrade.report) and not upgrade.unchecked and not self.common_gaps

    def touches_of(self, key: Key) -> tuple[Touch, ...]:
        """What an entry changed of the definitions that the code reaches."""
        return trace.touches.get(key, ()) if (trace := self.traces.get(key.repository)) else ()
