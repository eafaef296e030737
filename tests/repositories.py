"""Real git repositories, built one commit at a time."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

ADA = "Ada Lovelace <ada@example.com>"
GITHUB = "GitHub <noreply@github.com>"


def git(folder, *arguments, stdin=None):
    """Run git, untouched by the settings of whoever runs the tests."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    identity = ["-c", "user.name=Ada Lovelace", "-c", "user.email=ada@example.com"]
    command = ["git", "-C", str(folder), *identity, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


class GitRepository:
    """A bare repository whose commits hold no files. Each is a day after the last, from 2026-01-01."""

    def __init__(self, path, default_branch="main"):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--bare", "--template=", f"--initial-branch={default_branch}")
        self._default = default_branch
        self._tree = self.git("mktree", stdin=b"")
        self._tips = {}
        self._made = {}
        self._clock = datetime(2025, 12, 31, 12, tzinfo=UTC)

    def git(self, *arguments, stdin=None):
        return git(self.path, *arguments, stdin=stdin)

    def commit(self, message, on=None, *, at=None, author=ADA, committer=ADA, merging=(), written=None):
        """Add a commit to a branch and return its id. `at` is an ISO 8601 time with an offset."""
        on = on or self._default
        self._clock = datetime.fromisoformat(at) if at else self._clock + timedelta(days=1)
        now = f"{int(self._clock.timestamp())} {self._clock:%z}"
        parents = [self._tips[on]] if on in self._tips else []
        parents += [self._tips.get(other, other) for other in merging]
        header = [
            f"tree {self._tree}",
            *(f"parent {parent}" for parent in parents),
            f"author {author} {written or now}",
            f"committer {committer} {now}",
        ]
        text = message if isinstance(message, bytes) else message.encode()
        content = "\n".join([*header, "", ""]).encode() + text + b"\n"
        commit = self.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=content)
        self._made[commit] = (message, author, written or now)
        self.branch(on, commit)
        return commit

    def branch(self, name, start=None):
        """Point a branch at a commit or at another branch's tip."""
        start = start or self._default
        self._tips[name] = self._tips.get(start, start)
        self.git("update-ref", f"refs/heads/{name}", self._tips[name])

    def tag(self, name, target=None, *, annotated=False):
        target = target or self._default
        self.git("tag", *(["-a", "-m", name] if annotated else []), name, self._tips.get(target, target))

    def merge(self, message, other, on=None, **details):
        return self.commit(message, on, merging=[other], **details)

    def merge_pull(self, number, title, *messages, on=None, head=None, **details):
        """Merge a pull request as GitHub's button does. Returns its commits, and then the merge."""
        topic = f"topic-{number}"
        self.branch(topic, on)
        commits = [self.commit(message, topic, **details) for message in messages or [title]]
        subject = f"Merge pull request #{number} from {head or f'someone/{topic}'}"
        merger = "Grace Hopper <1+grace@users.noreply.github.com>"
        return [*commits, self.merge(f"{subject}\n\n{title}", topic, on, author=merger, committer=GITHUB)]

    def revert(self, commit, on=None, *, number=None):
        """As `git revert` words it; with `number`, as a squashed pull request."""
        subject = self._made[commit][0].partition("\n")[0]
        suffix = f" (#{number})" if number else ""
        return self.commit(f'Revert "{subject}"{suffix}\n\nThis reverts commit {commit}.', on)

    def pick(self, commit, on, *, noted=True):
        """As `git cherry-pick` does, with `-x` if `noted`."""
        message, author, written = self._made[commit]
        note = f"\n\n(cherry picked from commit {commit})" if noted else ""
        return self.commit(message + note, on, author=author, written=written)

    def clone(self, path, *options):
        git(self.path, "config", "uploadpack.allowFilter", "true")
        git(self.path, "clone", "--quiet", *options, self.path.absolute().as_uri(), path.absolute())
        return path
