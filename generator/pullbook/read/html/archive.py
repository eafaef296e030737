"""MHTML: a page and its files in one MIME message, as Chrome's "Webpage, Single File" saves it."""

import binascii
import re

from pullbook.encoding import decode
from pullbook.model import Reading
from pullbook.read.html import read_html
from pullbook.read.limits import UnreadableError

_BOUNDARY = re.compile(rb'boundary="?([^"\s;]{1,200})', re.IGNORECASE)
_HEADER = re.compile(r"^([\w-]+):[ \t]*(\S*)", re.MULTILINE)
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")


def read_mhtml(data: bytes, path: str) -> Reading:
    """Only the page's own part is decoded. The `email` package would parse every image and style sheet."""
    boundary = _BOUNDARY.search(data)
    for part in data.split(b"--" + boundary[1], 50)[1:] if boundary else []:
        head, *content = _BLANK_LINE.split(part, 1)
        headers = {name.lower(): value for name, value in _HEADER.findall(decode(head))}
        if content and headers.get("content-type", "").lower().startswith("text/html"):
            html = _decoded(content[0], headers.get("content-transfer-encoding", "").lower())
            return read_html(decode(html), path, address=headers.get("content-location", ""))
    raise UnreadableError("this MHTML file holds no page, or is cut off. Save the pull request's page again.")


def _decoded(content: bytes, encoding: str) -> bytes:
    if encoding == "quoted-printable":
        return binascii.a2b_qp(content)
    if encoding == "base64":
        letters = re.sub(rb"[^A-Za-z0-9+/]", b"", content)
        return binascii.a2b_base64(letters[: len(letters) - (len(letters) % 4 == 1)] + b"==")
    return content
