"""Seeded histories with two families of tags, and the truth about what each tag has."""

import random
import re

from tests.growing import import_history

FAMILIES = {"core_v": r"^core_v[\d.]+$", "v": r"^v[\d.]+$"}
_START, _DAY = 1_700_000_000, 86_400


def source(work, adapted=False):
    """Twelve lines that no other work has, of which a branch may adapt one."""
    steps = [f"    step_{work}({letter!r})\n" for letter in "abcdefghijk"]
    if adapted:
        steps[-1] = f"    old_step_{work}()\n"
    return f"def work_{work}():\n{''.join(steps)}"


def work_of(title):
    """The work that a made title names. A revert or a removal is other work than what it undoes."""
    found = re.search(r"(Revert|Remove)?.*?work (\d+)", title)
    return found and (found[1] or "Add", int(found[2]))


class MadeHistory:
    """Work lands on main, is copied to release branches in every style, and is reverted and re-landed."""

    def __init__(self, path, seed, steps=45):
        self.path = path
        self.tags = {}  # the works that each one has
        self._chance = random.Random(seed)
        self._commands, self._number, self._last_work = [], 0, 0
        self._works, self._marks = {"main": set()}, {}
        self._patches = {}  # the last patch number of each release branch
        self._reverted, self._titles = [], {}
        self._commit("main", "Start", {"app/__init__.py": "", "app/version.py": 'VERSION = "0.0.0"\n'})
        moves = [self._land] * 3 + [self._cut, self._backport] * 2
        moves += [self._fix_first, self._fix_only, self._revert, self._reland, self._remove, self._patch]
        for _ in range(steps):
            self._chance.choice(moves)()
        import_history(path, self._commands)

    def _land(self):
        self._add("main", self._new_work())

    def _cut(self):
        line = f"{self._chance.choice(list(FAMILIES))}1.{len(self._patches)}"
        self._works[line], self._marks[line] = set(self._works["main"]), self._marks["main"]
        self._patches[line] = -1
        self._release(line)

    def _patch(self):
        if line := self._any(self._patches):
            self._release(line)

    def _backport(self):
        line = self._any(self._patches)
        if line and (work := self._any(self._works["main"] - self._works[line])):
            self._copy(line, work)

    def _fix_first(self):
        """The release branch has it a day before main does."""
        if line := self._any(self._patches):
            self._copy(line, work := self._new_work())
            self._add("main", work)

    def _fix_only(self):
        if line := self._any(self._patches):
            self._add(line, self._new_work())
            self._release(line)

    def _revert(self):
        if work := self._any(self._works["main"]):
            self._reverted.append(work)
            self._take("main", work, f'Revert "{self._titles[work]}"')

    def _reland(self):
        if self._reverted:
            work = self._reverted.pop()
            self._add("main", work, f"Second try at work {work}", adapted=self._chance.random() < 0.5)

    def _remove(self):
        if work := self._any(self._works["main"]):
            self._take(
                "main", work, f"Remove work {work}", {f"app/notes{work}.py": f"GONE = 'work {work}'\n"}
            )

    def _copy(self, line, work):
        titles = [f"cp: `{_title(work)}` into `release`", _title(work), f"Hotfix with work {work}"]
        self._add(line, work, self._chance.choice(titles), adapted=self._chance.random() < 0.5)
        self._release(line)

    def _release(self, line):
        self._patches[line] += 1
        tag = f"{line}.{self._patches[line]}"
        version = {"app/version.py": f'VERSION = "{tag.partition("v")[2]}"\n'}
        self._commit(line, "Bump the version", version)
        self._commands.append(f"reset refs/tags/{tag}\nfrom :{self._marks[line]}\n\n")
        self.tags[tag] = frozenset(self._works[line])

    def _add(self, branch, work, title=None, adapted=False):
        lock = "".join(f"package-{n} = {branch}-{self._number}\n" for n in range(9))
        files = {f"app/work{work}.py": source(work, adapted), "uv.lock": lock}
        subject = self._commit(branch, title or _title(work), files)
        self._works[branch].add(work)
        if branch == "main":
            self._titles[work] = subject

    def _take(self, branch, work, title, more=()):
        self._works[branch].remove(work)
        self._commit(branch, title, {f"app/work{work}.py": None, **dict(more)})

    def _commit(self, branch, title, files):
        self._number += 1
        subject = f"{title} (#{self._number})"
        lines = [f"commit refs/heads/{branch}", f"mark :{self._number}"]
        lines += [f"committer Ada <ada@example.com> {_START + self._number * _DAY} +0000"]
        lines += [f"data {len(subject)}", subject]
        lines += [f"from :{self._marks[branch]}"] if branch in self._marks else []
        for path, text in files.items():
            lines += [f"D {path}"] if text is None else [f"M 100644 inline {path}", f"data {len(text)}", text]
        self._commands.append("\n".join([*lines, ""]))
        self._marks[branch] = self._number
        return subject

    def _new_work(self):
        self._last_work += 1
        return self._last_work

    def _any(self, choices):
        return self._chance.choice(sorted(choices)) if choices else None


def _title(work):
    return f"Speed up the kernel with work {work}"
