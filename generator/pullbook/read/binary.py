"""Names the files that are not text, so that the message can say what was saved."""

import re

from pullbook.read.limits import UnreadableError

_SIGNATURES = (
    (b"%PDF-", "a PDF"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF8", "a GIF image"),
    (b"PK\x03\x04", "a zip archive or an office document"),
    (b"bplist0", "a Safari web archive"),
    (b"{\\rtf", "a rich text (RTF) document"),
    (b"\xd0\xcf\x11\xe0", "an office document"),
    (b"\x1f\x8b", "a file that was zipped twice"),
)
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19]")
_MOST_CONTROLS = 0.02  # random bytes have about 7%


def refuse_binary(sample: bytes, decoded: str) -> None:
    """Raise unless the start of a file is text."""
    what = next((name for signature, name in _SIGNATURES if sample.startswith(signature)), None)
    if not what and len(_CONTROL.findall(decoded)) > max(1, _MOST_CONTROLS * len(decoded)):
        what = "a binary file"
    if what:
        raise UnreadableError(
            f"this is {what}, which Pullbook cannot read. Save the pull request's page as HTML or plain text."
        )
