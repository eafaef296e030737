"""What the steps that look for advice are given."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pullbook.history.git.clone import Clone
from pullbook.interface.blobs import Blobs
from pullbook.interface.changes.commits import Side, Transition
from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Listed, Symbol
from pullbook.rules.rule import Pair


class Between(NamedTuple):
    """Two commits, and the history from one to the other."""

    clone: Clone
    blobs: Blobs
    old: Side
    new: Side
    listings: tuple[Mapping[Symbol, Listed], Mapping[Symbol, Listed]]  # the names that each side offers
    # For each name, the commits that altered its state, oldest first. Each call passes over all the commits.
    follow: Callable[[Sequence[Symbol]], dict[Symbol, list[Transition]]]


class Traced(NamedTuple):
    """A change that has its commits."""

    pair: Pair
    change: InterfaceChange
    steps: Sequence[Transition]  # every commit that altered its name's state

    @property
    def made(self) -> list[Transition]:
        """The steps that made the change."""
        return [step for step in self.steps if step.commit in self.change.commits]
