"""Split text into the terms that find it. assets/words.js does the same, and a test holds them together."""

import re
import unicodedata
from itertools import chain

LONGEST_TERM = 48
LONGEST_IDENTIFIER = 120  # anything longer is data, such as base64, and has no parts worth finding
_MOST_KNOWN_CHUNKS = 1 << 17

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
_JOINT = re.compile(r"[-_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[vV])(?=[0-9]+\.[0-9])")


def fold(text: str) -> str:
    """Drop accents and typographic variants. Case stays, since it shows where an identifier's parts meet."""
    if text.isascii():
        return text
    bare = unicodedata.normalize("NFKD", text).translate(_ACCENTS)
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def lower(text: str) -> str:
    """Fold case as a browser does."""
    return text.lower().replace("ς", "σ")


class _KnownChunks(dict[str, tuple[str, ...]]):
    """`lru_cache` would spend as long on keeping its order as on looking up."""

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(self) >= _MOST_KNOWN_CHUNKS:
            self.clear()
        found = self[chunk] = _chunk_terms(chunk)
        return found


_terms_of = _KnownChunks().__getitem__


def terms(text: str) -> set[str]:
    """Return every term that finds this text."""
    return set(chain.from_iterable(map(_terms_of, text.split())))


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    found: list[str] = []
    runs = [chunk] if chunk.isascii() else re.split(_UNSPACED, fold(chunk))
    for spaced in runs[::2]:
        for word in _WORD.findall(spaced):
            found += _word_terms(word)
    for unspaced in runs[1::2]:
        found += (unspaced[start : start + 2] for start in range(len(unspaced)))
    return tuple(found)


def _word_terms(word: str) -> list[str]:
    """Each part, and each tail of parts run together, so that a prefix finds any stretch of them."""
    parts = [lower(part) for part in _JOINT.split(word)]
    if len(parts) == 1 or len(word) > LONGEST_IDENTIFIER:
        return ["".join(parts)[:LONGEST_TERM]]
    tails = ["".join(parts[start:]) for start in range(len(parts) - 1)]
    return [term[:LONGEST_TERM] for term in parts + tails]
