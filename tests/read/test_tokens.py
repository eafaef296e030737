"""The copy that `add` makes holds no token, and reads as the original does."""

import base64
import gzip
import json
import quopri

import pytest

from pullbook.problems import PullbookError
from pullbook.read.files import read_bytes
from pullbook.read.tokens import without_tokens
from tests.read.samples import COPIED, html_page
from tests.support import pull

HEAD = """<meta name="csrf-token" content="SECRET"><meta content='SECRET' name=octolytics-actor-hash>
<meta name="user-login" content="SECRET"><meta name="next-years-name" content="SECRET">
<meta name="octolytics-dimension-repository_public" content="false">
<link rel="shared-web-socket" href="wss://example.com/_sockets/u/1/ws?x=SECRET">
<script type="application/json" id="client-env">{"login": "SECRET", "html": "<b>"}</script><!-- SECRET -->"""
EMBEDDED = {
    "csrf_tokens": {"/merge": {"post": "SECRET"}},
    "route": {
        "pullRequest": {
            "number": 42,
            "state": "MERGED",
            "title": "</b>",
            "mergedTime": "2026-03-02T23:30:07Z",
            "author": {"login": "mona", "avatar": "SECRET"},
            "channel": "SECRET",
        }
    },
}
HIDDEN = f"""<form action="/x?y=SECRET"><INPUT type=hidden name="authenticity_token" VALUE=SECRET></form>
<div data-channel="a > SECRET" data-hydro-click-hmac='SECRET'></div><iframe srcdoc="<p>SECRET"></iframe>
<a href="/octo/app/raw/main/a?b=1&amp;token=SECRET">Raw</a>
<img srcset="SECRET" src="/a?X-Amz-Signature=SECRET">
<script data-target="react-app.embeddedData">{json.dumps({"payload": EMBEDDED})}</script>"""
BODY = """<p>Café: send <code>authenticity_token=abc</code> to <a href="https://example.com/?token=mine">it</a>.
<a target="_blank" href="https://example.com/a.png?jwt=SECRET"><img src="https://example.com/a.png?jwt=SECRET"></a>
Authorization: Bearer &lt;my_token&gt; *too*
</p><ol start="3"><li><input type="checkbox" checked> Done</li></ol>"""
PAGE = (
    html_page(head=HEAD, body=BODY)
    .replace("<main>", "<header><div>Signed in as SECRET</div></header><main>")
    .replace("</main>", f"{HIDDEN}</main>")
)


def mhtml(encoding, encode):
    part = b"--B\r\nContent-Type: %b\r\nContent-Transfer-Encoding: %b\r\nContent-Location: %b\r\n\r\n%b\r\n"
    return b"".join(
        [
            b'From: <Saved by Blink>\r\nContent-Type: multipart/related;\r\n\tboundary="B"\r\n\r\n',
            part % (b"text/html", encoding, b"https://github.com/octo/app/pull/42", encode(PAGE.encode())),
            part % (b"text/html", encoding, b"cid:frame", encode(b"<p>SECRET</p>")),
            part % (b"image/png", b"binary", b"https://example.com/a.png?x=SECRET", b"\x89PNG\xff"),
            b"--B--\r\n",
        ]
    )


def copy_of(data):
    return without_tokens(data, read_bytes(data, "saved"))


WITH_TOKEN = json.dumps(pull(7, "Add a cache", body='<img width=9 data-x="y">', temp_clone_token="SECRET"))
FILES = {
    "HTML": PAGE.encode(),
    "UTF-16": PAGE.encode("utf-16"),
    "cut off": PAGE.partition("</iframe>")[0].encode(),
    "no last tags": PAGE.partition("</body>")[0].encode(),
    "two pages, and JSON": f"{PAGE}{PAGE.replace('#42', '#43')}{WITH_TOKEN}".encode(),
    "gzip": gzip.compress(PAGE.encode()),
    "MHTML": mhtml(b"quoted-printable", quopri.encodestring),
    "MHTML in base64": mhtml(b"base64", base64.encodebytes),
    "two of MHTML": mhtml(b"base64", base64.encodebytes) * 2,
    "JSON": WITH_TOKEN.encode(),
    "headers": f"HTTP/2 200\nSet-Cookie: user_session=SECRET; path=/\n\n{WITH_TOKEN}".encode(),
    "a command": f'$ curl -H "Authorization: Bearer SECRET" https://example.com\n{WITH_TOKEN}'.encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_a_copy_has_no_token_and_reads_the_same(name):
    copy = copy_of(FILES[name])
    reading = read_bytes(copy, "saved")
    assert reading.records
    assert (reading.records, reading.warnings) == (
        (original := read_bytes(FILES[name], "saved")).records,
        original.warnings,
    )
    plain = gzip.decompress(copy) if name == "gzip" else copy
    assert b"SECRET" not in plain.replace(b"\0", b"").replace(b"=\n", b"")
    assert b"base64" not in plain
    assert copy_of(copy) == copy


def test_a_clipping_loses_the_signature_of_an_image_in_its_description():
    clipped = COPIED.replace("Searches were slow.", "![Slow](https://example.com/a.png?jwt=SECRET.SECRET)")
    [record] = read_bytes(copy_of(clipped.encode()), "saved").records
    assert "(https://example.com/a.png)" in record.body


def test_what_an_author_wrote_stays_byte_for_byte():
    data = json.dumps(pull(7, "Fix it", body="See https://example.com/?token=abc.\nCookie: a=b")).encode(
        "utf-16"
    )
    assert copy_of(data) == data


def test_a_file_is_refused_if_its_copy_would_say_something_else():
    unclosed = PAGE.replace("</html>", "") + WITH_TOKEN.replace('\\"y\\"', "y")
    with pytest.raises(PullbookError, match="would read differently"):
        copy_of(unclosed.encode())
