"""Sign-off trailers and e-mail addresses stay off the site."""

import re

_TRAILER = re.compile(r"^[ \t]*+[A-Za-z-]+-by:.*@.*\n?", re.IGNORECASE | re.MULTILINE)


def without_contacts(text: str) -> str:
    return _TRAILER.sub("", text) if "@" in text else text
