"""Rewriting a `from` import, some of whose names have moved or are renamed."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from pullbook.check.accepted import accepted_lines
from pullbook.check.code.files import Spot
from pullbook.check.code.imports import ImportGraph
from pullbook.check.code.syntax import end_of, module_of, start_of, word_of
from pullbook.check.edits.proposals import after, around, is_placed, put, renamed, replaced
from pullbook.model.edits import Replacement

_REST_OF_ROW = re.compile(r"\s*,?(\s*#.*)?\s*")
_PRAGMA = re.compile(r"\s*# *(?:noqa|type: *ignore|pylint:|pyright:).*")


class FromImports:
    """Serves one file, so that no two of its imports are given the same new name."""

    def __init__(self, graph: ImportGraph) -> None:
        self._graph = graph
        self._taken: set[str] = set()

    def rewritten(self, spot: Spot, targets: Mapping[ast.alias, str]) -> list[Replacement]:
        """Import some of a statement's names from their new dotted names."""
        statement = spot.node
        assert isinstance(statement, ast.ImportFrom)
        module, replacements = module_of(statement), []
        groups: dict[str, list[ast.alias]] = {}
        spelt = {}
        for alias in statement.names:
            source, _, name = targets.get(alias, f"{module}.{alias.name}").rpartition(".")
            groups.setdefault(source, []).append(alias)
            if name == alias.name:
                spelt[alias] = ast.unparse(alias)
            elif name == alias.asname:
                spelt[alias] = name
            elif not alias.asname and (uses := self._uses_to_rename(spot.at(alias), name)):
                spelt[alias] = name
                replacements += [renamed(use, name) for use in uses]
                self._taken.add(name)
            else:
                spelt[alias] = f"{name} as {word_of(alias)}"
        if module not in groups:
            start, module = after(spot, start_of(statement), rb"from[\s\\]+"), next(iter(groups))
            replacements.append(put(spot, start, after(spot, start, rb"[\w.]+"), module))
        staying, comments = groups.pop(module), dict[ast.alias, tuple[str, str]]()
        for row in _rows(spot, statement):
            replacements += _row_edits(spot, row, {a: spelt[a] for a in row if a in staying}, comments)
        pragma = _PRAGMA.search(spot.syntax.lines[statement.lineno - 1].decode())
        added = []
        for source, aliases in groups.items():
            for (above, beside), alike in groupby(aliases, lambda alias: comments.get(alias, ("", ""))):
                names = ", ".join(spelt[alias] for alias in alike)
                added += [*above.splitlines(), f"from {source} import {names}{beside or (pragma or [''])[0]}"]
        return [*replacements, added_after(spot, added)] if added else replacements

    def _uses_to_rename(self, alias: Spot, name: str) -> list[Spot]:
        """Every use of an import. There are none if a new name might change what any word means."""
        file, syntax, word = alias.file, alias.syntax, word_of(alias.node)
        importers = (other for other in self._graph.importers(file) if other is not file)
        if file.path.stem == "__init__" or any(word in f.words or "import *" in f.text for f in importers):
            return []
        if name in self._taken or any(_spells(alias.at(node), name) for node in syntax.nodes):
            return []
        uses = [
            alias.at(node)
            for node in syntax.nodes
            if node is not alias.node and _spells(alias.at(node), word)
        ]
        scope, accepted = syntax.scopes_of(alias.node)[:1], accepted_lines(file)
        is_plain = not any(isinstance(each, ast.ClassDef) for each in scope) and all(
            isinstance(use.node, ast.Name)
            and isinstance(use.node.ctx, ast.Load)
            and set(scope) <= set(syntax.scopes_of(use.node))
            and is_placed(use)
            and use.location.start not in accepted
            for use in uses
        )
        return uses if is_plain else []


def added_after(statement: Spot, lines: Sequence[str]) -> Replacement:
    """Put some lines after a simple statement. If that shares its own line, so do they."""
    indent, rest = around(statement, statement.node, statement.node)
    if indent.strip() or not _REST_OF_ROW.fullmatch(rest):
        end = end_of(statement.node)
        return put(statement, end, end, "".join(f"; {line.partition('#')[0].strip()}" for line in lines))
    end = after(statement, end_of(statement.node), rb".*")
    return put(statement, end, end, "".join(f"\n{indent}{line}" for line in lines))


def _spells(spot: Spot, word: str) -> bool:
    """Whether a node has a word as a variable, or in a string that is no docstring, as in `__all__`."""
    match node := spot.node:
        case ast.Constant(str(text)):
            is_prose = isinstance(spot.syntax.parents[node], ast.Expr)
            return not is_prose and word in text and bool(re.search(rf"\b{word}\b", text))
        case ast.alias():
            return word_of(node) == word
        case ast.Global(names) | ast.Nonlocal(names):
            return word in names
    return not isinstance(node, ast.Attribute | ast.keyword | ast.ImportFrom) and word in vars(node).values()


def _rows(spot: Spot, statement: ast.ImportFrom) -> Iterator[list[ast.alias]]:
    """The names on each line. Lines that backslashes join count as one."""
    is_bracketed = end_of(statement) != end_of(statement.names[-1])
    return (list(row) for _, row in groupby(statement.names, lambda alias: is_bracketed and alias.lineno))


def _row_edits(
    spot: Spot,
    row: Sequence[ast.alias],
    staying: Mapping[ast.alias, str],
    comments: dict[ast.alias, tuple[str, str]],
) -> list[Replacement]:
    """Leave just some names in a row. One that goes whole gives `comments` those above it and beside it."""
    start, end = start_of(row[0]), end_of(row[-1])
    if len(staying) == len(row):
        return [
            replaced(spot.at(alias), text) for alias, text in staying.items() if text != ast.unparse(alias)
        ]
    if staying:
        return [put(spot, start, end, ", ".join(staying.values()))]
    indent, rest = around(spot, row[0], row[-1])
    if indent.strip() or not (tail := _REST_OF_ROW.fullmatch(rest)):
        return [put(spot, start, after(spot, end, rb" *,? *"), "")]
    first, lines = start[0], spot.syntax.lines
    while lines[first - 2].lstrip().startswith(b"#"):
        first -= 1
    above = b"\n".join(line.strip() for line in lines[first - 1 : start[0] - 1]).decode()
    comments |= dict.fromkeys(row, (above, tail[1] or ""))
    return [put(spot, (first, 0), (end[0] + 1, 0), "")]
