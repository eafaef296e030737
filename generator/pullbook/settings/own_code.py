"""Tells a repository that holds the user's own code, by whatever path or name it is reached."""

import os
import re
from pathlib import Path

from pullbook.settings.origins import Route, git_folder, is_git_folder, route_from

# What a repository is known by: its `owner/name` in lower case, or the device and inode of git's folder.
# The host is left out, since one host has many names in SSH settings.
Identity = str | tuple[int, int]

# https://example.com/octo/app.git, git@example.com:octo/app.git
_REMOTE_URL = re.compile(r"(?:[\w+]+://[^/]+/|[^/\\:]{2,}:)(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/*")


def identities_of_code(code: Path) -> set[Identity]:
    """The identities of the clone that holds a file or a folder, and of each that has it as a submodule.

    A clone that only lies inside the code, or around the code's own clone, is another repository.
    """
    code = Path(os.path.realpath(code))
    top = next(filter(git_folder, (code, *code.parents)), None)
    if not top or not (own := git_folder(top)):
        return set()
    superprojects = filter(is_git_folder, own.parents)  # git keeps a submodule in .git/modules/
    return {each for clone in (top, *superprojects) for each in identities_along(route_from(".", clone))}


def identities_along(route: Route) -> set[Identity]:
    """The identities of each clone on a route, and of the repository at its end."""
    identities: set[Identity] = {(status.st_dev, status.st_ino) for status in map(os.stat, route.clones)}
    if found := _REMOTE_URL.fullmatch(route.url or ""):
        identities.add(found[1].lower())
    return identities
