"""The project's own words on what to write in place of something that changed."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from pullbook.history.git.objects import shown
from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.bindings import binder_of, binders_of, binding_of, module_in, targets_of
from pullbook.interface.advice.docstrings import notes_on_part, notes_on_whole
from pullbook.interface.advice.remarks import Remark, Remarks, Values, folded
from pullbook.interface.advice.wording import (
    advises,
    directs,
    is_about,
    subject_of,
    tidied,
    up_to_advice,
)
from pullbook.interface.blobs import Blobs
from pullbook.interface.changes.commits import Side
from pullbook.interface.python.deprecations import is_of_a_part
from pullbook.interface.python.resolver import Resolved
from pullbook.interface.python.syntax import Function, dotted, keyword, statements_in, strings_in, text_of
from pullbook.model.advice import Notice
from pullbook.model.symbols import Symbol

_GONE = r"deprecat|\b(?:removed|renamed|moved|replace[ds]|no longer|obsolete|superseded)\b"
_BY_POSITION = r"\bposition|\bkeyword[- ](?:only|arg)"
# What a message must speak of, to be about each type of change
_TOPICS = {
    **dict.fromkeys(("removed", "parameter_removed", "flag_removed", "option_removed", "env_removed"), _GONE),
    **dict.fromkeys(("deprecated", "only_raises"), _GONE),
    **dict.fromkeys(("keyword_only", "position_changed", "overload_removed"), _BY_POSITION),
    "default_changed": r"\bdefault.*\b(?:chang|will|now)|\b(?:chang|will|now).*\bdefault",
    "parameter_required": r"\b(?:now|will be(?:come)?) (?:required|mandatory)",
}
_TELLTALE = re.compile(
    rb"eprecat|DEPRECAT|version-?(?:changed|removed)|enamed|no longer|removed|moved to|Warning"
)
_FLAG = re.compile(r"(?<![\w-])--\w[\w-]*")
_NEAR, _FAR = 600, 8000  # bytes
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


def notice_for(traced: Traced, between: Between) -> Notice | None:
    """The latest words that name a replacement, or failing that the latest that say why none is needed."""
    key, change = traced.pair.key, traced.change
    if not (topic := _TOPICS.get(change.type)) or change.subject != key.qualified:
        return None
    parameter = change.name if change.is_parameter else None
    sides = [between.new]
    for step in traced.made[-1:] if not change.is_lost else ():
        sides += map(Side, (step.commit, *step.parents), step.snapshots[::-1])
    found = [each for side in sides for each in notices_about(key, parameter, side, between.blobs, topic)]
    earlier = notices_about(key, parameter, between.old, between.blobs, topic)
    # A note that the old version had already tells of some earlier change.
    stale = {each.text for each in earlier if each.text.startswith("Changed") and topic != _GONE}
    useful = [
        each
        for each in (*found, *earlier)
        if each.text not in stale and (topic != _GONE or advises(each.text))
    ]
    return min(useful, key=lambda each: (not directs(each.text), "…" in each.text), default=None)


def notices_about(
    key: Symbol, parameter: str | None, side: Side, blobs: Blobs, topic: str = _GONE
) -> list[Notice]:
    """What one commit says on a topic, of a name or of one of its parameters."""
    source = _Source(side, blobs)
    with suppress(RecursionError):
        if key.sort != "python":
            found = source.of_setting(key)
        else:
            found = source.of_part(key, parameter) if parameter else source.of_name(key)
        return [
            Notice(
                up_to_advice(text) if remark.kind == "docstring" else text,
                remark.kind,
                shown(file),
                remark.line,
                side.commit,
            )
            for file, remark in found
            if re.search(topic, text := tidied(remark.text), re.IGNORECASE)
            or (topic == _GONE and remark.is_deprecation)
        ]
    return []


class _Source:
    """Finds one commit's remarks on something, each with its file."""

    def __init__(self, side: Side, blobs: Blobs) -> None:
        self._snapshot, self._blobs = side.snapshot, blobs

    def of_name(self, key: Symbol) -> Iterator[tuple[str, Remark]]:
        """What a definition says of itself, and what its class or its module says of it."""
        for home, file, node, remarks, values in self._definition(key, key.name):
            if home.name == key.name:  # or else it is an alias of what the words are about
                said = [
                    each
                    for body in _bodies(node)
                    for each in remarks.among(body, values)
                    if not each.guards and (not is_of_a_part(each.text) or is_about(each.text, key.name))
                ]
                for decorator in getattr(node, "decorator_list", ()):
                    if not re.search(
                        r"arg|param|keyword", " ".join([dotted(decorator), *_keywords(decorator)])
                    ):
                        said += (e for e in remarks.of_call(decorator, values) if not is_of_a_part(e.text))
                yield from ((file, each) for each in (*said, *notes_on_whole(_docstring(node))))
        if key.path:
            yield from self.of_part(key.owner, key.name, is_member=True)

    def of_part(self, owner: Symbol, name: str, is_member: bool = False) -> Iterator[tuple[str, Remark]]:
        """What a function, a class or a module says of one of its parameters or members."""
        constructor = () if is_member else self._definition(owner.member("__init__"), name)
        for _, file, node, remarks, values in (*self._definition(owner, name), *constructor):
            said = list(notes_on_part(_docstring(node), name))
            body = node.body if isinstance(node, ast.ClassDef | ast.Module) else []
            if (field := binder_of(name, body)) in body[:-1] and isinstance(
                field, ast.Assign | ast.AnnAssign
            ):
                said += notes_on_whole(body[body.index(field) + 1])
            if is_member and isinstance(getter := binder_of("__getattr__", body), Function):
                asked = {each.arg: ast.Constant(name) for each in getter.args.args[-1:]}
                for each in remarks.among(getter.body, {**values, **asked}):
                    if any(_selects(guard, name, values) for guard in each.guards):
                        said.append(each)
            for decorator in getattr(node, "decorator_list", ()):
                said += (e for e in remarks.of_call(decorator, values) if is_about(e.text, name))
            spelling = f"self.{name}" if is_member else name
            for statements in () if isinstance(node, ast.Module) else _bodies(node):
                said += (e for e in remarks.among(statements, values) if _is_for_giving(e, spelling))
            yield from ((file, each) for each in said)

    def of_setting(self, key: Symbol) -> Iterator[tuple[str, Remark]]:
        """A flag's help, and the messages about a flag or a variable in the file that declares it."""
        file = self._snapshot.state(key).file
        name = f"--{key.name.replace('_', '-')}" if key.sort == "option" else key.name
        blob = next((blob for path, blob in self._snapshot.layout.modules.values() if path == file), None)
        data = (blob and self._blobs.read(blob)) or b""
        if _may_tell(data, name, _NEAR):
            body = module_in(data).body
            said = [each for each in Remarks(lambda _: None).among(body, {}) if is_about(each.text, name)]
            for call in (getattr(each, "value", None) for each in statements_in(body)):
                if isinstance(call, ast.Call) and name in map(text_of, call.args):
                    said.append(Remark(text_of(keyword(call, "help")) or "", "docstring", call.lineno))
            yield from ((file, it) for it in said if {*_FLAG.findall(subject_of(it.text))} <= {name})

    def _definition(self, key: Symbol, word: str) -> Iterator[tuple[Symbol, str, ast.AST, Remarks, Values]]:
        """A name's definition, unless its file can have nothing to say of a word."""
        found = self._snapshot.resolver.locate(key.qualified)
        if not isinstance(found, Resolved) or found.module not in self._snapshot.layout.modules:
            return
        data = self._blobs.read(self._snapshot.layout.modules[found.module][1]) or b""
        # A definition's notice may be at the end of a long docstring, and a table far from its message.
        is_near = word != key.name and b"__getattr__" not in data
        may_tell = _may_tell(data, word if found.path or word != key.name else "", _NEAR if is_near else _FAR)
        if not (binding := may_tell and binding_of(key, self._snapshot, self._blobs)):
            return

        def helper(name: str) -> Function | None:
            scope = (found.module, *found.path[:1]) if name.startswith(("self.", "cls.")) else (found.module,)
            called = Symbol("python", ".".join(scope), (name.removeprefix("self.").removeprefix("cls."),))
            other = binding_of(called, self._snapshot, self._blobs)
            return other.node if other and isinstance(other.node, Function) else None

        assigned = (each for each in binding.module.body if isinstance(each, ast.Assign | ast.AnnAssign))
        values = {dotted(targets_of(each)[0]): each.value for each in assigned if each.value}
        node = binding.node
        if any(dotted(it).endswith((".setter", ".deleter")) for it in getattr(node, "decorator_list", ())):
            owner = binding_of(binding.home.owner, self._snapshot, self._blobs)
            *_, node = node, *binders_of(key.name, getattr(owner and owner.node, "body", []))  # the getter
        yield binding.home, binding.file, node, Remarks(helper), values


def _may_tell(source: bytes, word: str, reach: int) -> bool:
    """Whether a file has a telltale near a word. Most have not, and so need not be parsed."""
    return any(word.encode() in source[max(place - reach, 0) : place + reach] for place in _telltales(source))


@lru_cache(maxsize=256)
def _telltales(source: bytes) -> list[int]:
    return [found.start() for found in _TELLTALE.finditer(source)]


def _bodies(node: ast.AST) -> list[list[ast.stmt]]:
    """What runs when a module is imported, or a function or a class is called."""
    if isinstance(node, ast.ClassDef):
        return [each.body for each in node.body if isinstance(each, Function) and each.name in _CONSTRUCTORS]
    return [node.body] if isinstance(node, Function | ast.Module) else []


def _docstring(node: ast.AST) -> ast.stmt | None:
    return next(iter(getattr(node, "body", ())), None)


def _keywords(call: ast.expr) -> list[str]:
    return [each.arg or "" for each in getattr(call, "keywords", ())]


def _selects(guard: ast.expr, name: str, values: Values) -> bool:
    """Whether a test in a `__getattr__` is one for a name, as `asked == "name"` and `asked in TABLE` are."""
    match guard:
        case ast.Compare(_, [ast.Eq() | ast.In()], [wanted]):
            table = folded(wanted, values)
            return name in (map(text_of, table.keys) if isinstance(table, ast.Dict) else strings_in(table))
    return False


def _is_for_giving(remark: Remark, spelling: str) -> bool:
    """Whether a message is about giving an argument at all, and not about some of its values."""
    name = spelling.rpartition(".")[2]
    word = re.escape(name)  # it may be `*args`
    tests = [ast.unparse(guard) for guard in remark.guards if not isinstance(guard, ast.Constant)]
    own = [test for test in tests if re.search(rf"(?<!\w){re.escape(spelling)}\b", test)]
    if any(re.search(rf"isinstance\((?:self\.)?{word}\b|\b{word} (?:==|<|>|in) ", test) for test in own):
        return False
    if is_about(re.split(r"[.;] ", remark.text)[0], name, is_expected=bool(own)):
        return bool(own) or spelling == name
    is_only_test = re.fullmatch(rf"(?:self\.)?{word}(?: is not \S+)?|'{word}' in \w+", " ".join(tests))
    names_another = re.search(r"[`'\"_]", subject_of(remark.text))
    return bool(own and is_only_test and not names_another)
