"""Which C headers a project installs, going by its build files. Nothing is built."""

import posixpath
import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from pullbook.interface.left_out import is_beside_the_project

TEMPLATES = (".in", ".cmake", ".cmakein", ".cmake.in", ".in.cmake", ".meson")  # after a header's name
HEADERS = tuple(f".h{ending}" for ending in ("", *TEMPLATES))

_BUILD_FILES = ("CMakeLists.txt", ".cmake", ".am", "meson.build", "Makefile")
_NOT_INSTALLED = re.compile(r"(?:^|_)(?:noinst|check|EXTRA)_.*HEADERS$")
# `INCEXPORTS := lib.h`, `PUBLIC_HEADERS += lib.h`, or a recipe's `install -m 644 lib.h $(PREFIX)/include`
_MAKE_INSTALLS = re.compile(
    r"^(?=\w*(?:INC|HEADER|HDR))\w*(?:EXPORT|PUBLIC|INSTALL)\w*[ \t]*[:+?]?=(.*)"
    r"|(?:^\t@?|[;&])\s*(?:install|cp|\$.INSTALL\w*.) ([^;&\n]*) \S*(?:PREFIX|DESTDIR)\S*INC",
    re.M | re.I,
)
_INTERNAL = re.compile(r"/(?:internal|private|detail)/")
_CMAKE_COMMAND = re.compile(r'^[ \t]*(\w+)[ \t]*\(((?:"[^"]*+"|[^()"]++|\([^()]*+\))*+)\)', re.M)
_LONGEST_VALUE = 50_000  # a variable that doubles itself must not fill the memory


class _Build(NamedTuple):
    listings: tuple[tuple[str, str], ...]  # a command or variable, and a path or glob that it is given
    wrappers: tuple[tuple[str, str], ...] = ()  # a CMake function, and a command that it hands headers to


def installed_headers(tree: Mapping[str, str], read: Callable[[str], bytes | None]) -> list[str]:
    """Find the headers, or their templates, that a build installs or that lie in an `include/` folder.

    `tree` maps paths to blob ids, and `read` gives a blob or None. A header can leave this list and
    stay in the tree, when a build file changes to a form that is not understood: that proves no removal.
    """
    paths = [p for p in tree if p.endswith(HEADERS + _BUILD_FILES) and not is_beside_the_project(p)]
    made_from = {made_by(path): path for path in sorted(paths) if path.endswith(HEADERS)}
    headers = set(made_from)
    sources = {p: read(tree[p]) for p in sorted(paths) if not p.endswith(HEADERS)} if headers else {}
    builds = {path: _build(path, source) for path, source in sources.items() if source is not None}
    rules = {"install", "PUBLIC_HEADER", "install_headers", "install_subdir"}
    while (
        wrappers := {name for b in builds.values() for name, called in b.wrappers if called in rules} - rules
    ):
        rules |= wrappers
    found, private = set[str](), set[str]()
    for path, build in builds.items():
        by_automake, withheld = set[str](), set[str]()
        for rule, pattern in build.listings:
            matches = _matches(posixpath.dirname(path), pattern, headers)
            if _NOT_INSTALLED.search(rule):
                withheld.update(matches)
            elif rule in rules:
                found.update(matches)
            elif rule.endswith("_HEADERS"):
                by_automake.update(matches)
        # One file lists a header both ways when only a special build installs it.
        found |= by_automake - withheld
        private |= withheld
    listed = {path.partition("include/")[0] for path in found | private if "include/" in path}
    # Where the build says what it installs, an include/ folder deep in the source is for its own use.
    by_convention = r"(include/)" if found else r"(.*?(?:^|/)include/)"
    for path in headers:
        folder = re.match(by_convention, path)
        if folder and folder[1].removesuffix("include/") not in listed and not _INTERNAL.search(path):
            found.add(path)
    return sorted(made_from[path] for path in found)


def made_by(path: str) -> str:
    """The header that a template such as `lib.h.in` makes. Any other path is kept."""
    return f"{path.rpartition('.h')[0]}.h" if path.endswith(HEADERS) else path


def _matches(folder: str, pattern: str, headers: set[str]) -> list[str]:
    path = posixpath.normpath(posixpath.join(folder, pattern)).lstrip("/")
    if "*" not in path:
        return [path] if path in headers else []
    return [h for h in headers if fnmatchcase(h, path) and ("**" in path or h.count("/") == path.count("/"))]


@lru_cache(maxsize=4096)
def _build(path: str, source: bytes) -> _Build:
    parsers = {".am": _automake, ".build": _meson, "Makefile": _make}
    parse = next((parser for ending, parser in parsers.items() if path.endswith(ending)), _cmake)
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


def _make(text: str) -> _Build:
    lists = ("".join(found) for found in _MAKE_INSTALLS.findall(text.replace("\\\n", " ")))
    paths = (word for each in lists for word in re.split(r"[\s(),]", each) if word.endswith(".h"))
    # A rule may fetch a header from one of the usual folders.
    return _Build(tuple(("install", folder + path) for path in paths for folder in ("", "include/", "src/")))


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
    variables = dict.fromkeys((f"CMAKE_CURRENT_{kind}_DIR" for kind in ("SOURCE", "LIST", "BINARY")), ".")
    variables |= {f"{top}_{kind}_DIR": "/" for top in ("CMAKE", "PROJECT") for kind in ("SOURCE", "BINARY")}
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
