"""The Python names that a commit offers to its users, with the evidence that each is public."""

import ast
import re
from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from pullbook.interface.layout import parents
from pullbook.interface.python.facts import Definition, Module
from pullbook.interface.python.resolver import SPECIAL_METHODS, Resolved, Resolver
from pullbook.interface.python.syntax import dotted, nodes_in
from pullbook.model.symbols import Listed, Symbol

# `.. autoclass:: pkg.Name`, `.. py:function:: name`, `::: pkg.Name`, `[[autodoc]] Name`, :func:`~pkg.name`
_REFERENCE = re.compile(
    r"(?:\.\. (?:auto(?!module)\w+|(?:py:)?(?:class|function|method|attribute|data|exception))::|^:::"
    r"|\[\[autodoc\]\]|\{auto(?!module)[\w-]+\}) +([\w.]+)|:(?:class|func|meth|attr|data|exc):`[~.]*([\w.]+)",
    re.MULTILINE,
)
_MODULE_REFERENCE = re.compile(r"(?:automodule(?:::|\})|^:::) +([\w.]+)", re.MULTILINE)
_SUMMARY = re.compile(r"\.\. autosummary::\n((?:[ \t].*\n|\n)+)")
_IMPORT = re.compile(r"^[ >]*from [\w.]+ import (?:\(([^)]{0,2000})\)|(.*))", re.MULTILINE)
_IN_CODE = re.compile(r"`([\w.]+)(?:\([^`\n]*\))?`")
_DISTINCTIVE = re.compile(r"[a-z]_[a-z]|[a-z][A-Z]|[A-Z]{2}[a-z]")  # not a plain word such as `Config`
_NOT_OFFERED = re.compile(r"logger|log|LOGGER|main|HA(?:VE|S)_\w+")
_TYPE_VARIABLE = re.compile(r"[A-Z]|\w+_co")
NOT_PUBLIC = re.compile(r"[./](?:experiments|internal|scripts)(?:[./]|$)")  # in a module's name or path
_DEEPEST_CLASS = 3

Place = tuple[str, tuple[str, ...]]  # of a definition: its module, and its path there


class _Offer(NamedTuple):
    key: Symbol
    found: Resolved
    is_exported: bool


def documented_words(document: bytes) -> frozenset[str]:
    """The names that a page of documentation presents, and `module.*` for each module presented whole."""
    text = document.decode(errors="replace")
    names = [first or second for first, second in _REFERENCE.findall(text)]
    names += [line.strip() for block in _SUMMARY.findall(text) for line in block.split("\n")]
    names += [word for lists in _IMPORT.findall(text) for word in re.findall(r"\w+", "".join(lists))]
    names += [name for name in _IN_CODE.findall(text) if is_distinctive(name.rpartition(".")[2])]
    modules = (f"{name}.*" for name in _MODULE_REFERENCE.findall(text))
    return frozenset([*(name.rpartition(".")[2] for name in names), *modules])


def names_used(script: bytes) -> frozenset[str]:
    """The dotted names that an example imports, or reaches from its imports."""
    nodes = nodes_in(script)
    imported: dict[str, str] = {}
    for node in nodes:
        match node:
            case ast.Import(aliases):
                imported |= {a.asname: a.name for a in aliases if a.asname}
                imported |= {top: top for a in aliases if not a.asname for top in a.name.split(".")[:1]}
            case ast.ImportFrom(module, aliases, 0):
                imported |= {a.asname or a.name: f"{module}.{a.name}" for a in aliases}
    chains = (dotted(node).partition(".") for node in nodes if isinstance(node, ast.Attribute))
    reached = (f"{imported[first]}.{rest}" for first, _, rest in chains if first in imported)
    return frozenset([*imported.values(), *reached])


def is_distinctive(name: str) -> bool:
    """Whether a name is of several words, and so is unlikely to turn up by chance."""
    return _DISTINCTIVE.search(name) is not None


def is_private(name: str) -> bool:
    """Whether any part of a dotted name starts with an underscore."""
    return (name.startswith("_") or "._" in name) and name != "__version__" and name not in SPECIAL_METHODS


def python_names(
    resolver: Resolver, modules: Mapping[str, tuple[str, Module]], documented: Set[str], used: Set[str]
) -> dict[Symbol, Listed]:
    """Every name that is not private. A thing with several names has its members under the best known.

    `used` has the dotted names in the project's own examples.
    """
    by_place: dict[Place, list[_Offer]] = {}
    listing: dict[Symbol, Listed] = {}
    has_package = any("." in name or "/__init__." in modules[name][0] for name in modules if name[0] != "_")
    for name, (file, module) in modules.items():
        if not is_private(name):
            listing[Symbol("python", name, ())] = Listed("documented" if f"{name}.*" in documented else None)
            # In a project with no package, a top module stands where `__init__.py` would.
            for offer in _offers(resolver, name, module, "/__init__." in file or not has_package):
                by_place.setdefault((offer.found.module, offer.found.path), []).append(offer)
    homes: dict[Place, tuple[Symbol, Resolved, str | None]] = {}
    shown = {found[:2] for found in map(resolver.locate, used) if isinstance(found, Resolved)}
    for place, offers in by_place.items():
        home, *others = sorted(offers, key=_rank)
        evidence = _evidence(offers, documented, place in shown)
        homes[place] = home.key, home.found, evidence
        for other in others:
            # Where a name is defined is its author's business, once it is exported from somewhere else.
            is_public = (
                other.is_exported or f"{other.key.scope}.*" in documented or other.key.qualified in used
            )
            listing[other.key._replace(home=home.key)] = Listed(evidence if is_public else None)
    for key, found, evidence in sorted(homes.values(), key=lambda home: home[2] is not None):
        _add(listing, resolver, homes, key, found, evidence)
    # A module is as public as anything in it.
    scopes = {key.scope: listed.evidence for key, listed in listing.items() if listed.evidence}
    for scope, evidence in scopes.items():
        for outer in (Symbol("python", name, ()) for name in (scope, *parents(scope))):
            if outer in listing and not listing[outer].evidence:
                listing[outer] = Listed(evidence)
    return listing


def _rank(offer: _Offer) -> tuple[bool, bool, int, str]:
    is_renamed = offer.key.path != offer.found.path
    return is_renamed, not offer.is_exported, offer.key.scope.count("."), offer.key.scope


def _evidence(offers: list[_Offer], documented: Set[str], is_shown: bool) -> str | None:
    if all(NOT_PUBLIC.search(offer.key.scope) for offer in offers):
        return None
    is_constant = offers[0].found.definition.kind == "attribute"
    for offer in offers:
        if offer.key.name in documented or (f"{offer.key.scope}.*" in documented and not is_constant):
            return "documented"
    if any(offer.is_exported for offer in offers):
        return "exported"
    return "used in examples" if is_shown else None


def _offers(resolver: Resolver, name: str, module: Module, is_package: bool) -> Iterator[_Offer]:
    starred = resolver.starred(name) if module.stars and (is_package or module.exports) else []
    for word in dict.fromkeys([*module.names, *starred]):
        is_listed = word in (module.exports or ())
        if is_private(word) or (_NOT_OFFERED.fullmatch(word) and not is_listed):
            continue
        bound = resolver.bound(name, word)
        if not isinstance(bound, Resolved) or not bound.path or bound.definition.kind == "incidental":
            continue
        kind, is_marked = bound.definition.kind, is_listed or bound.definition.is_exported
        is_brought = kind in ("import", "served") or bound.module != name
        if is_brought and not (is_marked or is_package):
            continue
        found = resolver.follow(bound)
        is_defined = found.definition.kind in ("class", "function")
        if _TYPE_VARIABLE.fullmatch(word) and not (is_listed or is_defined):
            continue
        is_own = f"{found.module}.".startswith(f"{name}.") and found.definition.kind not in (
            "import",
            "served",
        )
        if is_brought and not (found.path and (is_marked or is_own)):
            continue
        is_gathered = is_package and (module.exports is None or module.has_more_exports)
        if bound.module != name and not resolver.is_listed(bound):
            is_gathered = False  # `import *` takes whatever a module without `__all__` happens to have
        is_exported = is_marked or (is_gathered and (is_brought or kind in ("class", "function")))
        yield _Offer(Symbol("python", name, (word,)), found if len(found.path) == 1 else bound, is_exported)


def _add(
    listing: dict[Symbol, Listed],
    resolver: Resolver,
    homes: Mapping[Place, tuple[Symbol, Resolved, str | None]],
    key: Symbol,
    found: Resolved,
    evidence: str | None,
) -> None:
    """List a name and its members. What it inherits from a listed class is listed there, and is as public."""
    listing[key] = Listed(evidence)
    if found.definition.kind != "class" or len(key.path) > _DEEPEST_CLASS:
        return
    seen: set[str] = set()
    for owner in resolver.lineage(found):
        home = homes.get((owner.module, owner.path)) if owner[:2] != found[:2] else None
        members = owner.definition.members or {}
        if home and "__init__" not in seen and ("__init__" in members or owner.definition.decorators):
            listing[key] = Listed(evidence, "own")
        definer = home[0] if home else key
        for name, member in members.items() if evidence or not home else ():
            if name in seen or not name.isidentifier() or is_private(name):
                continue
            inner = Symbol("python", definer.scope, (*definer.path, name))
            if not (home and home[2]):
                inside = Resolved(owner.module, (*owner.path, name), owner.file, member)
                _add(listing, resolver, homes, inner, inside, _of_member(member, evidence))
            if home and _of_member(member, evidence):
                listing[Symbol("python", key.scope, (*key.path, name), inner)] = Listed(evidence, "inherited")
        seen.update(members)
    for name, lent in resolver.lent(found).items() if found.definition.metaclass else ():
        if name not in seen and not is_private(name):
            inner = Symbol("python", key.scope, (*key.path, name))
            listing[inner] = Listed(_of_member(lent.definition, evidence))


def _of_member(member: Definition, evidence: str | None) -> str | None:
    return None if member.kind in ("instance", "incidental", "import") else evidence
