"""The values that scripts give the dependency's flags, set against each flag's `choices`."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pullbook.check.code.files import CodeFile
from pullbook.check.code.syntax import Syntax, word_of
from pullbook.check.definitions import parsed
from pullbook.check.hits import Probe
from pullbook.check.source import DependencySource, Place
from pullbook.check.values.edits import Versions, spelled
from pullbook.check.values.trails import Lead, Trail, trail_in
from pullbook.model.symbols import Symbol

_GIVEN = re.compile(r"""(--\w[\w.-]*)["']?[\s=,\\]+["']?(\w[\w.:+/-]*)""")  # `--cone six`, `"--cone", "six"`


class LostChoice(NamedTuple):
    """A line that gives a flag a value which it no longer lists."""

    line: int
    key: Symbol
    value: str
    probe: Probe


def lost_choices(file: CodeFile, flags: Mapping[str, Symbol], versions: Versions) -> Iterator[LostChoice]:
    """Those of one file."""
    for given in _GIVEN.finditer(file.text):
        if (key := flags.get(given[1])) and (value := given[2]) in versions.dropped:
            old, new = _listed(versions.old, key), _listed(versions.new, key)
            is_whole = new.ends and all(end.string for end in new.ends)
            if is_whole and value in old.strings - new.strings:
                line = file.text.count("\n", 0, given.start()) + 1
                yield LostChoice(line, key, value, _probe(versions, key, value, old))


def _listed(source: DependencySource, key: Symbol) -> Trail:
    file, modules = source.revision.state(key).file, source.revision.layout.modules
    module = next((name for name, (path, _) in modules.items() if path == file), "")
    syntax, top = source.syntax(module), Symbol("python", module, ())
    return trail_in(source, [Lead(Place(top, top, syntax, e), ("key",)) for e in _tables(syntax, key.name)])


def _tables(syntax: Syntax, flag: str) -> Iterator[ast.expr]:
    """The `choices` of each declaration of a flag, or its `click.Choice`."""
    for call in syntax.nodes:
        if isinstance(call, ast.Call) and flag in map(spelled, call.args):
            for item in call.keywords:
                if item.arg == "choices" or word_of(getattr(item.value, "func", item)) == "Choice":
                    yield item.value


def _probe(versions: Versions, key: Symbol, value: str, old: Trail) -> Probe:
    """A table with a name of its own is told as any is. One in the declaration has no name."""
    places = (end.source for end in old.ends if end.string == value and isinstance(end.source, Place))
    if named := [place for place in places if place.home.path]:
        return versions.string_probe(named, value)

    def lists(texts: Sequence[str]) -> bool:
        tables = (table for text in texts for table in _tables(parsed(text), key.name))
        return any(value in map(spelled, ast.walk(table)) for table in tables)

    files = frozenset(side.revision.state(key).file for side in (versions.old, versions.new))
    return Probe(files, lambda before, after: lists(before) and not lists(after))
