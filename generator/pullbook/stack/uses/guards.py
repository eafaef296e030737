"""Why a line of the user's code may not fail, though what it uses is gone."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from pullbook.interface.python.syntax import dotted
from pullbook.stack.uses.code import CodeFile
from pullbook.stack.uses.meanings import Meanings, module_of
from pullbook.stack.uses.scopes import FunctionNode

Failure = Literal["ModuleNotFoundError", "ImportError", "AttributeError", "NameError", "TypeError"]

# `is_te_min_version`, `__version__`, `IS_V2`, `PY2`, `TORCH_GE_2_1`, but not `conversion`
_VERSION = re.compile(r"(?<!con)(?<!in)version|(?:^|_)(?:ver|v\d+|py\d+|[gl][te]_?\d+)(?:_|$)", re.IGNORECASE)
_PROBES = {
    "hasattr",
    "getattr",
    "dir",
    "vars",
    "signature",
    "getfullargspec",
    "find_spec",
    "__dict__",
    "fields",
}
_MOST_STEPS = 4  # from a test to what its names were made from, or from a function to its callers


class Guards:
    """Finds the `try`, the test or the like that stands between a line and its failure."""

    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings

    def around(self, file: CodeFile, node: ast.AST, failure: Failure | None, steps: int = 0) -> str | None:
        """What guards a node against a failure, in words, or None if nothing does."""
        if file.scopes.is_for_type_checkers(node):
            return "it is only for type checkers"
        for parent, part, child in file.scopes.ancestry(node):
            if reason := self._guard(file, parent, part, child, failure):
                return reason
            if part == "body" and isinstance(parent, FunctionNode | ast.Lambda):
                if reason := self._of_callers(file, parent, failure, steps):
                    return reason
                failure = None  # a `try` around a function's definition is over when the function runs
        return None

    def _guard(
        self, file: CodeFile, parent: ast.AST, part: str, child: ast.AST, failure: Failure | None
    ) -> str | None:
        if part in ("annotation", "returns") and _is_never_evaluated(file, parent):
            return "the annotation is not evaluated"
        if isinstance(parent, ast.ExceptHandler):
            return "it is a fallback, which runs only after an error"
        if part == "body" and failure and (caught := _caught(parent, failure)):
            return f"the code catches {caught}"
        if isinstance(parent, ast.Try) and part in ("body", "orelse"):
            earlier = _before(parent.body, child) if part == "body" else parent.body
            if _caught(parent, "ModuleNotFoundError") and self._has_probe(file, earlier):
                return "it runs only if an earlier import works"
        reasons = (self._test(file, test, 0) for test in _tests(parent, part, child))
        return next((f"it is behind {reason}" for reason in reasons if reason), None)

    def _of_callers(
        self, file: CodeFile, function: ast.AST, failure: Failure | None, steps: int
    ) -> str | None:
        name = getattr(function, "name", "__")
        if name.endswith("__") or steps >= _MOST_STEPS:
            return None
        callers = [
            mention
            for mention in file.scopes.mentions.get(name, ())
            if (meaning := self._meanings.of(file, mention)) and meaning.node is function
        ]
        if callers and all(self.around(file, caller, failure, steps + 1) for caller in callers):
            return f"each call of {name} in this file is guarded"
        return None

    def _test(self, file: CodeFile, test: ast.AST, steps: int) -> str | None:
        """How a condition depends on which version is installed, if it does."""
        nodes = [node for node in ast.walk(test) if isinstance(node, ast.Name | ast.Attribute | ast.alias)]
        for node in nodes:
            word = node.name if isinstance(node, ast.alias) else getattr(node, "attr", None) or dotted(node)
            if _VERSION.search(word):
                return "a version test"
            if word in _PROBES and self._is_probe(file, node):
                return f"a test with `{word}`"
        if steps >= _MOST_STEPS:
            return None
        binders = (found for node in nodes for found in self._meanings.binders_behind(file, node))
        return next(filter(None, (self._made(*found, steps + 1) for found in binders)), None)

    def _is_probe(self, file: CodeFile, node: ast.AST) -> bool:
        """Whether `hasattr` or the like may be asking about the dependency, and not about a setting."""
        match file.scopes.parents[node]:
            case ast.Call(ast.Name("getattr"), [subject, *_]):
                meaning = self._meanings.of(file, subject)
                return bool(meaning and meaning.name)
            case ast.Call(function):
                return function is node
        return isinstance(node, ast.Attribute)

    def _made(self, file: CodeFile, binder: ast.AST, steps: int) -> str | None:
        """How the value that a binder gives depends on which version is installed, if it does."""
        scopes = file.scopes
        if isinstance(binder, ast.arg | ast.ClassDef):
            return None
        owner, _ = scopes.block_of(binder)
        owner = scopes.parents[owner] if isinstance(owner, ast.ExceptHandler) else owner
        if isinstance(owner, ast.Try) and self._has_probe(file, owner.body):
            return "a test of whether an import worked"
        sources: list[ast.AST] = [owner.test] if isinstance(owner, ast.If) else []
        if isinstance(binder, ast.alias):
            sources = [binder]
        elif isinstance(binder, FunctionNode):
            if any(isinstance(s, ast.Try) and self._has_probe(file, s.body) for s in binder.body):
                return "a test of whether an import worked"
            sources = [node for node in ast.walk(binder) if isinstance(node, ast.Return)]
        else:
            statements = (parent for parent, _, _ in scopes.ancestry(binder) if isinstance(parent, ast.stmt))
            sources += filter(None, [getattr(next(statements), "value", None)])
        return next(filter(None, (self._test(file, source, steps) for source in sources)), None)

    def _has_probe(self, file: CodeFile, statements: Sequence[ast.AST]) -> bool:
        """Whether statements use a name that only some versions of the dependency have."""
        dependency = self._meanings.dependency
        names = []
        for node in (node for statement in statements for node in ast.walk(statement)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{module_of(node)}." if isinstance(node, ast.ImportFrom) else ""
                names += [prefix + alias.name for alias in node.names if alias.name != "*"]
            elif isinstance(node, ast.Attribute) and (meaning := self._meanings.of(file, node)):
                names.append(meaning.name)
        return any(dependency.owns(name, file) and not dependency.is_steady(name) for name in names)


def _tests(parent: ast.AST, part: str, child: ast.AST) -> Iterator[ast.AST]:
    """The conditions that decide whether a part of a node runs."""
    match parent:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) if part != "test":
            yield test
        case ast.Match(subject) if part == "cases":
            yield subject
        case ast.BoolOp(_, values):
            yield from _before(values, child)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if part == "body":
            yield from (mark for mark in parent.decorator_list if "skip" in dotted(mark).lower())
    if isinstance(child, ast.stmt):
        for earlier in _before(getattr(parent, part), child):
            if isinstance(earlier, ast.If) and any(map(_leaves, earlier.body[-1:] + earlier.orelse[-1:])):
                yield earlier.test


def _before(nodes: Sequence[ast.AST], node: ast.AST) -> list[ast.AST]:
    return list(nodes[: nodes.index(node)])


def _leaves(statement: ast.stmt) -> bool:
    """Whether a statement skips the rest of its block, and does so without failing."""
    is_skip = isinstance(statement, ast.Expr) and "skip" in dotted(statement.value).lower()
    return is_skip or isinstance(statement, ast.Return | ast.Continue | ast.Break)


def _caught(statement: ast.AST, failure: Failure) -> str | None:
    """The exception by which a statement catches a failure and carries on."""
    wider = [failure, "Exception", "BaseException", *["ImportError"] * (failure == "ModuleNotFoundError")]
    if isinstance(statement, ast.With):
        calls = (item.context_expr for item in statement.items)
        catching = (call for call in calls if dotted(call).endswith(("suppress", "raises", "assertRaises")))
        return next(
            (name for call in catching for name in map(dotted, ast.walk(call)) if name in wider), None
        )
    for handler in getattr(statement, "handlers", ()):
        names = map(dotted, ast.walk(handler.type)) if handler.type else ["every error"]
        if caught := next((name for name in names if name in (*wider, "every error")), None):
            is_raised_again = isinstance(handler.body[-1], ast.Raise) and not any(
                isinstance(node, ast.Return | ast.Continue) for node in ast.walk(handler)
            )
            return None if is_raised_again else caught
    return None


def _is_never_evaluated(file: CodeFile, annotated: ast.AST) -> bool:
    if isinstance(annotated, ast.AnnAssign) and isinstance(file.scopes.scope_of(annotated), FunctionNode):
        return True
    imports = (node for node in file.scopes.module.body if isinstance(node, ast.ImportFrom))
    return any(a.name == "annotations" for node in imports if node.module == "__future__" for a in node.names)
