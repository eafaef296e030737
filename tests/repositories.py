"""Real git repositories, built one commit at a time."""

import hashlib
import os
import subprocess
import zlib
from datetime import UTC, datetime, timedelta

ADA = "Ada Lovelace <ada@example.com>"
GITHUB = "GitHub <noreply@github.com>"
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_DEFAULT_HASH": "sha1",  # this and the next are the formats that GitRepository writes
    "GIT_DEFAULT_REF_FORMAT": "files",
}
_SETTINGS = ("user.name=Ada Lovelace", "user.email=ada@example.com", "maintenance.auto=false")


def git(folder, *arguments, stdin=None, may_fail=False):
    """Run git, untouched by the settings of whoever runs the tests."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    command = ["git", "-C", str(folder), *settings, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, env=environment | _ENVIRONMENT, capture_output=True)
    assert may_fail or done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def _changes(before, after):
    return {
        path: after.get(path) for path in before.keys() | after.keys() if before.get(path) != after.get(path)
    }


class GitRepository:
    """A bare repository whose commits are a day apart, from 2026-01-01, and hold only the files given.

    It writes objects and branches as plain files, since starting git for each took most of a test's time.
    """

    def __init__(self, path, default_branch="main"):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--bare", "--template=", f"--initial-branch={default_branch}")
        self._default = default_branch
        self._tips = {}
        self._made = {}
        self._files = {}
        self._changed = {}
        self._objects = set()
        self._clock = datetime(2025, 12, 31, 12, tzinfo=UTC)

    def git(self, *arguments, stdin=None):
        return git(self.path, *arguments, stdin=stdin)

    def commit(
        self, message, on=None, *, at=None, author=ADA, committer=ADA, merging=(), written=None, files=None
    ):
        """Add a commit to a branch and return its id. `at` is an ISO 8601 time with an offset.

        `files` gives each path's new text, or None to delete it. A merge takes what its other side changed.
        """
        on = on or self._default
        self._clock = datetime.fromisoformat(at) if at else self._clock + timedelta(days=1)
        now = f"{int(self._clock.timestamp())} {self._clock:%z}"
        parents = [self._tips[on]] if on in self._tips else []
        parents += [self._tips.get(other, other) for other in merging]
        before = self._files.get(parents[0], {}) if parents else {}
        after = dict(before)
        for other in parents[1:] if before or any(map(self._files.get, parents)) else ():
            base = git(self.path, "merge-base", parents[0], other, may_fail=True)
            after |= _changes(self._files.get(base, {}), self._files[other])
        after = {path: text for path, text in (after | (files or {})).items() if text is not None}
        header = [
            f"tree {self._tree_of(after)}",
            *(f"parent {parent}" for parent in parents),
            f"author {author} {written or now}",
            f"committer {committer} {now}",
        ]
        text = message if isinstance(message, bytes) else message.encode()
        content = "\n".join([*header, "", ""]).encode() + text + b"\n"
        commit = self._stored("commit", content)
        self._made[commit] = (message, author, written or now)
        self._files[commit], self._changed[commit] = after, (_changes(before, after), _changes(after, before))
        self.branch(on, commit)
        return commit

    def _tree_of(self, files):
        items = {}  # a folder's name ends in a slash, which is how git sorts it
        for path, text in files.items():
            name, slash, rest = os.fsencode(path).partition(b"/")
            if slash:
                items.setdefault(name + slash, {})[rest] = text
            else:
                items[name] = text if isinstance(text, bytes) else text.encode()
        rows = (
            b"40000 %s\0%s" % (name[:-1], bytes.fromhex(self._tree_of(item)))
            if isinstance(item, dict)
            else b"100644 %s\0%s" % (name, bytes.fromhex(self._stored("blob", item)))
            for name, item in sorted(items.items())
        )
        return self._stored("tree", b"".join(rows))

    def _stored(self, kind, content):
        data = f"{kind} {len(content)}\0".encode() + content
        name = hashlib.sha1(data).hexdigest()
        if name not in self._objects:
            self._objects.add(name)
            self._write(f"objects/{name[:2]}/{name[2:]}", zlib.compress(data))
        return name

    def _write(self, path, data):
        """Replace the file, since a local clone may share it."""
        file, draft = self.path / path, self.path / "draft"
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(file)

    def branch(self, name, start=None):
        """Point a branch at a commit or at another branch's tip."""
        start = start or self._default
        tip = self._tips[name] = self._tips.get(start, start)
        commit = tip if tip in self._made else self.git("rev-parse", "--verify", f"{tip}^{{commit}}")
        self._write(f"refs/heads/{name}", f"{commit}\n".encode())

    def tag(self, name, target=None, *, annotated=False):
        target = target or self._default
        self.git("tag", *(["-a", "-m", name] if annotated else []), name, self._tips.get(target, target))

    def merge(self, message, other, on=None, **details):
        return self.commit(message, on, merging=[other], **details)

    def merge_pull(self, number, title, *messages, on=None, head=None, **details):
        """Merge a pull request as GitHub's button does. Returns its commits, and then the merge."""
        topic = f"topic-{number}"
        self.branch(topic, on)
        files = details.pop("files", [None] * max(len(messages), 1))  # one for each commit
        commits = [
            self.commit(message, topic, files=changed, **details)
            for message, changed in zip(messages or [title], files, strict=True)
        ]
        subject = f"Merge pull request #{number} from {head or f'someone/{topic}'}"
        merger = "Grace Hopper <1+grace@users.noreply.github.com>"
        return [*commits, self.merge(f"{subject}\n\n{title}", topic, on, author=merger, committer=GITHUB)]

    def revert(self, commit, on=None, *, number=None):
        """As `git revert` words it; with `number`, as a squashed pull request."""
        subject = self._made[commit][0].partition("\n")[0]
        suffix = f" (#{number})" if number else ""
        return self.commit(
            f'Revert "{subject}"{suffix}\n\nThis reverts commit {commit}.', on, files=self._changed[commit][1]
        )

    def pick(self, commit, on, *, noted=True):
        """As `git cherry-pick` does, with `-x` if `noted`."""
        message, author, written = self._made[commit]
        note = f"\n\n(cherry picked from commit {commit})" if noted else ""
        return self.commit(message + note, on, author=author, written=written, files=self._changed[commit][0])

    def clone(self, path, *options):
        git(self.path, "config", "uploadpack.allowFilter", "true")
        git(self.path, "clone", "--quiet", *options, self.path.absolute().as_uri(), path.absolute())
        return path
