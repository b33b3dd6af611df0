"""Normalization of character width, case, apostrophes and traditional or simplified Chinese."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
lazy import opencc

HAN_BLOCKS = (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF)
HAN_RANGES = "".join(f"{first:c}-{last:c}" for first, last in HAN_BLOCKS)
HAN = f"[{HAN_RANGES}]"
BASIC_HAN_RANGE = "\u4e00-\u9fff"  # the subset that no normalisation changes, for fast paths
APOSTROPHES = "'’‘ʼ´`＇"

has_han = re.compile(HAN).search
_is_unspaced = re.compile(rf"{HAN}|[\u3000-\u303f\uff00-\uffef-]").fullmatch
_apostrophes = re.compile(f"[{APOSTROPHES[1:]}]")
# Ligatures and full-width, circled or bold letters. Full NFKC would also map 4½ to 41/2, and ™ to TM.
# Common Chinese punctuation is excluded: 5，6 is two numbers.
_styled_characters = re.compile(
    "[\u24b6-\u24e9\u2f00-\u2fd5\ufb00-\ufb06\ufe50-\ufe6b"
    "\uff02-\uff0b\uff0d-\uff1e\uff20-\uffee\U0001d400-\U0001d7ff]+"
)
# Taiwanese variants, which OpenCC converts only inside the phrases of its dictionary.
_REGIONAL_VARIANTS = {"著": "着", "妳": "你"}


def is_han_code(codes: np.ndarray) -> np.ndarray:
    """Returns a mask of the code points in `codes` that are in `HAN_BLOCKS`."""
    return np.any([(codes >= first) & (codes <= last) for first, last in HAN_BLOCKS], axis=0)


def fold_word(word: str) -> str:
    """Returns the key shared by all variants of `word`: NFKC, lower case, ASCII apostrophes, simplified."""
    if word.isascii():
        return word.lower().replace("`", "'")
    word = unicodedata.normalize("NFKC", normalize_apostrophes(word))
    word = normalize_apostrophes(unicodedata.normalize("NFKC", word.lower()))
    return to_simplified(word) if has_han(word) else word


def normalize_apostrophes(text: str) -> str:
    return _apostrophes.sub("'", text)


def normalize_letters(text: str) -> str:
    """Returns `text` in NFC, with full-width and styled characters replaced by their base forms."""
    narrow = _styled_characters.sub(lambda styled: unicodedata.normalize("NFKC", styled[0]), text)
    return unicodedata.normalize("NFC", narrow)


def to_simplified(text: str) -> str:
    """Converts `text` to simplified Chinese character by character, which preserves all offsets."""
    return text.translate(_SIMPLIFICATION_TABLE)


def to_traditional(text: str) -> str:
    return _get_converter("s2t").convert(text)


def simplify_words(words: Iterable[str]) -> list[str]:
    return [word if word.isascii() else to_simplified(word) for word in words]


class _SimplificationTable(dict[int, str]):
    """A `str.translate` table that caches OpenCC's conversion of each character."""

    def __missing__(self, code: int) -> str:
        character, seen = chr(code), set()
        while has_han(character) and character not in seen:  # iterate to a fixed point
            seen.add(character)
            character = _simplify_character(character)
        self[code] = character
        return character


def _simplify_character(character: str) -> str:
    character = _REGIONAL_VARIANTS.get(character) or _get_converter("t2s").convert(character)
    # These tables also rewrite some simplified characters, such as 么, so skip any that is in GB 2312.
    for region in ("tw2s", "hk2s"):
        if not character.encode("gb2312", "ignore"):
            character = _get_converter(region).convert(character)
    return character


@cache
def _get_converter(name: str) -> Any:
    return opencc.OpenCC(name)


_SIMPLIFICATION_TABLE = _SimplificationTable()


def join_words(words: Iterable[str]) -> str:
    """Joins `words` with spaces as in written English, and without spaces in Chinese."""
    return "".join(prepend_spaces(list(filter(None, words))))


def prepend_spaces(pieces: Sequence[str]) -> list[str]:
    """Returns each word or punctuation mark in `pieces`, prefixed with a space where writing has one."""
    return [
        _get_separator(previous, piece) + piece
        for previous, piece in zip(["", *pieces], pieces, strict=False)
    ]


def _get_separator(previous: str, piece: str) -> str:
    is_joined = previous in ("", "(", "“", "$") or not piece.strip(".,;:!?)”%")
    return "" if is_joined or _is_unspaced(previous[-1]) or _is_unspaced(piece[0]) else " "
