"""Sign-off trailers and e-mail addresses stay off the site."""

import re
from functools import partial

from pullbook.text.scanner import replace_asides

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
# Without brackets, the ending is what tells an address from `x@self.weight`. In code, `q@k.mT` and
# `ssh root@node.local` are likelier than an address in some country, so only the commonest endings count.
_ENDING_IN_CODE = re.compile(r"com|org|net|edu|gov")
_ENDING = re.compile(
    rf"{_ENDING_IN_CODE.pattern}|[a-z][a-z]|dev|info|biz|xyz|name|tech|email|local\w*|\(none\)"
)
_BLANK_LINES = re.compile(r"\n\n\n+")


def public_message(body: str) -> str | None:
    """A commit message's body, without its trailers and addresses."""
    text = without_addresses(_SIGN_OFF.sub("", f"\n{body}"))
    return _BLANK_LINES.sub("\n\n", text).strip("\n").rstrip() or None


def public_description(body: str) -> str:
    """A description, without its signed trailers and addresses."""
    return without_addresses(_SIGNATURE.sub("", body)) if "@" in body else body


def without_addresses(text: str) -> str:
    """Remove the e-mail addresses from a text, but not the code that looks like one."""
    if "@" not in text:
        return text
    # Only a fence marks code. <pre> holds logs and mail, where an address is an address.
    lines = zip(text.split("\n"), replace_asides(text, {"code block": ""}).split("\n"), strict=True)
    return "\n".join(_scrubbed(line, line != prose) if "@" in line else line for line, prose in lines)


def _scrubbed(line: str, in_block: bool) -> str:
    def replacement(address: re.Match[str], is_code: bool) -> str:
        if "<" in address[0]:
            return ""
        is_address = (_ENDING_IN_CODE if is_code else _ENDING).fullmatch(address["ending"].lower())
        return "(address removed)" if is_address else address[0]

    return "`".join(
        _ADDRESS.sub(partial(replacement, is_code=in_block or position % 2 == 1), part)
        for position, part in enumerate(line.split("`"))
    )
