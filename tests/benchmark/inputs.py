"""Seeded input: the same size always gives the same bytes."""

import itertools
import random

from tests.growing import commit, import_history

REPO = "acme/engine"
# One commit of each history quotes this, so that a search for it has an answer.
ERROR = "RuntimeError: expected the gradient buffer to match the tensor shape on this device"
_MOST_TAGS = 100
_MODULES = 60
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

    def __init__(self, seed=0):
        self.random = random.Random(7 + seed)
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


class Package:
    """Python modules of 30 functions each. One edit in ten breaks a caller."""

    def __init__(self, name, writer):
        self._writer = writer
        self.modules = {f"{name}/part_{n}.py": [self._function() for _ in range(30)] for n in range(_MODULES)}
        self._paths = list(self.modules)
        self.modules[f"{name}/__init__.py"] = []

    def edit(self, number):
        """Change one module, which no commit near this one changes. Return its path and former functions."""
        path = self._paths[number % _MODULES]
        before = self.modules[path]
        functions = self.modules[path] = list(before)
        place, chance = self._writer.random.randrange(len(functions)), self._writer.random.random()
        name, parameters, body = functions[place]
        if chance < 0.05:
            del functions[place]
        elif chance < 0.1:
            functions[place] = name, parameters[:-1], body
        elif chance < 0.3:
            functions.append(self._function())
        else:
            functions[place] = name, parameters, self._body()
        return path, before

    def text(self, path):
        """Return a module's source."""
        return "\n\n".join(
            f"def {name}({', '.join(parameters)}):\n{body}" for name, parameters, body in self.modules[path]
        )

    def _function(self):
        return "_".join(self._writer.words(3)), ("batch", "size=8", "device=None"), self._body()

    def _body(self):
        steps = "".join(f"    batch = batch.{'_'.join(self._writer.words(2))}()\n" for _ in range(6))
        return f'    """{self._writer.sentence()}"""\n{steps}    return batch\n'


def history(path, size, package=None, seed=0):
    """Make a history of `size` pull requests. It has files only if a `package` is named."""
    writer = Writer(seed)
    import_history(path, _commands(size, writer, package and Package(package, writer)))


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


def _commands(size, writer, package):
    """Each release is cut on a branch with two cherry-picks. One commit in 200 reverts another."""

    def made(ref, message, number):
        who = f"Dev {number % 900} <dev{number % 900}@users.noreply.github.com>"
        return commit(ref, message, _START + _SPAN * number // size, files.get(number), who)

    subjects, edits, files = {}, {}, {}
    step = size // min(max(size // 50, 3), _MOST_TAGS)
    for number in range(1, size + 1):
        is_revert = number % 200 == 107
        title = f'Revert "{subjects[number - 3]}"' if is_revert else writer.title()
        subjects[number] = f"{title} (#{number})"
        body = "\n".join([*(writer.sentence() for _ in range(4)), *[ERROR] * (number == size // 2)])
        if package:
            path, before = edits[number] = edits[number - 3] if is_revert else package.edit(number)
            if is_revert:
                package.modules[path] = before
            files[number] = {p: package.text(p) for p in (package.modules if number == 1 else [path])}
        yield made("refs/heads/main", f"{subjects[number]}\n\n{body}", number)
        release = (number + 4) // step
        tag = f"refs/tags/v{1 + release // 20}.{release % 20}.0"
        if (number + 4) % step == 0 and number + 4 <= size:
            yield f"reset {tag}\nfrom refs/heads/main\n\n"
        if number % step == 0:
            yield from (made(tag, subjects[picked], picked) for picked in (number - 2, number))
