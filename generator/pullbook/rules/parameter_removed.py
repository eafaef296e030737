"""A parameter is gone, or can now be passed only by position."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.binding import (
    MAY_BE_PASSED,
    c_differences,
    is_renamed,
    lost_position,
    signatures_of,
    written,
)
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """A field that stays is reported too, if its class's constructor no longer takes it."""
    yield from (Difference(written(was), parameter=was.name) for was in c_differences(pair)[0])
    old, new = signatures_of(pair)
    doubt = "`**` takes any keyword, and may pass it on" if new.any_keyword else None
    for was in filter(pair.is_offered, old.by_name.values()):
        is_reported = was.kind != "key" or (pair.is_used and (new.any_keyword or not old.any_keyword))
        if is_reported and was.name not in new.by_name:
            yield Difference(written(was), was.name if was.name in new.names else None, doubt, was.name)
    for position, was in enumerate(old.by_position):
        is_gone = was.name not in new.names and not is_renamed(position, old, new)
        if was.kind == "positional" and is_gone and pair.is_offered(was):
            yield Difference(written(was), parameter=was.name)
    key, _, before, after = pair
    is_field = pair.has_details and before.kind == "field"
    if is_field and after.is_refused and not (before.is_refused or before.is_written):
        yield Difference(key.name, parameter=key.name, key=key._replace(path=key.path[:-1]))


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """It touches a call that passes the parameter, and an override that still needs it."""
    name, given = change.name, use.arguments
    if not change.new and any(p.name == name and p.default is None for p in use.parameters or ()):
        return Effect("the override has the old parameters, and may be called with the new ones")
    if not given:
        return None
    old, new = signatures_of(pair)
    if name in given.keywords and name in old.by_name:
        if new.refuses(given):
            return Effect(given.keywords[name] or pair.decorator_doubt)
        # A key that is no longer seen may only have gone where it cannot be followed.
        was_key = old.by_name[name].kind == "key" or old.by_name[name].is_passed_on
        return Effect(given.keywords[name] or change.doubt, "word gone" if was_key else None)
    if (
        given.has_more_keywords
        and not new.any_keyword
        and not (old.is_given(name, given) or name in given.absent)
    ):
        return MAY_BE_PASSED._replace(needs="given somewhere")
    return None if old.positions.get(name) == new.positions.get(name) else lost_position(use, change, pair)


def clause(change: InterfaceChange) -> str:
    """A parameter that stays has its name as the change's new side."""
    return (
        "{function} now takes {name} only by position" if change.new else "{function} no longer takes {name}"
    )


RULE = Rule("parameter_removed", detect, effect, clause, "removes", is_removal=True)
