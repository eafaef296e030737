"""Patterns that cost nothing until they are used."""

import re
from functools import cached_property


class LazyPattern(cached_property[re.Pattern[str]]):
    """A class attribute that is compiled when first read, since most runs need few and start-up counts."""

    def __init__(self, source: str) -> None:
        super().__init__(lambda _: re.compile(source, re.IGNORECASE | re.MULTILINE))
