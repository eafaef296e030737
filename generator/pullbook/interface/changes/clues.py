"""What an error may mean that is no name: a message, a string, a call, a result, an import or a bound."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from pullbook.interface.blobs import Blobs
from pullbook.interface.changes.errors import Failure, Sought
from pullbook.interface.changes.find import CALLBACK, CALLED, EXACT, OWNED, top_names
from pullbook.interface.imports import loaded
from pullbook.interface.layout import PYTHON
from pullbook.interface.literals import HOLE, literals_in
from pullbook.interface.python.listing import is_distinctive
from pullbook.interface.python.syntax import Function, dotted, nodes_in, parameters_of, statements_in
from pullbook.interface.snapshot import Snapshot

_WORD = re.compile(r"[A-Za-z_]{2,}")
_LOG_PREFIX = re.compile(r"(?:[:\]]|\b[A-Z]{4,})\s+")  # `init.c:7: `, `[0] ` or `WARN `
_QUOTED = re.compile(r"""^(['"])((?:(?!\1).)*)\1$""")  # as a KeyError shows its message
_FEWEST_WORDS = 3  # of a message, for a few words are in any project
_OWN_WORDS = 6  # with so many, a message is known even in the middle of a line


class Clue(NamedTuple):
    """Something in the source that an error may come from. The least is the likeliest."""

    rank: int
    unmatched: int  # how much of the error it does not account for
    text: str


# What one commit has, or None if the clone lacks some of its files
Reader = Callable[[Snapshot], frozenset[Clue] | None]


def reader_of(sought: Sought, failure: Failure, blobs: Blobs, snapshots: Sequence[Snapshot]) -> Reader | None:
    """How to look for what is behind a known error."""
    is_traced = failure.is_in(top_names(snapshots))
    if sought.sort == "string" and (sought.owner or is_traced or is_distinctive(sought.name.lower())):
        return string_reader(sought, blobs)
    if sought.sort == "keyword" or (sought.sort in ("count", "missing") and is_traced):
        return _in_files(blobs, partial(_calls, sought, failure))
    if sought.sort == "name" and sought.owner:
        return partial(_imported, sought.owner, sought.name)
    if sought.sort == "name" and failure.bounds:
        return partial(_bounded, sought.name, failure.bounds)
    if sought.sort == "result" and failure.unpacked:
        return _resized(sought.name, failure.unpacked, blobs, snapshots)
    return None


def string_reader(sought: Sought, blobs: Blobs) -> Reader:
    """How to look for a key or a choice."""
    return _in_files(blobs, partial(_strings, sought))


def message_reader(message: str, with_python: bool, blobs: Blobs) -> Reader:
    """How to look for a message, or a part of one, that the project itself gives."""
    lines = [" ".join(line.split()) for line in _QUOTED.sub(r"\2", message).splitlines()]
    fit = cache(partial(_fit, lines))

    def read(path: str, text: str) -> Iterable[Clue]:
        if with_python or not path.endswith(PYTHON):
            forms = (form for literal in literals_in(path, text) for form in literal.split("\n"))
            yield from filter(None, map(fit, forms))

    return _in_files(blobs, read)


def _in_files(blobs: Blobs, read: Callable[[str, str], Iterable[Clue]]) -> Reader:
    @cache
    def in_file(path: str, blob: str) -> frozenset[Clue] | None:
        if (data := blobs.read(blob)) is None:
            return None if blobs.cause(blob) == "missing" else frozenset()
        return frozenset(read(path, data.decode(errors="replace")))

    def in_commit(snapshot: Snapshot) -> frozenset[Clue] | None:
        found = {in_file(path, blob) for _, path, blob in snapshot.wanted()}
        return None if None in found else frozenset().union(*filter(None, found))

    return in_commit


def _fit(lines: Sequence[str], literal: str) -> Clue | None:
    """A literal, if one of the lines is that with its holes filled, or if the only line is a part of it."""
    form = " ".join(literal.split())
    if len(lines) == 1 and lines[0] in form and len(_WORD.findall(lines[0])) >= _FEWEST_WORDS:
        return Clue(EXACT, 0, f'"{lines[0]}"')
    pieces, words = form.split(HOLE), len(_WORD.findall(form))
    fixed = sum(map(len, pieces))
    # "Unknown size …" is one project's, and "… is not supported" is anyone's.
    if words < (_FEWEST_WORDS - 1 if pieces[0] else _FEWEST_WORDS + 1):
        return None
    for line in (line for line in lines if _has_in_order(line, pieces)):
        # A short form must be all that follows a log's prefix, and a third of that must be its own letters.
        rests = [line, *(line[prefix.end() :] for prefix in _LOG_PREFIX.finditer(line))]
        is_whole = any(rest.startswith(pieces[0]) and len(rest) <= 3 * fixed for rest in rests)
        if words >= _OWN_WORDS or (is_whole and line.endswith(pieces[-1])):
            return Clue(EXACT, sum(map(len, lines)) - fixed, f'"{form}"')
    return None


def _has_in_order(line: str, pieces: Sequence[str]) -> bool:
    for piece in pieces:
        if piece not in line:
            return False
        line = line[line.index(piece) + len(piece) :]
    return True


def _strings(sought: Sought, path: str, text: str) -> Iterator[Clue]:
    """A key or a choice. A plain word counts as a choice only in a file that names its flag or its enum."""
    owner = "" if is_distinctive(sought.name.lower()) else (sought.owner or "").rpartition(".")[2]
    is_beside = owner in text or owner.lstrip("-").replace("-", "_") in text
    if is_beside and sought.name in text and sought.name in literals_in(path, text):
        yield Clue(OWNED, 0, f'"{sought.name}" beside {owner}' if owner else f'"{sought.name}"')


def _calls(sought: Sought, failure: Failure, path: str, text: str) -> Iterator[Clue]:
    """The project's calls that have the arguments which a function refused, and may have reached it."""
    is_keyword = sought.sort == "keyword"
    # A constructor is called by its class's name.
    refuser = (sought.owner or "").removesuffix("__init__").rstrip(".") if is_keyword else sought.name
    refuser = refuser.rpartition(".")[2]
    stems = ["_".join(pair) for pair in pairwise(refuser.strip("_").split("_"))] or [refuser]
    is_last_frame = any(file.endswith("/".join(path.split("/")[-2:])) for file in failure.files[-1:])
    may_pass = f"{sought.name}=" in text and (is_distinctive(sought.name) or any(s in text for s in stems))
    if not path.endswith(PYTHON) or not (is_last_frame or (is_keyword and refuser and may_pass)):
        return
    nodes = nodes_in(text.encode())
    handed = {argument.arg for n in nodes if isinstance(n, Function) for argument, *_ in parameters_of(n)}
    if failure.counts:  # with `self`, if a method refused them
        given = {failure.counts[1] - bool(sought.owner)}
    else:
        given = {_count(node) for node in nodes_in(failure.line.encode()) if isinstance(node, ast.Call)}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if not (callee := dotted(call.func).rpartition(".")[2]):
            continue
        if is_keyword and any(keyword.arg == sought.name for keyword in call.keywords):
            told = f"the call {callee}({sought.name}=…)"
        elif not is_keyword and (count := len(call.args) if failure.counts else _count(call)) in given:
            told = f"the call of {callee}() with {count} argument{'' if count == 1 else 's'}"
        else:
            continue
        is_shown = is_last_frame and re.search(rf"\b{callee}\(", failure.line)
        is_handed = is_keyword and isinstance(call.func, ast.Name) and callee in handed - {"cls", "self"}
        if callee == refuser and not is_handed:
            yield Clue(CALLED, 0, told)
        elif is_shown or (is_handed and any(stem in callee for stem in stems)):
            yield Clue(OWNED, int(not is_shown), told)
        elif is_handed and is_distinctive(sought.name):
            yield Clue(CALLBACK, 0, told)


def _count(call: ast.Call) -> int:
    return len(call.args) + len(call.keywords)


def _imported(package: str, name: str, snapshot: Snapshot) -> frozenset[Clue] | None:
    """A submodule, if importing its package is enough to reach it."""
    inner = f"{package}.{name}"
    modules = loaded(snapshot, [package]) if inner in snapshot.layout.modules else set()
    if inner in modules or (modules and (facts := snapshot.facts_of(package)) and name in facts.names):
        return frozenset([Clue(EXACT, 0, f"{inner} after `import {package}`")])
    return frozenset() if all(map(snapshot.facts_of, modules)) else None


def _resized(name: str, wanted: int, blobs: Blobs, snapshots: Sequence[Snapshot]) -> Reader:
    """A function that returns as many values as were wanted, if in some release it returns another number."""

    def giving(fits: bool, path: str, text: str) -> Iterator[Clue]:
        for node in nodes_in(text.encode()) if f"def {name}(" in text else ():
            lengths = set(_lengths(node)) if isinstance(node, Function) and node.name == name else ()
            if lengths and (wanted in lengths) == fits:
                yield Clue(OWNED, 0, f"{name}() of {path.rpartition('/')[2]} giving {wanted} values")

    fitting, refused = (_in_files(blobs, partial(giving, fits)) for fits in (True, False))
    failing = {clue for each in snapshots for clue in (refused(each) or set()) - (fitting(each) or set())}
    return lambda snapshot: (found := fitting(snapshot)) and found & failing


def _lengths(function: Function) -> Iterator[int]:
    """The length of each tuple that a function returns, as it is written or through a variable."""
    inner = list(statements_in(function.body))
    given = {dotted(each.targets[0]): each.value for each in inner if isinstance(each, ast.Assign)}
    for result in (each.value for each in inner if isinstance(each, ast.Return) and each.value):
        value = given.get(result.id) if isinstance(result, ast.Name) else result
        if isinstance(value, ast.Tuple) and not any(isinstance(item, ast.Starred) for item in value.elts):
            yield len(value.elts)


def _bounded(name: str, bounds: Set[str], snapshot: Snapshot) -> frozenset[Clue]:
    """Those of some bounds that a requirement has, be it an extra's."""
    lines = (*snapshot.layout.requirements.of(name), *snapshot.layout.requirements.in_extras(name))
    own = {bound for line in lines for bound in line.specifier.replace(" ", "").split(",")}
    return frozenset(Clue(EXACT, 0, name + bound) for bound in own & bounds)
