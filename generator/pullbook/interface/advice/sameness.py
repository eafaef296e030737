"""Whether two pieces of code are the same, but for their names and for what has no effect."""

import ast
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping

from pullbook.interface.advice.bindings import module_in, targets_of
from pullbook.interface.python.syntax import Function, blocks, dotted, parameters_of

_WARNS = re.compile(r"(?:warn|deprecat)[^.]*$", re.IGNORECASE)
_REPORTS = re.compile(r"print|print_rank_\w+|(?:\w+\.)*_?log\w*\.(?:debug|info)", re.IGNORECASE)
_IDLE_FIELDS = {"annotation", "returns", "type_comment", "type_params", "ctx", "kind"}
_WORD = re.compile(r"\w+")


def is_warning(node: ast.AST) -> bool:
    """Whether it is a statement that only gives a warning."""
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    return is_call and _WARNS.search(dotted(getattr(node, "value", None))) is not None


def is_idle(node: ast.AST) -> bool:
    """Whether it is a docstring, `pass`, an import or a warning."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass | ast.Import | ast.ImportFrom) or is_warning(node)


def working(body: Iterable[ast.stmt]) -> list[ast.stmt]:
    """The statements that are not idle."""
    return [statement for statement in body if not is_idle(statement)]


def shape(node: object, renames: Mapping[str, str], *, any_report: bool = False) -> Hashable:
    """A value that is equal for the same code. With `any_report`, what it prints or logs may differ."""
    match node:
        case str():
            return _WORD.sub(lambda word: renames.get(word[0], word[0]), node) if renames else node
        case ast.Expr(ast.Call(callee)) if any_report and _REPORTS.fullmatch(dotted(callee)):
            return ("report",)
        case ast.Assign() | ast.AnnAssign():
            parts = [targets_of(node), node.value]
        case ast.AST():
            parts = [value for field, value in ast.iter_fields(node) if field not in _IDLE_FIELDS]
        case list():
            parts = [item for item in node if not is_idle(item)]
        case _:
            return (repr(node),)  # as 1 equals True
    kind = "Assign" if isinstance(node, ast.AnnAssign) else type(node).__name__
    return kind, *(shape(part, renames, any_report=any_report) for part in parts)


def is_renamed_throughout(
    old: str, renames: Mapping[str, str], files: Iterable[tuple[bytes | None, bytes | None]]
) -> bool:
    """Whether some files, before and after a commit, read a name and do just the same with its new one."""
    words, is_read = {old, renames[old]}, False
    sides: tuple[Counter[Hashable], ...] = Counter(), Counter()
    for versions in files:
        # What is assigned from it carries its meaning on, as in `self._limit = limit`.
        uses = list(_uses(words, versions[0]))
        assignments = [use for use in uses if isinstance(use, ast.Assign | ast.AnnAssign)]
        carriers = {dotted(target).rpartition(".")[2] for each in assignments for target in targets_of(each)}
        is_read |= any(_reads(old, use) for use in uses)
        for side, source in zip(sides, versions, strict=True):
            side.update(shape(use, renames) for use in _uses(words | carriers - {""}, source))
    return is_read and sides[0] == sides[1]


def _reads(name: str, use: ast.AST) -> bool:
    for node in ast.walk(use):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            if name == (node.id if isinstance(node, ast.Name) else node.attr):
                return True
        elif isinstance(node, ast.Call | ast.Subscript) and re.search("environ|getenv", dotted(node)):
            return True
    return False


def _uses(words: set[str], source: bytes | None) -> Iterator[ast.AST]:
    """Each statement that has one of the words, with all that it governs. A parameter gives its default."""
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b".encode())
    lines = [number for number, line in enumerate((source or b"").splitlines(), 1) if pattern.search(line)]
    pending = working(module_in(source).body) if lines else []
    while pending:
        statement = pending.pop()
        if not any(statement.lineno <= line <= (statement.end_lineno or 0) for line in lines):
            continue
        if isinstance(statement, Function):
            yield from (value for each, _, value in parameters_of(statement) if value and each.arg in words)
        elif not isinstance(statement, ast.ClassDef):
            own = (part for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt))
            if any(pattern.search(ast.unparse(part).encode()) for part in own):
                yield statement
                continue
        pending += working(inner for block in blocks(statement) for inner in block)
