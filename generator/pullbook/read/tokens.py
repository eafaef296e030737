"""Make a copy of a saved file that holds no sign-in token, and reads to the same records."""

import email
import gzip
import quopri
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from html import unescape

from pullbook.model import Reading, Record
from pullbook.problems import PullbookError
from pullbook.read.files import GZIP_MARK, read_bytes
from pullbook.read.html.scrub import scrub
from pullbook.text.encoding import decode

# GitHub signs a private image's address for each viewer, even inside a description.
_IMAGE_SIGNATURE = re.compile(r"\?jwt=[\w.%-]*+")
_VALUE = r"""[^\s&"'<>)\\#]++"""
# In each of these, the group is the secret.
_SECRETS = re.compile(
    # ?token=AB12, &amp;X-Amz-Signature=ab12
    rf"[?&;](?:[\w-]{{0,40}}(?:token|signature|hmac|nonce)|jwt|sig|session|x-amz-credential)=({_VALUE})"
    # wss://example.com/_sockets/AB12
    rf"|/_sockets/({_VALUE})"
    # "temp_clone_token": "AB12"
    r'|"\w{0,40}(?:token|secret)"\s*+:\s*+"([^"\\]++)"'
    # What `curl -i` prints, or the command above its output
    r"""|\b(?:authorization|cookie): ([^\r\n"'\\<]++)"""
    r"|\b(gh[pousr]_\w{30,}+|github_pat_\w{30,}+)",
    re.IGNORECASE,
)
# A whole page, or a file that starts with part of one
_PAGE = re.compile(r"(?:\A\s*+<|<!doctype html|<html\b|<head\b).*?(?:</html\s*>|\Z)", re.I | re.DOTALL)
_ARCHIVE = re.compile(
    rb'^content-type:\s*multipart/related.{0,300}?boundary="?([^"\s;]{1,200}).*?(?=--\1)',
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)


def without_tokens(data: bytes, reading: Reading) -> bytes:
    """Return what to save of a file that gave `reading`. A file that holds no token stays as it is."""
    if not reading.records:
        return data
    is_zipped = data.startswith(GZIP_MARK)
    content = gzip.decompress(data) if is_zipped else data
    copy = b"".join(_Cleaner(reading).parts(content))
    if copy == content:
        return data
    if _facts(read_bytes(copy, reading.path)) != _facts(reading):
        raise PullbookError(
            "a copy without sign-in tokens would read differently, so none was made. "
            "Add the pull request's URL, or save each page whole and in a file of its own."
        )
    return gzip.compress(copy, mtime=0) if is_zipped else copy


def _facts(reading: Reading) -> list[Record]:
    return [replace(each, body=each.body and _IMAGE_SIGNATURE.sub("", each.body)) for each in reading.records]


class _Cleaner:
    def __init__(self, reading: Reading) -> None:
        self._has_html = any(record.origin == "html" for record in reading.records)
        self._records = reading.records

    @cached_property
    def _written(self) -> str:
        return _letters("".join(f"{r.title}{r.body}{r.labels}" for r in self._records))

    def parts(self, data: bytes) -> Iterator[bytes]:
        """Of an MHTML archive only the page stays, since its frames and images are never read."""
        while self._has_html and (header := _ARCHIVE.search(data)):
            boundary = b"--" + header[1]
            yield self._cleaned(data[: header.end()])
            members, end, data = data[header.end() :].partition(boundary + b"--")
            yield boundary + self._page_among(members.split(boundary)) + b"\n" + end
        yield self._cleaned(data)

    def _page_among(self, members: list[bytes]) -> bytes:
        for member in (email.message_from_bytes(member.lstrip()) for member in members):
            html = member.get_payload(decode=True)
            if member.get_content_type() == "text/html" and isinstance(html, bytes):
                address = self._without_secrets(str(member.get("Content-Location", "")))
                headers = (
                    "\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n"
                    f"Content-Location: {address}\n\n"
                )
                return headers.encode() + quopri.encodestring(self._cleaned(html).rstrip())
        return b""

    def _cleaned(self, data: bytes) -> bytes:
        text = cleaned = decode(data)
        if self._has_html:
            cleaned = _PAGE.sub(lambda page: scrub(page[0]), cleaned)
        cleaned = self._without_secrets(cleaned)
        return data if cleaned == text else cleaned.encode()

    def _without_secrets(self, text: str) -> str:
        return _SECRETS.sub(self._blanked, _IMAGE_SIGNATURE.sub("", text))

    def _blanked(self, found: re.Match[str]) -> str:
        """What an author wrote in a title, a label or a description is no token of the viewer's."""
        start, end = found.span(found.lastindex or 0)
        if _letters(found.string[start:end]) in self._written:
            return found[0]
        return found.string[found.start() : start] + found.string[end : found.end()]


def _letters(text: str) -> str:
    """What a text has in common with itself as HTML and as Markdown."""
    return re.sub(r"[\W_]+", "", unescape(text))
