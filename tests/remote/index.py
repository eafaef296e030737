"""A package index on loopback, and the fixture `index`, which points pip at it alone."""

import hashlib
import io
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from packaging.utils import canonicalize_name

from tests.remote.github import NOT_FOUND, Reply, Request


def wheel_files(name, version, files, metadata="", tag="py3-none-any"):
    """`metadata` is further lines of METADATA. In a path, `{info}` stands for the .dist-info folder."""
    info = f"{canonicalize_name(name).replace('-', '_')}-{version}.dist-info"
    files = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        **{path.replace("{info}", info): text for path, text in files.items()},
    }
    return {f"{info}/RECORD": "".join(f"{path},,\n" for path in files)} | files


def zipped(files):
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return data.getvalue()


def install(folder, name, version, files, metadata=""):
    """Write what an installer would into a site-packages folder, and return the .dist-info folder."""
    files = wheel_files(name, version, files, metadata)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return (folder / next(iter(files))).parent


class FakeIndex:
    def __init__(self):
        # It may return a Reply to give instead. A body that is not bytes is sent piece by piece.
        self.intercept = lambda path: None
        self.requests = []
        self.serves_metadata = True
        self.files = {}  # the bytes under each file's name
        self._links = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.index = self
        self._server.handle_error = lambda *_: None  # tests kill clients on purpose
        self.url = f"http://127.0.0.1:{self._server.server_port}/simple"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def downloads(self):
        paths = (request.path for request in self.requests)
        return [path.removeprefix("/files/") for path in paths if path.endswith((".whl", ".gz"))]

    def publish(self, name, version, files, metadata="", tag="py3-none-any", attributes=""):
        """Offer a wheel, and return its file's name. Its link gets `attributes`, such as `data-yanked=""`."""
        files = wheel_files(name, version, files, metadata, tag)
        file = f"{canonicalize_name(name).replace('-', '_')}-{version}-{tag}.whl"
        self.files[f"{file}.metadata"] = next(t for p, t in files.items() if p.endswith("/METADATA")).encode()
        return self.offer(name, file, zipped(files), attributes)

    def offer(self, name, file, data, attributes=""):
        self.files[file] = data
        self._links.setdefault(canonicalize_name(name), {})[file] = attributes
        return file

    def reply(self, path):
        if intercepted := self.intercept(path):
            return intercepted
        folder, _, name = unquote(urlsplit(path).path).strip("/").partition("/")
        if folder == "simple" and name in self._links:
            page = "".join(self._link(*link) for link in self._links[name].items())
            return Reply(200, f"<!DOCTYPE html>{page}".encode(), (("Content-Type", "text/html"),))
        return Reply(200, self.files[name]) if name in self.files else NOT_FOUND._replace(body=b"")

    def _link(self, file, attributes):
        if self.serves_metadata and f"{file}.metadata" in self.files:
            attributes += ' data-core-metadata="true"'
        digest = hashlib.sha256(self.files[file]).hexdigest()
        return f'<a href="/files/{quote(file)}#sha256={digest}" {attributes}>{file}</a>\n'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server.index
        status, body, headers = index.reply(self.path)
        index.requests.append(Request(self.path, self.headers, status))
        if not status:
            return
        self.send_response(status)
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        for name, value in (length | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    def log_message(self, *_):
        pass


@pytest.fixture
def index(monkeypatch):
    """Pip's only index. The pip settings, proxies and passwords of whoever runs the tests are hidden."""
    for name in list(os.environ):
        if name.startswith("PIP_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    server = FakeIndex()
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", server.url)
    monkeypatch.setenv("NETRC", os.devnull)
    yield server
    server.close()
