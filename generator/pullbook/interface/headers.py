"""Which C headers a project installs, and what one of them declares. Nothing is built or preprocessed."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

import tree_sitter_c
from tree_sitter import Language, Node, Parser

from pullbook.interface.packaging_files import NOT_SHIPPED


class InstalledHeaders(NamedTuple):
    """Each header's path with its evidence, and the build files that were not read and may install more."""

    headers: tuple[tuple[str, str], ...]
    unread: tuple[str, ...]


class CParameter(NamedTuple):
    """One parameter. An unnamed one has no name, and a variadic tail has the type `...`."""

    name: str | None
    type: str
    optional: bool = False  # it has a C++ default


class Function(NamedTuple):
    """A prototype or an inline function. Types are spelt alike whatever the layout: `const char *`."""

    name: str
    returns: str
    parameters: tuple[CParameter, ...]
    deprecated: bool  # by an attribute, a macro, or `@deprecated` in the comment before it


class Header(NamedTuple):
    """What a header declares, on every branch of its `#if`s. C++ classes and namespaces are not read."""

    functions: tuple[Function, ...]  # a name comes twice if two branches declare it differently
    names: frozenset[str]  # macros, types, variables, enumerators, and every word of what was not understood
    includes: tuple[str, ...]  # as written, such as `infiniband/verbs.h`
    unparsed: tuple[int, ...]  # the line of each declaration that failed; with any, a removal is not certain


def installed_headers(tree: Mapping[str, str], read: Callable[[str], bytes | None]) -> InstalledHeaders:
    """Find the `.h` files that CMake, Automake or Meson installs, or that lie in an `include/` folder.

    `tree` maps paths to blob ids, and `read` gives a blob or None. A header can leave this list and
    stay in the tree, when a build file changes to a form that is not understood: that proves no removal.
    """
    paths = [p for p in tree if p.endswith((".h", *_BUILD_FILES)) and not NOT_SHIPPED.search(p)]
    headers = {path for path in paths if path.endswith(".h")}
    sources = {p: read(tree[p]) for p in sorted(paths) if p not in headers} if headers else {}
    builds = {path: _build(path, source) for path, source in sources.items() if source is not None}
    rules = {"install", "PUBLIC_HEADER", "install_headers", "install_subdir"}
    while (
        wrappers := {name for b in builds.values() for name, called in b.wrappers if called in rules} - rules
    ):
        rules |= wrappers
    found: dict[str, str] = {}
    private: set[str] = set()
    for path, build in builds.items():
        for rule, pattern in build.listings:
            matches = _matches(posixpath.dirname(path), pattern, headers)
            if _NOT_INSTALLED.search(rule):
                private.update(matches)
            elif rule in rules or rule.endswith("_HEADERS"):
                found |= dict.fromkeys(matches, f"{rule} in {path}")
    listed = {path.partition("include/")[0] for path in (*found, *private) if "include/" in path}
    # Where the build says what it installs, an include/ folder deep in the source is for its own use.
    by_convention = r"(include/)" if found else r"(.*?(?:^|/)include/)"
    for path in headers:
        folder = re.match(by_convention, path)
        if folder and folder[1].removesuffix("include/") not in listed and not _INTERNAL.search(path):
            found[path] = f"in {folder[1]}"
    # Automake lists a header both ways when only a special build installs it.
    kept = [(p, why) for p, why in found.items() if p not in private or "_HEADERS in " not in why]
    return InstalledHeaders(tuple(sorted(kept)), tuple(path for path in sources if path not in builds))


class _Build(NamedTuple):
    listings: tuple[tuple[str, str], ...]  # a command or variable, and a path or glob that it is given
    wrappers: tuple[tuple[str, str], ...] = ()  # a CMake function, and a command that it hands headers to


_BUILD_FILES = ("CMakeLists.txt", ".cmake", ".am", "meson.build")
_NOT_INSTALLED = re.compile(r"(?:^|_)(?:noinst|check|EXTRA)_.*HEADERS$")
_INTERNAL = re.compile(r"/(?:internal|private|detail)/")
_CMAKE_COMMAND = re.compile(r'^[ \t]*(\w+)[ \t]*\(((?:"[^"]*+"|[^()"]++|\([^()]*+\))*+)\)', re.M)
_LONGEST_VALUE = 50_000  # a variable that doubles itself must not fill the memory


def _matches(folder: str, pattern: str, headers: set[str]) -> list[str]:
    path = posixpath.normpath(posixpath.join(folder, pattern)).lstrip("/")
    if "*" not in path:
        return [path] if path in headers else []
    return [h for h in headers if fnmatchcase(h, path) and ("**" in path or h.count("/") == path.count("/"))]


def _build(path: str, source: bytes) -> _Build:
    return _parsed(
        _automake if path.endswith(".am") else _meson if path.endswith(".build") else _cmake, source
    )


@lru_cache(maxsize=4096)
def _parsed(parse: Callable[[str], _Build], source: bytes) -> _Build:
    text = source.decode(errors="replace").replace("\r", "")
    return parse(re.sub(r'("[^"\n]*")|(?s:#\[\[.*?\]\])|#.*', lambda match: match[1] or "", text))


def _expand(text: str, variables: Mapping[str, str]) -> str:
    return re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], use[0]), text, count=200)[
        :_LONGEST_VALUE
    ]


def _automake(text: str) -> _Build:
    variables = {"srcdir": ".", "top_srcdir": "/"}
    for name, value in re.findall(r"^ *(\w+)[ \t]*[+:]?=(.*)", text.replace("\\\n", " "), re.M):
        variables[name] = f"{variables.get(name, '')} {_expand(value, variables)}"[:_LONGEST_VALUE]
    lists = {
        name: _expand(value, variables) for name, value in variables.items() if name.endswith("_HEADERS")
    }
    # `x_HEADERS` is installed to `xdir`; without that folder, it is an ordinary variable.
    installs = [
        n
        for n in lists
        if "include_" in n or re.sub("^(nobase_|(no)?dist_)*|_HEADERS$", "", n) + "dir" in variables
    ]
    return _Build(
        tuple((n, p) for n in lists if n in installs or _NOT_INSTALLED.search(n) for p in lists[n].split())
    )


def _meson(text: str) -> _Build:
    variables: dict[str, list[str]] = {}
    listings = []
    statement = (
        r"\b(?:(\w+)\s*\+?=\s*(?:files\s*\(|\[)|(install_headers|install_subdir)\s*\()([^)]*?)(?:\)|\]\s*$)"
    )
    for name, command, body in re.findall(statement, text, re.M):
        words = re.findall(r"'([^']*)'|(\w+)", re.split(r"\w+\s*:", body)[0])
        paths = [path for quoted, word in words for path in variables.get(word, [quoted])]
        if name:
            variables[name] = list(dict.fromkeys([*variables.get(name, []), *paths]))
        listings += [
            (command, p if command == "install_headers" else f"{p}/**") for p in paths if command and p
        ]
    return _Build(tuple(listings))


def _cmake(text: str) -> _Build:
    variables = dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), ".")
    variables |= dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), "/")
    listings, wrappers, function = [], [], ""
    for spelt, body in _CMAKE_COMMAND.findall(text):
        command = spelt.lower()
        words = re.findall(r'[^\s";]+', _expand(body, variables)) or [""]
        if command in ("function", "macro", "endfunction", "endmacro"):
            function = "" if command.startswith("end") else words[0].lower()
        elif function:
            if "header" in function or (command == "install" and "include" in body.lower()):
                wrappers.append((function, command))
        elif command in ("set", "foreach"):
            variables[words[0]] = " ".join(words[1:])
        elif command == "list" and words[0] == "APPEND" and words[1:]:
            variables[words[1]] = " ".join([variables.get(words[1], ""), *words[2:]])
        elif command == "file" and words[0].startswith("GLOB") and words[1:]:
            variables[words[1]] = " ".join(words[2:]).replace("*", "*" if words[0] == "GLOB" else "**")
        elif command == "install" and words[0] == "DIRECTORY":
            folders = re.split(r"\b(?:DESTINATION|TYPE)\b", " ".join(words[1:]))[0].split()
            listings += [(command, f"{folder}/**") for folder in folders]
        elif "PUBLIC_HEADER" in words:
            public = " ".join(words).partition("PUBLIC_HEADER")[2].partition("PRIVATE_HEADER")[0]
            listings += [("PUBLIC_HEADER", word) for word in public.split()]
        else:
            listings += [(command, word) for word in words if word.endswith(".h")]
    return _Build(tuple(listings), tuple(wrappers))


_C = Language(tree_sitter_c.language())
_TOKEN = re.compile(
    r"""/\*.*?(?:\*/|\Z) | //[^\n]* | \#(?:\\\n|/\*.*?\*/|"[^"\n]*"|//[^\n]*|[^\n])*+
    | "(?:\\.|[^"\\\n])*+" | '(?:\\.|[^'\\\n])*+' | \d[\w.]* | \w+ | \.\.\. | [^\s\\]""",
    re.S | re.X | re.A,
)
# The patterns below read tokens that are each followed by one space.
_GROUP = r"\( (?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\) "
_ATTRIBUTE = re.compile(
    rf"\b(?:__attribute(?:__)?|__declspec|_*asm_*|_Pragma|_?[Aa]lignas) {_GROUP}|\[ \[ .*?\] \] |\"\" "
    r"|\b(?:extern|static|_*inline_*|_*restrict_*|__extension__|_Noreturn|noexcept) "
)
_MACRO = r"(?:[A-Z_][A-Z\d_]+|__\w+|[A-Z]\w*?_[A-Z]{3,})"  # LIB_API, __wur, PyAPI_FUNC
_CALL = re.compile(rf"\b(\w+) (?!\( \*)({_GROUP})")
_CPP_PROTOTYPE = re.compile(rf"(?<![^ ])((?:[\w*&:<>]+ ){{1,20}})(\w+) ({_GROUP})$")
_BUILT_IN = frozenset({"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned"})
_QUALIFIERS = frozenset({"const", "volatile", "typedef", "struct", "union", "enum"})


@lru_cache(maxsize=2048)
def parse_header(source: bytes) -> Header:
    """Read a C header. Each declaration is parsed alone, so one that fails takes no other with it."""
    text = source.decode("utf-8-sig", errors="replace").replace("\r", "")
    names = set(re.findall(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", text, re.M))
    includes = re.findall(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)', text, re.M)
    functions, unparsed, parser = [], [], Parser(_C)
    for start, written, marked in _declarations(text, names):
        code = _undecorated(written)
        if not code.strip():
            names.update(re.findall(r"\w+", written))  # a lone macro may declare its arguments
            continue
        root = parser.parse(f"{code};".encode()).root_node
        deprecated = marked or written.lower().count("deprecated") > code.lower().count("deprecated")
        declaration = root.children[0]
        if root.has_error or declaration.type == "expression_statement":
            if prototype := _CPP_PROTOTYPE.search(code):
                functions.append(_cpp_function(prototype, deprecated))
            if not prototype or prototype.start():
                names.update(re.findall(r"\w+", written))
                unparsed.append(text.count("\n", 0, start) + 1)
            continue
        for declarator in declaration.children_by_field_name("declarator"):
            name = _declared(declarator)
            if name and declaration.type == "declaration" and (call := _function_around(name)):
                functions.append(_function(declaration, declarator, call, name, deprecated))
            elif name:
                names.add(_spelt(name.text))
    return Header(tuple(dict.fromkeys(functions)), frozenset(names), tuple(includes), tuple(unparsed))


def _tokens(text: str, names: set[str]) -> Iterator[tuple[int, str]]:
    """Tokens and comments, without `#if 0`, or the later branches of an `#if` that splits a declaration."""
    branches: list[str] = []  # for each open #if: "whole", "dead" (until #else) or "skipped"
    depth, between = 0, True
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] != "#":
            if "skipped" in branches:
                names.update([token] if token.isidentifier() else [])
            elif "dead" not in branches:
                yield match.start(), '""' if token[0] in "\"'" else token
                if token[:2] not in ("/*", "//"):
                    depth = max(0, depth + (token == "(") - (token == ")"))
                    between = not depth and token not in (")", "{", ",")
        elif re.match(r"#\s*if", token):
            branches.append("dead" if re.match(r"#\s*if\s+0\s*(/|$)", token) else "whole")
        elif branches and re.match(r"#\s*el", token):
            branches[-1] = (
                "whole" if branches[-1] == "dead" or (between and branches[-1] == "whole") else "skipped"
            )
        elif branches and re.match(r"#\s*endif", token):
            branches.pop()


def _declarations(text: str, names: set[str]) -> Iterator[tuple[int, str, bool]]:
    """Each declaration without its body: where it starts, its tokens, and whether a comment deprecates it."""
    tokens, start, marked = _tokens(text, names), 0, False
    words: list[str] = []
    for position, token in tokens:
        if token[:2] in ("/*", "//"):
            continues = marked and token[:2] == "//"
            marked = marked if words else continues or bool(re.search(r"[@\\]deprecated\b", token))
            continue
        start = start if words else position
        if token not in ("{", "}", ";"):
            words.append(token)
            continue
        written = " ".join([*words, ""])
        if token == "{" and words[-2:] != ["extern", '""']:
            body = _body(tokens)
            if body is None:
                yield start, "{ " + " ".join(re.findall(r"\w+", text[start:])) + " ", False
            elif re.search(rf"\) (?:{_MACRO} |const )*$", _ATTRIBUTE.sub("", written)):
                token = ";"  # a function's body ends it
            elif not {"namespace", "class", "template"} & set(words):
                names.update(re.findall(r"(?:^|, )(\w+)", body) if "enum" in words else ())
                words += ["{", "}"] if words[-1:] != ["="] else ["0"]
                continue
        if token == ";" and words and not {"template", "using", "namespace", "class"} & set(words[:1]):
            yield start, written, marked
        else:
            names.update(re.findall(r"(\w+) \(", written))  # a C++ template can stand in for a function
        words, marked = [], False
    if words:
        yield start, " ".join([*words, ""]), False


def _body(tokens: Iterator[tuple[int, str]]) -> str | None:
    """Take the tokens up to a closing brace. None if there is none."""
    depth = 1
    words: list[str] = []
    for _, token in tokens:
        depth += (token == "{") - (token == "}")
        if not depth:
            return " ".join(words)
        if token[0] != "/":
            words.append(token)
    return None


def _undecorated(code: str) -> str:
    """A declaration without its attributes, and the macros that stand for attributes."""
    code = _ATTRIBUTE.sub("", code)
    if re.fullmatch(rf"(?:{_MACRO} (?:{_GROUP})?)*+", code) and not re.search(rf"\b{_MACRO} \w+ \(", code):
        return ""
    if re.fullmatch(rf"\w+ {_GROUP}", code):
        return ""
    code = re.sub(rf"^(?:{_MACRO} (?:{_GROUP})?)+(?=(?:typedef|struct|union|enum|template) )", "", code)
    calls = [call for call in _CALL.finditer(code) if call.start()]
    real = next((call for call in calls if not re.fullmatch(_MACRO, call[1])), None)
    real = real or next((call for call in calls if "{" not in code), None)
    if real and not re.search(r"[{=]", code):
        before = code[: real.start()]
        if not (bare := _CALL.sub("", before)).strip():  # API(int) name(void)
            bare = _CALL.sub(lambda call: call[2][2:-2], before)
        code = bare + real[0] + re.sub(rf"^(?:\w+ (?:{_GROUP})?)+$", "", code[real.end() :])
    code = re.sub(rf"(?<=\}} )(?:{_MACRO} (?:{_GROUP})?)+(?=\w)|(?<=[}}\]] ){_MACRO} {_GROUP}", "", code)
    code = re.sub(rf"(\}} \w+ )(?:{_MACRO} (?:{_GROUP})?)+$", r"\1", code)
    return re.sub(
        r"(?<![^ ])(?:\w+ |\* )+(?=(\( [^*])?)",
        lambda run: _type_and_name(run[0].split(), bool(run[1])),
        code,
    )


def _type_and_name(words: list[str], is_called: bool) -> str:
    """Drop the words that are too many for one type and one name, the likeliest macros first."""
    free = [i for i, word in enumerate(words) if word not in _BUILT_IN | _QUALIFIERS and word != "*"]
    extra = len(free) + (not _BUILT_IN.isdisjoint(words)) - 2

    def likely_kept(index: int) -> tuple[bool, bool, bool]:
        word = words[index]
        return not re.fullmatch(_MACRO, word), index == free[-1] and word[:2] != "__", word.endswith("_t")

    dropped = set(sorted(free[:-1] if is_called else free, key=likely_kept)[: max(0, extra)])
    return "".join(f"{word} " for index, word in enumerate(words) if index not in dropped)


def _declared(node: Node | None) -> Node | None:
    while node and node.type.endswith("_declarator"):
        wrapped = "parenthesized" in node.type and node.named_children
        node = wrapped[-1] if wrapped else node.child_by_field_name("declarator")
    return node


def _function_around(name: Node) -> Node | None:
    node = name.parent
    while node and node.type == "parenthesized_declarator":
        node = node.parent
    return node if node and node.type == "function_declarator" else None


def _function(declaration: Node, declarator: Node, call: Node, name: Node, deprecated: bool) -> Function:
    listed = call.child_by_field_name("parameters")
    parameters = []
    for node in listed.named_children if listed else ():
        own = _declared(node.child_by_field_name("declarator"))
        parameters.append(CParameter(own and _spelt(own.text), _spelt(_without(node, own))))
    first = declaration.children_by_field_name("declarator")[0]
    returns = _spelt(
        (declaration.text or b"")[: first.start_byte - declaration.start_byte] + _without(declarator, call)
    )
    return Function(
        _spelt(name.text), returns, tuple(p for p in parameters if p != CParameter(None, "void")), deprecated
    )


def _cpp_function(prototype: re.Match[str], deprecated: bool) -> Function:
    """A prototype with references, templates or defaults, which C's grammar lacks."""
    parameters = []
    for written in re.findall(rf"(?:{_GROUP}|<[^<>]*>|\{{[^{{}}]*\}}|[^,])+", prototype[3][2:-2]):
        declared, has_default, _ = written.strip().partition(" = ")
        kind, _, name = declared.rpartition(" ")
        named = (
            name.isidentifier() and name not in _BUILT_IN and kind not in ("", "const") and kind[-1] != ":"
        )
        spelt = _spelt((kind if named else declared).replace(" : : ", "::").encode())
        parameters.append(CParameter(name if named else None, spelt, bool(has_default)))
    listed = tuple(parameter for parameter in parameters if parameter.type != "void")
    return Function(prototype[2], _spelt(prototype[1].replace(" : : ", "::").encode()), listed, deprecated)


def _without(node: Node, part: Node | None) -> bytes:
    text = node.text or b""
    return (
        text[: part.start_byte - node.start_byte] + text[part.end_byte - node.start_byte :] if part else text
    )


def _spelt(code: bytes | None) -> str:
    return re.sub(r"(?<=[*()\[]) | (?=[,)\[\]])", "", " ".join((code or b"").decode().split()))
