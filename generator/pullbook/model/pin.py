"""The version of a repository that the user runs."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Pin:
    """Has either a `ref` and its `commit`, or an `obstacle`."""

    file: str  # relative to the settings' folder; for the `pin` setting, the settings file itself
    line: int | None = None
    ref: str | None = None  # the name that entries' marks and `Repository.commit_of` know it by
    commit: str | None = None
    obstacle: str | None = None  # why no commit is known, and the next step
    cause: str | None = None  # the obstacle in brief, with nothing quoted from the user's files

    @property
    def source(self) -> str:
        """Where it is written, as in `../train/uv.lock:88`."""
        return place_in(self.file, self.line)


def place_in(file: str, line: int | None) -> str:
    """Name a line of a file, or the file alone."""
    return f"{file}:{line}" if line else file
