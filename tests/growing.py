"""Sites of any size, each of a shape whose cost could grow with the square of that size."""

from collections import Counter

from tests.repositories import git
from tests.support import Site, pull

_START = 1_700_000_000


def many_repositories(root, count):
    """One pull request in each of `count` repositories, and so as many projects."""
    site = Site(root)
    site.seed(*(pull(1, f"Add part {n}", repo=f"team{n}/tool{n}") for n in range(count)))
    return site


def revert_chain(root, count, released=20):
    """Each commit reverts the one before it, and one in so many is `released`."""
    commands = []
    for number in range(1, count + 1):
        title = f"Revert #{number - 1}" if number > 1 else "Add a queue"
        commands.append(commit("refs/heads/main", f"{title} (#{number})", _START + number * 3600))
        if number % released == 0:
            commands.append(f"reset refs/tags/v1.{number // released}\nfrom refs/heads/main\n\n")
    return _history_site(root, commands)


def many_tags(root, count):
    """About `count` releases, in fours: one that starts a stable branch, and three patch releases of it.

    Main has four commits for each. They add and remove names, and give one function other parameters.
    Two patches of each branch pick a recent commit. The third picks main's last, as every branch does.
    """
    commands, patches = [], Counter()

    def release(minor, picked=None):
        branch = f"refs/heads/stable-{minor}"
        commands.append(commit(branch, *picked) if picked else f"reset {branch}\nfrom refs/heads/main\n\n")
        commands.append(f"reset refs/tags/v1.{minor}.{patches[minor]}\nfrom {branch}\n\n")
        patches[minor] += 1

    for number in range(1, max(count // 4, 1) * 16 + 1):
        made = f"Add step {number} (#{number})", _START + number * 3600, _step(number)
        commands.append(commit("refs/heads/main", *made))
        minor, place = divmod(number - 1, 16)
        if place in (3, 7, 11):
            release(max(minor - (place == 11), 0), made if place > 3 else None)
    fix = f"Remove what is unsafe (#{number + 1})", _START + (number + 1) * 3600, {"app/unsafe.py": "\n"}
    commands.append(commit("refs/heads/main", *fix))
    for minor in sorted(patches):
        release(minor, fix)
    return _history_site(root, commands)


def _step(number):
    if number == 1:
        return {"app/unsafe.py": "def load(text):\n    return eval(text)\n"}
    if number % 16 != 2:
        return {f"app/part{number % 30}.py": f"def step_{number}(size):\n    return size + {number}\n"}
    options = ", ".join(f"option_{n}=None" for n in range(number // 16, number // 16 + 8))
    return {"app/__init__.py": f"def configure(name, {options}):\n    return name\n"}


def commit(ref, message, time, files=None, who="Ada <ada@example.com>", parent=None):
    """Return the `git fast-import` command that adds a commit to `ref`."""
    lines = [f"commit {ref}", f"committer {who} {time} +0000", f"data {len(message.encode())}", message]
    lines += [f"from {parent}"] if parent else []
    for path, text in (files or {}).items():
        lines += [f"M 100644 inline {path}", f"data {len(text.encode())}", text]
    return "\n".join([*lines, ""])


def import_history(path, commands):
    """Make a bare repository from `git fast-import` commands."""
    path.mkdir(parents=True)
    git(path, "init", "--bare", "--initial-branch=main")
    git(path, "fast-import", "--quiet", stdin="".join(commands).encode())


def _history_site(root, commands):
    import_history(root / "app.git", commands)
    return Site(root, history=[{"repo": "octo/app", "git": "app.git"}])
