"""The edits for a renamed flag, and for a parsed option that is stored under another name."""

import ast
import re

from pullbook.check.code.files import Spot
from pullbook.check.dependency import DependencyNames
from pullbook.check.edits.proposals import Proposal, proven_name, renamed
from pullbook.check.hits import Hit
from pullbook.interface.options.parsed import option_key
from pullbook.model.edits import Replacement

_COMMENT = re.compile(r"(?<!\S)#.*")


def of_flag(hit: Hit, dependency: DependencyNames) -> Proposal | None:
    """Rename a flag, if its line has it once. A second may be given to another program."""
    line, target = hit.finding.location.line, proven_name(hit)
    text = _COMMENT.sub("", hit.file.lines[line - 1].decode())
    found = list(re.finditer(rf"(?<![\w-]){re.escape(hit.change.name)}(?![\w-]|\.\w)", text))
    if not target or len(found) != 1 or not re.fullmatch(r"--[\w.-]+", target.qualified):
        return None
    key = hit.pair.key._replace(path=(target.qualified,))
    if not dependency.new.state(key).is_present:
        return None
    replacement = Replacement(line, found[0].start() + 1, line, found[0].end() + 1, target.qualified)
    return Proposal([hit], [replacement], dependency.old.state(key).is_present)


def of_option(hit: Hit, spot: Spot, dependency: DependencyNames) -> Proposal | None:
    """Rename `args.name`. Any doubt may hide that of whose namespace it is."""
    if (
        not (target := proven_name(hit))
        or not hit.finding.certain
        or not isinstance(spot.node, ast.Attribute)
    ):
        return None
    key = option_key(target.qualified.rpartition(".")[2])
    if not dependency.new.state(key).is_present:
        return None
    return Proposal([hit], [renamed(spot, key.name)], dependency.old.state(key).is_present)
