"""What a release's names and files say of the code's uses, without a search of the code."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.guards.around import Guard, Guards, Threat
from pullbook.check.hits import Hit, Probe
from pullbook.check.search import Searched, Sighting
from pullbook.check.ty.checker import Checker
from pullbook.interface.revision import Revision
from pullbook.model.interface import InterfaceChange, Location
from pullbook.model.symbols import Symbol
from pullbook.rules import differences, rules
from pullbook.rules.rule import Effect, Pair

Topic = tuple[str, str]  # what a change is, by whichever name the code reaches it


class Hazard(NamedTuple):
    """A change that touches a use. Releases that have the same hazard have the same findings for it."""

    key: Symbol
    topic: Topic
    locations: tuple[Location, ...] = ()  # none for a flag or a C name, which stands for all its uses
    reader: str | None = None  # as a sighting's
    circumstances: tuple[object, ...] = ()  # all else on which a finding and its doubt depend


def topic_of(change: InterfaceChange) -> Topic:
    """A field is removed both as an attribute and as a parameter."""
    return "removed" if rules()[change.type].is_removal else change.type, change.name


class Forecast:
    """A step is a place among `steps`. ty is asked only about guards, and may raise CheckerError."""

    def __init__(self, steps: Sequence[DependencyNames], code: UserCode, old: Checker) -> None:
        self._steps, self._users = steps, set(steps[-1].users)
        self._guards = [Guards(old, dependency, code) for dependency in steps]
        self._differences, self._is_made = cache(differences), cache(_is_made)

    def hazards(self, found: Searched) -> list[set[Hazard]]:
        """Each step's hazards to all that the code uses. The last step is the one that was searched."""
        touched = [list(self._effects(dependency, found.sightings)) for dependency in self._steps]
        # A guard is dear, and tells nothing unless there is another release to compare it in.
        earlier = {sighting.places for effects in touched[:-1] for sighting, _, _ in effects}
        hazards = [set(self._unplaced(dependency, found.used)) for dependency in self._steps]
        for step, effects in enumerate(touched):
            harmed = {
                s.places[0][1].start for s, change, _ in effects if not rules()[change.type].is_harmless
            }
            for (key, _, failure, places, reader), change, effect in effects:
                threat = Threat(None if effect.is_silent else effect.error or failure, change.name)
                guards = [self._guard(step, *place, threat) for place in places if places in earlier]
                is_hidden = rules()[change.type].is_harmless and places[0][1].start in harmed
                rest = change.type, change.under, effect, effect.needs and change.new, is_hidden, *guards
                hazards[step].add(Hazard(key, topic_of(change), tuple(at for _, at in places), reader, rest))
        return hazards

    def has(self, step: int, hit: Hit, found_at: int) -> bool | None:
        """Whether a step has a hit of another, for which there is no hazard. None if only a search tells."""
        dependency = self._steps[step]
        if hit.probe:
            has = self._by_probe(hit.probe, dependency.old, dependency.new, self._steps[found_at].new)
        else:
            has = self._by_state(hit, dependency.pair(hit.pair.key, hit.pair.key))
        if not has:
            return has
        threat = Threat(None, hit.change.name)
        here, there = (self._guard(each, hit.file, hit.finding.location, threat) for each in (step, found_at))
        return True if here == there else None

    def _effects(
        self, dependency: DependencyNames, sightings: Iterable[Sighting]
    ) -> Iterator[tuple[Sighting, InterfaceChange, Effect]]:
        @cache
        def changes_to(key: Symbol) -> list[tuple[Pair, InterfaceChange]]:
            pair = dependency.pair(key, key)
            return [] if _may_have_moved(pair) else [(pair, change) for change in self._differences(pair)]

        for sighting in sightings:
            for pair, change in changes_to(sighting.key):
                if effect := rules()[change.type].effect(sighting.use, change, pair):
                    yield sighting, change, effect

    def _unplaced(self, dependency: DependencyNames, used: Iterable[Symbol]) -> Iterator[Hazard]:
        """A flag's state rests on every module, so it is asked only if the flag has left its file."""
        for key in (key for key in used if key.sort != "python"):
            file = dependency.old.state(key).file
            if key.sort == "c" or f'"{key.name}"' not in (dependency.new.text_at(file) or "").replace(
                "'", '"'
            ):
                yield from (Hazard(key, topic_of(c)) for c in self._differences(dependency.pair(key, key)))

    def _by_state(self, hit: Hit, pair: Pair) -> bool | None:
        if _may_have_moved(pair) or (hit.pair.new.is_present and not pair.new.is_present):
            return None
        doubts = [c.doubt for c in self._differences(pair) if topic_of(c) == topic_of(hit.change)]
        return bool(doubts) and (hit.change.doubt in doubts or None)

    def _by_probe(self, probe: Probe, old: Revision, here: Revision, there: Revision) -> bool | None:
        """A probe knows its change only roughly, so it must see that on just one side of the step."""

        def is_made(before: Revision, after: Revision) -> bool:
            texts = ((before.text_at(file) or "", after.text_at(file) or "") for file in sorted(probe.files))
            return self._is_made(probe, tuple(each for each in texts if each[0] != each[1]))

        if not is_made(old, there):
            return None
        return is_made(old, here) and (not (is_made(here, there) or is_made(there, here)) or None)

    def _guard(self, step: int, file: CodeFile, location: Location, threat: Threat) -> Guard | None:
        if not file.is_python or file not in self._users:
            return None
        line = file.cells.index((location.cell, location.line)) + 1 if location.cell else location.line
        point = line, len(file.lines[line - 1].decode()[: location.column].encode())
        top = Spot.top_of(file)
        return self._guards[step].of(top.at(top.syntax.around(point, point)), threat)


def _may_have_moved(pair: Pair) -> bool:
    """Whether a member's class has left its module. Only ty can say what the code then meets."""
    return pair.key.sort == "python" and len(pair.key.path) > 1 and bool(pair.new.under)


def _is_made(probe: Probe, edits: tuple[tuple[str, str], ...]) -> bool:
    return bool(edits) and probe.is_made([text for text, _ in edits], [text for _, text in edits])
