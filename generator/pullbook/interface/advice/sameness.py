"""Whether two pieces of code are the same, but for their names and for what has no effect."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from pullbook.interface.advice.bindings import module_in, targets_of
from pullbook.interface.python.syntax import Function, blocks, dotted, parameters_of

_WARNS = re.compile(r"(?:warn|deprecat)[^.]*$", re.IGNORECASE)
_REPORTS = re.compile(r"print|print_rank_\w+|(?:\w+\.)*_?log\w*\.(?:debug|info)", re.IGNORECASE)
_IDLE_FIELDS = {"annotation", "returns", "type_comment", "type_params", "ctx", "kind"}
_OWN_PLACE = {"__name__", "__file__", "__package__", "__spec__"}
_GETS_LOGGER = re.compile(r"logger$", re.IGNORECASE)
_COMMENT = re.compile(rb"#[^'\"]*$")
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


def names_read(definition: ast.AST) -> dict[str, ast.expr]:
    """The dotted names that a definition's working code takes from outside it, by how they are written."""
    nodes = [definition]
    for node in nodes:
        parts = (value for field, value in ast.iter_fields(node) if field not in _IDLE_FIELDS)
        inner = (each for part in parts for each in (part if isinstance(part, list) else [part]))
        nodes += (each for each in inner if isinstance(each, ast.AST) and not is_idle(each))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names = (node for node in reversed(nodes) if isinstance(node, ast.Name | ast.Attribute))
    return {dotted(node): node for node in names if dotted(node).partition(".")[0] not in own}


def reads_its_place(definition: ast.AST) -> bool:
    """Whether it asks which module it is in, other than to name a logger or to run as a script."""
    nodes, idle = list(ast.walk(definition)), set[ast.AST]()
    for node in nodes:
        match node:
            case ast.Compare(name, _, [ast.Constant("__main__")]):
                idle.add(name)
            case ast.Call(callee, [ast.Name("__name__") as name]) if _GETS_LOGGER.search(dotted(callee)):
                idle.add(name)
    return any(isinstance(node, ast.Name) and node.id in _OWN_PLACE and node not in idle for node in nodes)


def is_renamed_throughout(
    old: str, renames: Mapping[str, str], files: Iterable[Sequence[bytes | None]]
) -> bool:
    """Whether some files, before and after a commit, read a name and do just the same with its new one.

    The first is the one that defines it.
    """
    words, is_read = {old, renames[old]}, False
    for number, (before, after) in enumerate(files):
        if not number and not _has_renamed_lines(old, renames, before or b"", after or b""):
            return False
        uses = list(_uses(words, before))
        is_read |= any(_reads(old, use) for use in uses)
        # What is assigned from it carries its meaning on, as in `self._limit = limit`.
        assignments = [use for use in uses if isinstance(use, ast.Assign | ast.AnnAssign)]
        carriers = {dotted(target).rpartition(".")[2] for each in assignments for target in targets_of(each)}
        watched = words | carriers - {""}
        was, now = (Counter(shape(use, renames) for use in _uses(watched, side)) for side in (before, after))
        if was != now:
            return False
    return is_read


def _has_renamed_lines(old: str, renames: Mapping[str, str], before: bytes, after: bytes) -> bool:
    """Whether half the lost lines with a word are there with its new name. Most pairs end here, unparsed."""
    lines = {line.strip() for line in _lines_with({old}, before).values()}
    lost = [line.decode(errors="replace") for line in lines if line + b"\n" not in after]
    found = sum(str(shape(line, renames)).encode() in after for line in lost)
    return found >= len(lost) / 2 > 0


def _lines_with(words: set[str], source: bytes) -> dict[int, bytes]:
    """The lines that have one of the words, by number, unless it is in a comment."""
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(words)))})\b".encode())
    found, number, done = {}, 1, 0
    for match in pattern.finditer(source) if any(word.encode() in source for word in words) else ():
        start = source.rfind(b"\n", 0, match.start()) + 1
        number, done = number + source.count(b"\n", done, start), start
        if not _COMMENT.search(source[start : match.start()]):
            found[number] = source[start : source.find(b"\n", start) % (len(source) + 1)]
    return found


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
    lines = list(_lines_with(words, source or b""))

    def has_word(first: int, last: int | None) -> bool:
        return bisect_left(lines, first) < bisect_right(lines, last or first)

    pending = list(module_in(source).body) if lines else []
    while pending:
        statement = pending.pop()
        if not has_word(statement.lineno, statement.end_lineno) or is_idle(statement):
            continue
        inner = [each for block in blocks(statement) for each in block]
        head_end = max(inner[0].lineno - 1, statement.lineno) if inner else statement.end_lineno
        if isinstance(statement, Function):
            yield from (value for each, _, value in parameters_of(statement) if value and each.arg in words)
        elif not isinstance(statement, ast.ClassDef) and has_word(statement.lineno, head_end):
            yield statement
            continue
        pending += inner
