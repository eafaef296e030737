"""What entries can be filtered by."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from pullbook.model import Entry

Value = TypeVar("Value", bound=Hashable)


def _known(value: str | None) -> tuple[str, ...]:
    return (value,) if value else ()


def release_of(entry: Entry) -> str | None:
    return "unreleased" if entry.releases == () else entry.first_release


def day_of(entry: Entry) -> str | None:
    date = entry.facts.date
    return date and date[:10]


# An entry's values for each filter, under the name that the filter has in a URL.
FACETS: Mapping[str, Callable[[Entry], tuple[str, ...]]] = {
    "project": lambda entry: (entry.project.slug,),
    "kind": lambda entry: (entry.verdict.kind,),
    "state": lambda entry: (entry.status,),
    "component": lambda entry: entry.components,
    "author": lambda entry: _known(entry.facts.byline),
    "release": lambda entry: _known(release_of(entry)),
    "followed": lambda entry: ("1",) if entry.followed else (),
}
# Days are filtered by range, so they have a column but no terms.
COLUMNS = {**FACETS, "day": lambda entry: _known(day_of(entry))}


def tabulate(values: Iterable[Value]) -> tuple[list[Value], list[int]]:
    """The distinct values in order of appearance, and each value's place among them."""
    places: dict[Value, int] = {}
    codes = [places.setdefault(value, len(places)) for value in values]
    return list(places), codes
