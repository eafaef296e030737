"""Markdown as HTML, the way GitHub renders a description. The result is not yet safe to show.

The parser lacks some of GitHub's habits. Those that change how text is read are written into the source
first, and those that only change the markup are applied afterwards.
"""

import re
from collections.abc import Iterator

from pullbook.text.scanner import PARSER, parsed_parts

# The start of a bare address, or an emoji's name such as :tada:. The parser's offsets count bytes.
_SHORTHAND = re.compile(
    rb"(?<![A-Za-z\\])https?://(?=[\w-]++\.[\w-])|(?<![^\s*_~(])www\.(?=\w)"
    rb"|:(?P<emoji>[a-z0-9_+-]{1,40}):"
)
_EMOJI_NAME = re.compile(r":[a-z0-9_+-]{1,40}:")
_ADDRESS = re.compile(rb"[^\s<>]+")
_AFTER_ADDRESS = b"?!.,:;*_~'\""
_BRACKETS = ((b"(", b")"), (b"[", b"]"))
_PUNCTUATION = re.compile(rb"[^A-Za-z0-9\x80-\xff]")
_LITERAL = ("CodeBlock", "Image", "Link")
_SHORTHAND_PARTS = frozenset({"SoftBreak", "TableCell", "Text", *_LITERAL})
_ADJACENT_LINES = re.compile(r"\n(?<=[^\n]\n)[^\n]")  # with none, no paragraph has a line break
_FULL_LINE = 50
_RUNS_ON = re.compile(rb"[^\n]{%d}(?<![.:!?])\Z" % _FULL_LINE)  # a long line that ends in mid-sentence

_CHECKBOXES = {
    '<input disabled="" type="checkbox" checked=""/>\n': "☑ ",
    '<input disabled="" type="checkbox"/>\n': "☐ ",
}
_ALIGNMENT = re.compile(r'(<t[dh]) style="text-align: (\w+)">')
# Each part of a table gets a line, so that the words of two cells stay apart when the tags are dropped.
_TABLE_JOINT = re.compile(r"(</?t(?:able|head|body|r)>|</t[dh]>)(?=<)")
_QUOTATION = re.compile(r'<blockquote(?: class="markdown-alert-(\w+)")?[^<>]*>|</blockquote>')
ADMONITIONS = {"note": "note", "tip": "tip", "important": "info", "warning": "warning", "caution": "danger"}
_FOOTNOTE = re.compile(
    r'<div class="footnote-definition" id="([^"]*)"><sup[^>]*>\d+</sup>'
    r'((?:(?!<div class="footnote-definition").)*?)</div>\n',
    re.DOTALL,
)
_FOOTNOTE_MARK = re.compile(r'<sup class="footnote-reference"><a href="#([^"]*)">\d+</a></sup>')


def github_html(markdown: str, is_wrapped: bool = False) -> str:
    """Render Markdown with GitHub's extensions, passing raw HTML through. Wrapped lines are joined."""
    markup = PARSER.html(_spelt_out(markdown, is_wrapped).removesuffix("\n") + "\n")
    for checkbox, character in _CHECKBOXES.items():
        markup = markup.replace(checkbox, character)
    if "<table>" in markup:
        markup = _TABLE_JOINT.sub("\\1\n", _ALIGNMENT.sub(r'\1 align="\2">', markup))
    if 'class="footnote-' in markup:
        markup = _with_footnotes_last(markup)
    return _with_admonitions(markup) if 'class="markdown-alert-' in markup else markup


def _spelt_out(markdown: str, is_wrapped: bool) -> str:
    """The source with line breaks, bare addresses and emoji in forms that CommonMark knows."""
    has_shorthand = "://" in markdown or "www." in markdown or _EMOJI_NAME.search(markdown) is not None
    if not has_shorthand and not _ADJACENT_LINES.search(markdown):
        return markdown
    source = markdown.encode()
    parts: list[bytes] = []
    done = 0
    for start, end, replacement in _edits(markdown, source, has_shorthand, is_wrapped):
        if start >= done:
            parts += (source[done:start], replacement)
            done = end
    return b"".join([*parts, source[done:]]).decode()


def _edits(
    markdown: str, source: bytes, has_shorthand: bool, is_wrapped: bool
) -> Iterator[tuple[int, int, bytes]]:
    has_www = "www." in markdown
    done = cell_end = 0  # nothing before `done` is a shorthand
    for name, _, start, end in parsed_parts(markdown, _SHORTHAND_PARTS if has_shorthand else ("SoftBreak",)):
        if name == "SoftBreak":
            if not (is_wrapped and _RUNS_ON.search(source, max(start - _FULL_LINE, 0), start)):
                yield start, start, b"  "
        elif name == "TableCell":
            cell_end = end
        elif name in _LITERAL:
            done = max(done, end)
        elif source.find(b":", start, end) >= 0 or has_www:  # spares most text the pattern
            while found := _SHORTHAND.search(source, max(done, start), end):
                # An address runs on through what the parser took for emphasis, as in /__init__.py.
                limit = cell_end if found.start() < cell_end else len(source)
                done, replacement = _emoji(found) if found["emoji"] else _link(found, limit)
                yield found.start(), done, replacement


def _link(found: re.Match[bytes], limit: int) -> tuple[int, bytes]:
    """Where the address ends, leaving out the sentence's punctuation, and the address as a link."""
    run = rest[0] if (rest := _ADDRESS.match(found.string, found.start(), limit)) else found[0]
    end = len(run)
    unopened = {ord(closer): run.count(closer) - run.count(opener) for opener, closer in _BRACKETS}
    while (last := run[end - 1]) in _AFTER_ADDRESS or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    address = run[:end]
    if address.startswith(b"www"):
        label = _PUNCTUATION.sub(rb"\\\g<0>", address)
        return found.start() + end, b"[%s](<http://%s>)" % (label, label)
    return found.start() + end, b"<%s>" % address


def _emoji(found: re.Match[bytes]) -> tuple[int, bytes]:
    """Where the name ends, and its emoji. An unknown name leaves its last colon to start another."""
    from pymdownx import gemoji_db  # type: ignore[import-untyped]  # slow to load, and seldom needed

    name = found[0].decode()
    emoji = gemoji_db.emoji.get(gemoji_db.aliases.get(name, name), {})
    if not (points := emoji.get("unicode_alt") or emoji.get("unicode")):
        return found.start() + 1, b":"
    return found.end(), "".join(chr(int(point, 16)) for point in points.split("-")).encode()


def _with_admonitions(markup: str) -> str:
    closers: list[str] = []

    def restyled(tag: re.Match[str]) -> str:
        if tag[0].startswith("</"):
            return closers.pop() if closers else tag[0]
        if tag[1] not in ADMONITIONS:
            closers.append("</blockquote>")
            return tag[0]
        closers.append("</div>")
        title = f'<p class="admonition-title">{tag[1].title()}</p>'
        return f'<div class="admonition {ADMONITIONS[tag[1]]}">\n{title}'

    return _QUOTATION.sub(restyled, markup)


def _with_footnotes_last(markup: str) -> str:
    """List the footnotes that are used, in the order of use, each with a link back to its first mark."""
    texts = {name.lower(): text for name, text in reversed(_FOOTNOTE.findall(markup))}
    numbers: dict[str, int] = {}

    def mark(found: re.Match[str]) -> str:
        name = found[1].lower()
        anchor = "" if name in numbers else f' id="fnref-{name}"'
        return f'<sup><a href="#fn-{name}"{anchor}>{numbers.setdefault(name, len(numbers) + 1)}</a></sup>'

    markup = _FOOTNOTE_MARK.sub(mark, _FOOTNOTE.sub("", markup))
    items: list[str] = []
    while len(items) < len(numbers):  # one footnote can bring in another
        for name in list(numbers)[len(items) :]:
            text = _FOOTNOTE_MARK.sub(mark, texts.get(name, ""))
            back = f' <a href="#fnref-{name}">↩</a>'
            text = f"{text[:-5]}{back}</p>\n" if text.endswith("</p>\n") else text + back
            items.append(f'<li id="fn-{name}">{text}</li>\n')
    return f"{markup}<section>\n<ol>\n{''.join(items)}</ol>\n</section>" if items else markup
