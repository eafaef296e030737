"""Split text into the terms that find it. assets/words.js does the same, and a test holds them together."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

LONGEST_TERM = 48
LONGEST_IDENTIFIER = 120  # anything longer is data, such as base64, and has no parts worth finding

# Vowel signs go too, or they would cut a Hindi, Thai or Arabic word into single letters.
_ACCENTS = dict.fromkeys(code for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M")
# Letters that Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans(
    {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"} | dict(zip("øØłŁđĐı", "oOlLdDi", strict=True))
)
# Kana, Han and Hangul: 修复内存泄漏. Left uncompiled, since its wide ranges are slow to compile.
_UNSPACED = "([\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af]+)"
# NVTE_CUDA_ARCHS, qad-train-target, v2.10.1
_WORD = re.compile(r"[^\W_]+(?:(?:[-_]+|(?<=[0-9])\.(?=[0-9]))[^\W_]+)*")
# backward|dw, Grouped|Linear, CUDA|Graph (but GPUs), v|2.10
_JOINT = re.compile(r"[-_]+|(?=[A-Z])(?:(?<=[a-z0-9])|(?<=[A-Z])(?=.[a-z]{2}))|(?<=[vV])(?=[0-9]+\.[0-9])")


def fold(text: str) -> str:
    """Drop accents and typographic variants. Case stays, since it shows where an identifier's parts meet."""
    if text.isascii():
        return text
    bare = unicodedata.normalize("NFKD", text).translate(_ACCENTS)
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def lower(text: str) -> str:
    """Fold case as a browser does."""
    return text.lower().replace("ς", "σ")


def terms(text: str) -> set[str]:
    """Return every term that finds this text."""
    return set(chain.from_iterable(map(_chunk_terms, text.split())))


@lru_cache(maxsize=1 << 17)  # the same words come again and again
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    if chunk.isascii():
        return _spaced_terms(chunk)
    runs = re.split(_UNSPACED, fold(chunk))
    pairs = (run[start : start + 2] for run in runs[1::2] for start in range(len(run)))
    return (*_spaced_terms(" ".join(runs[::2])), *pairs)


def _spaced_terms(text: str) -> tuple[str, ...]:
    """Each word's parts, and each tail of parts run together, so that a prefix finds any stretch of them."""
    found: list[str] = []
    for word in _WORD.findall(text):
        if word.isalnum() and (word.islower() or word.isdigit()):  # most words, and they have no joint
            found.append(lower(word))
        elif len(word) > LONGEST_IDENTIFIER:
            found.append(lower(_JOINT.sub("", word)))
        else:
            parts = lower(_JOINT.sub(" ", word)).split()
            tail = parts.pop()
            found.append(tail)
            for part in reversed(parts):
                tail = part + tail
                found += (part, tail)
    return tuple([term[:LONGEST_TERM] for term in found] if len(text) > LONGEST_TERM else found)
