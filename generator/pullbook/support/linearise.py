"""C3, the order in which Python looks through a class's bases."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

Class = TypeVar("Class")


def linearised(lineages: Sequence[Sequence[Class]], identity: Callable[[Class], Hashable]) -> Iterator[Class]:
    """Merge the lineages of a class's bases. Each time, take the first class that none puts after another."""
    orders = [*lineages, [lineage[0] for lineage in lineages]]
    while orders := [order for order in orders if order]:
        later = {identity(each) for order in orders for each in order[1:]}
        first = next((order[0] for order in orders if identity(order[0]) not in later), orders[0][0])
        yield first
        orders = [[each for each in order if identity(each) != identity(first)] for order in orders]
