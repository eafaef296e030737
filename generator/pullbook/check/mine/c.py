"""The C functions and macros that the user's code reaches, from the text alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pullbook.check.mine.followed import Followed
from pullbook.check.mine.prints import Print, Prints, joined
from pullbook.interface.c.text import STRING, blanked
from pullbook.interface.revision import Revision
from pullbook.model.own_code import Touch
from pullbook.model.symbols import Symbol

# A macro, a prototype or a function, from the margin. A body ends on its first line or at the margin, since
# the branches of an `#if` may leave its braces unpaired.
_DEFINITION = re.compile(
    r"""^\#[ \t]*define[ \t]+(?P<macro>\w+)(?:\\\n|.)*
      | ^(?P<head>[A-Za-z_][^;{}\#=(]*+\([^;{}\#]*+) (?: ; | (?P<body>\{(?:.*\}[ \t]*$|(?s:.*?)^\})) )""",
    re.MULTILINE | re.VERBOSE,
)
_CALLED = re.compile(r"\b(?!__attribute|__declspec)([A-Za-z_]\w*)\s*\(")
_BARE_ARGUMENT = re.compile(r"[(,]\s*([A-Za-z_]\w*)\s*(?=,)")
_TOKEN = re.compile(rf"{STRING}|\w+|[^\s\\]")


def c_prints(text: str) -> Prints:
    """What a file declares and defines."""
    return joined(
        ((name,), Print("function" if found["body"] else "value", hash(tuple(_TOKEN.findall(found[0])))))
        for name, found in _definitions(text)
    )


class CReach:
    """Finds a function by its name. One that several files define is followed only from its own file."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self.unread: set[str] = set()  # the used functions whose bodies were not found

    def followed(self, used: Iterable[Symbol]) -> Iterator[Followed]:
        """Where each function or macro that is reached is written."""
        kinds = {key: self._revision.state(key).kind for key in used if key.sort == "c"}
        keys = sorted(key for key, kind in kinds.items() if kind in ("function", "macro"))
        bodies: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by name, and then by file
        for file in self._revision.layout.compiled | self._revision.layout.headers if keys else ():
            for name, found in _definitions(self._revision.text_at(file) or ""):
                if found["body"]:
                    bodies[name][file] = bodies[name].get(file, "") + found["body"]
        for key in keys:
            header, own = self._revision.state(key).file, bodies[key.name]
            if kinds[key] == "function" and not own:
                self.unread.add(key.qualified)
            yield from (Followed(file, key.path, Touch(key.qualified)) for file in (header, *own))
            for caller, name in {(file, name) for file in own for name in _CALLED.findall(own[file])}:
                for file in bodies[name]:
                    if name != key.name and (file == caller or len(bodies[name]) == 1):
                        called = next((other.qualified for other in keys if other.name == name), name)
                        yield Followed(file, (name,), Touch(called, key.qualified))


def _definitions(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for found in _DEFINITION.finditer(blanked(text)):
        called = _CALLED.findall(found["head"] or "")
        names = [found["macro"]] if found["macro"] else [name for name in called if not name.isupper()][:1]
        if found["body"] and called and not names:  # `PROFILED(int, send, …) {`, whose types end in `_t`
            arguments = _BARE_ARGUMENT.findall(found["head"])
            names = [name for name in arguments if "_" in name and not name.endswith("_t")][:1]
        yield from ((name, found) for name in names)
