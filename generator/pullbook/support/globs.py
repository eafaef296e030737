"""The one dialect of globs for a repository's paths, which is that of .gitignore.

search/assets/paths.js reads the same globs in the browser.
"""

import re
from contextlib import suppress
from functools import cache

from pathspec import GitIgnoreSpec


def path_matches(path: str, globs: tuple[str, ...]) -> bool:
    """Whether some globs choose a path, which starts at the top of its repository."""
    return _spec(globs).match_file(path)


@cache
def _spec(globs: tuple[str, ...]) -> GitIgnoreSpec:
    spec = GitIgnoreSpec([])
    for glob in globs:
        with suppress(ValueError, re.error):  # a malformed glob, such as `[z-a]`, matches nothing in git too
            spec += GitIgnoreSpec.from_lines([glob.removeprefix("./")])
    return spec
