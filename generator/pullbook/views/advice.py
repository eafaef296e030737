"""What to write after a change, with the evidence for it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pullbook.model.advice import Advice, NewName, Proof
from pullbook.text import clean_text
from pullbook.views.parts import Code, Inline, joined, with_code

_PROOFS: Mapping[Proof, str] = {
    "alias": "the old name was the very same thing",
    "forwarded": "the old name only forwarded to it",
    "same code": "its code went there",
    "announced": "upstream describes it as the same thing",
}
_NOTICES = {"warning": "Upstream warned", "docstring": "Upstream wrote", "error": "Upstream's error says"}


class Hint(NamedTuple):
    """One piece of advice, and any lines of code that go under it."""

    said: Inline
    diff: tuple[str, ...] = ()  # each line starts with "-", "+" or a space


NO_EVIDENCE = Hint("Nothing was found upstream on what to write instead.")


def where_it_went(name: NewName) -> Inline:
    """Say what the new name is, and whether it is known to mean the same."""
    through = joined(", ", *map(_as_written, name.through))
    place = joined(
        " ",
        _as_written(name.qualified),
        "(from another package)" if name.is_outside else None,
        through and joined("", "(by way of ", through, ")"),
    )
    if name.proof:
        return joined("", "Write ", place, f" instead: {_PROOFS[name.proof]}.")
    if name.is_renamed:
        return joined("", "It was probably replaced by ", place, ", which may work differently.")
    return joined("", "It moved to ", place, ".")


def all_hints(advice: Advice) -> Iterator[Hint]:
    """Yield all the evidence, the new name first."""
    if advice.new_name:
        yield Hint(where_it_went(advice.new_name))
    yield from hints(advice)


def hints(advice: Advice) -> Iterator[Hint]:
    """Yield all the evidence but the new name, which is told with the change itself."""
    if notice := advice.notice:
        place = joined("", Code(f"{notice.file}:{notice.line}"), f" at {notice.commit[:7]}")
        yield Hint(joined("", f"{_NOTICES[notice.kind]}: “", with_code(notice.text), "” (", place, ")"))
    if signatures := advice.signatures:
        yield Hint("The signature changed:", _shown((f"- {signatures.before}", f"+ {signatures.after}")))
    if caller := advice.caller:
        place = joined("", Code(f"{caller.file}:{caller.line}"), f" in {caller.commit[:7]}")
        yield Hint(joined("", "Upstream changed its own use, at ", place, ":"), _shown(caller.diff))


def _as_written(qualified: str) -> Code:
    """`f(size)` would read as an argument by position."""
    keyword = re.fullmatch(r".*\((\w+)\)", qualified)
    return Code(f"{keyword[1]}=" if keyword else qualified)


def _shown(diff: Iterable[str]) -> tuple[str, ...]:
    """Each line stays one line, and keeps its mark and its indentation."""
    return tuple(" ".join(clean_text(line).expandtabs(4).split("\n")).rstrip() or " " for line in diff)
