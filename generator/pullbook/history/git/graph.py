"""The commit graph. A commit is its position, and parents come before their children."""

import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pullbook.history.git.clone import Commit
from pullbook.history.git.objects import Step


def utc(seconds: int) -> str:
    """A time as the model writes it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def bits_of(mask: int) -> Iterator[int]:
    """The bits that are set, lowest first."""
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


class Graph:
    """The commits that were read, with the parents of each."""

    def __init__(self, newest_first: Iterable[Commit]) -> None:
        self.commits = list(newest_first)[::-1]
        self.positions = {commit.id: position for position, commit in enumerate(self.commits)}
        self.parents = [[self.positions[parent] for parent in commit.parents] for commit in self.commits]

    def reach(self, tips: Sequence[int]) -> list[int]:
        """For each commit, a mask whose bit `n` says whether `tips[n]` has it. One pass serves every tip."""
        masks = [0] * len(self.commits)
        for bit, tip in enumerate(tips):
            masks[tip] |= 1 << bit
        for position in range(max(tips, default=0), 0, -1):
            if mask := masks[position]:
                for parent in self.parents[position]:
                    # Passing the same object down a straight run keeps wide masks cheap.
                    masks[parent] = masks[parent] | mask if masks[parent] else mask
        return masks

    def find(self, abbreviation: str) -> int | None:
        """The one commit whose id starts this way."""
        if abbreviation in self.positions:
            return self.positions[abbreviation]
        start = bisect_left(self._ids, abbreviation)
        matches = [commit for commit in self._ids[start : start + 2] if commit.startswith(abbreviation)]
        return self.positions[matches[0]] if len(matches) == 1 else None

    def step(self, position: int) -> Step:
        """A commit and its first parent, whose difference is what it changed."""
        commit = self.commits[position]
        return commit.id, commit.parents[0] if commit.parents else None

    def time_of(self, position: int) -> str:
        """A commit's time, as the model writes it."""
        return utc(self.commits[position].time)

    @cached_property
    def _ids(self) -> list[str]:
        return sorted(self.positions)
