"""What a site knows of the user's own code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.github import RepoKey
from pullbook.model.interface import Upgrade
from pullbook.model.record import Key
from pullbook.model.unchecked import Unchecked


class Touch(NamedTuple):
    """A definition that an entry changed, and that the user's code reaches."""

    qualified: str
    through: str | None = None  # the used definition that calls it, unless the code uses this one itself


@dataclass(frozen=True, slots=True)
class OwnCode:
    """Unless it `is_published`, a page may give only how many lines each upgrade breaks."""

    is_published: bool = False
    unchecked: tuple[Unchecked, ...] = ()  # of the stack, beside what each upgrade says
    # From each pin to every later final release, by tag and lowest first. Only the last has all the
    # changes; the others have those with findings.
    upgrades: Mapping[RepoKey, Mapping[str, Upgrade]] = field(default_factory=dict)
    # Each repository whose entries were traced, with those that change what the code reaches. It is
    # empty unless published. An entry's touches are never empty, and the direct ones are first.
    touches: Mapping[RepoKey, Mapping[Key, tuple[Touch, ...]]] = field(default_factory=dict)
    untraced: Mapping[RepoKey, tuple[Unchecked, ...]] = field(default_factory=dict)  # what `touches` may miss

    @property
    def common_gaps(self) -> tuple[Unchecked, ...]:
        """What keeps every upgrade from an all-clear. An unread repository says nothing of another."""
        return tuple(gap for gap in self.unchecked if gap.subject != "repository")

    def is_whole(self, upgrade: Upgrade) -> bool:
        """Whether an upgrade's findings are all that there are."""
        return bool(upgrade.report) and not upgrade.unchecked and not self.common_gaps

    def touches_of(self, key: Key) -> tuple[Touch, ...]:
        """What an entry changed of the definitions that the code reaches."""
        return self.touches.get(key.repository, {}).get(key, ())
