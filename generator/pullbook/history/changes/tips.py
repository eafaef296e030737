"""The commits whose contents are asked about: releases, listed branches, and any that a question names."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pullbook.history.git.graph import Graph
from pullbook.model import Repository


class Tip(NamedTuple):
    """A listed branch, a release, or another commit that is asked about."""

    name: str
    position: int
    bit: int  # its bit in the masks of what each tip has
    line: str | None  # a release's line; None for a listed branch
    family: str | None  # None if it is no release or pre-release


def mask_of(tips: Iterable[Tip]) -> int:
    """The mask that has the bits of these tips."""
    return sum(1 << tip.bit for tip in tips)


class Tips(NamedTuple):
    """A repository's tips. Their bits are in the order of the first four fields."""

    releases: tuple[Tip, ...]
    prereleases: tuple[Tip, ...]
    asked: tuple[Tip, ...]
    branches: tuple[Tip, ...]
    every: tuple[Tip, ...]
    families: tuple[tuple[Tip, ...], ...]  # the main one first; each has its tags from lowest to highest

    @classmethod
    def of(cls, repository: Repository, graph: Graph) -> "Tips":
        """Give each of a repository's releases, branches and further commits its bit."""
        tags = (*repository.releases, *repository.prereleases)
        rows = [
            *((r.tag, r.commit, r.line, r.family) for r in tags),
            *(
                (name, commit, name, None)
                for name, commit in repository.tips
                if name not in repository.branches
            ),
            *((name, commit, None, None) for name, commit in repository.tips if name in repository.branches),
        ]
        every = tuple(
            Tip(name, graph.positions[commit], bit, line, family)
            for bit, (name, commit, line, family) in enumerate(rows)
        )
        families: dict[str | None, list[Tip]] = defaultdict(list, {repository.main_family: []})
        for tip in sorted(every[: len(tags)], key=lambda tip: tags[tip.bit].height):
            families[tip.family].append(tip)
        released, listed = len(repository.releases), len(every) - len(repository.branches)
        return cls(
            every[:released],
            every[released : len(tags)],
            every[len(tags) : listed],
            every[listed:],
            every,
            tuple(map(tuple, families.values())),
        )

    def by_claim(self) -> list[Tip]:
        """Those that are no listed branch, in the order in which they claim the commits that they share."""
        main = set(self.families[0])
        return [*sorted((*self.releases, *self.prereleases), key=lambda tip: tip not in main), *self.asked]
