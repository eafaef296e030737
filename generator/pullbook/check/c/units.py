"""Which headers, of the user's own and of the dependency's, each of the user's files is compiled with."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.check.code.files import CodeFile
from pullbook.interface.c.headers import INCLUDE
from pullbook.interface.c.names import header_name
from pullbook.interface.c.text import blanked

_SUFFIX = re.compile(r"\.(?:[ch](?:pp|xx)?|cc|hh|cuh?)")
# A project may have a `lib/sys/string.h`, and `<string.h>` is not that.
_OF_THE_SYSTEM = re.compile(r"(?:sys|linux|asm)/.*|(?:assert|config|errno|limits|math|memory|string|time)\.h")


class Include(NamedTuple):
    """An `#include` of something that is not the user's own."""

    file: CodeFile
    path: str
    place: int
    scope: str | None  # the dependency's header that it is, if any


@dataclass
class Unit:
    """All that is compiled with a file. For a header, that is so for any of the files that include it."""

    files: dict[CodeFile, None] = field(default_factory=dict)
    includes: dict[Include, None] = field(default_factory=dict)


def is_c(file: CodeFile) -> bool:
    """Whether a file is in C, C++ or CUDA."""
    return bool(_SUFFIX.fullmatch(file.path.suffix))


def units_of(files: Iterable[CodeFile], scopes: Container[str]) -> dict[CodeFile, Unit]:
    """The unit of each file that gets one of the dependency's headers."""
    by_name = defaultdict[str, list[CodeFile]](list)
    own = {file: list[CodeFile]() for file in files}
    outside = defaultdict[CodeFile, list[Include]](list)
    for file in own:
        by_name[file.path.name].append(file)
    for file in own:
        for match in INCLUDE.finditer(blanked(file.text)):
            name, ending = header_name(match[1]), posixpath.normpath(f"/{match[1]}")
            fitting = [f for f in by_name[name] if f is not file and f.path.as_posix().endswith(ending)]
            own[file] += [other for other in fitting if other.path.parent == file.path.parent] or fitting
            if not fitting:
                scope = name if name in scopes and not _OF_THE_SYSTEM.fullmatch(match[1]) else None
                outside[file].append(Include(file, match[1], match.start(1), scope))
    units = defaultdict[CodeFile, Unit](Unit)
    for file in own:
        reached, pending = {file: None}, [file]
        for each in pending:
            pending += (more := [other for other in own[each] if other not in reached])
            reached |= dict.fromkeys(more)
        includes = dict.fromkeys(include for each in reached for include in outside[each])
        for each in reached if any(include.scope for include in includes) else ():
            units[each].files |= reached
            units[each].includes |= includes
    return units
