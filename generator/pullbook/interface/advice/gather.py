"""Gather the evidence for each change."""

from collections.abc import Sequence

from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.callers import callers_for
from pullbook.interface.advice.notices import notice_for
from pullbook.interface.advice.signatures import signatures_for
from pullbook.interface.advice.successors import new_names
from pullbook.model.advice import Advice


def advice_for(changes: Sequence[Traced], between: Between) -> list[Advice]:
    """The advice for each change, in the same order."""
    names = new_names(changes, between)
    return [
        Advice(name, notice_for(each, between), signatures_for(each, name, between), caller)
        for each, name, caller in zip(changes, names, callers_for(changes, names, between), strict=True)
    ]
