"""Which of one commit's rewritten statements mend a use of something that it changed."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product

from pullbook.history.git.objects import shown
from pullbook.interface.advice.between import Traced
from pullbook.interface.advice.bindings import defined_as
from pullbook.interface.advice.referents import Referents
from pullbook.interface.advice.rewrites import FileEdit, Passage, counterpart, diff_of, rewritten
from pullbook.interface.python.resolver import Resolved
from pullbook.interface.python.syntax import Function, dotted, keyword, parameters_of
from pullbook.interface.snapshot import Snapshot
from pullbook.model.advice import MendedCaller, NewName
from pullbook.model.symbols import SymbolState
from pullbook.rules.binding import Signature
from pullbook.support.paths import role_of

_NAME_GOES = ("removed", "deprecated", "only_raises")
_SETTING_GOES = ("flag_removed", "env_removed", "option_removed")
_PARAMETER_GOES = ("parameter_removed", "argument_dropped")
PARAMETER_COMES = ("parameter_required", "argument_added", "default_changed")
_PARAMETER_MOVES = ("keyword_only", "position_changed", "overload_removed")
MENDED_TYPES = {*_NAME_GOES, *_SETTING_GOES, *_PARAMETER_GOES, *PARAMETER_COMES, *_PARAMETER_MOVES}
_ROLES = {"source": 0, "examples": 0, "tests": 1}  # any other comes last
_MOST_PARSED = 5  # of those, for one change
_FEW_LINES = 6  # a diff that changes more is mostly about other things

_Rewrite = tuple[Passage, Passage]
Around = tuple[Snapshot, Snapshot]  # before a commit, and after it


def rank_of(path: str) -> int:
    """Lower for a file whose uses are more like a user's."""
    return _ROLES.get(role_of(path), len(_ROLES))


class MendSearch:
    """Looks through one commit for the uses of one thing that show its change."""

    def __init__(
        self,
        traced: Traced,
        new_name: NewName | None,
        around: Around,
        new: Snapshot,
        referents_in: Callable[[FileEdit, Around], list[Referents]],
    ) -> None:
        self._pair, self._change, self._around, self._new = traced.pair, traced.change, around, new
        self._referents_in = referents_in
        self._key = key = traced.pair.key
        self._home = defined_as(key, around[0])
        self._new_word = re.split(r"[.(]", new_name.qualified.rstrip(")"))[-1] if new_name else None

    def best(self, commit: str, edits: Sequence[FileEdit]) -> MendedCaller | None:
        """The use that shows any new name and little else, is in the source, is no import, and is short."""
        found = []
        for edit in islice(filter(self._may_show, edits), _MOST_PARSED):
            for old, new in self._in_text(edit) if self._key.sort != "python" else self._in_python(edit):
                if (diff := diff_of(old, new, self._key.name)) and not self._is_outdated(edit, old, new):
                    is_import = isinstance(old.node, ast.Import | ast.ImportFrom)
                    added = [line for line in diff if line[0] == "+"]
                    lacks_name = not (self._new_word and self._new_word in "".join(added))
                    is_busy = sum(line[0] != " " for line in diff) > _FEW_LINES
                    rank = (lacks_name, is_busy, rank_of(edit.path), is_import, len("".join(diff)))
                    found.append((rank, MendedCaller(shown(edit.path), new.line, commit, diff)))
        return min(found)[1] if found else None

    def _is_outdated(self, edit: FileEdit, old: Passage, new: Passage) -> bool:
        """Whether a mend brought in a name or a keyword that the project has since dropped in its turn."""
        if not new.node:
            return False
        later = self._referents_in(edit, self._around)[1]
        words = {*map(dotted, new.nodes())} - {"", *map(dotted, old.nodes())}
        # The new name itself may have moved on since, and is still what to write.
        names = {later.whole_name(it, new.scope) for it in words if it.split(".")[-1] != self._new_word}
        names |= {target for _, target in {*later.imported(new.node)} - {*later.imported(old.node)}}
        if any(_has(self._around[1], name) and not _has(self._new, name) for name in names if name):
            return True
        was, now = ({it.arg for call in self._calls(each) for it in call.keywords} for each in (old, new))
        takes = Signature.of(self._pair.new.parameters or ())
        is_refused = bool(now - was - {None, *takes.by_name}) and not takes.any_keyword
        return self._change.is_parameter and is_refused

    def _calls(self, passage: Passage) -> list[ast.Call]:
        calls = (it for it in passage.nodes() if isinstance(it, ast.Call))
        return [it for it in calls if dotted(it.func).split(".")[-1] == self._key.name]

    def _may_show(self, edit: FileEdit) -> bool:
        name = self._key.name
        if self._key.sort != "python":
            return name in edit.lost_words
        if not edit.path.endswith(".py") or not self._home:
            return False
        if self._change.is_parameter:  # the file that defines it must have it once more
            uses = edit.sources[0].count(f"{name}(".encode())
            return uses > (edit.path == self._pair.old.file and self._pair.old.kind != "class")
        # A move changes only the first line of an import that has several.
        words = {name, self._key.owner.name} if len(self._key.path) == 1 else {name}
        return bool(edit.gained_lines and words & edit.lost_words) and name.encode() in edit.sources[0]

    def _in_text(self, edit: FileEdit) -> Iterator[_Rewrite]:
        """The lines in which a flag, a variable or a parsed option gave its place to another."""
        lost, gained = edit.lines
        is_declaring = edit.path == self._pair.old.file
        name = self._key.name
        for old, new in () if is_declaring else product((it for it in lost if name in it.tokens), gained):
            is_use = self._key.sort != "option" or self._key.qualified in old.lines[0]
            if is_use and new.scope == old.scope and name not in new.tokens:
                place = old.tokens.index(name)
                word = "".join(new.tokens[place : place + 1])
                is_alike = (word[:2] == "--", word.isupper()) == (name[:2] == "--", name.isupper())
                if is_alike and new.tokens[:place] == old.tokens[:place] and word not in edit.lost_words:
                    yield old, new

    def _in_python(self, edit: FileEdit) -> Iterator[_Rewrite]:
        lost, gained = edit.statements
        if not (uses := [each for each in lost if any(self._key.name in line for line in each.lines)]):
            return
        referents, later = self._referents_in(edit, self._around)
        for old in uses:
            if self._is_definition(old, referents):
                continue
            if isinstance(old.node, ast.Import | ast.ImportFrom):
                yield from () if self._change.is_parameter else self._imports(old, gained, referents)
            elif (new := rewritten(old, lost, gained)) and (
                self._shows_parameter(old, new, referents)
                if self._change.is_parameter
                else self._shows_name(old, new, referents, later)
            ):
                yield old, new

    def _is_definition(self, old: Passage, referents: Referents) -> bool:
        path = (*old.scope, old.node.name) if isinstance(old.node, Function | ast.ClassDef) else old.scope
        home = self._home and self._home.path
        return bool(home and path[: len(home)] == home and self._is_it(".".join(home), (), referents))

    def _is_it(self, written: str, scope: tuple[str, ...], referents: Referents) -> bool:
        whole = referents.whole_name(written, scope)
        # If only an export went, the thing's other names are as good as ever.
        is_left = self._change.type == "removed" and whole != self._key.qualified and _has(self._new, whole)
        return referents.home(whole) == self._home and not is_left

    def _imports(self, old: Passage, gained: Sequence[Passage], referents: Referents) -> Iterator[_Rewrite]:
        """The imports that now bring from elsewhere, or by its new name, what an import brought."""
        for name, target in referents.imported(old.node):
            if f"{target}.".startswith(f"{self._key.qualified}.") and not _has(self._new, target):
                words = {target.rpartition(".")[2], self._new_word}
                for new in gained:
                    targets = [each for _, each in referents.imported(new.node)]
                    brought = (each for each in targets if each.rpartition(".")[2] in words)
                    if name and target not in targets and new.scope == old.scope and any(brought):
                        yield old, new

    def _shows_name(self, old: Passage, new: Passage, referents: Referents, later: Referents) -> bool:
        """Whether a use gave its place to another name, which is neither local nor private."""
        for use in old.nodes():
            is_read = isinstance(use, ast.Name | ast.Attribute) and isinstance(use.ctx, ast.Load)
            if is_read and isinstance(use, ast.expr) and dotted(use).split(".")[-1] == self._key.name:
                word = dotted(counterpart(use, old.node, new.node))
                is_hidden = "._" in f".{word}" and not self._key.name.startswith("_")
                is_local = word.isidentifier() and later.is_variable(word)
                is_plain = word not in ("", dotted(use)) and not (is_hidden or is_local)
                if is_plain and self._is_it(dotted(use), old.scope, referents):
                    return True
        return False

    def _shows_parameter(self, old: Passage, new: Passage, referents: Referents) -> bool:
        kind, name = self._change.type, self._change.name
        if isinstance(old.node, Function) and isinstance(new.node, Function):
            has = [name in (each.arg for each, *_ in parameters_of(node)) for node in (old.node, new.node)]
            is_override = old.node.name == new.node.name == self._key.name
            if is_override and self._is_it(f"super.{self._key.name}", old.scope, referents):
                return has == [kind in _PARAMETER_GOES, kind in PARAMETER_COMES] and any(has)
        if kind.startswith("argument_"):  # the project's own call is what changed, and mends nothing
            return False
        for before, after in zip(self._calls(old), self._calls(new), strict=False):
            if self._is_it(dotted(before.func), old.scope, referents) and ast.dump(before) != ast.dump(after):
                # The positions are those of that commit, which need not be those of either end.
                was = _given(before, name, self._around[0].state(self._key))
                now = _given(after, name, self._around[1].state(self._key))
                if now != _given(after, name, self._pair.new):  # it has moved again since
                    return False
                if kind in _PARAMETER_GOES:
                    is_shorter = len(after.args) < len(before.args)  # or else a value only changed its text
                    is_dropped = was and (
                        was[0] is None
                        or (is_shorter and was[1] not in map(ast.unparse, after.args[was[0] :][:1]))
                    )
                    return bool(is_dropped and not now)
                if kind in _PARAMETER_MOVES:
                    return bool(was and now and was[0] not in (None, now[0]) and was[1] == now[1])
                is_whole = all(each.arg for each in before.keywords) and ast.Starred not in map(
                    type, before.args
                )
                return bool(
                    is_whole and not was and now and (kind != "default_changed" or now[1] == self._change.old)
                )
        return False


def _has(snapshot: Snapshot, whole_name: str) -> bool:
    return isinstance(snapshot.resolver.locate(whole_name), Resolved)


def _given(call: ast.Call, name: str, state: SymbolState) -> tuple[int | None, str] | None:
    """The position, or None for a keyword, and the text of the argument that a call gives a parameter."""
    if value := keyword(call, name):
        return None, ast.unparse(value)
    place = Signature.of(state.parameters or ()).positions.get(name, len(call.args))
    if place < len(call.args) and ast.Starred not in map(type, call.args[: place + 1]):
        return place, ast.unparse(call.args[place])
    return None
