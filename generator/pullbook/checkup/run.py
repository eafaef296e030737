"""What every step of one run shares."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pullbook.cache.store import Cache
from pullbook.checkup.project import UserProject
from pullbook.progress import Progress
from pullbook.remote.hosts import Hosts
from pullbook.remote.published import Published
from pullbook.stack.dependency import Dependency


def cache_folder() -> Path:
    """Where clones and results are kept, for all of a user's projects."""
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "pullbook"


@dataclass(frozen=True, slots=True)
class Run:
    """A project, and the means to ask about its packages."""

    project: UserProject
    offline: bool
    progress: Progress
    announce: Callable[[str], None]  # is told of a large download before it starts
    cache: Path = field(default_factory=cache_folder)
    hosts: Hosts = field(default_factory=lambda: Hosts(os.environ, ()))

    def published(self, pin: Dependency) -> Published:
        """A package, as the indexes that a pin names and the environment have it. Close it after use."""
        copy = self.project.installed.get(pin.package)
        return Published(
            pin.package,
            pin.indexes,
            copy.path if copy else None,
            Cache(self.cache),
            self.offline,
            self.progress,
            self.announce,
        )
