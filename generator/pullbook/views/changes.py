"""One change to an interface, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from string import Formatter
from typing import NamedTuple

from pullbook.model.interface import InterfaceChange
from pullbook.rules import rules
from pullbook.views import wording
from pullbook.views.advice import Hint, hints, where_it_went
from pullbook.views.parts import Code, Inline, joined, with_code

LONGEST_VALUE = 80


class ChangeLine(NamedTuple):
    """An item in a list of changes."""

    said: Inline
    advice: tuple[Hint, ...] = ()
    code: str = ""  # the user's own line, if the item is a place in their code


def enclosing(change: InterfaceChange) -> Iterator[str]:
    """Yield the names of the wider changes that this one may be part of, the widest first.

    `under` is only the widest, which a list may lack: a package with no `__init__.py` is no change.
    """
    if not (name := change.under):
        return
    yield name
    if change.subject.startswith(f"{name}."):
        for part in change.subject.removeprefix(f"{name}.").split(".")[:-1]:
            yield (name := f"{name}.{part}")


def lines_of(changes: Sequence[InterfaceChange], every: Sequence[InterfaceChange]) -> Iterator[ChangeLine]:
    """Yield a line for each change, which counts those of `every` change that are inside it.

    Advice is not repeated from the line above, as it would be for two parameters of one function.
    """
    counted = every if any(change.is_module for change in changes) else ()
    inside = Counter(name for change in counted if change.type == "removed" for name in enclosing(change))
    advice = [tuple(hints(change.advice)) for change in changes]
    for change, (above, own) in zip(changes, pairwise([(), *advice]), strict=True):
        said = sentence(change, inside[change.qualified] if change.is_module else 0)
        yield ChangeLine(said, tuple(hint for hint in own if hint not in above))


def sentence(change: InterfaceChange, inside: int = 0) -> Inline:
    """Say what changed, where it went, and any reason to doubt it."""
    within = f", with {wording.count(inside, 'name')} in it" if inside else ""
    return joined(" ", joined("", *what_changed(change), within, "."), remarks(change))


def sentences(changes: Iterable[InterfaceChange]) -> Iterator[Inline]:
    """Say what changed, without doubts. Those that differ in a last name are one: "f() takes no a or b"."""
    alike: dict[object, list[InterfaceChange]] = defaultdict(list)
    for change in (replace(change, doubt=None) for change in changes):
        *start, last = what_changed(change)
        can_share = change.is_parameter and last == Code(change.name) and not remarks(change)
        alike[tuple(start) if can_share else change].append(change)
    for first, *others in alike.values():
        if not others:
            yield sentence(first)
            continue
        *names, last = (Code(change.name) for change in (first, *others))
        word = " or " if rules()[first.type].verb == "removes" else " and "
        yield joined("", *list(what_changed(first))[:-1], joined(word, joined(", ", *names), last), ".")


def remarks(change: InterfaceChange) -> Inline:
    """Say where a name went, and any reason to doubt its change."""
    name, call = change.advice.new_name, change.call
    return joined(
        " ",
        name and where_it_went(name),
        call and joined("", "The call is at ", Code(f"{call.file}:{call.line}"), ": ", Code(call.text), "."),
        change.doubt and with_code(f"This is not certain: {change.doubt}."),
    )


def what_changed(change: InterfaceChange) -> Iterator[Inline]:
    """Yield the parts of the clause in which a change's rule tells it."""
    return filled(rules()[change.type].clause(change), change)


def filled(clause: str, change: InterfaceChange) -> Iterator[Inline]:
    """Yield the parts of one of a rule's clauses, with the change's names and values in it."""
    values = {
        "qualified": Code(change.qualified),
        "function": Code(f"{change.subject}()"),
        "name": Code(change.name),
        "old": _value(change.old),
        "new": _value(change.new),
    }
    for words, field, *_ in Formatter().parse(clause):
        yield from (words, values[field]) if field else (words,)


def _value(text: str | None) -> Inline:
    return Code(wording.clip(text, LONGEST_VALUE)) if text else "none"
