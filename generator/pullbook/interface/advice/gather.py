"""Gather the evidence for each change."""

from collections.abc import Sequence

from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.successors import new_names
from pullbook.model.advice import Advice


def advice_for(changes: Sequence[Traced], between: Between) -> list[Advice]:
    """The advice for each change, in the same order."""
    return [Advice(name) for name in new_names(changes, between)]
