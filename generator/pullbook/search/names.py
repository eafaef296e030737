"""Answers for the names that some release lacks or changes, in shards. assets/names.js reads them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce

from pullbook.model import Repository
from pullbook.model.interface import ChangeTable, InterfaceChange, ProjectInterface
from pullbook.releases.order import families_of, spans_of
from pullbook.rules import rules
from pullbook.search.fragments import Credit, Line, Pool, line_of
from pullbook.views import interface as words
from pullbook.views.changes import sentence

NAMES_IN_SHARD = 64
NAMES_OF_WORD = 8  # the others that end in one word are found by their owner, as in `Linear.forward`
MOST_CHANGES = 6  # of one name


@dataclass(slots=True)
class Name:
    """What a search says of one name."""

    repo: str
    qualified: str
    word: str
    owners: list[str]  # the words before its own, as `pkg`, `Cart` and `add` for `pkg.Cart.add(size)`
    is_parameter: bool
    is_public: bool = False
    is_module: bool = False
    held_in: int = 0  # masks of releases
    lacked_in: int = 0
    presence: str = ""
    changes: dict[Line, int] = field(default_factory=dict)  # each with its release's place


def names_of(
    repository: Repository, known: ProjectInterface, table: ChangeTable, credit: Credit
) -> list[Name]:
    """Return each name that the table, or a branch's report, has something to say of, in the usual family."""
    places = {tag: place for place, tag in enumerate(table.releases)}
    usual = families_of(repository).get(repository.usual_family, ())
    family = sum(1 << places[release.tag] for release in usual if release.tag in places)
    steps = _steps(repository, places)
    names: dict[str, Name] = {}
    credit = cache(credit)

    def name_of(change: InterfaceChange, is_parameter: bool) -> Name:
        name = _name_of(repository.repo, change, is_parameter)
        name = names.setdefault(name.qualified, name)
        name.is_public |= change.public
        name.is_module |= change.type == "removed" and change.is_module
        return name

    def note(change: InterfaceChange, where: str, place: int) -> None:
        line = line_of(f"{where}: ", sentence(change), " " if change.commits else "")
        line += credit(known.made_by(change.commits), change.is_lost) if change.commits else ()
        name_of(change, change.is_parameter).changes[line] = place
        name_of(change, is_parameter=False).changes[line] = place

    for row in table.rows:
        change = row.change
        if rules()[change.type].is_removal and row.old_in & family:
            name = name_of(change, change.is_parameter)
            name.held_in |= row.old_in & family
            name.lacked_in |= row.new_in & family if change.certain else 0
        for distance, releases in steps.items():
            for place in _places(row.old_in << distance & row.new_in & releases):
                note(change, table.releases[place], place)
    for (_, target), report in known.reports.items():
        for change in report.changes if target in repository.branches else ():
            note(change, f"On {target}, unreleased", len(table.releases))

    @cache
    def spelled(mask: int) -> str:
        return spans_of(tuple(table.releases[place] for place in _places(mask)), repository)

    for name in names.values():
        name.presence = words.presence(spelled(name.held_in), spelled(name.lacked_in & ~name.held_in))
    return [name for name in names.values() if name.lacked_in or name.changes]


def _name_of(repo: str, change: InterfaceChange, is_parameter: bool) -> Name:
    """The subject of a change, or its parameter. A flag or a requirement may have dots of its own."""
    parts = [change.name] if change.subject == change.name else re.split("[.:]", change.subject)
    if is_parameter:
        return Name(repo, change.qualified, change.name, parts, is_parameter)
    return Name(repo, change.subject, parts[-1], parts[:-1], is_parameter)


def _steps(repository: Repository, places: Mapping[str, int]) -> dict[int, int]:
    """The usual family's releases, by how far back in the table the release is that each one follows.

    The one just before it can be newer, as v63.2 is than v64.0, and have names that were added since.
    """
    steps: dict[int, int] = defaultdict(int)
    for release, previous in zip(repository.releases, repository.previous, strict=True):
        is_named = release.family == repository.usual_family and not release.is_repeat
        if is_named and release.tag in places and previous and previous in places:
            steps[places[release.tag] - places[previous]] |= 1 << places[release.tag]
    return steps


def name_shards(names: Sequence[Name]) -> list[dict[str, object]]:
    """Deal the names out by their last word, the likeliest meaning of each word first."""
    keyed: defaultdict[str, list[Name]] = defaultdict(list)
    for name in sorted(names, key=_order):
        is_crowded = len(keyed[name.word]) >= NAMES_OF_WORD
        keyed[".".join([*name.owners[-1:], name.word]) if is_crowded else name.word].append(name)
    shards: list[list[Name]] = [[] for _ in range(-(-len(names) // NAMES_IN_SHARD))]
    for key, named in keyed.items():
        shards[_hash(key) % len(shards)] += named
    return [_packed(shard) for shard in shards]


def error_patterns() -> list[tuple[str, str, str]]:
    """Return the sort, the source and the flags of each error's pattern, as JavaScript writes them."""
    from pullbook.interface.changes.errors import MESSAGES  # slow to load, and of no use without a history

    return [
        (
            sort,
            re.sub(r"(?<=[*+])\+", "", pattern).replace("(?P<", "(?<").replace("(?i:", "(?:"),
            "gmi" if "(?i:" in pattern else "gm",
        )
        for sort, pattern in MESSAGES
    ]


def _order(name: Name) -> tuple[object, ...]:
    return (
        name.is_parameter,
        not name.is_public,
        not name.changes,
        len(name.owners),
        name.qualified,
    )


def _packed(names: Iterable[Name]) -> dict[str, object]:
    """Each name in the order that `unpack` in assets/names.js takes it apart."""
    pool, rows = Pool(), []
    for name in names:
        changes = sorted(name.changes, key=name.changes.__getitem__)
        texts = pool.add((name.repo, ".".join(name.owners), name.word, (name.qualified,), name.presence))
        lines = [pool.add(line) for line in changes[-MOST_CHANGES:]]
        rows.append([texts, int(name.is_public), int(name.is_module), len(changes) - len(lines), *lines])
    return {"names": rows, "fragments": pool.fragments}


def _places(mask: int) -> Iterator[int]:
    return (place for place in range(mask.bit_length()) if mask >> place & 1)


def _hash(key: str) -> int:
    """The same as `hash` in assets/names.js."""
    return reduce(lambda total, letter: (total * 31 + ord(letter)) % 2**32, key, 0)
