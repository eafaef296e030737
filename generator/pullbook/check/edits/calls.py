"""The edit for a call: keywords are renamed, and arguments that lost their positions are named."""

import ast
import re
from collections.abc import Mapping, Sequence

from pullbook.check.code.files import Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.code.syntax import Point, end_of, start_of
from pullbook.check.edits.proposals import Proposal, after, proven_name, put
from pullbook.check.edits.rivals import own_methods
from pullbook.check.hits import Hit
from pullbook.interface.python.definitions import signature_of
from pullbook.model.symbols import Parameter
from pullbook.model.uses import Arguments
from pullbook.rules.binding import Signature, is_renamed, signatures_of
from pullbook.rules.rule import Pair

# From the end of one part of a call to the next argument, with any brackets of its own
_TO_ARGUMENT = rb"(?:[\s)\\]|#.*)*+[,(](?:[\s\\]|#.*)*+"
_EVIDENT = ast.Constant | ast.JoinedStr | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.Lambda | ast.BinOp


def of_call(
    spot: Spot, given: Arguments, pair: Pair, hits: Sequence[Hit], usable: Sequence[Hit], code: UserCode
) -> Proposal | None:
    """Give each argument to the parameter that means what its old one did. None is dropped or moved."""
    call = spot.node
    assert isinstance(call, ast.Call)
    old, new = signatures_of(pair)
    targets = ((hit.change.name, proven_name(hit)) for hit in usable)
    renames = {name: re.findall(r"\w+", target.qualified)[-1] for name, target in targets if target}
    keywords = {item.arg: item for item in call.keywords if item.arg and item.arg in renames}
    named = _displaced(given, old, new, renames)
    if {hit.change.name for hit in usable}.isdisjoint(named):
        named = []  # nothing shows that the call was written for the old order
    # The arguments that a `partial` is given later would move up.
    if named and (given.has_more_positional or spot.syntax.origin(call.func) == "functools.partial"):
        return None
    words = {name: renames.get(name, name) for name in (*named, *keywords)}
    kept = {name: doubt for name, doubt in given.keywords.items() if name not in keywords}
    if not words or len(new.by_name.keys() & words.values() - kept.keys()) < len(words):
        return None
    new_words = {words[name] for name in words if name in renames}
    if given.has_more_keywords and any(new_words & file.words for file in code.files):
        return None  # the `**` may have one of them too
    values = dict(zip(reversed(named), reversed(call.args), strict=False))
    values |= {name: item.value for name, item in keywords.items()}
    if any(
        _may_mean_unset(values[n], old.by_name.get(n), new.by_name[words[n]]) for n in words if n in renames
    ):
        return None
    rivals = (Signature.of(tuple(signature_of(each))) for each in own_methods(spot.at(call.func), code))
    if any(not own.by_name.keys() >= set(words.values()) and not own.any_keyword for own in rivals):
        return None
    replacements = []
    for name, item in keywords.items():
        line, column = start = start_of(item)
        replacements.append(put(spot, start, (line, column + len(name.encode())), words[name]))
    for position, name in enumerate(named, len(call.args) - len(named)):
        start = _start_of_argument(spot, call, position)
        replacements.append(put(spot, start, start, f"{words[name]}="))
    edited = given._replace(
        positional=given.positional[: len(given.positional) - len(named)],
        keywords=kept | dict.fromkeys(words.values()),
    )
    works_with_old = not old.refuses(edited) and (old.by_name.keys() >= set(words.values()) or None)
    mended = [hit for hit in hits if hit.change.name in (*words, *words.values())]
    return Proposal(mended, replacements, works_with_old)


def _may_mean_unset(value: ast.expr, was: Parameter | None, now: Parameter) -> bool:
    """A shim takes its own default for "not given", while the new keyword takes that as a value."""
    if not was or was.default not in ("None", "False") or now.default in (None, was.default):
        return False
    return not isinstance(value, _EVIDENT) or ast.unparse(value) == was.default


def _displaced(given: Arguments, old: Signature, new: Signature, renames: Mapping[str, str]) -> list[str]:
    """The old parameter of each argument, from the first that would now miss it."""
    takers = [was.name for position in range(len(given.positional)) if (was := old.at(position))]
    for position, name in enumerate(takers):
        now = new.at(position)
        is_same = name not in renames and is_renamed(position, old, new)
        if not (is_same or (now and now.name == renames.get(name, name))):
            return takers[position:]
    return []


def _start_of_argument(spot: Spot, call: ast.Call, position: int) -> Point:
    return after(spot, end_of([call.func, *call.args][position]), _TO_ARGUMENT)
