"""The `HAVE_` macros that the user's build leaves unset, since what it checks for is gone."""

import re
from collections.abc import Iterable, Iterator, Set

from pullbook.check.code.files import CodeFile
from pullbook.interface.c.text import Brackets

FEATURE = re.compile(r"\b\w*HAVE_\w+")

_BUILD_FILES = ("configure.ac", "CMakeLists.txt", "*.m4", "m4/*.m4", "config/**/*.m4", "cmake/*.cmake")
# Autoconf's `AC_TRY_LINK(` and `AC_CHECK_DECL(`, or CMake's `check_symbol_exists(`
_CHECK = re.compile(r"\b(?:AC_(?:TRY_|CHECK_|\w+_IFELSE)|check_)\w*\s*\(", re.IGNORECASE)
_COMMENT = re.compile(r"^[ \t]*(?:dnl\b|#(?!include)).*", re.MULTILINE)


def unset_features(files: Iterable[CodeFile], gone: Set[str]) -> Iterator[str]:
    """The macros of each check above some files that names something gone, and Autoconf's own for that."""
    folders = {folder for file in files for folder in file.path.parents[: file.name.count("/") + 1]}
    for path in (path for folder in folders for name in _BUILD_FILES for path in folder.glob(name)):
        brackets = Brackets(text := _COMMENT.sub("", CodeFile(path, path.name, False).text))
        for start in _CHECK.finditer(text):
            group = brackets.at.get(start.end() - 1)
            check = _CHECK.split(text[start.end() : group.marks[-1]])[0] if group else ""
            for name in re.findall(r"(?:struct )?[\w./]+", check):
                if not gone.isdisjoint([*re.findall(r"\w+", name), name.rpartition("/")[2]]):
                    spelling = re.sub(r"\W", "_", name.upper())
                    yield from (*FEATURE.findall(check), f"HAVE_{spelling}", f"HAVE_DECL_{spelling}")
