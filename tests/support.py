"""Small builders that tests share."""

import json
import os
import sys

import pytest
import yaml
from click.testing import CliRunner

from pullbook.model import Record

needs_workers = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2,
    reason="work is shared only on Linux, and between two cores or more",
)


def record(**facts):
    defaults = {"origin": "json", "repo": "octo/app", "number": 1, "title": "Add a cache", "state": "merged"}
    return Record(**defaults | facts)


def pull(number, title, repo="octo/app", **fields):
    """A pull request as `gh pr list --json` prints it."""
    state = fields.pop("state", "MERGED")
    merged = {"mergedAt": "2026-03-02T10:00:00Z"} if state == "MERGED" else {}
    url = f"https://github.com/{repo}/pull/{number}"
    return {"url": url, "number": number, "title": title, "state": state, **merged, **fields}


class Site:
    """A throwaway site, driven through the command line."""

    def __init__(self, root, **settings):
        self.root = root
        for folder in ("docs", "seeds"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        self.configure(settings)

    def configure(self, settings=None, **mkdocs):
        config = {
            "site_name": "Test",
            "use_directory_urls": False,
            "theme": {"name": "material", "font": False},
            "plugins": [{"pullbook": settings or {}}],
        }
        self.write("mkdocs.yml", yaml.safe_dump(config | mkdocs))

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def seed(self, *pulls, name="pulls.json"):
        return self.write(f"seeds/{name}", json.dumps(pulls))

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def run(self, command, *arguments, exit_code=0, stdin=None):
        from pullbook.cli import main

        line = [command, "-f", str(self.root / "mkdocs.yml"), *map(str, arguments)]
        result = CliRunner().invoke(main, line, input=stdin, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    def entries(self, *arguments):
        return json.loads(self.run("log", *arguments, "--format", "json").stdout)
