"""What a project's packaging files say that it is called and requires. `setup.py` is read, never run."""

import ast
import configparser
import posixpath
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from packaging.markers import Marker
from packaging.requirements import Requirement as Parsed
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

Read = Callable[[str], bytes | None]

# A path among tests, examples or vendored code.
NOT_SHIPPED = re.compile(
    r"(?:^|/)(?:g?tests?|testing|(?:unit|functional)_?tests|examples?|samples?|demos?|docs?|benchmarks?"
    r"|_?vendor(?:ed)?|(?:third|3rd)[-_]?party|extern(?:al)?s?|deps|subprojects|node_modules|\.\w+)/",
    re.I,
)


class Requirement(NamedTuple):
    """One line of what a project requires."""

    name: str  # as written, or `python`
    specifier: str  # such as `>=2.1`; empty for any version
    file: str
    marker: str | None = None
    conditional: bool = False  # setup.py adds it under a test that cannot be decided


class Requirements(NamedTuple):
    """What a project requires. If it is not `complete`, a name's absence proves nothing."""

    items: tuple[Requirement, ...]
    complete: bool
    unread: tuple[str, ...]  # files that are missing, too large or malformed

    def of(self, name: str) -> tuple[Requirement, ...]:
        """The lines for one package, however its name is spelt. Markers can give it several."""
        return tuple(item for item in self.items if canonicalize_name(item.name) == canonicalize_name(name))


class PackageNames(NamedTuple):
    """Normalised distribution names, the topmost first, and the files that could not be read."""

    names: tuple[str, ...]
    unread: tuple[str, ...]


def requirements(tree: Mapping[str, str], read: Read) -> Requirements:
    """Read what the topmost package requires at run time. `tree` maps paths to blob ids for `read`.

    `python` is listed with an empty specifier when the files surely set no version.
    """
    folders = [""] if any(name in tree for name in _FILES) else _folders(tree)
    if not folders:
        return Requirements((), False, ())
    project = _Project(tree, read, folders[0])
    items, complete = [], len(folders) == 1
    python, file = project.field("python_requires")
    try:
        if python is not None or not project.unread:
            items.append(Requirement("python", str(SpecifierSet(_text(python or ""))), file))
    except (TypeError, ValueError):
        complete = False
    for line, source in project.lines(*project.field("install_requires")):
        try:
            parsed = Parsed(_text(line))
        except (TypeError, ValueError):
            complete = False
            continue
        marker, conditional = str(parsed.marker or "") or None, isinstance(line, _Conditional)
        complete &= not conditional
        if not re.search(r"\bextra ==", marker or ""):
            items.append(Requirement(parsed.name, str(parsed.specifier), source, marker, conditional))
    return Requirements(
        tuple(dict.fromkeys(items)), complete and not project.unread, tuple(sorted(project.unread))
    )


def package_names(tree: Mapping[str, str], read: Read) -> PackageNames:
    """Read the name of each distribution in a repository, apart from tests, examples and vendored code."""
    projects = [_Project(tree, read, folder) for folder in _folders(tree)]
    given = [project.field("name")[0] for project in projects]
    names = dict.fromkeys(str(canonicalize_name(name)) for name in given if name and isinstance(name, str))
    return PackageNames(
        tuple(names), tuple(sorted({path for project in projects for path in project.unread}))
    )


def is_raised(old: Sequence[Requirement], new: Sequence[Requirement]) -> bool:
    """Whether one package's lowest version rose, or it gained one, on some platform that needs it in both.

    Give it `before.of(name)` and `after.of(name)`. A package that is newly required is not raised.
    """
    if [(line.specifier, line.marker) for line in old] == [(line.specifier, line.marker) for line in new]:
        return False
    environments = _ENVIRONMENTS if any(line.marker for line in (*old, *new)) else _ENVIRONMENTS[:1]
    floors = ((_floor(old, environment), _floor(new, environment)) for environment in environments)
    return any(before and after and after > before for before, after in floors)


_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
# Every key is given, so that the answer does not depend on the machine that asks.
_ENVIRONMENTS = [
    dict.fromkeys(("python_full_version", "implementation_version"), f"3.{minor}.0")
    | {"python_version": f"3.{minor}", "sys_platform": platform, "platform_system": system, "os_name": family}
    | {"platform_machine": machine, "platform_release": "0", "platform_version": "0"}
    | {"implementation_name": "cpython", "platform_python_implementation": "CPython"}
    for minor in range(6, 20)
    for platform, system, family, machines in (
        ("linux", "Linux", "posix", ("x86_64", "aarch64")),
        ("darwin", "Darwin", "posix", ("x86_64", "arm64")),
        ("win32", "Windows", "nt", ("AMD64",)),
    )
    for machine in machines
]


def _floor(lines: Sequence[Requirement], environment: dict[str, str]) -> tuple[Version, bool] | None:
    """The lowest version, and whether it is itself excluded. None if no line applies."""
    sure: list[tuple[Version, bool]] = []
    possible: list[tuple[Version, bool]] = []
    for line in lines:
        with suppress(ValueError, KeyError):
            if not line.marker or Marker(line.marker).evaluate(environment):
                bounds = [
                    s for s in SpecifierSet(line.specifier) if s.operator in (">=", ">", "~=", "==", "===")
                ]
                floors = [(Version(s.version.removesuffix(".*")), s.operator == ">") for s in bounds]
                (possible if line.conditional else sure).append(max(floors, default=(Version("0"), False)))
    return max(sure) if sure else min(possible, default=None)


def _folders(tree: Mapping[str, str]) -> list[str]:
    files = [path for path in tree if path.endswith(_FILES) and posixpath.basename(path) in _FILES]
    folders = {posixpath.dirname(path) for path in files if not NOT_SHIPPED.search(path)}
    return sorted(folders, key=lambda folder: (folder.count("/"), folder))


class _Conditional(str):
    """An item that only one branch of an `if` puts in a list."""


class _Line(str):
    """Text that remembers the file it is from."""

    file = ""


def _from(file: str, text: str) -> _Line:
    line = _Line(text)
    line.file = file
    return line


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


_UNKNOWN: Any = object()  # a value that only running the code would give
_MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    SyntaxError,
    RecursionError,
    configparser.Error,
)


class _Project:
    """One folder's packaging files, with their fields under the names that `setup()` uses."""

    def __init__(self, tree: Mapping[str, str], read: Read, folder: str) -> None:
        self.tree, self.read, self.folder = tree, read, folder
        self.unread: set[str] = set()
        self._fields: dict[str, dict[str, Any]] = {}

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, name))

    def text(self, name: str) -> str:
        path = self.path(name)
        source = self.read(self.tree[path]) if path in self.tree else None
        if source is None:
            self.unread.add(path)
            raise LookupError(path)
        return _from(path, source.decode("utf-8-sig", errors="replace"))

    def field(self, key: str) -> tuple[Any, str]:
        """A field's value, or None, and the first file that gives it."""
        present = [name for name in _FILES if self.path(name) in self.tree]
        for name in present:
            if name not in self._fields:
                try:
                    parse = {"pyproject.toml": _pyproject, "setup.cfg": _setup_cfg}.get(name)
                    self._fields[name] = parse(self.text(name)) if parse else _SetupReader(self).arguments()
                except _MALFORMED:
                    self._fields[name] = {}
                    self.unread.add(self.path(name))
            if key in self._fields[name]:
                return self._fields[name][key], self.path(name)
        said = any(self._fields.values()) and not any("dynamic " + key in f for f in self._fields.values())
        return None if said else _UNKNOWN, self.path(present[0])

    def lines(self, value: Any, file: str, seen: set[str] | None = None) -> Iterator[tuple[Any, str]]:
        """Each requirement in a text or a list, with its file, following `-r`."""
        seen = set() if seen is None else seen
        for item in value if isinstance(value, list) else [] if value is None else [value]:
            if not isinstance(item, str):
                yield _UNKNOWN, file
                continue
            source = getattr(item, "file", file)
            for written in item.replace("\\\n", " ").splitlines():
                line = re.sub(r"(?:^|\s)(?:#|--hash).*", "", written).strip()
                if named := re.match(r"(?:-r|--requirement)[ =]*(.+)", line):
                    name = posixpath.join(posixpath.dirname(source), named[1]).removeprefix(f"{self.folder}/")
                    if self.path(name) not in seen and len(seen) < 100:
                        seen.add(self.path(name))
                        with suppress(LookupError):
                            yield from self.lines(self.text(name), file, seen)
                elif line and not re.match(r"--(?!editable)|-[cfi]", line):
                    yield _Conditional(line) if isinstance(item, _Conditional) else line, source


@lru_cache(maxsize=512)
def _pyproject(text: str) -> dict[str, Any]:
    data = tomllib.loads(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    fields: dict[str, Any] = {}
    if "name" in (poetry := tool.get("poetry", {})):
        fields["name"] = poetry["name"]
    if "dependencies" in poetry:
        needs = dict(poetry["dependencies"])
        fields["python_requires"] = _poetry_specifier(needs.pop("python", "*"))
        fields["install_requires"] = [
            line for name, need in needs.items() for line in _poetry_lines(name, need)
        ]
    hatch = tool.get("hatch", {}).get("metadata", {}).get("hooks", {}).get("requirements_txt", {})
    if files := tool.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get(
        "file"
    ) or hatch.get("files"):
        fields["install_requires"] = [f"-r {name}" for name in ([files] if isinstance(files, str) else files)]
    for key, field in (
        ("name", "name"),
        ("requires-python", "python_requires"),
        ("dependencies", "install_requires"),
    ):
        if key in project:
            fields[field] = project[key]
        elif key in project.get("dynamic", ()):
            fields[f"dynamic {field}"] = True
    return fields


def _poetry_lines(name: str, need: Any) -> Iterator[str]:
    for choice in need if isinstance(need, list) else [need]:
        table = choice if isinstance(choice, dict) else {"version": choice}
        pythons = SpecifierSet(_poetry_specifier(table.get("python", "*")))
        markers = sorted(f"python_full_version {bound.operator} '{bound.version}'" for bound in pythons)
        markers += [f"sys_platform == '{table['platform']}'"] if "platform" in table else []
        markers += [f"({table['markers']})"] if "markers" in table else []
        if not table.get("optional"):
            yield f"{name}{_poetry_specifier(table.get('version', '*'))};{' and '.join(markers)}".rstrip(";")


def _poetry_specifier(constraint: str) -> str:
    """Poetry's constraint as a standard one. Of `^`, `~` and alternatives, only the floor is kept."""
    choices = [re.findall(r"([<>=!~^]*)\s*(\d[\w.*+!]*)", choice) for choice in re.split(r"\|+", constraint)]
    spelt = {"^": ">=", "~": ">=", "": "==", "=": "=="}
    specifiers = [",".join(spelt.get(sign, sign) + version for sign, version in choice) for choice in choices]
    if len(specifiers) == 1:
        return specifiers[0]
    return f">={min(filter(None, (_floor([Requirement('', each, '')], {}) for each in specifiers)))[0]}"


@lru_cache(maxsize=512)
def _setup_cfg(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    keys = ("metadata", "name"), ("options", "python_requires"), ("options", "install_requires")
    fields: dict[str, Any] = {key: parser[part][key] for part, key in keys if parser.has_option(part, key)}
    if (needs := fields.get("install_requires", "")).startswith("file:"):
        fields["install_requires"] = [f"-r {name.strip()}" for name in needs.removeprefix("file:").split(",")]
    return fields


Scope = dict[str, Any]


class _Helper(NamedTuple):
    definition: ast.FunctionDef
    scope: Scope


def _file_lines(text: str, *_: object) -> list[str]:
    return [_from(text.file, line) if isinstance(text, _Line) else line for line in text.splitlines()]


def _same(value: Any, *_: object) -> Any:
    return value


# Our own stand-ins for functions and methods, by their last name. A method's first argument is its object.
_PURE: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("read", "resolve", "absolute", "abspath", "realpath", "module_from_spec"), _same),
    **dict.fromkeys(("list", "tuple", "set", "sorted"), lambda items: _items(items)),
    **dict.fromkeys(("readlines", "splitlines"), _file_lines),
    **dict.fromkeys(("Path", "joinpath", "path.join"), posixpath.join),
    **dict.fromkeys(("getenv", "environ.get"), lambda _, default=None: default),  # as in a plain build
    "str": lambda value: value if isinstance(value, str) else str(int(value)),
    "int": int,
    "bool": bool,
    "dirname": posixpath.dirname,
    "startswith": str.startswith,
    "split": str.split,
    "join": str.join,
    "strip": lambda text, *ends: (
        _from(text.file, text.strip(*ends)) if isinstance(text, _Line) else text.strip(*ends)
    ),
}
_MOST_STEPS = 50_000
_LONGEST_LIST = 1_000


@lru_cache(maxsize=128)
def _syntax(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # about another project's escapes
        return ast.parse(text)


def _items(value: Any) -> list[Any]:
    if isinstance(value, _Line):  # an open file
        return _file_lines(value)
    return value if isinstance(value, list) else [_UNKNOWN]


def _either(one: Any, other: Any) -> Any:
    """A value after two branches, of which either may have run."""
    if one is other or (isinstance(one, str) and one == other):
        return one
    if isinstance(one, list) and isinstance(other, list):
        first, second = ({item for item in side if isinstance(item, str)} for side in (one, other))
        vague = [] if all(isinstance(item, str) for item in one + other) else [_UNKNOWN]
        items = [item for item in one + other if isinstance(item, str)]
        return [i if i in first and i in second else _Conditional(i) for i in dict.fromkeys(items)] + vague
    return _UNKNOWN


class _SetupReader:
    """Works out the arguments of `setup()` from its syntax. What it cannot follow is unknown."""

    def __init__(self, project: _Project) -> None:
        self._project = project
        self._modules: dict[str, Scope] = {}
        self._calls: list[Scope] = []
        self._steps = self._depth = 0

    def arguments(self) -> Scope:
        self._module("setup.py", "__main__")
        if self._steps > _MOST_STEPS:
            raise ValueError("too much to follow")
        keys = ("name", "python_requires", "install_requires")
        if len(self._calls) != 1:
            return dict.fromkeys(keys, _UNKNOWN)
        return dict.fromkeys(keys if "**" in self._calls[0] else (), _UNKNOWN) | self._calls[0]

    def _module(self, path: str, name: str = "") -> Scope:
        if path not in self._modules:
            self._modules[path] = {"__file__": path, "__name__": name}
            try:
                body = _syntax(self._project.text(path)).body
            except (SyntaxError, MemoryError) as error:  # the parser's answer to deep nesting
                self._project.unread.add(self._project.path(path))
                raise ValueError(path) from error
            self._follow(body, self._modules[path])
        return self._modules[path]

    def _follow(self, body: Sequence[ast.stmt], scope: Scope) -> None:
        for node in body:
            if "return" in scope or self._steps > _MOST_STEPS:
                return
            self._steps += 1
            self._statement(node, scope)

    def _statement(self, node: ast.stmt, scope: Scope) -> None:  # noqa: C901 (a case for each kind of syntax)
        match node:
            case ast.FunctionDef():
                scope[node.name] = _Helper(node, scope)
            case ast.ImportFrom(module=str(module)):
                path = module.replace(".", "/") + ".py"
                with suppress(*_MALFORMED):
                    names = self._module(path) if self._project.path(path) in self._project.tree else {}
                    scope |= {a.asname or a.name: names[a.name] for a in node.names if a.name in names}
            case (
                ast.Assign(targets=[target, *_], value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                self._assign(target, self._value(value, scope), scope)
            case ast.AugAssign():
                self._assign(
                    node.target, self._value(ast.BinOp(node.target, node.op, node.value), scope), scope
                )
            case ast.Expr(
                ast.Call(ast.Attribute(ast.Name(name) | ast.Subscript(ast.Name(name)) as owner, method), args)
            ) if isinstance(scope.get(name), list | dict) and "__file__" not in scope[name]:
                more = (
                    ast.List(args) if method == "append" else args[0] if method == "extend" and args else None
                )
                self._assign(
                    owner, self._value(ast.BinOp(owner, ast.Add(), more), scope) if more else _UNKNOWN, scope
                )
            case ast.Expr(value):
                self._value(value, scope)
            case ast.Return(value):
                scope["return"] = value and self._value(value, scope)
            case ast.With():
                for item in node.items:
                    self._assign(item.optional_vars, self._value(item.context_expr, scope), scope)
                self._follow(node.body, scope)
            case ast.If() if (test := self._value(node.test, scope)) is not _UNKNOWN:
                self._follow(node.body if test else node.orelse, scope)
            case ast.If() | ast.While():
                self._branches(node.body, node.orelse, scope)
            case ast.For():
                self._assign(node.target, _UNKNOWN, scope)
                self._branches(node.body, [], scope)
            case ast.Try():
                self._follow([*node.body, *node.orelse, *node.finalbody], scope)

    def _branches(self, first: list[ast.stmt], second: list[ast.stmt], scope: Scope) -> None:
        one, other = dict(scope), dict(scope)
        self._follow(first, one)
        self._follow(second, other)
        scope |= {key: _either(one.get(key, _UNKNOWN), other.get(key, _UNKNOWN)) for key in one | other}

    def _assign(self, target: ast.expr | None, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope[name] = value
            case ast.Tuple(parts):
                fits = isinstance(value, list) and len(value) == len(parts)
                for part, item in zip(parts, value if fits else [_UNKNOWN] * len(parts), strict=True):
                    self._assign(part, item, scope)
            case ast.Subscript(ast.Name(name), key):
                known = isinstance(scope.get(name), dict) and isinstance(key, ast.Constant)
                scope[name] = {**scope[name], self._value(key, scope): value} if known else _UNKNOWN

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        self._steps += 1
        with suppress(*_MALFORMED, OverflowError):
            value = self._expression(node, scope) if self._steps <= _MOST_STEPS else _UNKNOWN
            self._steps += len(value) // 100 if isinstance(value, str) else 0  # long text costs memory
            if not isinstance(value, list) or len(value) <= _LONGEST_LIST:
                return value
        return _UNKNOWN

    def _known(self, node: ast.expr, scope: Scope) -> Any:
        if (value := self._value(node, scope)) is _UNKNOWN:
            raise ValueError("unknown")
        return value

    def _expression(self, node: ast.expr, scope: Scope) -> Any:  # noqa: C901 (a case for each kind of syntax)
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return scope[name]
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                lists = [
                    _items(self._value(p.value, scope))
                    if isinstance(p, ast.Starred)
                    else [self._value(p, scope)]
                    for p in parts
                ]
                return [item for items in lists for item in items]
            case ast.Dict(keys, values):
                return {
                    _text(self._known(k, scope)) if k else "**": self._value(v, scope)
                    for k, v in zip(keys, values, strict=True)
                }
            case ast.Subscript(owner, key):
                return self._known(owner, scope)[self._known(key, scope)]
            case ast.Attribute(owner, name):
                held = self._known(owner, scope)
                return posixpath.dirname(held) if name == "parent" else held[name]
            case ast.JoinedStr(parts):
                return "".join(_PURE["str"](self._known(part, scope)) for part in parts)
            case ast.FormattedValue(part, -1, None):
                return self._known(part, scope)
            case ast.BinOp(left, ast.Add(), right):
                one, other = self._value(left, scope), self._value(right, scope)
                return _items(one) + _items(other) if list in (type(one), type(other)) else _text(one) + other
            case ast.BinOp(left, ast.Div(), right):
                return posixpath.join(self._known(left, scope), self._known(right, scope))
            case ast.UnaryOp(ast.Not(), operand):
                return not self._known(operand, scope)
            case ast.BoolOp(ast.And(), parts):
                return all(self._known(part, scope) for part in parts) and self._known(parts[-1], scope)
            case ast.Compare(left, [ast.Eq()], [right]):
                return _text(self._known(left, scope)) == self._known(right, scope)
            case ast.ListComp(element, [loop]):
                return list(self._comprehension(element, loop, dict(scope)))
            case ast.Call():
                return self._call(node, scope)
        return _UNKNOWN

    def _comprehension(self, element: ast.expr, loop: ast.comprehension, scope: Scope) -> Iterator[Any]:
        for item in _items(self._value(loop.iter, scope)):
            self._assign(loop.target, item, scope)
            if all(self._known(test, scope) for test in loop.ifs):
                yield self._value(element, scope)

    def _call(self, node: ast.Call, scope: Scope) -> Any:
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        named: Scope = {}
        for keyword in node.keywords:
            value = self._value(keyword.value, scope)
            named |= (
                {keyword.arg: value} if keyword.arg else value if isinstance(value, dict) else {"**": value}
            )
        given = [self._value(argument, scope) for argument in node.args]
        if isinstance(helper := self._value(node.func, scope), _Helper):
            return self._result(helper, given, named)
        if name == "setup":
            self._calls.append(named)
        if isinstance(node.func, ast.Attribute):
            if (dotted := ".".join(ast.unparse(node.func).split(".")[-2:])) in _PURE:
                name = dotted
            elif (owner := self._value(node.func.value, scope)) is not _UNKNOWN:
                given.insert(0, owner)
        if name == "map" and ast.unparse(node.args[0]) == "str":
            return [_PURE["str"](item) for item in given[1]]
        if any(value is _UNKNOWN for value in given) or (
            name == "join" and sum(map(len, given[1])) + len(given[0]) > 1_000
        ):
            return _UNKNOWN
        if name in ("open", "read_text"):
            return self._project.text(given[0]) if re.search(r"req|dep", given[0], re.I) else _UNKNOWN
        if name == "spec_from_file_location":
            return self._module(given[1])
        return named if name == "dict" and not given else _PURE[name](*given)

    def _result(self, helper: _Helper, given: list[Any], named: Scope) -> Any:
        signature = helper.definition.args
        names = [argument.arg for argument in signature.args]
        defaults = [self._value(default, helper.scope) for default in reversed(signature.defaults)]
        scope = (
            helper.scope | dict.fromkeys(names, _UNKNOWN) | dict(zip(reversed(names), defaults, strict=False))
        )
        scope |= dict(zip(names, given, strict=False)) | named
        if self._depth > 10:
            return _UNKNOWN
        self._depth += 1
        try:
            self._follow(helper.definition.body, scope)
        finally:
            self._depth -= 1
        return scope.get("return")
