"""The edits for a name that has moved or is renamed, where it is imported or is an attribute."""

import ast
import re
from collections.abc import Iterator, Sequence

from pullbook.check.code.files import Spot
from pullbook.check.code.folders import is_within
from pullbook.check.code.syntax import end_of, module_of, start_of, word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.edits.imports import FromImports, added_after
from pullbook.check.edits.proposals import Proposal, all_work, proven_name, renamed, replaced
from pullbook.check.hits import Hit
from pullbook.interface.python.syntax import dotted
from pullbook.model.advice import NewName
from pullbook.model.edits import Replacement


def of_from_import(
    spot: Spot, hits: Sequence[Hit], usable: Sequence[Hit], imports: FromImports, dependency: DependencyNames
) -> Proposal | None:
    """Move the names of a statement that can be moved. Of its `hits`, just the `usable` may be edited."""
    statement = spot.node
    assert isinstance(statement, ast.ImportFrom)
    targets: dict[ast.alias, NewName] = {}
    reasons: dict[ast.alias, list[Hit]] = {}
    for alias in statement.names:
        name = f"{module_of(statement)}.{alias.name}"
        own = [hit for hit in hits if not hit.change.is_module and hit.change.name == alias.name]
        modules = [hit for hit in hits if hit.change.is_module and is_within(name, hit.change.subject)]
        reasons[alias] = own + sorted(modules, key=lambda hit: -len(hit.change.subject))
        # What is known of the name itself outranks what is known of its module.
        nearest = next((hit for hit in reasons[alias] if hit.change.advice.new_name), None)
        if nearest and nearest in usable and (target := _target(name, nearest, dependency)):
            source = target.qualified.rpartition(".")[0]
            if source and target.module in (source, target.qualified):
                targets[alias] = target
    if not targets:
        return None
    left = [hit for alias in statement.names if alias not in targets for hit in reasons[alias]]
    return Proposal(
        [hit for alias in targets for hit in reasons[alias] if hit not in left],
        imports.rewritten(spot, {alias: target.qualified for alias, target in targets.items()}),
        all_work([_is_in_old(target, dependency) for target in targets.values()]),
    )


def of_dotted(uses: Sequence[tuple[Hit, Spot]], dependency: DependencyNames) -> Iterator[Proposal]:
    """Edit a file's `import a.b` and `a.b` of one change. Those of a module stand or fall together."""
    hit = uses[0][0]
    if not (target := proven_name(hit)):
        return
    is_imported = any(
        isinstance(spot.node, ast.Import) and not alias.asname and is_within(alias.name, hit.change.subject)
        for _, spot in uses
        for alias in getattr(spot.node, "names", ())
    )
    for group in [uses] if hit.change.is_module else [[use] for use in uses]:
        parts = [
            _import(spot, hit, dependency)
            if isinstance(spot.node, ast.Import)
            else _attribute(spot, hit, target, is_imported, dependency)
            for hit, spot in group
        ]
        if all(parts):
            replacements = [each for part in parts for each in part]
            yield Proposal([hit for hit, _ in group], replacements, _is_in_old(target, dependency))


def _target(name: str, hit: Hit, dependency: DependencyNames) -> NewName | None:
    """The new name of what a hit is of, or of something inside that module."""
    if not (target := proven_name(hit)) or not hit.change.is_module or name == hit.change.subject:
        return target
    inner = target.qualified + name.removeprefix(hit.change.subject)
    if target.is_outside or name.endswith("*"):
        return target._replace(qualified=inner, module=inner.rpartition(".")[0])
    key = dependency.symbol(inner)
    return (
        target._replace(qualified=inner, module=key.scope) if dependency.new.state(key).is_present else None
    )


def _is_in_old(target: NewName, dependency: DependencyNames) -> bool | None:
    """The old version may have the name for something else."""
    key = dependency.symbol(target.qualified.removesuffix(".*"))
    old, new = dependency.old.state(key), dependency.new.state(key)
    if target.is_outside or old.is_unknown:
        return None
    return old.is_present and ((old.kind, old.parameters) == (new.kind, new.parameters) or None)


def _import(spot: Spot, hit: Hit, dependency: DependencyNames) -> list[Replacement]:
    assert isinstance(spot.node, ast.Import)
    replacements = []
    for alias in (each for each in spot.node.names if is_within(each.name, hit.change.subject)):
        if not (target := _target(alias.name, hit, dependency)):
            return []
        if alias.asname or "." not in alias.name:
            replacements.append(replaced(spot.at(alias), f"{target.qualified} as {word_of(alias)}"))
        elif _is_free(spot, target.qualified):
            replacements.append(replaced(spot.at(alias), target.qualified))
        else:
            return []
    return replacements


def _attribute(
    spot: Spot, hit: Hit, target: NewName, is_imported: bool, dependency: DependencyNames
) -> list[Replacement]:
    """Change the last word if its owner has the new name. Otherwise spell that out, and import its module."""
    node = spot.node
    assert isinstance(node, ast.Attribute)
    syntax, new, word = spot.syntax, dependency.new, target.qualified.rpartition(".")[2]
    is_member, origin = len(hit.pair.key.path) > 1, syntax.origin(node.value)
    owner = dependency.symbol(origin) if origin and not is_member else hit.pair.key.owner
    home = None if hit.change.is_module else new.home(dependency.symbol(target.qualified))
    if home and new.home(owner.member(word)) == home:
        own = re.compile(rf"def {word}\b|\.{word} *=[^=]")  # the object may be of a class of the code's own
        is_taken = is_member and any(own.search(file.text) for file in dependency.reach.files)
        return [] if is_taken else [renamed(spot, word)]
    is_chain = ast.unparse(node) == dotted(node) and start_of(node)[0] == end_of(node)[0]
    if is_member or not is_chain or not target.module or not _is_free(spot, target.module):
        return []
    blocks = {parent for parent, _, _ in syntax.ancestry(node)}
    aliases = (each for each in syntax.nodes if isinstance(each, ast.alias))
    seen = [a for a in aliases if syntax.parents[syntax.parents[a]] in blocks and end_of(a) < start_of(node)]
    plain = (alias for alias in seen if isinstance(syntax.parents[alias], ast.Import) and not alias.asname)
    if is_imported or any(is_within(alias.name, target.module) for alias in plain):
        return [replaced(spot, target.qualified)]
    if not (root := next((a for a in seen if word_of(a) == dotted(node).partition(".")[0]), None)):
        return []
    added = added_after(spot.at(syntax.parents[root]), [f"import {target.module}"])
    return [replaced(spot, target.qualified), added]


def _is_free(spot: Spot, module: str) -> bool:
    """Whether `import module` would take no word from anything else."""
    top = module.partition(".")[0]
    return set(spot.syntax.bound.get(top, [top])) == {top}
