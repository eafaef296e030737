"""The findings of every release on the way, from as few searches as will tell them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pullbook.check.hits import Hit
from pullbook.check.search import Searched
from pullbook.check.steps.forecast import Forecast, Hazard, Topic, topic_of
from pullbook.model.interface import Location
from pullbook.model.symbols import Symbol

FindingKey = tuple[Location, Topic]  # what is the same for a finding in every release
_Files = Collection[str] | None  # None is all of the code, with the installed packages


class _Stray(NamedTuple):
    """A hit that no hazard accounts for."""

    hit: Hit
    step: int
    reader: str | None


class Survey:
    """Every finding comes from a real search, and is carried to the releases that are alike for it.

    A release is searched if it has a hazard that no search has met, or lies halfway to where a stray
    begins, and then only in the files concerned. The highest that seems safe is searched whole.
    """

    def __init__(
        self, forecast: Forecast, target: Searched, search: Callable[[int, _Files], Searched]
    ) -> None:
        self._search, self._has = search, cache(forecast.has)
        self._hazards = forecast.hazards(target)
        self._setters = {(each.key, each.reader) for each in target.sightings if each.use.action == "set"}
        self._verdicts: dict[Hazard, list[Hit]] = {}
        self._strays: dict[FindingKey, _Stray] = {}
        self._searches: list[tuple[int, _Files, dict[FindingKey, list[Hit]]]] = []
        self.whole: dict[int, Searched] = {}  # the steps at which everything was searched
        self._learn(len(self._hazards) - 1, None, target)

    def settled(self, releases: int) -> list[list[Hit]]:
        """The hits of the first steps, which are all but a target that is no release."""
        while question := self._unsure_stray() or self._unconfirmed(releases) or self._new_hazard():
            self._learn(*question, self._search(*question))
        return [list(self._hits(step)) for step in range(releases)]

    def _unsure_stray(self) -> tuple[int, _Files] | None:
        steps = range(len(self._hazards))
        unsure = {which: [step for step in steps if self._of(which, step) is None] for which in self._strays}
        if not (among := next(filter(None, unsure.values()), None)):
            return None
        step = among[len(among) // 2]
        strays = [self._strays[which] for which in unsure if step in unsure[which]]
        return step, self._files([(stray.hit.pair.key, stray.reader) for stray in strays])

    def _unconfirmed(self, releases: int) -> tuple[int, _Files] | None:
        safe = (s for s in reversed(range(releases)) if not any(hit.finding.certain for hit in self._hits(s)))
        return None if (step := next(safe, None)) is None or step in self.whole else (step, None)

    def _new_hazard(self) -> tuple[int, _Files] | None:
        for step, hazards in reversed(list(enumerate(self._hazards))):
            if new := hazards - self._verdicts.keys():
                return step, self._files([(hazard.key, hazard.reader) for hazard in new])
        return None

    def _files(self, asked: Sequence[tuple[Symbol, str | None]]) -> _Files:
        """A file that sets a name puts its other uses in doubt, and so is read with them."""
        keys = {key for key, _ in asked}
        readers = {reader for _, reader in asked} | {r for key, r in self._setters if r and key in keys}
        return None if None in readers else set(filter(None, readers))

    def _learn(self, step: int, files: _Files, found: Searched) -> None:
        keyed: defaultdict[FindingKey, list[Hit]] = defaultdict(list)
        for hit in found.hits:
            keyed[hit.finding.location, topic_of(hit.change)].append(hit)
        self._searches.append((step, files, keyed))
        if files is None:
            self.whole[step] = found
        explained = set[Hit]()
        for hazard in (each for each in self._hazards[step] if files is None or each.reader in files):
            hits = [hit for at in hazard.locations for hit in keyed.get((at, hazard.topic), ())]
            self._verdicts.setdefault(hazard, named := [hit for hit in hits if not hit.probe])
            explained.update(named)
        for which, hits in keyed.items():
            for hit in (hit for hit in hits if hit not in explained):
                self._strays.setdefault(which, _Stray(hit, step, found.readers.get(which[0])))

    def _hits(self, step: int) -> Iterator[Hit]:
        if step in self.whole:
            yield from self.whole[step].hits
        else:
            yield from (hit for hazard in self._hazards[step] for hit in self._verdicts.get(hazard, ()))
            yield from (hit for which in self._strays for hit in self._of(which, step) or ())

    def _of(self, which: FindingKey, step: int) -> list[Hit] | None:
        """A stray's hits at a step: as searched, or as forecast, or as on both sides. None if unknown."""
        hit, found_at, reader = self._strays[which]
        covering = (each for each in self._searches if each[1] is None or reader in each[1])
        seen = {-1: list[Hit]()} | {place: keyed.get(which, []) for place, _, keyed in covering}
        if step in seen:
            return seen[step]
        if (has := self._has(step, hit, found_at)) is not None:
            return seen[found_at] if has else []
        below, above = seen[max(s for s in seen if s < step)], seen[min(s for s in seen if s > step)]
        return above if {h.finding.certain for h in below} == {h.finding.certain for h in above} else None
