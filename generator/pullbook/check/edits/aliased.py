"""The new version as it would be if each moved name had left an alias behind.

A check stops at a name that is gone, and once that is edited the old version does not know it. So neither
sees what else became of it. A check of the unedited code against this version does.
"""

import ast
from collections.abc import Mapping

from pullbook.check.code.folders import is_within
from pullbook.check.code.syntax import end_of
from pullbook.check.definitions import binders_of, parsed
from pullbook.check.dependency import DependencyNames
from pullbook.interface.revision import Revision
from pullbook.model.symbols import Symbol


def aliased(dependency: DependencyNames, moves: Mapping[Symbol, Symbol]) -> Revision:
    """Give each old name of the project the meaning of a new one."""
    old, new = dependency.old, dependency.new
    texts: dict[str, str] = {}

    def text_of(module: str) -> str:
        return texts.get(module) or new.text_of(module) or ""

    for key, target in sorted(moves.items(), key=lambda move: (len(move[0].path), move[0].qualified)):
        if not key.path:
            for module in (name for name in old.layout.modules if is_within(name, key.scope)):
                source = target.scope + module.removeprefix(key.scope)
                if facts := new.facts_of(source):
                    names = ["*", *filter(str.isidentifier, facts.names)]
                    texts[module] = "".join(f"from {source} import {name}\n" for name in names)
        elif len(key.path) == len(target.path) == 1:
            texts[key.scope] = (
                f"{text_of(key.scope)}\nfrom {target.scope} import {target.name} as {key.name}\n"
            )
        elif (home := new.home(target)) and len(home.path) > 1:
            texts[home.scope] = _with_member(text_of(home.scope), home, key.name)

    def path_of(module: str) -> str:
        return (new.layout.modules.get(module) or old.layout.modules[module])[0]

    known = (module for module in texts if module in new.layout.modules or module in old.layout.modules)
    return new.with_modules({module: (path_of(module), texts[module]) for module in known}) if texts else new


def _with_member(text: str, home: Symbol, name: str) -> str:
    """A module in which a class has a second name for one of its members."""
    lines = text.split("\n")
    for owner in binders_of(parsed(text), home.path[:-1])[-1:]:
        if isinstance(owner, ast.ClassDef):
            indent = lines[owner.body[-1].lineno - 1][: owner.body[-1].col_offset]
            lines.insert(end_of(owner)[0], f"{indent}{name} = {home.name}")
    return "\n".join(lines)
