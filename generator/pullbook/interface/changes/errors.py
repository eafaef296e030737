"""What to look for, given a name, a flag or a pasted error."""

import re
from collections.abc import Iterator, Set
from typing import Literal, NamedTuple

from packaging.specifiers import Specifier

Sort = Literal[
    "module",
    "name",
    "flag",
    "parameter",
    "keyword",  # a parameter that a call passed, and the function lacks
    "missing",  # one that the function requires, and a call left out
    "count",  # a function that was given the wrong number of arguments
    "abstract",  # a method that a subclass lacks
    "result",  # a function whose result was unpacked
    "class",  # a function that was used as a class
    "string",  # a key or a choice
    "unknown",
]
PARAMETER_SORTS = ("parameter", "keyword", "missing")


class Sought(NamedTuple):
    """One thing to look for.

    `name` is the last identifier, the variable, or the flag with its dashes. `owner` is what the text
    says holds it, which may be only part of the path: `pkg.module`, `Class`, or for a parameter
    `Class.__init__`. The sort is "unknown" for a name typed alone, which may be of any sort.
    A string's owner is the flag or the enum that refused it.
    """

    name: str
    owner: str | None
    sort: Sort


class Failure(NamedTuple):
    """What a text shows of its last error, beside the names in it."""

    is_known: bool  # the text has an error of a known form
    message: str | None  # without the error's type; None if it is a name, or has one of the known forms
    files: tuple[str, ...]  # of a traceback's frames, the innermost last
    line: str  # the source in the innermost frame
    counts: tuple[int, int] | None  # the most positional arguments that a function takes, and those given
    unpacked: int | None  # how many values a line wants
    bounds: frozenset[str]  # those of a requirement that leave a version out, such as `<3`
    value: str | None  # the first that the message names

    def is_in(self, packages: Set[str]) -> bool:
        """Whether a traceback passes through one of these top-level packages."""
        return any(not packages.isdisjoint(file.removesuffix(".py").split("/")) for file in self.files)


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
_STRING = r"'(?P<name>[^'\n]{1,100})'"
_CHOOSER = r"(?:-\w(?:/|' / '))?(?P<owner>--[\w-]+)(?:(?:/|' / ')-[\w-]+)*"  # `--mode` or `-m/--mode`
_RANK = re.compile(r"^(?:\[\w+\]: ?|\(\w+ pid=[^)\n]*\) )+", re.M)  # `[rank0]: `, `(Worker pid=7) `
_FRAME = re.compile(r'File "([^"\n]+)", line \d+, in .*(?:\n {3,}(.*))?')
_ERROR_TYPE = re.compile(r"(?<![\w.])[\w.]*(?:Error|Exception|Warning): ")
_COUNTS = re.compile(r"takes (?:from \d{1,4} to )?(\d{1,4}) positional arguments? but (\d{1,4}) ")
_UNPACKED = re.compile(r"values to unpack \(expected (\d{1,4})")
_BOUND = re.compile(r"(?:[<>]=?|==)\d{1,9}(?:\.\d{1,9})*(?:(?:a|b|rc)\d{1,9})?", re.A)
_HAD = re.compile(r"(?:you have \S+|different Python:) (\d{1,9}(?:\.\d{1,9})*)", re.A)
_VALUE = re.compile(r"""['"`]([\w.+-]+)['"`]|: ([\w.+-]*\w)(?:[.,]|$)""")  # `fuel 'coal'` or `fuel: coal`
_LONGEST_MESSAGE = 2000

# A group `several` holds a list of flags or of names. Where two patterns match, the earlier one wins.
MESSAGES: tuple[tuple[Sort, str], ...] = (
    ("name", rf"cannot import name {_NAME}(?: from (?:partially initialized module )?{_OWNER})?"),
    ("module", rf"No module named {_NAME}"),
    ("name", rf"(?:module|type object) {_OWNER}(?: from '[^'\n]*')? has no attribute {_NAME}"),
    ("name", rf"['\"](?P<owner>{_DOTTED})['\"] object has no attribute {_NAME}"),
    ("name", rf"has no attribute {_NAME}"),
    ("name", rf"name {_NAME} is not defined"),
    ("keyword", rf"{_CALLED}got an unexpected keyword argument {_NAME}"),
    ("keyword", rf"{_CALLED}got some positional-only arguments passed as keyword arguments: {_NAME}"),
    ("parameter", rf"{_CALLED}got multiple values for(?: keyword)? argument {_NAME}"),
    ("missing", rf"{_CALLED}missing \d+ required [\w-]+ arguments?: (?P<several>.*)"),
    ("count", rf"(?<!\w)(?<!\w\.)(?P<name>{_DOTTED})\(\) takes (?:from )?(?:\d+|no) "),
    ("abstract", rf"instantiate abstract class {_OWNER} with[a-z ]*? abstract methods? (?P<several>.*)"),
    (  # `a, b = kiln.fire(`, and then any further lines of that frame
        "result",
        r",[^=\n]{0,200}= (?:await )?(?:\w+(?:\(\))?\.)*(?P<name>\w+)\(.{0,500}(?:\n(?!.*File \").*+){0,30}?"
        r"\n.*ValueError: (?:too many|not enough) values to unpack",
    ),
    (  # any name in the line that failed
        "class",
        r"^(?P<several>.{1,200})\n(?:.*[~^]\r?\n)?.*Error: "
        r"(?:is\w+\(\) arg [12] must be a|function\(\) argument \S+ must be code|'function' object has no)",
    ),
    ("string", r"KeyError: '(?P<name>[^'\s]{1,100})'"),
    ("string", rf"(?:argument {_CHOOSER}: )?invalid choice: {_STRING}"),
    ("string", rf"Invalid value for '{_CHOOSER}': {_STRING} is not (?:one of|')"),
    ("string", rf"ValueError: {_STRING} is not a valid (?P<owner>[A-Z][\w.]*)$"),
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


def failure_in(text: str) -> Failure:
    """Read a traceback, a log or a message."""
    text = _RANK.sub("", _COLOUR.sub("", text)).replace("\r\n", "\n").strip()
    frames = list(_FRAME.finditer(text))
    error = text[frames[-1].end() if frames else 0 :]
    start = _ERROR_TYPE.search(error)
    message = error[start.end() :][:_LONGEST_MESSAGE] if start else error[-_LONGEST_MESSAGE:]
    counts, unpacked, had, value = (each.search(message) for each in (_COUNTS, _UNPACKED, _HAD, _VALUE))
    return Failure(
        any(pattern.search(text) for _, pattern in _PATTERNS),
        None if names_in(error) else message,
        tuple(frame[1].replace("\\", "/") for frame in frames),
        (frames[-1][2] or "") if frames else "",
        (int(counts[1]), int(counts[2])) if counts else None,
        int(unpacked[1]) if unpacked else None,
        frozenset(bound for bound in _BOUND.findall(error) if not (had and had[1] in Specifier(bound))),
        value and (value[1] or value[2]),
    )


def _in_message(match: re.Match[str], sort: Sort) -> Iterator[Sought]:
    parts = match.groupdict()
    owner = (parts.get("owner") or "").rpartition("<locals>.")[2]
    if sort == "flag":
        yield from _flags(parts["several"])
    elif "header" in parts:
        yield Sought(parts["header"], None, sort)
    elif sort == "string":
        yield Sought(parts["name"], owner or None, sort)
    elif "several" in parts:
        quoted = re.findall(r"'(\w+)'", parts["several"]) if sort != "class" else []
        names = quoted or re.findall(r"\w+", parts["several"])
        yield from (_split(name, owner, sort) for name in names)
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
