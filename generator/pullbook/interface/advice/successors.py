"""Follow a name that is gone, commit by commit, to what is written in its place."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property

from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.bindings import binding_of, defined_as
from pullbook.interface.advice.guesses import Guesses
from pullbook.interface.advice.hops import Hop
from pullbook.interface.advice.new_flags import new_flag, new_option, takes_as_much
from pullbook.interface.advice.new_keywords import new_keyword
from pullbook.interface.advice.shims import stands_for
from pullbook.interface.advice.spellings import Spellings
from pullbook.interface.advice.twins import Crossing, definitions_in
from pullbook.interface.changes.commits import Transition
from pullbook.interface.layout import python_key
from pullbook.interface.python.listing import is_private
from pullbook.interface.python.syntax import strings_in
from pullbook.interface.snapshot import Snapshot
from pullbook.model.advice import NewName, Proof
from pullbook.model.symbols import Symbol, SymbolState
from pullbook.rules.rule import printable

_REMOVALS = ("removed", "flag_removed", "env_removed")
_MOST_HOPS = 8
_WEAKEST_FIRST: tuple[Proof | None, ...] = (None, "announced", "same code", "forwarded", "alias")
# As in "It was renamed to `kiln.fire`."
_ANNOUNCED = re.compile(r"\b(?:renamed|moved) to [`'\"]*([\w.]*\w)(?:\(\))?[`'\"]*(?:[.,;]| in |$)")


def new_names(changes: Sequence[Traced], between: Between) -> list[NewName | None]:
    """Where each change's name went, in the same order."""
    search = _Search(between, {_plain(each.pair.key): each.steps for each in changes if each.steps})
    while True:
        found = list(map(search.of, changes))
        if not search.wanted:
            vars(search).clear()  # its cycles would keep every commit's snapshot in memory
            return found
        search.follow_wanted()


class _Search:
    """A way that passes a name whose history is not yet known puts that name in `wanted`, and ends there."""

    def __init__(self, between: Between, steps: dict[Symbol, Sequence[Transition]]) -> None:
        self._between, self._steps = between, steps
        self._old, self._new, self._blobs = between.old.snapshot, between.new.snapshot, between.blobs
        self.wanted: dict[Symbol, None] = {}
        self._guesses = cache(lambda: Guesses(between))
        self._old_spellings, self._spellings = map(Spellings, (self._old, self._new), between.listings)
        self._crossing = cache(lambda *sides: Crossing(sides[0], sides[1], self._blobs, self._homes_of))
        self._hop, self._keyword = cache(self._hop_at), cache(new_keyword)

    def follow_wanted(self) -> None:
        """Learn the history of all the wanted names, in one pass over the commits."""
        steps = self._between.follow(list(self.wanted))
        self._steps |= {key: steps.get(key, []) for key in self.wanted}
        self.wanted = {}

    def of(self, traced: Traced) -> NewName | None:
        """The name to use instead, if one is found."""
        with suppress(RecursionError):  # code may be nested too deeply to compare
            return self._new_name(traced)
        return None

    def _new_name(self, traced: Traced) -> NewName | None:
        key, change = _plain(traced.pair.key), traced.change
        if change.type == "parameter_removed" and not change.new:
            return self._parameter(traced) if change.subject == key.qualified else None
        if change.type == "option_removed":
            way = list(filter(None, [new_option(key, self._old, self._new, self._blobs)]))
        elif change.type in _REMOVALS:
            way = (self._way(key) if key.sort != "c" else []) or self._guessed(traced)
        else:
            way = self._way(key) if change.type in ("deprecated", "only_raises") else []
        if not way or (change.type == "deprecated" and self._new.state(way[-1].key).deprecated):
            return None
        last = way[-1]
        end = last.key if last.is_outside else self._spellings.best(last.key, key)
        # What a public name was made of is not offered in its place.
        if end.qualified == key.qualified or (
            key.sort == "python" and is_private(end.name) > is_private(key.name)
        ):
            return None
        proof = min((hop.proof for hop in way), key=_WEAKEST_FIRST.index)
        if key.sort == "flag" and not takes_as_much(key, end, self._old, self._new, self._blobs):
            proof = None
        is_own_module = key.sort == "python" and not key.path and not last.is_outside
        if is_own_module and proof != "alias" and not self._has_most(end, key):
            return None
        through = dict.fromkeys(hop.key.qualified for hop in way[:-1] if hop.key.path != key.path)
        return NewName(
            printable(end.qualified),
            printable(end.scope) if end.sort == "python" else None,
            end.name != key.name,
            proof,
            tuple(map(printable, through)),
            last.is_outside,
        )

    def _has_most(self, new: Symbol, old: Symbol) -> bool:
        """Whether a module is still home to most of an old one's names, which may have left on the way."""
        homes = [defined_as(new.member(name), self._new) for name in definitions_in(self._old, old.scope)]
        return 2 * sum(f"{home.scope}.".startswith(f"{new.scope}.") for home in homes if home) >= len(homes)

    def _way(self, start: Symbol) -> list[Hop]:
        """The hops from a name to one that the new side has, or none if they end anywhere else."""
        way, key = list[Hop](), start
        while len(way) < _MOST_HOPS:
            state = self._new.state(key)
            if state.is_present and not (state.deprecated or state.refusal):
                return way
            hop = self._next(key, state)
            if not hop or hop.key in (start, *(each.key for each in way)):
                return way if state.is_present and not state.refusal else []
            way.append(hop)
            if hop.is_outside:
                return way
            key = hop.key
        return []

    def _next(self, key: Symbol, state: SymbolState) -> Hop | None:
        if state.is_present and not state.refusal:
            return stands_for(key, self._new, self._blobs)
        if key not in self._steps:
            self.wanted[key] = None
            return None
        ends = [step for step in self._steps[key] if _works(step.states[0]) and not _works(step.states[1])]
        step = max(reversed(ends), key=lambda step: (step.is_gained, not step.is_merge), default=None)
        hop = self._hop(key, *(step.snapshots if step else (self._old, self._new)))
        return hop or (stands_for(key, self._old, self._blobs) if self._old.state(key).deprecated else None)

    def _hop_at(self, key: Symbol, before: Snapshot, after: Snapshot) -> Hop | None:
        """What the commit that took a name away shows of it."""
        crossing = self._crossing(before, after)
        if key.sort != "python":
            return new_flag(key, crossing) if key.sort == "flag" else _new_variable(key, crossing)
        is_member = len(key.path) > 1
        if is_member and not after.state(key.owner).is_present:
            if not (owner := self._hop(key.owner, before, after)):
                return None
            moved = owner._replace(key=owner.key.member(key.name))
            # Another project's class may not have it.
            return None if owner.is_outside else moved
        hop = stands_for(key, before, self._blobs) or crossing.twin(key, key.owner if is_member else None)
        if hop and hop.proof:
            return hop
        if not key.path:
            return self._gathered(key, before, after) or hop
        # Another name for the old definition may now lead to the moved one.
        for other in self._old_spellings.of(key) if hop and not is_member else ():
            sides = [stands_for(other, side, self._blobs) for side in (before, after)]
            if hop and sides == [Hop(key, "alias"), Hop(hop.key, "alias")]:
                return hop._replace(proof="alias")
        return _announced(key, crossing) or hop

    def _gathered(self, key: Symbol, before: Snapshot, after: Snapshot) -> Hop | None:
        """The one module in which all that a module defined is now found."""
        names = [name for name in definitions_in(before, key.scope) if not is_private(name)]
        first = self._hop(key.member(names[0]), before, after) if names else None
        if not first or first.key.name != names[0] or not first.proof or first.is_outside:
            return None
        for name in names:
            hop = self._hop(key.member(name), before, after)
            if not (hop and hop.proof and hop.key == first.key.owner.member(name)):
                return None
        return first._replace(key=first.key.owner)

    def _guessed(self, traced: Traced) -> list[Hop]:
        key, change, step = traced.pair.key, traced.change, next(reversed(traced.made), None)
        if key.home and len(key.path) == 1 and self._new.state(key.home).is_present:
            return [Hop(key.home)]
        other = self._guesses().moved(key, step)
        if not other and (longer := self._new.state(key).short_for):
            flag = key._replace(path=(longer,))
            other = None if self._old.state(flag).is_present else flag
        if not other and step and change.certain and not change.under:
            other = self._guesses().renamed(key, step)
        return [Hop(_plain(other))] if other else []

    def _parameter(self, traced: Traced) -> NewName | None:
        key, names, proofs = _plain(traced.pair.key), [traced.change.name], list[Proof | None]()
        while not _takes(traced.pair.new, names[-1]):
            ends = [
                s for s in traced.steps if [_takes(each, names[-1]) for each in s.states] == [True, False]
            ]
            step = max(reversed(ends), key=lambda step: (step.is_gained, not step.is_merge), default=None)
            crossing = self._crossing(*(step.snapshots if step else (self._old, self._new)))
            found = self._keyword(key, names[-1], crossing)
            if not found or found[0] in names:
                break
            names.append(found[0])
            proofs.append(found[1])
        else:
            if proof := min(proofs, key=_WEAKEST_FIRST.index, default=None):
                through = tuple(printable(f"{key.qualified}({name})") for name in names[1:-1])
                return NewName(printable(f"{key.qualified}({names[-1]})"), None, True, proof, through)
        whole = self._crossing(self._old, self._new)
        found = self._keyword(key, names[0], whole) or (names[-1], None)
        if found[0] == names[0] or not _takes(traced.pair.new, found[0]):
            return None
        return NewName(printable(f"{key.qualified}({found[0]})"), None, True, found[1])

    def _homes_of(self, name: str) -> list[str]:
        return self._homes.get(name, [])

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        """For each name, without its outer underscores, the modules that define it only on the new side."""
        found = defaultdict(list)
        for module in self._new.layout.shipped:
            if self._new.layout.modules[module] != self._old.layout.modules.get(module):
                had, has = (definitions_in(side, module).keys() for side in (self._old, self._new))
                for name in has - had:
                    found[name.strip("_")].append(module)
        return found


def _new_variable(key: Symbol, crossing: Crossing) -> Hop | None:
    before, after = crossing.before, crossing.after
    file = before.state(key).file
    module = next((name for name, (path, _) in before.layout.modules.items() if path == file), "")
    had, has = (facts.options.variables if (facts := s.facts_of(module)) else () for s in (before, after))
    same = [new for new in has if new not in had and crossing.is_renamed(key.name, {key.name: new}, module)]
    return Hop(key._replace(path=(same[0],)), "same code") if len(same) == 1 else None


def _announced(key: Symbol, crossing: Crossing) -> Hop | None:
    """What an error in a function's place says that it became. That is proof if it takes the same."""
    after, was = crossing.after, crossing.before.state(key)
    stub = binding_of(key, after, crossing.blobs) if after.state(key).refusal else None
    if not (said := stub and _ANNOUNCED.search(" ".join(strings_in(stub.node)))):
        return None
    for other in filter(None, (key.owner.member(said[1]), python_key(said[1], [after.layout]))):
        if (now := after.state(other)).is_present:
            is_same = (was.parameters, was.result, len(key.path)) == (
                now.parameters,
                now.result,
                len(other.path),
            )
            return Hop(other, "announced" if is_same else None)
    return None


def _plain(key: Symbol) -> Symbol:
    return key._replace(home=None)


def _works(state: SymbolState) -> bool:
    return state.is_present and not state.refusal


def _takes(state: SymbolState, name: str) -> bool:
    return any(each.name == name and each.kind not in ("*", "**") for each in state.parameters or ())
