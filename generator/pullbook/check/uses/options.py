"""Where the user's code reads or sets a parsed option, as in `args.name`.

No type tells one parser's namespace from another's. What else the file takes from the same object does.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.code.syntax import word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.ty.checker import NONE, UNKNOWN_TYPES, Checker, Standard
from pullbook.check.uses.reference import CodeReference
from pullbook.interface.options.flags import bound_to, items_of
from pullbook.interface.options.namespace import NAMESPACE
from pullbook.interface.options.parsed import option_key
from pullbook.interface.options.reader import python_options
from pullbook.interface.python.facts import Options
from pullbook.interface.python.syntax import dotted, text_of
from pullbook.model.uses import Use

_NAMESPACE_TYPES = {*UNKNOWN_TYPES, NONE, Standard("Namespace"), Standard("Values")}
_FEWEST_OTHER_OPTIONS = 2  # of the dependency's, which show that an object is its namespace
_DECLARES = re.compile(r"add_argument|add_option|set_defaults")
# `name=1`, `name: int`, `"name": 1`, `a.name = 1` or `setattr(a, "name", 1)`, but not `name=args.name`
_GIVES = r"""(?<!\.)\b{0}["'\]]* *[:=](?!=|[^=]*\.{0}\b)|\.{0} *=[^=]|set(?:attr|default)\(.*["']{0}\b"""
# `cfg = parser.parse_args()` and then `cfg.name = 1`, or a table of defaults, or a property
_KEEPS = r"""\b(\w+) = .*parse_args\((?s:.*)\b\1\.{0} = |["']{0}["']:|def {0}\("""


class OptionUses:
    """Finds the uses of the options that the old version has, and the new one may lack."""

    def __init__(self, code: UserCode, dependency: DependencyNames, checker: Checker) -> None:
        self._code, self._dependency, self._checker = code, dependency, checker
        self._offered = {name for name, state in dependency.old.options.states.items() if state.is_present}
        self._lost = {name for name in self._offered if not dependency.new.options.state(name).is_present}
        self.files = [f for f in dependency.users if self._lost and f.is_python and self._lost & f.words]
        self._giving = cache(
            lambda name: [
                f for f in dependency.users if name in f.text and re.search(_GIVES.format(name), f.text)
            ]
        )

    def in_file(self, file: CodeFile) -> Iterator[CodeReference]:
        """A file's uses. It may raise CheckerError."""
        top = Spot.top_of(file)
        for spot in map(top.at, top.syntax.nodes):
            match spot.node:
                case ast.Attribute(owner, name, ast.Load() | ast.Store()) if name in self._lost:
                    yield from self._use(spot, owner, ast.Constant(name), name)
                case ast.Call(ast.Name("getattr"), [owner, given]):
                    for name in sorted(self._lost.intersection(_strings(spot.at(given)))):
                        yield from self._use(spot, owner, given, name)

    def _use(self, spot: Spot, owner: ast.expr, given: ast.expr, name: str) -> Iterator[CodeReference]:
        is_set = isinstance(getattr(spot.node, "ctx", None), ast.Store)
        own = [
            (file, option)
            for file, facts in self._own.items()
            for option in facts.stored
            if option.name == name
        ]
        # An assignment mends the reads, but the dependency may no longer heed it.
        mending = (file for file, option in own if option.is_always and (option.flags or not is_set))
        if _is_asked_for(spot, owner, given) or any(self._serves(file, spot.file) for file in mending):
            return
        giving = (*self._giving(name), *(file for file, _ in own))
        is_given = any(spot.file.is_test or not file.is_test for file in giving)
        declaring = self._dependency.old.options.state(name).file
        is_theirs = self._is_namespace(spot.at(owner), name)
        if is_theirs is None and "_" in name and not is_given:
            doubt: str | None = "it may be another parser's option"
        elif not is_theirs:
            return
        elif is_given:
            doubt = "your code also sets this name"
        elif re.search(_KEEPS.format(name), self._dependency.new.text_at(declaring) or ""):
            doubt = f"{declaring} may still set it"
        else:
            doubt = None if isinstance(given, ast.Constant) else "the name comes from a table"
        use = Use("set" if is_set else "read")
        yield CodeReference(option_key(name), use, (spot,), "AttributeError", doubt)

    @cached_property
    def _own(self) -> dict[CodeFile, Options]:
        """What the code itself stores, as far as that bears on the lost options."""
        python = (file for file in self._dependency.users if file.is_python)
        files = (file for file in python if file in self.files or _DECLARES.search(file.text))
        return {file: python_options(file.text, file.syntax.module.body) for file in files}

    def _serves(self, file: CodeFile, user: CodeFile) -> bool:
        """Whether what a file stores is there for another. One that makes a parser may keep it to itself."""
        return file is user or (not self._own[file].parsers and self._code.graph.may_load(file, user))

    def _is_namespace(self, owner: Spot, name: str) -> bool | None:
        """Whether an object is the dependency's namespace. None if it is only named like a namespace."""
        types = [] if isinstance(owner.node, ast.Call) else self._checker.types(owner)
        if not _NAMESPACE_TYPES.issuperset(types):
            return False
        syntax, spelling = owner.syntax, dotted(owner.node)
        sources = [syntax.origin(value) if isinstance(value, ast.Call) else "" for value in _values(owner)]
        if all(NAMESPACE.search(s) and self._dependency.owns(s, owner.file) for s in sources):
            return True
        attributes = (node for node in syntax.nodes if isinstance(node, ast.Attribute))
        others = {node.attr for node in attributes if dotted(node.value) == spelling} - {name}
        others -= {option.name for facts in self._own.values() for option in facts.stored}
        theirs, foreign = len(others & self._offered), len(others - self._offered)
        if not NAMESPACE.search(spelling) or foreign > theirs:
            return False
        return True if theirs >= max(_FEWEST_OTHER_OPTIONS, 2 * foreign) else None


def _is_asked_for(use: Spot, owner: ast.expr, name: ast.expr) -> bool:
    """Whether the function tests for the attribute, by `hasattr`, `in` or `getattr` with a default."""
    scope = next(iter(use.syntax.scopes_of(use.node)), use.syntax.module)
    for node in ast.walk(scope):
        match node:
            case (
                ast.Call(ast.Name("hasattr"), [of, asked])
                | ast.Call(ast.Name("getattr"), [of, asked, _])
                | ast.Compare(asked, [ast.In() | ast.NotIn()], [of])
            ):
                if dotted(of) == dotted(owner) and ast.dump(asked) == ast.dump(name):
                    return True
    return False


def _values(spot: Spot) -> Sequence[ast.AST]:
    """What the nearest scope that binds a name assigns to it. Anything else stands for itself."""
    syntax, node = spot.syntax, spot.node
    for scope in [*syntax.scopes_of(node), syntax.module] if isinstance(node, ast.Name) else ():
        namesakes = (
            each for each in syntax.binders.get(word_of(node), ()) if isinstance(each, ast.Name | ast.arg)
        )
        binders = (each for each in namesakes if any(outer is scope for outer, _, _ in syntax.ancestry(each)))
        if values := [syntax.assigned(binder) or binder for binder in binders]:
            return values
    return [node]


def _strings(spot: Spot) -> Iterator[str]:
    """A string, or those that a loop over a literal table gives a variable."""
    if text := text_of(spot.node):
        yield text
    for parent, _, _ in spot.syntax.ancestry(spot.node):
        for loop in [parent] if isinstance(parent, ast.For) else getattr(parent, "generators", ()):
            for item in (item for table in _values(spot.at(loop.iter)) for item in items_of(table)):
                yield from (t for name, t in bound_to(loop.target, item, set()) if name == dotted(spot.node))
