"""What the user's code has of its own, or asks of a type, that an edit would pass by."""

import ast
from collections.abc import Iterable, Iterator

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.code.syntax import word_of
from pullbook.interface.python.syntax import Function, text_of

_SETTERS = ("setattr", "setitem", "patch", "object")


def own_methods(use: Spot, code: UserCode) -> Iterator[Function]:
    """The code's methods that an attribute may be: overrides, and any that a parameter may be given."""
    if (
        not isinstance(node := use.node, ast.Attribute)
        or word_of(getattr(node.value, "func", node)) == "super"
    ):
        return
    word, around = word_of(node.value), use.syntax.scopes_of(node)
    is_given = word != "self" and any(isinstance(each, ast.arg) for each in use.syntax.binders.get(word, ()))
    for file in (each for each in code.files if each.is_python and f"def {node.attr}" in each.text):
        for method in (syntax := file.syntax).binders.get(node.attr, ()):
            owner = syntax.parents[method]
            is_rival = isinstance(owner, ast.ClassDef) and (is_given or bool(owner.bases))
            if is_rival and isinstance(method, Function) and method not in around:
                yield method


def is_tested_for(word: str, files: Iterable[CodeFile]) -> bool:
    """Whether some files catch a class by some word, or ask whether something is of it."""
    for file in (each for each in files if word in each.words):
        syntax = file.syntax
        aliases = (name for name, origins in syntax.bound.items() if origins[0].endswith(f".{word}"))
        for node in (each for name in {word, *aliases} for each in syntax.mentions.get(name, ())):
            outer, part, _ = next(s for s in syntax.ancestry(node) if not isinstance(s[0], ast.Tuple))
            asks = word_of(getattr(outer, "func", outer)) in ("isinstance", "issubclass")
            if asks or part in ("type", "cls"):
                return True
    return False


def is_set_by_string(word: str, files: Iterable[CodeFile]) -> bool:
    """Whether some files may set a name through a string, as `patch("a.b")` and `vars(a)["b"]` do."""
    for syntax in (file.syntax for file in files if file.is_python and word in file.words):
        strings = (node for node in syntax.nodes if (text_of(node) or "").rpartition(".")[2] == word)
        for outer in (syntax.parents[each] for each in strings):
            is_stored = isinstance(outer, ast.Subscript) and isinstance(outer.ctx, ast.Store)
            if is_stored or word_of(getattr(outer, "func", outer)) in _SETTERS:
                return True
    return False
