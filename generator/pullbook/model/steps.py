"""How far the user's code can go on the way from one version to another."""

from typing import NamedTuple


class ReleaseCost(NamedTuple):
    """What an upgrade from the old version to one release does to the code."""

    release: str  # a tag
    certain: int  # lines that break, with those of installed packages
    probable: int  # other lines that may


class Steps(NamedTuple):
    """The releases after the old version, as far as the target."""

    costs: tuple[ReleaseCost, ...] = ()  # lowest first
    # The highest at which no line certainly breaks, or the old version if there is none. None if unknown.
    newest_safe: str | None = None
    is_whole: bool = True  # False if the releases between could not be read, so that only the target is here
