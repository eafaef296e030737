"""Gather the evidence for each change."""

from collections.abc import Sequence

from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.callers import MendedCallers
from pullbook.interface.advice.notices import notice_for
from pullbook.interface.advice.signatures import signatures_for
from pullbook.interface.advice.successors import new_names
from pullbook.model.advice import Advice


def advice_for(changes: Sequence[Traced], between: Between, is_thorough: bool = True) -> list[Advice]:
    """The advice for each change, in the same order.

    Most changes are to names that nobody outside uses, and the project's words and mends are dear to find.
    So unless it `is_thorough`, it looks for those only for public names.
    """
    names = new_names(changes, between)
    mended = MendedCallers([each for each in changes if is_thorough or each.change.public], between)
    return [
        Advice(name, notice_for(each, between), signatures, mended.caller(each, name))
        if is_thorough or each.change.public
        else Advice(name, signatures=signatures)
        for each, name in zip(changes, names, strict=True)
        for signatures in [signatures_for(each, name, between)]
    ]
