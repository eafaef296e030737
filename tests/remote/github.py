"""A stand-in for GitHub on loopback: the pulls API with its headers, and git over HTTP."""

import base64
import gzip
import hashlib
import json
import os
import re
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from tests.repositories import GitRepository


class Reply(NamedTuple):
    status: int
    body: object = b""
    headers: tuple = ()


class Request(NamedTuple):
    path: str
    headers: object
    status: int


HANG_UP = Reply(0)
NOT_FOUND = Reply(404, {"message": "Not Found"})


class FakeGitHub:
    def __init__(self, folder):
        self.folder = folder
        self.page_size = 100
        self.token = None  # what private repositories ask for
        self.refuses_tokens = False  # as an organisation with an IP allow list does
        self.intercept = lambda path: None  # may return a Reply to give instead
        self.requests = []
        self._repositories = []  # an id is a position here
        self._ids = {}  # by every name that each has had
        self._clock = datetime(2026, 3, 1, tzinfo=UTC)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self._server.handle_error = lambda *_: None  # tests kill clients on purpose
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api = f"{self.url}/api/v3"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def repository(self, name="octo/app", **fields):
        if name not in self._ids:
            self._ids[name] = len(self._repositories)
            self._repositories.append({"full_name": name, "private": False, "fork": False, "pulls": {}})
            self._repositories[-1]["releases"] = []  # the newest first
        repository = self._repositories[self._ids[name]]
        repository.update(fields)
        return repository

    def rename(self, old, new):
        self._ids[new] = self._ids[old]
        self.repository(new, full_name=new)

    def git(self, name="octo/app", **options):
        self.repository(name)
        remote = GitRepository(self.folder / f"{name}.git", **options)
        remote.git("config", "uploadpack.allowFilter", "true")
        return remote

    def pull(self, number, repo="octo/app", *, merged=False, **fields):
        """Open or update a pull request, an hour after the last one."""
        self._clock += timedelta(hours=1)
        now = f"{self._clock:%Y-%m-%dT%H:%M:%SZ}"
        opened = {"number": number, "title": f"Change {number}", "state": "open", "created_at": now}
        opened |= {"merged_at": None, "user": {"login": "ada", "id": 1}, "labels": [], "body": None}
        pull = self.repository(repo)["pulls"].setdefault(number, opened)
        pull.update(updated_at=now, merge_commit_sha=hashlib.sha1(now.encode()).hexdigest())
        if merged:
            pull.update(state="closed", merged_at=now, closed_at=now, merged_by={"login": "grace"})
        pull.update(fields)

    def queue(self, *replies):
        """Give these replies, None being the usual one, and then carry on as usual."""
        waiting = iter(replies)
        self.intercept = lambda path: next(waiting, None)

    def reply(self, path, headers, body):
        if intercepted := self.intercept(path):
            return intercepted
        url = urlsplit(path)
        if git := re.fullmatch(r"/(.+?)\.git/.*", url.path):
            return self._serve_git(git[1], url, headers, body)
        if self.refuses_tokens and headers["Authorization"]:
            return Reply(403, {"message": "Your IP address is not permitted"})
        route = re.fullmatch(
            r"/api/v3/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(/releases|/pulls(?:/(\d+))?)?", url.path
        )
        if not route or (route[1] and route[1].lower() not in self._ids):
            return NOT_FOUND
        position = self._ids[route[1].lower()] if route[1] else int(route[2])
        repository, home = self._repositories[position], f"{self.api}/repositories/{position}{route[3] or ''}"
        if repository["private"] and headers["Authorization"] != f"Bearer {self.token}":
            return NOT_FOUND
        if route[1] and route[1].lower() != repository["full_name"]:
            return Reply(301, {"message": "Moved Permanently"}, (("location", f"{home}?{url.query}"),))
        if not route[3]:
            return Reply(
                200, {key: value for key, value in repository.items() if key not in ("pulls", "releases")}
            )
        if route[3] == "/releases":
            return self._serve_releases(repository["releases"], home, parse_qs(url.query))
        if route[4]:
            return self._serve_one(repository, int(route[4]), headers)
        return self._serve_page(repository, home, parse_qs(url.query))

    def _serve_one(self, repository, number, headers):
        if number not in repository["pulls"]:
            return NOT_FOUND
        pull = _payload(repository, repository["pulls"][number]) | {"commits": 2}
        etag = f'W/"{hashlib.sha256(json.dumps(pull).encode()).hexdigest()}"'
        if headers["If-None-Match"] == etag:
            return Reply(304, headers=(("etag", etag),))
        return Reply(200, pull, (("ETag", etag),))

    def _serve_page(self, repository, home, query):
        if [query.get(key) for key in ("state", "sort", "direction")] != [["all"], ["updated"], ["desc"]]:
            return Reply(422, {"message": "This stand-in lists in one way only"})
        pulls = sorted(repository["pulls"].values(), key=lambda pull: pull["updated_at"], reverse=True)
        page = int(query.get("page", [1])[0])
        size = min(int(query.get("per_page", [30])[0]), self.page_size)
        items = [_payload(repository, pull) for pull in pulls[(page - 1) * size :][:size]]
        link = f'<{home}?state=all&sort=updated&direction=desc&per_page={size}&page={page + 1}>; rel="next"'
        more = (("Link", link),) if page * size < len(pulls) else ()
        return Reply(200, [{k: v for k, v in item.items() if k != "merged_by"} for item in items], more)

    def _serve_releases(self, releases, home, query):
        page, size = int(query.get("page", [1])[0]), min(int(query.get("per_page", [30])[0]), self.page_size)
        if (page - 1) * size >= 1000:
            return Reply(422, {"message": "Only the first 1000 results are available."})
        link = f'<{home}?per_page={size}&page={page + 1}>; rel="next"'
        more = (("Link", link),) if page * size < len(releases) else ()
        return Reply(200, releases[(page - 1) * size :][:size], more)

    def _serve_git(self, name, url, headers, body):
        login = "Basic " + base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        if name not in self._ids or (self.repository(name)["private"] and headers["Authorization"] != login):
            return Reply(401, headers=(("WWW-Authenticate", 'Basic realm="GitHub"'),))
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers["Git-Protocol"] or "",
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": "POST" if body else "GET",
            "CONTENT_TYPE": headers["Content-Type"] or "",
            "HTTP_CONTENT_ENCODING": headers["Content-Encoding"] or "",
        }
        served = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True)
        head, _, content = served.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(fields.pop("Status", "200")[:3]), content, tuple(fields.items()))


def _payload(repository, pull):
    repo = {key: repository[key] for key in ("full_name", "private", "fork")} | {"stargazers_count": 5}
    return pull | {
        "html_url": f"https://github.com/{repo['full_name']}/pull/{pull['number']}",
        "base": {"ref": "main", "repo": repo},
        "head": {"ref": "topic", "repo": repo},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        github = self.server.github
        content = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, body, headers = github.reply(self.path, self.headers, content)
        github.requests.append(Request(self.path, self.headers, status))
        if not status:
            return
        if not isinstance(body, bytes):
            body = gzip.compress(json.dumps(body).encode())
            headers += (("Content-Type", "application/json; charset=utf-8"), ("Content-Encoding", "gzip"))
        self.send_response(status)
        for name, value in (*headers, ("Content-Length", len(body))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
