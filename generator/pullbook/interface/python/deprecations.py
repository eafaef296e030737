"""The evidence that a whole function, class or module is deprecated."""

import ast
import inspect
import re

from pullbook.interface.python.syntax import Function, dotted, statements_in, text_of
from pullbook.model.symbols import UNKNOWN
from pullbook.text import clean_line

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# All that the name of a helper may say beside the word itself, as in `emit_deprecation_warning`.
# Any other word may narrow it, as in `deprecate_kwarg` or `validate_deprecated_inputs`.
_PLAIN_WORD = re.compile(
    r"deprecat\w*|warn(?:ing)?|emit|issue|show|log|mark|as|once|pending|since|in|api|func(?:tion)?|fn|method"
    r"|class|cls|module|property"
)
_OF_A_PART = re.compile(
    r"\b(?:arg(?:ument)?|kwarg|param(?:eter)?|keyword|option|flag|field|setting|passing|default)s?\b", re.I
)
_END_OF_SUBJECT = re.compile(r"deprecat|\buse\b|\. ", re.IGNORECASE)
_NOTE = re.compile(r"^\.\. deprecated::(.*(?:\n +.+)*)", re.MULTILINE)
# A note about an argument, or one whose first sentence has a condition
NARROWED = re.compile(r"parameter|argument|\A(?:[^.]|\.\w)*\b(?:when|if|unless|without)\b")
_LONGEST_WARNING = 200


def warning_in(body: list[ast.stmt]) -> str | None:
    """The words of a deprecation warning that these statements always give."""
    for index, statement in enumerate(body):
        match statement:
            case ast.Expr(ast.Call() as call) if _gives_warning(call) and _is_of_the_whole(call):
                earlier = statements_in([each for each in body[:index] if not isinstance(each, Function)])
                return None if any(isinstance(each, ast.Return) for each in earlier) else _words(call)
    return None


def marked_deprecated(node: Function | ast.ClassDef) -> str | None:
    """The words of a decorator, or of a note in the docstring, that deprecates a definition."""
    for decorator in node.decorator_list:
        if _only_deprecates(decorator) and _is_of_the_whole(decorator):
            return _words(decorator)
    docstring = text_of(getattr(node.body[0], "value", None)) or ""
    note = ".. deprecated::" in docstring and _NOTE.search(inspect.cleandoc(docstring))
    if note and not NARROWED.search(note[1]):
        return clean_line(f"deprecated {note[1]}"[:_LONGEST_WARNING])
    return None


def _gives_warning(call: ast.Call) -> bool:
    name, arguments = dotted(call.func).rpartition(".")[2].lower(), arguments_of(call)
    if "deprecat" in name:
        # A helper that is handed values may warn only of some, and so may one that finds them itself.
        values = (dotted(argument).rpartition(".")[2] for argument in arguments)
        has_values = any(value.islower() and not re.search("^__|msg|message", value) for value in values)
        finds_values = not arguments or dotted(call.func).startswith(("self.", "cls."))
        return _only_deprecates(call) and not (has_values or finds_values)
    if "warn" not in name or re.search(r"(?:^|_)(?:if|maybe|filter|ignore|suppress)", name):
        return False
    categories = (dotted(argument) for argument in arguments if dotted(argument).endswith("Warning"))
    return any("deprecat" in text.lower() for text in (*categories, *map(_message, arguments)))


def _only_deprecates(helper: ast.expr) -> bool:
    name = dotted(helper).rpartition(".")[2]
    return "deprecat" in name.lower() and all(_PLAIN_WORD.fullmatch(w.lower()) for w in _WORD.findall(name))


def _is_of_the_whole(call: ast.expr) -> bool:
    """Whether it is not about a part, as "The `size` argument is deprecated" and `args=["size"]` are."""
    keywords = " ".join(item.arg or "" for item in getattr(call, "keywords", ())).replace("_", " ")
    return not (is_of_a_part(_words(call)) or _OF_A_PART.search(keywords))


def is_of_a_part(message: str) -> bool:
    """Whether what a message deprecates is an argument, a setting or the like."""
    return _OF_A_PART.search(_END_OF_SUBJECT.split(message)[0]) is not None


def _words(call: ast.expr) -> str:
    longest = " ".join(max(map(_message, arguments_of(call)), key=len, default="").split())
    return clean_line(longest[:_LONGEST_WARNING]) if " " in longest else "deprecated"


def _message(argument: ast.expr) -> str:
    match argument:
        case ast.JoinedStr(parts):
            return "".join(map(_message, parts))
        case ast.BinOp(left, ast.Add(), right):
            return _message(left) + _message(right)
        case ast.BinOp(form, ast.Mod()) | ast.Call(ast.Attribute(form, "format")):
            return _message(form)
    return text_of(argument) or UNKNOWN


def arguments_of(call: ast.expr) -> list[ast.expr]:
    """All that a call passes, by position or by name."""
    return [*call.args, *(item.value for item in call.keywords)] if isinstance(call, ast.Call) else []
