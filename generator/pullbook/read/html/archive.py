"""MHTML: a page and its files in one MIME message, as Chrome's "Webpage, Single File" saves it."""

import email

from pullbook.model import Reading
from pullbook.read.html import read_html
from pullbook.read.limits import UnreadableError
from pullbook.text.encoding import decode


def read_mhtml(data: bytes, path: str) -> Reading:
    """Read the first HTML part, which is the page. Later ones are its frames."""
    try:
        parts = list(email.message_from_bytes(data.lstrip()).walk())
    except RecursionError:
        parts = []
    for part in parts:
        if part.get_content_type() == "text/html" and isinstance(
            html := part.get_payload(decode=True), bytes
        ):
            return read_html(decode(html), path, address=str(part.get("Content-Location", "")))
    raise UnreadableError("this MHTML file holds no page, or is cut off. Save the pull request's page again.")
