"""The modules and headers that a build may write, so that their absence from a commit proves little."""

import re
from collections.abc import Iterator, Mapping, Sequence

from pullbook.interface.left_out import is_left_out
from pullbook.interface.packaging.files import Read

# Other settings name files too, such as those that a linter skips.
_SETTING = re.compile(
    r"""\b(?:write[_-]to|version[_-]?file\w*|artifacts|path|file) *=[\s\["']*([\w./*-]+\.py)\b"""
)
_NAMES_A_FILE = {
    "pyproject.toml": _SETTING,
    "setup.cfg": _SETTING,
    "setup.py": re.compile(r"""["']/?([\w./-]+\.py)["']"""),
}
_LONGEST_GLOB = 200
_MOST_STARS = 4  # more could take very long to match


def generated_paths(tree: Mapping[str, str], read: Read) -> dict[str, str]:
    """A regular expression for what each `.gitignore` and packaging file says may be written."""
    found = {}
    files = (path for path in tree if path.endswith((".gitignore", *_NAMES_A_FILE)))
    for path in sorted(path for path in files if not is_left_out(path)):
        folder, slash, name = path.rpartition("/")
        globs = _globs(name, (read(tree[path]) or b"").decode(errors="replace"), is_top=not folder)
        usable = (g for g in globs if len(g) <= _LONGEST_GLOB and g.count("*") <= _MOST_STARS)
        if patterns := "|".join(map(_pattern, usable)):
            found[path] = f"{re.escape(folder + slash)}(?:{patterns})(?:/|$)"
    return found


def naming_file(paths: Sequence[str], generated: Mapping[str, str]) -> str | None:
    """The file that says that a build may write one of some paths, if one does."""
    return next(
        (file for file, pattern in generated.items() if any(re.match(pattern, p) for p in paths)), None
    )


def _globs(name: str, text: str, is_top: bool) -> Iterator[str]:
    if name in _NAMES_A_FILE:
        paths = (path.removeprefix("./") for path in _NAMES_A_FILE[name].findall(text))
        yield from (f"**/{path}" for path in paths if path != "__init__.py")
    elif name == ".gitignore":
        for line in (line.strip().rstrip("/") for line in text.splitlines()):
            # A bare `build` or `lib` at the top is in most projects, and is not about a module.
            is_specific = (
                line.endswith((".py", ".h")) or "/" in line.removeprefix("**/").lstrip("/") or not is_top
            )
            if line and line[0] not in "#!" and is_specific:
                yield line


def _pattern(glob: str) -> str:
    """As in a `.gitignore`, a glob with no slash fits at any depth."""
    anchored = glob.lstrip("/") if "/" in glob else f"**/{glob}"
    return re.escape(anchored).replace(r"\*\*/", "(?:.*/)?").replace(r"\*", "[^/]*")
