"""The names that a user may mean by a word, a flag or an error, and the releases that have each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from packaging.utils import canonicalize_name

from pullbook.interface.c.names import header_name, symbols
from pullbook.interface.changes.errors import Sought
from pullbook.interface.changes.timelines import masks_of, states_of
from pullbook.interface.layout import python_key
from pullbook.interface.options.parsed import option_key
from pullbook.interface.python.facts import Definition
from pullbook.interface.python.listing import is_private
from pullbook.interface.snapshot import Snapshot
from pullbook.model.symbols import Symbol, SymbolState

_CONSTRUCTORS = ("__init__", "__new__")


class Candidate(NamedTuple):
    """A name, or a parameter of one, that a search may mean."""

    rank: int  # 0 if the text names exactly this, 1 if it names its owner too, and 2 for the name alone
    key: Symbol
    parameter: str | None
    held_in: int = 0  # a mask of releases
    unknown_in: int = 0  # those in which the answer lies in source that was not read

    @property
    def qualified(self) -> str:
        """The whole name, with any parameter in brackets."""
        return f"{self.key.qualified}({self.parameter})" if self.parameter else self.key.qualified

    def edges(self, families: Sequence[range]) -> list[tuple[int, int] | None]:
        """The step back from its first release, and on from its last, where the far side is known.

        Both are in the last of the `families` of places that has it.
        """
        for family in reversed(families):
            if held := [place for place in family if self.held_in >> place & 1]:
                return [
                    (near, far) if far in family and not self.unknown_in >> far & 1 else None
                    for near, far in ((held[0], held[0] - 1), (held[-1], held[-1] + 1))
                ]
        return [None, None]


def candidates(sought: Sought, snapshots: Sequence[Snapshot]) -> list[Candidate]:
    """What some release has that fits, the best first."""
    ranks: dict[tuple[Symbol, str | None], int] = {}
    for rank, key, parameter, *_ in _guesses(sought, snapshots):
        ranks[key, parameter] = min(rank, ranks.get((key, parameter), rank))
    states = masks_of(list(states_of({key for key, _ in ranks}, snapshots)))
    found = []
    for (key, parameter), rank in ranks.items():
        masks = states[key].items()
        if held_in := sum(mask for state, mask in masks if _holds(state, parameter)):
            unknown_in = sum(mask for state, mask in masks if state.is_unknown)
            found.append(Candidate(rank, key, parameter, held_in & ~unknown_in, unknown_in))
    everywhere = (1 << len(snapshots)) - 1

    def order(candidate: Candidate) -> tuple[object, ...]:
        # What every release has explains no error.
        is_steady = sought.sort != "unknown" and candidate.held_in == everywhere
        is_indirect = sought.sort != "parameter" and candidate.parameter is not None
        name = candidate.key.qualified
        latest = -candidate.held_in.bit_length()
        return (
            candidate.rank,
            is_indirect,
            is_steady,
            is_private(name),
            len(candidate.key.path),
            latest,
            -candidate.held_in.bit_count(),
            len(name),
            name,
        )

    return sorted(found, key=order)


def _holds(state: SymbolState, parameter: str | None) -> bool:
    return state.is_present and (not parameter or any(p.name == parameter for p in state.parameters or ()))


def _guesses(sought: Sought, snapshots: Sequence[Snapshot]) -> Iterator[Candidate]:
    name = sought.name
    if sought.sort == "flag":
        yield Candidate(0, Symbol("flag", "", (name,)), None)
        yield Candidate(1, Symbol("flag", "", (name.replace("_", "-"),)), None)
        return
    owner = [part for part in (sought.owner or "").split(".") if part and part not in _CONSTRUCTORS]
    is_parameter = sought.sort == "parameter"
    if key := python_key(".".join(owner if is_parameter else [*owner, name]), [s.layout for s in snapshots]):
        yield Candidate(0, key, name if is_parameter else None)
    if owner[-1:] in (["Namespace"], ["args"]) and not is_parameter:
        yield Candidate(0, option_key(name), None)
    if not owner and not is_parameter:
        yield Candidate(0, Symbol("variable", "", (name,)), None)
        yield Candidate(0, Symbol("requirement", "", (canonicalize_name(name),)), None)
    for key, parameter in _everything_named(name, owner[-1:], snapshots):
        if is_parameter and not parameter:
            continue
        words = key.qualified.replace(":", ".").split(".")
        is_owned = bool(owner) and (words if parameter else words[:-1])[-len(owner) :] == owner
        is_near = not owner or key.sort == "c" or owner[0] == words[0] or sought.sort != "module"
        if is_near and (sought.sort != "module" or not key.path):
            yield Candidate(1 if is_owned else 2, key, parameter)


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
                yield from ((key, None) for key in symbols(version[0], header) if key.name == name)
                for function in chain.from_iterable(header.functions.values()):
                    if any(parameter.name == name for parameter in function.parameters):
                        yield Symbol("c", header_name(version[0]), (function.name,)), name


def _is_own(imported: Definition, module: str) -> bool:
    return (imported.value or "").startswith((".", f"{module.partition('.')[0]}."))


def _named(
    name: str, owners: Sequence[str], scope: Symbol, names: Mapping[str, Definition]
) -> Iterator[tuple[Symbol, str | None]]:
    for word, found in names.items():
        takes_it = found.parameters and any(parameter.name == name for parameter in found.parameters)
        if word == name or takes_it or found.members or word in owners:
            key = scope._replace(path=(*scope.path, word))
            if word == name:
                yield key, None
            if takes_it or word in owners:
                yield scope if word in _CONSTRUCTORS else key, name
            if word in owners:
                yield key._replace(path=(*key.path, name)), None
            yield from _named(name, owners, key, found.members or {})
