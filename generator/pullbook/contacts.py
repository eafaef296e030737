"""Sign-off trailers and e-mail addresses stay off the site."""

import re

# Signed-off-by: Ada <ada@example.com>, and the other lines of a commit message that only tools read
_SIGN_OFF = re.compile(
    r"\n(?=[^\n:]{4,45}+:|[^\n-]{0,8}+-{9})"  # turns most lines away at once
    r"[ \t>*#\"]{0,8}(?:(?:[a-z-]{2,30}-by|(?:signed.off|co.authored|reviewed|pulled|approved) by"
    r"|change-id|fbshipit-source-id|ghstack-source-id) ?:[^\n]*|-{9}(?=\n|$))",
    re.IGNORECASE,
)
# In a description, only a trailer with an address: "Sort-by: date" is the author's own text.
_SIGNATURE = re.compile(r"^[ \t]*+[a-z-]{2,30}-by:.*\S@.*\n?", re.IGNORECASE | re.MULTILINE)
# ada@example.com, with any brackets, but not git@github.com:octo/app
_ADDRESS = re.compile(
    r"(?: ?<(?:mailto:)?|(?<![\w.+%-]))(?!git@)[\w.+%-]{1,64}(?:\[bot\])?"
    r"@(?:[\w-]{1,63}\.){1,8}(?P<ending>[A-Za-z]{2,24}\b|\(none\))>?"
)
# Without brackets, the ending is what tells an address from `x@self.weight` or `logo@2x.png`.
_DOMAIN_ENDING = re.compile(
    r"[a-z]{2}|com|org|net|edu|gov|dev|info|biz|xyz|name|tech|email|local\w*|\(none\)"
)
_BLANK_LINES = re.compile(r"\n{3,}")


def public_message(body: str) -> str | None:
    """A commit message's body, without its trailers and addresses."""
    if not body:
        return None
    text = without_addresses(_SIGN_OFF.sub("", f"\n{body}"))
    return _BLANK_LINES.sub("\n\n", text).strip("\n").rstrip() or None


def public_description(body: str) -> str:
    return without_addresses(_SIGNATURE.sub("", body)) if "@" in body else body


def without_addresses(text: str) -> str:
    if "@" not in text:
        return text
    return "\n".join(_ADDRESS.sub(_stand_in, line) if "@" in line else line for line in text.split("\n"))


def _stand_in(address: re.Match[str]) -> str:
    if "<" in address[0]:
        return ""
    return "(address removed)" if _DOMAIN_ENDING.fullmatch(address["ending"].lower()) else address[0]
