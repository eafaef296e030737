"""Seeded input: the same size always gives the same bytes."""

import datetime
import itertools
import json
import random
import subprocess

from pullbook.publish.starter import starter_files
from tests.repositories import git

REPO = "acme/engine"
TAGS = 100
_START = 1_577_836_800  # 2020-01-01
_SPAN = 6 * 365 * 86_400

_COMMON = """the to a of and in is for this that with when it on not we be as by are from now so which if
tensor kernel test gradient memory graph shape cache stream buffer dtype backend compile model layer error
device batch rank checkpoint attention optimizer precision module allocation overlap parallel weight input
output default config path support call function value order case change result time check build"""
_OPENINGS = [
    "Add",
    "Fix",
    "Support",
    "Speed up",
    "Refactor",
    "Fix",
    "Enable",
    "Document",
    "Deprecate",
    "Bump",
]
_TAGS = ["", "", "", "[core] ", "[cuda] ", "[distributed] ", "[compiler] "]
_SYLLABLES = "ba co de fi gu ha ja ke li mo nu pa qui re sa te vo wi xe zo tor ing al ent ize er st ch"


class Writer:
    """English-like text: 30,000 words by Zipf's law, and identifiers that keep the vocabulary growing."""

    def __init__(self):
        self.random = random.Random(7)
        syllables = _SYLLABLES.split()
        rare = ("".join(self.random.choices(syllables, k=self.random.randint(2, 4))) for _ in range(60_000))
        self._words = list(dict.fromkeys([*_COMMON.split(), *rare]))[:30_000]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def words(self, count):
        return self.random.choices(self._words, cum_weights=self._weights, k=count)

    def identifier(self):
        parts = self.words(2)
        return self.random.choice(["_".join(parts), "".join(map(str.title, parts)), "_".join(parts).upper()])

    def sentence(self):
        words = self.words(self.random.randint(8, 16))
        if self.random.random() < 0.4:
            words.insert(3, f"`{self.identifier()}`")
        text = " ".join(words)
        return f"{text[0].upper()}{text[1:]}."

    def title(self):
        choose = self.random.choice
        return f"{choose(_TAGS)}{choose(_OPENINGS)} {' '.join(self.words(4))} in {self.identifier()}"

    def description(self, number):
        parts = ["## Summary", f"{self.sentence()} {self.sentence()}"]
        parts.append("\n".join(f"- {self.sentence()}" for _ in range(3)))
        if number % 5 == 0:
            parts.append(f"```python\nresult = {self.identifier()}(batch, size=8)\nassert result.ok\n```")
        if number % 4 == 0:
            parts.append(f"Follows #{self.random.randrange(1, number)}.")
        while sum(map(len, parts)) < 900:
            parts.append(self.sentence())
        return "\n\n".join([*parts, "## Checklist", "- [x] Tests pass\n- [ ] Docs updated"])


def json_site(root, size):
    writer = Writer()
    pulls = [_pull(number, size, writer) for number in range(1, size + 1)]
    _site(root, "")
    (root / "seeds/synced").mkdir()
    (root / "seeds/synced/pulls.json").write_text(json.dumps(pulls))


def history_site(root, size):
    """Each release is cut on a branch with two cherry-picks. One commit in 200 reverts another."""
    _site(root, f"        - {{repo: {REPO}, git: engine.git}}\n")
    git(root, "init", "--bare", "--initial-branch=main", "engine.git")
    stream = "".join(_history(size, Writer())).encode()
    subprocess.run(["git", "-C", root / "engine.git", "fast-import", "--quiet"], input=stream, check=True)


def one_more_page(root, size):
    text = f"acme / engine Public\nAdd one more kernel #{size + 1}\nMerged\n"
    text += "ada merged 2 commits into main from kernel\nJan 2, 2026\n"
    (root / "seeds/new.txt").write_text(text)


def saved_page(kilobytes):
    """A Conversation tab: a small header and description, in a great deal of timeline markup."""
    writer = Writer()
    page = f"""<!doctype html><html><head><title>Add a cache by ada · Pull Request #7 · {REPO}</title></head>
<body><h1><bdi class="js-issue-title">Add a cache</bdi> <span>#7</span></h1>
<div class="gh-header-meta"><span class="State" title="Status: Open">Open</span> <a class="author">ada</a>
wants to merge 2 commits into <span class="commit-ref">main</span>
from <span class="commit-ref">cache</span></div>
<div class="js-discussion"><div class="timeline-comment" id="issue-1"><a class="author">ada</a>
<div class="comment-body markdown-body"><p>{writer.sentence()}</p>
<ul><li>{writer.sentence()}</li></ul>
</div></div>"""
    while len(page) < kilobytes * 1000:
        page += f"""<div class="TimelineItem js-timeline-item" data-gid="{writer.identifier()}">
<div class="TimelineItem-badge"><svg class="octicon octicon-git-commit"
viewBox="0 0 16 16" aria-hidden="true">
<path d="M11.93 8.5a4 4 0 0 1-7.86 0H.75a.75.75 0 0 1 0-1.5h3.32Z"></path></svg></div>
<div class="TimelineItem-body"><a class="Link--secondary" href="/{REPO}/commit/1">{writer.sentence()}</a>
<span class="color-fg-muted"><code>1a2b3c4</code></span></div></div>\n"""
    return f"{page}</div></body></html>".encode()


def _site(root, history):
    for folder in ("seeds", "docs"):
        (root / folder).mkdir(parents=True)
    (root / "mkdocs.yml").write_text(starter_files("mkdocs.yml")["mkdocs.yml"] + history)


def _time(number, size):
    return _START + _SPAN * number // size


def _pull(number, size, writer):
    return {
        "url": f"https://github.com/{REPO}/pull/{number}",
        "number": number,
        "title": writer.title(),
        "state": "MERGED",
        "mergedAt": f"{datetime.datetime.fromtimestamp(_time(number, size), datetime.UTC):%FT%TZ}",
        "author": {"login": f"dev{int(writer.random.paretovariate(0.5)) % 3000}"},
        "baseRefName": "main",
        "body": writer.description(number),
    }


def _history(size, writer):
    def commit(ref, message, number):
        who = f"Dev {number % 900} <dev{number % 900}@users.noreply.github.com> {_time(number, size)} +0000"
        return f"commit {ref}\nmark :{number}\ncommitter {who}\ndata {len(message)}\n{message}\n"

    subjects = {}
    step = size // TAGS
    for number in range(1, size + 1):
        title = f'Revert "{subjects[number - 3]}"' if number % 200 == 107 else writer.title()
        subjects[number] = f"{title} (#{number})"
        body = "\n".join(writer.sentence() for _ in range(4))
        yield commit("refs/heads/main", f"{subjects[number]}\n\n{body}", number)
        if number % step == 0:
            tag = f"refs/tags/v{1 + number // step // 20}.{number // step % 20}.0"
            yield f"reset {tag}\nfrom :{number - 4}\n\n"
            for picked in (number - 2, number):
                yield commit(tag, subjects[picked], picked).replace(f"mark :{picked}\n", "")
