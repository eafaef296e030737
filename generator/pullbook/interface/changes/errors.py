"""What to look for, given a name, a flag or a pasted error."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Sort = Literal["module", "name", "parameter", "flag", "unknown"]


class Sought(NamedTuple):
    """One thing to look for.

    `name` is the last identifier, the variable, or the flag with its dashes. `owner` is what the text
    says holds it, which may be only part of the path: `pkg.module`, `Class`, or for a parameter
    `Class.__init__`. The sort is "unknown" for a name typed alone, which may be of any sort.
    """

    name: str
    owner: str | None
    sort: Sort


_DOTTED = r"[^\W\d][\w.]*+"
_NAME = rf"['\"`‘]?(?P<name>{_DOTTED})['\"`’]?"
_OWNER = rf"['\"`‘]?(?P<owner>{_DOTTED})['\"`’]?"
# 'struct pot', 'const pot_t' or "pot"
_C_NAME, _C_OWNER = (
    rf"['\"‘](?:(?:const|struct|union|enum) )*(?P<{group}>\w+)['\"’]" for group in ("name", "owner")
)
_CALLED = r"(?:(?<![\w.<>])(?P<owner>[\w.<>]++)\(\) )?"
_FLAG = re.compile(r"(?<![^\s'\"`])--?[A-Za-z][\w.-]*")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")

# A group `several` holds a list of flags or of quoted names. Where two patterns match, the earlier one wins.
MESSAGES: tuple[tuple[Sort, str], ...] = (
    ("name", rf"cannot import name {_NAME}(?: from (?:partially initialized module )?{_OWNER})?"),
    ("module", rf"No module named {_NAME}"),
    ("name", rf"(?:module|type object) {_OWNER}(?: from '[^'\n]*')? has no attribute {_NAME}"),
    ("name", rf"['\"](?P<owner>{_DOTTED})['\"] object has no attribute {_NAME}"),
    ("name", rf"has no attribute {_NAME}"),
    ("name", rf"name {_NAME} is not defined"),
    (
        "parameter",
        rf"{_CALLED}got (?:an unexpected keyword|multiple values for(?: keyword)?) argument {_NAME}",
    ),
    ("parameter", rf"{_CALLED}missing \d+ required [\w-]+ arguments?: (?P<several>.*)"),
    ("name", rf"(?<![\w.])(?P<name>{_DOTTED})\(\) takes (?:from )?(?:\d+|no) "),
    ("flag", r"(?i:unrecognized (?:arguments|options?)|arguments are required):? (?P<several>.*)"),
    ("flag", r"(?i:no such option|ambiguous option):? (?P<several>\S+)"),
    ("name", rf"(?i:undefined (?:symbol:?|reference to)) {_NAME}"),
    ("name", rf"(?:implicit declaration of|too (?:few|many) arguments to|undeclared) function {_NAME}"),
    # gcc, clang and nvcc
    (
        "name",
        rf"{_C_OWNER}(?: \{{aka [^}}]*\}})? has no (?:non-static data )?(?:member|field)(?: named)? {_NAME}",
    ),
    ("name", rf"no member named {_NAME} in {_C_OWNER}"),
    ("name", rf"field designator {_NAME} does not refer to any field in type {_C_OWNER}"),
    ("name", rf"unknown field {_NAME} specified"),
    (
        "name",
        rf"{_C_NAME} (?:undeclared|was not declared|has not been declared|does not name a type|is undefined)",
    ),
    (
        "name",
        rf"(?:undeclared identifier|unknown type name|(?:incomplete|undefined|definition of) type) {_C_NAME}",
    ),
    ("name", r"aggregate ['‘](?P<name>\w+) \w+['’] has incomplete type"),
    ("name", r"fatal error: '?(?:[\w./-]*/)?(?P<header>[\w.-]+\.h)(?:: No such file|' file not found)"),
    ("name", r'(?:Symbol not found: |")_(?P<name>\w+)(?:", referenced from|\s*$)'),  # macOS adds the `_`
    ("name", r"symbol (?P<name>\w+),? version \S+ not defined"),
    # pip's and uv's words for a requirement that cannot be met
    ("name", r"\b(?:requires|depends\s+on)\s+(?P<name>[A-Za-z][\w.-]*+)(?:\[[\w,-]*\])?(?:[<>]|[=!~]=)"),
    ("name", r"requires a different (?P<name>Python)"),
    ("name", r"KeyError: '(?P<name>[A-Z][A-Z\d_]+)'"),
)
_PATTERNS = [(sort, re.compile(pattern, re.M)) for sort, pattern in MESSAGES]


def names_in(text: str) -> tuple[Sought, ...]:
    """What a name, flag, error message or traceback asks about: the last error first, and each thing once.

    The result is empty if the text is neither a name nor an error of a known form.
    """
    text = _COLOUR.sub("", text).strip()
    found: dict[int, list[Sought]] = {}
    for sort, pattern in _PATTERNS:
        for match in pattern.finditer(text):
            found.setdefault(match.end(), list(_in_message(match, sort)))
    in_errors = [sought for end in sorted(found, reverse=True) for sought in found[end]]
    return tuple(dict.fromkeys(in_errors or _typed(text.strip("`'\""))))


def _in_message(match: re.Match[str], sort: Sort) -> Iterator[Sought]:
    parts = match.groupdict()
    owner = (parts.get("owner") or "").rpartition("<locals>.")[2]
    if sort == "flag":
        yield from _flags(parts["several"])
    elif "header" in parts:
        yield Sought(parts["header"], None, sort)
    elif "several" in parts:
        yield from (_split(name, owner, sort) for name in re.findall(r"'(\w+)'", parts["several"]))
    else:
        yield _split(_demangled(parts["name"]), owner, sort)


def _typed(text: str) -> list[Sought]:
    if text.startswith("-"):
        return _flags(text)
    if match := re.fullmatch(rf"from ({_DOTTED}) import ([\w, ]+)", text):
        return [_split(part.split()[0], match[1], "name") for part in match[2].split(",") if part.strip()]
    if match := re.fullmatch(rf"import ({_DOTTED})(?: as \w+)?", text):
        return [_split(match[1], "", "module")]
    if match := re.fullmatch(r"(?:[\w./-]*/)?([\w-]+\.h)|(?:struct|union|enum) (\w+)", text):
        return [Sought(match[1] or match[2], None, "unknown")]
    # `pkg.run`, `run()`, `run(size)`, `verbs.h:ibv_open_device`, `$LEVEL` or `LEVEL=1`
    if match := re.fullmatch(rf"(?:([\w./-]+):)?\$?({_DOTTED})(?:\((\w*)=?\)|=\S*)?", text):
        owner, name, parameter = match.groups("")
        return [Sought(parameter, name, "parameter") if parameter else _split(name, owner, "unknown")]
    if re.fullmatch(r"\w+(?:-\w+)+", text):  # a flag without its dashes, or a package
        return [Sought(f"--{text}", None, "flag"), Sought(text, None, "unknown")]
    return []


def _flags(text: str) -> list[Sought]:
    return [Sought(flag.rstrip("."), None, "flag") for flag in _FLAG.findall(text)]


def _split(dotted: str, owner: str, sort: Sort) -> Sought:
    path, _, name = dotted.rstrip(".").rpartition(".")
    return Sought(name, ".".join(filter(None, (owner.rstrip("."), path))) or None, sort)


def _demangled(symbol: str) -> str:
    """The dotted name in a C++ symbol, such as `ns.run` for `_ZN2ns3runEv`. Any other name is kept."""
    start = re.match(r"_Z(NK?)?(?=\d)", symbol)
    if not start:
        return symbol
    parts: list[str] = []
    rest = symbol[start.end() :]
    while (length := re.match(r"\d{1,4}", rest)) and (start[1] or not parts):
        end = length.end() + int(length[0])
        parts.append(rest[length.end() : end])
        rest = rest[end:]
    return ".".join(parts) if all(parts) else symbol
