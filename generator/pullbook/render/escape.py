"""Outside text stays text in Markdown, for CommonMark and for Python-Markdown with any usual extension.

Escapes are numeric entities, since Python-Markdown shows some backslash escapes as they are.
"""

import html
import json
import re
from collections.abc import Iterator

# `code`, or ``code with a ` in it``
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,500}?)(?<!`)\1(?!`)")
_HARMLESS_CODE = re.compile(r"[\w./:()=-]+(?: [\w./:()=-]+)*")

# Only what could mean something is escaped, so that `backward_dw` and `(#12)` still read well in a file.
_MEANINGFUL = re.compile(
    r"""(?![A-Za-z0-9 ]) (?:                    # spares most characters the tests below
        [\\`*\[\]<>&{}|~^$\n\t]
      | _(?![A-Za-z0-9]) | (?<![A-Za-z0-9])_   # emphasis, unless inside a word
      | \#(?!\w) | ^[#+=:-]                    # the end of a heading, or the start of a block
      | (?<=^\d)[.)](?=\ ) | (?<=^\d\d)[.)](?=\ )   # "1. " would start a list
      | !\Z                                    # would turn a link that follows into an image
      | :(?=[\w+-]{1,40}:)                     # :emoji:
      | =(?==) | \+(?=\+) | -(?=-)             # ==mark==, ++keys++, typographic dashes
    )""",
    re.VERBOSE,
)
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9 ,./'()]*+")  # most text, and many times quicker to recognise
_MEANINGFUL_IN_HTML = str.maketrans({character: f"&#{ord(character)};" for character in "`{\t"})
_NEWLINE_BEFORE_BLANK = re.compile(r"\n(?=[^\S\n]*+\n)")
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


class Markdown(str):
    """Text that is already Markdown, and so is not escaped again."""

    __slots__ = ()


def escape(text: str) -> Markdown:
    return Markdown(text if _PLAIN.fullmatch(text) else _MEANINGFUL.sub(_entity, text))


def inline(text: str) -> Markdown:
    """A title or a summary: as typed, but for backticks, which become code."""
    if "`" not in text:
        return escape(text)
    return Markdown("".join(_code(piece) if is_code else escape(piece) for piece, is_code in _pieces(text)))


def code(text: str) -> Markdown:
    return Markdown(_code(text))


def link(label: str, target: str) -> Markdown:
    """`target` is an address that Pullbook made, with any outside text in it already percent-encoded."""
    return Markdown(f"[{label if isinstance(label, Markdown) else escape(label)}]({target})")


def without_backticks(text: str) -> str:
    return _CODE_SPAN.sub(r"\2", text)


def html_block(markup: str) -> Markdown:
    """Sanitised HTML as one block that neither parser looks into: no blank line, fence or snippet mark."""
    inert = markup.translate(_MEANINGFUL_IN_HTML).replace("~~~", "&#126;" * 3).replace("8<-", "8&lt;-")
    return Markdown(_NEWLINE_BEFORE_BLANK.sub("&#10;", inert))


def front_matter(values: dict[str, object]) -> Markdown:
    """JSON values are YAML too. Themes print `title` and `author` unescaped, so those are HTML."""
    lines = ["---"]
    for key, value in values.items():
        if value not in (None, ()):
            safe = html.escape(str(value), quote=key == "author") if key in ("title", "author") else value
            lines.append(f"{key}: {_to_json(safe)}")
    return Markdown(_NOT_IN_YAML.sub("", "\n".join([*lines, "---"])))


def _entity(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    position = 0
    for span in _CODE_SPAN.finditer(text):
        yield text[position : span.start()], False
        yield span[2], True
        position = span.end()
    yield text[position:], False


def _code(text: str) -> str:
    return f"`{text}`" if _HARMLESS_CODE.fullmatch(text) else f"<code>{escape(text)}</code>"
