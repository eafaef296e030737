"""The lines of the user's code that a move between two commits of a dependency breaks."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from pullbook.interface.blobs import without_collection
from pullbook.interface.changes.table import order
from pullbook.interface.project import Interface
from pullbook.model.interface import CodeRead, InterfaceChange, InterfaceReport, Use
from pullbook.stack.uses.calls import effects
from pullbook.stack.uses.code import CodeFile, UserCode
from pullbook.stack.uses.dependency import DependencyNames
from pullbook.stack.uses.flags import FlagUses
from pullbook.stack.uses.guards import Guards
from pullbook.stack.uses.meanings import Meanings, module_of
from pullbook.stack.uses.references import CodeReference, References, line_of
from pullbook.stack.uses.scopes import FunctionNode
from pullbook.stack.uses.unread import hidden_uses, unread_code


@without_collection()
def with_uses(
    repo: str, interface: Interface, old: str, new: str, report: InterfaceReport, code: UserCode
) -> InterfaceReport:
    """The report of a move, with each change's uses and the unlisted changes that the code uses."""
    dependency = DependencyNames(repo, interface, old, new, code)
    search = _Search(Meanings(code, dependency))
    changes = {(change.type, change.qualified): change for change in report.changes}
    uses: dict[tuple[str, str], set[Use]] = defaultdict(set)
    found = interface.changes_to({reference.name for reference in search.references}, old, new) or {}
    for reference in search.references:
        for change in found.get(reference.name, ()):
            if places := list(search.uses(reference, change)):
                listed = _as_listed(change, report.changes, dependency)
                changes.setdefault((listed.type, listed.qualified), listed)
                uses[listed.type, listed.qualified].update(places)
    names = {(reference.file.name, reference.line, reference.name) for reference in search.references}
    flags = FlagUses(dependency, search.guards)
    if is_mentioned := bool(names) or flags.is_launched():
        names.update(flags.used())
        for change in report.changes:
            if change.type in ("flag_removed", "env_removed"):
                uses[change.type, change.qualified].update(flags.of(change))
    used = (replace(change, uses=_one_a_line(uses[key])) for key, change in changes.items())
    read = CodeRead(
        files=sum(not file.failure for file in dependency.users),
        uses=len({(file, line) for file, line, _ in names}),
        is_mentioned=is_mentioned,
        unchecked=tuple(sorted({*unread_code(code, dependency), *hidden_uses(names, dependency)})),
    )
    return replace(report, changes=tuple(sorted(used, key=order)), code=read)


class _Search:
    """The code's references to one dependency, and what a change does to each."""

    def __init__(self, meanings: Meanings) -> None:
        self._meanings, self._dependency = meanings, meanings.dependency
        self.guards = Guards(meanings)
        self.references: list[CodeReference] = []
        self._importers: dict[CodeFile, list[tuple[CodeFile, ast.AST]]] = defaultdict(list)
        self._may_load = cache(meanings.code.may_load)
        self._read_files()
        self._settings = [reference for reference in self.references if reference.action == "set"]

    def uses(self, reference: CodeReference, change: InterfaceChange) -> Iterator[Use]:
        """The lines at which a change touches a reference."""
        for effect in self._effects(reference, change):
            places = [(reference.file, reference.node), *reference.via]
            guards = (self.guards.around(file, node, reference.failure) for file, node in places)
            doubt = effect or next(filter(None, guards), None) or self._guarded_import(reference)
            doubt = doubt or reference.doubt or change.doubt
            # The traceback of a keyword that is handed on ends at the last of the code's own calls.
            yield from (Use(file.name, line_of(node), doubt) for file, node in (places[0], places[-1]))

    def _read_files(self) -> None:
        """Read the files that name the dependency, then those that import from them, and so on."""
        waiting = [file for file in self._dependency.users if file.is_python]
        ready = [file for file in waiting if any(name in file.text for name in self._dependency.top_names)]
        while ready:
            words = {word for file in ready for word in self._read(file)}
            done = set(ready)
            waiting = [file for file in waiting if file not in done]
            ready = [file for file in waiting if words & file.imported_words]

    def _read(self, file: CodeFile) -> Iterator[str]:
        """Note a file's references, and give the words by which another file may import what it has."""
        try:
            references = list(References(self._meanings, file))
            offered = [name for name, binder in file.scopes.globals() if self._leads_there(file, binder)]
        except RecursionError:
            file.failure = "it is nested too deeply"
            return
        self.references += references
        for statement in file.scopes.nodes:
            for place in self._imported(file, statement):
                if imported := self._meanings.code.file_at(place):
                    self._importers[imported].append((file, statement))
        if references or offered:
            yield from (*offered, file.module_name)

    def _leads_there(self, file: CodeFile, binder: ast.AST) -> bool:
        meaning = self._meanings.of(file, binder)
        return bool(meaning and any(base and base.name for base in self._meanings.lineage(meaning)))

    def _imported(self, file: CodeFile, statement: ast.AST) -> Iterator[Path]:
        code = self._meanings.code
        if isinstance(statement, ast.Import):
            yield from filter(None, (code.module(alias.name, file) for alias in statement.names))
        elif isinstance(statement, ast.ImportFrom) and (place := code.module(module_of(statement), file)):
            yield from (place, *(place / alias.name for alias in statement.names))

    def _guarded_import(self, reference: CodeReference) -> str | None:
        scopes, importers = reference.file.scopes, self._importers[reference.file]
        is_later = any(isinstance(parent, FunctionNode) for parent, _, _ in scopes.ancestry(reference.node))
        failure = None if is_later else reference.failure
        at_run_time = [(file, node) for file, node in importers if not file.scopes.is_for_type_checkers(node)]
        if at_run_time and all(self.guards.around(file, node, failure) for file, node in at_run_time):
            return "each import of this file is guarded"
        return None

    def _is_put_back(self, reference: CodeReference) -> bool:
        """Whether the code sets a name in the same file, or in a shim that is imported on the way."""
        return any(
            file is reference.file
            or (file.scopes.scope_of(node) is file.scopes.module and self._may_load(file, reference.file))
            for name, file, node, *_ in self._settings
            if name == reference.name
        )

    def _effects(self, reference: CodeReference, change: InterfaceChange) -> Iterator[str | None]:
        """Yield once if a change touches a reference: why it may not break, or None if it does."""
        is_of_parameter = change.qualified.endswith(")")
        match reference.action, change.type:
            case "call", _ if is_of_parameter and reference.arguments:
                if not reference.via or change.type == "parameter_removed":
                    states = self._dependency.before(reference.name), self._dependency.after(reference.name)
                    old, new = (state.parameters or () for state in states)
                    yield from effects(change, reference.arguments, old, new)
            case "read", "removed":
                yield "your code also sets this name" if self._is_put_back(reference) else None
            case "set", "removed":
                yield "setting it raises no error, but may have no effect"
            case "override", "removed":
                yield "the override raises no error, but may not be called any more"
            case "override", "parameter_removed" | "parameter_required":
                if _is_out_of_step(reference.node, change):
                    yield "the override has the old parameters, and may be called with the new ones"
            case "read" | "override" | "set", "deprecated":
                yield "it is deprecated, and still works"


def _is_out_of_step(override: ast.AST, change: InterfaceChange) -> bool:
    if not isinstance(override, FunctionNode):
        return False
    takes = override.args
    if change.type == "parameter_required":
        names = [parameter.arg for parameter in (*takes.args, *takes.kwonlyargs)]
        return change.name not in names and not (takes.vararg or takes.kwarg or change.under)
    required = takes.args[: len(takes.args) - len(takes.defaults)]
    return any(parameter.arg == change.name for parameter in required)


def _as_listed(
    change: InterfaceChange, listed: Sequence[InterfaceChange], dependency: DependencyNames
) -> InterfaceChange:
    """The report's own record of a change, which the code may reach by another name or by inheritance."""
    namesakes = [other for other in listed if other.name == change.name]
    if same := next((o for o in namesakes if (o.type, o.qualified) == (change.type, change.qualified)), None):
        return same
    owner, _, parameter = change.qualified.partition("(")
    kind = change.type
    if kind == "parameter_removed" and dependency.is_gone(field := f"{owner}.{change.name}"):
        kind, owner, parameter = "removed", field, ""
    elif kind == "removed" and dependency.before(owner.rpartition(".")[0]).kind != "class":
        return change  # each name that a module loses is a change of its own
    for other in namesakes:
        name, _, its_parameter = other.qualified.partition("(")
        is_alike = (other.type, its_parameter) == (kind, parameter)
        if is_alike and dependency.home(name) and dependency.home(name) == dependency.home(owner):
            return other
    return change


def _one_a_line(uses: set[Use]) -> tuple[Use, ...]:
    """The most certain use of each line, in order."""
    ordered = sorted(uses, key=lambda use: (use.file, use.line, use.doubt or ""), reverse=True)
    return tuple({(use.file, use.line): use for use in ordered}.values())[::-1]
