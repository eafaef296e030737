"""Which files of a commit hold its interface."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from pullbook.interface.c.build_files import HEADERS, installed_headers
from pullbook.interface.left_out import is_left_out
from pullbook.interface.packaging.files import (
    PACKAGING_FILES,
    Read,
    listed_packages,
    package_names,
    requirements,
)
from pullbook.interface.packaging.generated import generated_paths
from pullbook.model.requirements import Requirements
from pullbook.model.symbols import Symbol
from pullbook.support.globs import path_matches

Tree = Mapping[str, str]  # each path's blob id

PYTHON = (".py", ".pyi", ".pyx")
COMPILED = (".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".rs")

_NOT_A_PACKAGE = re.compile(
    r"tools?|scripts?|tasks|utils|ci|bin|contrib|demos?|samples?|build\w*|\w*tests?|setup"
)
_LANGUAGES = {
    **dict.fromkeys(("cc", "cpp", "cxx", "hpp"), "C++"),
    **dict.fromkeys(("cu", "cuh"), "CUDA"),
    **dict.fromkeys(("pyx", "pxd"), "Cython"),
    "c": "C",
    "go": "Go",
    "java": "Java",
    "js": "JavaScript",
    "rs": "Rust",
    "ts": "TypeScript",
}
SOURCE_FOLDERS = ("src", "lib", "python")
_DOCUMENT = re.compile(r"(?:^|/)docs?/.*\.(?:rst|mdx?)$|^README\.\w+$")
_NOT_REFERENCE = re.compile(r"change|release|history|news|migrat|upgrad|deprecat", re.IGNORECASE)
# An example, or a script in the top folder that is not for the project's own upkeep
_EXAMPLE = re.compile(
    r"(?:examples?|samples|demos?|tutorials?)/.*\.py|(?!(?:setup|conftest|noxfile|tasks)\.|test_)[^/]+\.py"
)


class Layout(NamedTuple):
    """The files of one commit that hold its interface, by what they are read for."""

    roots: tuple[str, ...]  # the folders that imports start from, each with its slash
    namespaces: frozenset[str]  # packages with no `__init__.py`
    modules: dict[str, tuple[str, str]]  # the path and blob of each module that can be imported
    shipped: tuple[str, ...]  # the modules of the interface
    headers: dict[str, str]  # the blob of each installed header
    other_headers: dict[str, str]
    compiled: dict[str, str]  # files that are read for environment variables alone
    documents: tuple[str, ...]  # blobs
    requirements: Requirements
    requirement_files: tuple[str, ...]  # all that were read for them
    generated: dict[str, str]  # as `generated_paths` gives it
    examples: tuple[str, ...] = ()  # blobs


def layout_of(tree: Tree, read: Read, source: Sequence[str]) -> Layout:
    """Find the packages, headers and documents. Any `source` globs say where the interface is."""
    paths = [path for path in tree if path.endswith(PYTHON + COMPILED + HEADERS) and not is_left_out(path)]
    python = [path for path in paths if path.endswith(PYTHON)]
    roots = _roots(tree, python)
    modules = _modules(tree, python, roots)
    headers = installed_headers(tree, read)
    if source:
        chosen = {path for path in paths if path_matches(path, tuple(source))}
        shipped = [name for name, (path, _) in modules.items() if path in chosen]
        headers = [path for path in headers if path in chosen] or [p for p in chosen if p.endswith(HEADERS)]
        paths = sorted(chosen)
    else:
        packages = _packages(modules, package_names(tree, read).names) | listed_packages(tree, read)
        packages |= _of_subprojects(tree, modules)
        shipped = [name for name in modules if name.partition(".")[0] in packages]
    # Tests and vendored code inside a shipped package are no part of the interface, but can be imported.
    folders = tuple({f"{root}{name.partition('.')[0]}/" for root in roots for name in shipped})
    modules = _modules(tree, [p for p in tree if p.startswith(folders) and is_left_out(p)], roots) | modules
    installed = {path: tree[path] for path in sorted(headers)}
    return Layout(
        roots,
        frozenset(parent for name in modules for parent in parents(name)) - modules.keys(),
        modules,
        tuple(sorted(shipped)),
        installed,
        {path: tree[path] for path in paths if path.endswith(HEADERS) and path not in installed},
        {path: tree[path] for path in paths if path.endswith(COMPILED)},
        tuple(blob for path, blob in tree.items() if _is_document(path)),
        *_requirements(tree, read),
        generated_paths(tree, read),
        tuple(b for p, b in tree.items() if _EXAMPLE.fullmatch(p) and module_name(p, roots) not in shipped),
    )


def other_languages(old: Tree, new: Tree, layout: Layout) -> tuple[str, ...]:
    """The languages of the files that differ, apart from Python, and from C if headers were read."""
    paths = (path for path, _ in old.items() ^ new.items() if not is_left_out(path))
    names = {name for path in paths if (name := _LANGUAGES.get(path.rpartition(".")[2]))}
    return tuple(sorted(names - {"C"} if layout.headers else names))


def module_name(path: str, roots: Iterable[str]) -> str | None:
    """The name that imports a file, given the roots with the deepest first."""
    root = next((root for root in roots if path.startswith(root)), None)
    if root is None or not path.endswith(PYTHON):
        return None
    parts = path[len(root) :].rpartition(".")[0].removesuffix("/__init__").split("/")
    return ".".join(parts) if all(map(str.isidentifier, parts)) else None


def python_key(dotted: str, layouts: Sequence[Layout]) -> Symbol | None:
    """Split a dotted name after its longest module. None if it is not of this project."""
    parts = dotted.split(".")
    for length in range(len(parts), 0, -1):
        module = ".".join(parts[:length])
        if any(module in layout.modules or module in layout.namespaces for layout in layouts):
            return Symbol("python", module, tuple(parts[length:]))
    return None


def parents(module: str) -> list[str]:
    """The packages that hold a module, the outermost first."""
    return [module[:index] for index, letter in enumerate(module) if letter == "."]


@cache
def _is_document(path: str) -> bool:
    return _DOCUMENT.search(path) is not None and not _NOT_REFERENCE.search(path)


def _requirements(tree: Tree, read: Read) -> tuple[Requirements, tuple[str, ...]]:
    blobs = set()

    def noting(blob: str) -> bytes | None:
        blobs.add(blob)
        return read(blob)

    return requirements(tree, noting), tuple(path for path, blob in tree.items() if blob in blobs)


def _modules(tree: Tree, paths: Iterable[str], roots: Sequence[str]) -> dict[str, tuple[str, str]]:
    modules: dict[str, tuple[str, str]] = {}
    # `x.py` comes before `x.pyi`, and `x/__init__.py` outranks both.
    for path in sorted(paths, key=lambda path: (len(path), path)):
        if (name := module_name(path, roots)) and (name not in modules or path.endswith("/__init__.py")):
            modules[name] = path, tree[path]
    return modules


def _roots(tree: Tree, python: Sequence[str]) -> tuple[str, ...]:
    """The top, and each folder outside any package that is named like `src` or holds a packaging file."""
    roots = {""}
    for folder in {path.rpartition("/")[0] for path in python}:
        prefix = ""
        for part in folder.split("/"):
            prefix += f"{part}/"
            if f"{prefix}__init__.py" in tree:
                break
            if part in SOURCE_FOLDERS or any(prefix + name in tree for name in PACKAGING_FILES):
                roots.add(prefix)
    return tuple(sorted(roots, key=lambda root: (-len(root), root)))


def _of_subprojects(tree: Tree, modules: Mapping[str, tuple[str, str]]) -> set[str]:
    """The packages in the `src/` of a folder that has its own packaging file, as in `backend/src/pkg`."""
    tops = ((name, path.removesuffix(f"src/{name}/__init__.py")) for name, (path, _) in modules.items())
    packaged = (name for name, folder in tops if any(folder + file in tree for file in PACKAGING_FILES))
    return {name for name in packaged if not _NOT_A_PACKAGE.fullmatch(name)}


def _packages(modules: Mapping[str, tuple[str, str]], distributions: Sequence[str]) -> set[str]:
    """The top-level names that the project ships."""
    names = {name.replace("-", "_") for name in distributions}
    names |= {name.partition("_")[0] for name in names}
    named, regular, in_source = set[str](), set[str](), set[str]()
    for module, (path, _) in modules.items():
        top = module.partition(".")[0]
        if top.lower().lstrip("_") in names:
            named.add(top)
        elif path.endswith("/__init__.py") and not _NOT_A_PACKAGE.fullmatch(top):
            (in_source if path.startswith(f"src/{top}/") else regular).add(top)
    return (named | in_source) or regular
