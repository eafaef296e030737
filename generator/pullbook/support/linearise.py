"""C3, the order in which Python looks through a class's bases."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

Class = TypeVar("Class")


def linearised(orders: Sequence[Sequence[Class]], identity: Callable[[Class], Hashable]) -> Iterator[Class]:
    """Merge some orders of classes. Each time, take the first class that no order puts after another."""
    while orders := [order for order in orders if order]:
        later = {identity(each) for order in orders for each in order[1:]}
        # There is none where Python would drop a `Generic[T]`, or refuse the class.
        first = next((order[0] for order in orders if identity(order[0]) not in later), orders[0][0])
        yield first
        orders = [[each for each in order if identity(each) != identity(first)] for order in orders]
