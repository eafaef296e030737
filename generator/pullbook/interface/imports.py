"""Which of a commit's modules an import loads."""

from collections.abc import Iterable

from pullbook.interface.layout import parents
from pullbook.interface.python.resolver import Resolver
from pullbook.interface.revision import Revision
from pullbook.interface.snapshot import Snapshot


def loaded(commit: Revision | Snapshot, imports: Iterable[str], with_functions: bool = False) -> set[str]:
    """The modules that some imports load. What a function imports counts only `with_functions`."""
    found, pending = set(), list(_modules(commit, imports))
    for module in pending:
        if module not in found:
            found.add(module)
            pending += imported_by(commit, module, with_functions)
    return found


def imported_by(commit: Revision | Snapshot, module: str, with_functions: bool = False) -> set[str]:
    """The modules that one module's own imports name."""
    facts, (file, _) = commit.facts_of(module), commit.layout.modules.get(module, ("", ""))
    targets = (*facts.imports, *(facts.late_imports if with_functions else ())) if facts else ()
    names = [Resolver.absolute(target, module, file) for target in targets]
    return _modules(commit, names)


def _modules(commit: Revision | Snapshot, names: Iterable[str]) -> set[str]:
    """The modules that dotted names are, or are in. `import *` loads those that `__all__` lists."""
    found = set()
    for name in names:
        package = name.removesuffix(".*")
        facts = commit.facts_of(package) if package != name else None
        found |= {name, *parents(name), *(f"{package}.{each}" for each in (facts and facts.exports) or ())}
    return found & commit.layout.modules.keys()
