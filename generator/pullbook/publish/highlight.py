"""Colour the code in descriptions, with the classes that Material styles."""

import html
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Highlighting multiplies size tenfold, and some lexers are slow on odd input.
MOST_CHARACTERS_A_PAGE = 6000

_BLOCK = re.compile(r'<pre><code class="language-([^"]+)">([^<]*)</code></pre>')


def highlight(markup: str) -> str:
    budget = MOST_CHARACTERS_A_PAGE

    def coloured(block: re.Match[str]) -> str:
        nonlocal budget
        source = html.unescape(block[2])
        lexer = _lexer(block[1].lower()) if len(source) <= budget else None
        if lexer is None:
            return block[0]
        budget -= len(source)
        return f'<div class="highlight"><pre><code>{_spans(source, lexer)}</code></pre></div>'

    return _BLOCK.sub(coloured, markup)


def _spans(source: str, lexer: "Lexer") -> str:
    from pygments.token import STANDARD_TYPES

    pieces = []
    for token, text in lexer.get_tokens(source):
        name = STANDARD_TYPES.get(token)
        escaped = html.escape(text, quote=False)
        pieces.append(f'<span class="{name}">{escaped}</span>' if name and text.strip() else escaped)
    return "".join(pieces)


@cache
def _lexer(language: str) -> "Lexer | None":
    # Imported on first use: most small sites show no code.
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
