"""The names that a user may mean by a word, a flag or an error, and the releases that have each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, permutations
from typing import NamedTuple

from packaging.utils import canonicalize_name

from pullbook.interface.c.names import header_name, symbols
from pullbook.interface.changes.errors import PARAMETER_SORTS, Failure, Sort, Sought
from pullbook.interface.changes.timelines import masks_of, states_of
from pullbook.interface.layout import parents, python_key
from pullbook.interface.options.parsed import option_key
from pullbook.interface.python.facts import Definition
from pullbook.interface.python.listing import is_distinctive, is_private
from pullbook.interface.snapshot import Snapshot
from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Listed, Symbol, SymbolState
from pullbook.rules import differences, rules
from pullbook.rules.binding import Signature
from pullbook.rules.rule import Pair

# How closely an answer fits, the best first
EXACT, OWNED, NAMESAKE, CALLED, PASSED_ON, CALLBACK = range(6)
USED = Listed(detail="used")

_CONSTRUCTORS = ("__init__", "__new__")
_BUILT_IN = ("NoneType", "bool", "bytes", "dict", "float", "function", "int", "list", "set", "str", "tuple")
_CALL_ERRORS = (*PARAMETER_SORTS, "count")
# The types of change that can cause each sort of error. Any other type, unless it is harmless, changes what a
# name is or gives, and so can cause the other sorts.
_CAUSES: dict[Sort, set[str]] = {
    "keyword": {"parameter_removed", "kwargs_removed"},
    "missing": {"parameter_required"},
    "count": {"parameter_required", "parameter_removed", "keyword_only", "args_removed"},
    "parameter": {"parameter_required", "keyword_only", "position_changed", "overload_removed"},
    "abstract": {"abstract_added"},
    "class": {"became_function"},
}


class Turn(NamedTuple):
    """A release that says something else of a name than the release before it."""

    place: int
    pair: Pair


class Candidate(NamedTuple):
    """A name, or a parameter of one, that a search may mean."""

    rank: int
    key: Symbol
    parameter: str | None
    held_in: int = 0  # a mask of releases
    unknown_in: int = 0  # those in which the answer lies in source that was not read
    turn: Turn | None = None  # the last that could cause what was asked about
    change: InterfaceChange | None = None  # what the rules see of that turn

    @property
    def qualified(self) -> str:
        """The whole name, with any parameter in brackets."""
        return f"{self.key.qualified}({self.parameter})" if self.parameter else self.key.qualified


def edges(held_in: int, unknown_in: int, families: Sequence[range]) -> list[tuple[int, int] | None]:
    """The step back from a thing's first release, and on from its last, where the far side is known.

    Both are in the last of the `families` of places that has it.
    """
    for family in reversed(families):
        if held := [place for place in family if held_in >> place & 1]:
            return [
                (near, far) if far in family and not unknown_in >> far & 1 else None
                for near, far in ((held[0], held[0] - 1), (held[-1], held[-1] + 1))
            ]
    return [None, None]


def candidates(
    sought: Sought, failure: Failure, snapshots: Sequence[Snapshot], families: Sequence[range]
) -> list[Candidate]:
    """What some release has that fits, the best first."""
    if sought.sort == "count" and sought.name in _CONSTRUCTORS and sought.owner:
        sought = sought._replace(name=sought.owner.rpartition(".")[2], owner=None)
    if sought.sort == "result" or (sought.sort == "name" and sought.owner in _BUILT_IN):
        return []
    ranks: dict[tuple[Symbol, str | None], int] = {}
    for rank, key, parameter, *_ in _guesses(sought, snapshots):
        ranks[key, parameter] = min(rank, ranks.get((key, parameter), rank))
    # A class's state says which of its methods are abstract.
    keys = {each for key, _ in ranks for each in _with_class(key)}
    states = masks_of(list(states_of(keys, snapshots)))
    turns = {key: list(_turns(key, states[key], families)) for key in keys}
    everywhere, found = (1 << len(snapshots)) - 1, []
    for (key, parameter), rank in ranks.items():
        own = sorted((turn for each in _with_class(key) for turn in turns[each]), key=lambda t: -t.place)
        candidate = _explained(Candidate(rank, key, parameter), sought, failure, own)
        masks = states[key].items()
        if held_in := sum(mask for state, mask in masks if holds(state, candidate.parameter)):
            unknown_in = sum(mask for state, mask in masks if state.is_unknown)
            found.append(candidate._replace(held_in=held_in & ~unknown_in, unknown_in=unknown_in))

    def is_steady(candidate: Candidate) -> bool:
        """What every release has alike explains no error."""
        return sought.sort != "unknown" and candidate.held_in == everywhere and not candidate.turn

    def order(candidate: Candidate) -> tuple[object, ...]:
        is_indirect = (sought.sort in PARAMETER_SORTS) != (candidate.parameter is not None)
        name = candidate.key.qualified
        latest = -candidate.held_in.bit_length()
        return (
            candidate.rank,
            failure.is_known and not candidate.turn,
            is_indirect,
            is_steady(candidate),
            -_likeness(candidate, sought),
            is_private(name),
            len(candidate.key.path),
            latest,
            -candidate.held_in.bit_count(),
            len(name),
            name,
        )

    found = sorted((each for each in found if each.rank < NAMESAKE or not is_steady(each)), key=order)
    return _explaining(found, sought, failure, snapshots)


def _explaining(
    found: list[Candidate], sought: Sought, failure: Failure, snapshots: Sequence[Snapshot]
) -> list[Candidate]:
    """Leave out what only has a word in common with the error."""
    if sought.sort == "name" and sought.owner:
        # Another owner's plain word is the same only by chance, unless the project has lost it.
        is_telling, latest = is_distinctive(sought.name.lower()), len(snapshots) - 1
        return [each for each in found if each.rank < NAMESAKE or is_telling or not each.held_in >> latest]
    if sought.sort not in (*_CALL_ERRORS, "abstract", "class"):
        return found
    found = [each for each in found if each.turn or each.parameter]
    if sought.sort == "abstract" or sought.owner in (None, *_CONSTRUCTORS):
        return found
    owned = [each for each in found if each.rank < NAMESAKE]
    return owned or _for_a_stranger(found, sought, failure, snapshots)


def _for_a_stranger(
    found: Sequence[Candidate], sought: Sought, failure: Failure, snapshots: Sequence[Snapshot]
) -> list[Candidate]:
    """What explains an error in a function of the user's, or of another library. Nothing, if several could.

    Such a function overrides one of the project's, or is passed what one of the project's does not take.
    """
    owner = (sought.owner or "").rpartition(".")[2]
    is_telling = is_distinctive(sought.name) or failure.is_in(top_names(snapshots))
    fitting = []
    for each in found:
        if each.turn and each.parameter:
            states = each.turn.pair.old, each.turn.pair.new
            is_class = states[1].kind == "class"
            if sought.sort == "count" or each.key.name == owner or (owner in _CONSTRUCTORS and is_class):
                fitting.append(each)
            elif sought.sort == "keyword" and is_telling and any(_passes_on(s, sought.name) for s in states):
                fitting.append(each._replace(rank=PASSED_ON))
    fits = [(each.rank, -_likeness(each, sought)) for each in fitting]
    best = [each for each, fit in zip(fitting, fits, strict=True) if fit == min(fits)]
    places = [each.turn.place for each in best if each.turn]
    if len(set(places)) > 1 and not _likeness(best[0], sought):
        return []
    return [each for each, place in zip(best, places, strict=True) if place == max(places)]


def top_names(snapshots: Sequence[Snapshot]) -> set[str]:
    """The first words of the project's imports."""
    return {module.partition(".")[0] for snapshot in snapshots for module in snapshot.layout.shipped}


def _passes_on(state: SymbolState, keyword: str) -> bool:
    return not holds(state, keyword) and Signature.of(state.parameters or ()).any_keyword is not None


def _likeness(candidate: Candidate, sought: Sought) -> int:
    """How much of its outermost name is in the error, as `Attention` is in `MyAttention.forward`."""
    outermost = "".join(candidate.key.path[:1]).lower()
    return len(outermost) if outermost in (sought.owner or "").lower() else 0


def _with_class(key: Symbol) -> tuple[Symbol, ...]:
    return (key, key.owner) if len(key.path) > 1 else (key,)


def _turns(key: Symbol, states: Mapping[SymbolState, int], families: Sequence[range]) -> Iterator[Turn]:
    """The last release that goes from each state of a name to each other, where both have the name."""
    firsts = sum({1 << family.start for family in families})
    for (old, old_in), (new, new_in) in permutations(states.items(), 2):
        if old.is_present and new.is_present and (steps := old_in << 1 & new_in & ~firsts):
            yield Turn(steps.bit_length() - 1, Pair(key, USED, old, new))


def _explained(candidate: Candidate, sought: Sought, failure: Failure, turns: Sequence[Turn]) -> Candidate:
    """The candidate with the first of some turns that could cause the error, and with that turn's change."""
    for turn in turns:
        key, _, old, new = turn.pair
        fitted, is_own = candidate, key == candidate.key
        if sought.sort == "count" and failure.counts:
            if not is_own or not (extra := _extra_position(turn.pair, *failure.counts)):
                continue
            fitted = candidate._replace(parameter=extra)
        changes = (each for each in differences(turn.pair) if _is_to(each, fitted, new))
        change = next(
            (each for each in changes if not failure.is_known or _causes(each, fitted, sought)), None
        )
        comes_or_goes = is_own and holds(old, fitted.parameter) != holds(new, fitted.parameter)
        if change or (comes_or_goes and sought.sort in _CALL_ERRORS):
            return fitted._replace(turn=turn, change=change)
    return candidate


def _is_to(change: InterfaceChange, candidate: Candidate, new: SymbolState) -> bool:
    """Whether a change is to the candidate, and leaves it there."""
    is_same = change.subject == candidate.key.qualified and candidate.parameter in (None, change.name)
    return is_same and holds(new, candidate.parameter)


def _causes(change: InterfaceChange, candidate: Candidate, sought: Sought) -> bool:
    if sought.sort == "keyword" and not candidate.parameter:
        return change.type == "kwargs_removed"
    if sought.sort in _CAUSES:
        return change.type in _CAUSES[sought.sort]
    # A compiler's error names only the function, whatever is wrong with the call.
    others = _CAUSES.values() if candidate.key.sort != "c" else ()
    return not rules()[change.type].is_harmless and change.type not in set().union(*others)


def _extra_position(pair: Pair, takes: int, given: int) -> str | None:
    """The parameter by which one side accepts the arguments given, if the other side takes just `takes`."""
    for narrow, wide in permutations((pair.old, pair.new)):
        few, many = (Signature.of(state.parameters or ()) for state in (narrow, wide))
        # Python counts `self` and `cls`, which a signature leaves out.
        bound = 1 if narrow.kind == "class" or len(pair.key.path) > 1 else 0
        is_narrow = narrow.parameters is not None and not few.rest and len(few.by_position) + bound == takes
        if is_narrow and many.at(given - bound - 1):
            return next((name for name in many.positions if name not in few.positions), None)
    return None


def holds(state: SymbolState, parameter: str | None) -> bool:
    """Whether a name is there, with a parameter if one is given."""
    return state.is_present and (not parameter or any(p.name == parameter for p in state.parameters or ()))


def _guesses(sought: Sought, snapshots: Sequence[Snapshot]) -> Iterator[Candidate]:
    name = sought.name
    if sought.sort == "flag":
        yield Candidate(EXACT, Symbol("flag", "", (name,)), None)
        yield Candidate(OWNED, Symbol("flag", "", (name.replace("_", "-"),)), None)
        return
    if sought.sort == "string":
        if name.isupper():  # as `os.environ` reports it
            yield Candidate(EXACT, Symbol("variable", "", (name,)), None)
        return
    owner = [part for part in (sought.owner or "").split(".") if part and part not in _CONSTRUCTORS]
    is_parameter = sought.sort in PARAMETER_SORTS
    if key := python_key(".".join(owner if is_parameter else [*owner, name]), [s.layout for s in snapshots]):
        yield Candidate(EXACT, key, name if is_parameter else None)
    if owner[-1:] in (["Namespace"], ["args"]) and not is_parameter:
        yield Candidate(EXACT, option_key(name), None)
    if not owner and not is_parameter:
        yield Candidate(EXACT, Symbol("variable", "", (name,)), None)
        yield Candidate(EXACT, Symbol("requirement", "", (canonicalize_name(name),)), None)
    for key, parameter in _everything_named(name, owner[-1:], snapshots):
        if is_parameter != bool(parameter) and sought.sort not in ("name", "unknown"):
            continue
        words = key.qualified.replace(":", ".").split(".")
        is_owned = bool(owner) and (words if parameter else words[:-1])[-len(owner) :] == owner
        is_near = not owner or key.sort == "c" or owner[0] == words[0] or sought.sort != "module"
        if is_near and (sought.sort != "module" or not key.path):
            yield Candidate(OWNED if is_owned else NAMESAKE, key, parameter)
        if sought.sort == "keyword" and is_owned:  # it may have lost its `**`
            yield Candidate(OWNED, key, None)
        elif sought.sort == "keyword" and len(key.path) == 1:  # a package's name may now mean something else
            yield from (Candidate(NAMESAKE, key._replace(scope=outer), name) for outer in parents(key.scope))


def _everything_named(
    name: str, owners: Sequence[str], snapshots: Sequence[Snapshot]
) -> Iterator[tuple[Symbol, str | None]]:
    """Each definition and parameter of this name, and what a class named as the owner may inherit."""
    seen: set[tuple[str, str]] = set()
    for snapshot in snapshots:
        for module in snapshot.layout.shipped:
            if (version := snapshot.layout.modules[module]) not in seen:
                seen.add(version)
                if module.rpartition(".")[2] == name:
                    yield Symbol("python", module, ()), None
                if (source := snapshot.source(module)) and source.module:
                    exports = source.module.names if "/__init__." in source.path else source.module.exports
                    names = {
                        word: found
                        for word, found in source.module.names.items()
                        if found.kind != "import" or (word in (exports or ()) and _is_own(found, module))
                    }
                    yield from _named(name, owners, Symbol("python", module, ()), names)
        for version in snapshot.layout.headers.items():
            if version not in seen and (header := snapshot.header(version[1])):
                seen.add(version)
                named = [key for key in symbols(version[0], header) if key.name == name]
                # The owner of a field may be a `typedef` of its struct.
                typed = [key._replace(path=(each, name)) for key in named if key.path[1:] for each in owners]
                yield from ((key, None) for key in (*named, *typed))
                for function in chain.from_iterable(header.functions.values()):
                    if any(parameter.name == name for parameter in function.parameters):
                        yield Symbol("c", header_name(version[0]), (function.name,)), name


def _is_own(imported: Definition, module: str) -> bool:
    return (imported.value or "").startswith((".", f"{module.partition('.')[0]}."))


def _named(
    name: str, owners: Sequence[str], scope: Symbol, names: Mapping[str, Definition]
) -> Iterator[tuple[Symbol, str | None]]:
    for word, bound in names.items():
        found = names.get(bound.value or "", bound) if bound.kind == "attribute" else bound  # `open = Open`
        takes_it = found.parameters and any(parameter.name == name for parameter in found.parameters)
        if word == name or takes_it or found.members or word in owners:
            key = scope.member(word)
            if word == name:
                yield key, None
            if takes_it or word in owners:
                yield scope if word in _CONSTRUCTORS else key, name
            if word in owners:
                yield key.member(name), None
            yield from _named(name, owners, key, found.members or {})
