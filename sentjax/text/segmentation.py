"""Chinese word segmentation in jieba's precise mode."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
lazy import polars as pl
lazy import rjieba

from sentjax.text.cleaning import make_rewriter, rewrite_matching
from sentjax.text.normalization import HAN, is_han_code, to_simplified
from sentjax.text.tokens import compute_unique_inverse

_SPACES = "[ \t\xa0\u3000]+"
_spaces_between_han = re.compile(rf"(?<={HAN}){_SPACES}(?={HAN})")
_has_clause = re.compile(rf"{HAN}{{5}}").search
_has_lone_character = re.compile(rf"(?<!\S){HAN}(?!\S)").search
_TEXT_DELIMITER = "\r"  # never occurs in cleaned texts


def segment_chinese(texts: pl.Series, user_words: Sequence[str]) -> pl.Series:
    """Inserts spaces around the Chinese words of cleaned `texts`.

    The dictionary is in simplified Chinese, so traditional text gets the boundaries of its simplified form.
    """
    joined = _TEXT_DELIMITER.join(
        rewrite_matching(texts, f"{HAN}{_SPACES}{HAN}", make_rewriter(_mark_pauses)).to_list()
    )
    codes = np.frombuffer(joined.encode("utf-32-le"), "<u4")
    # Simplify and classify each distinct character only once.
    unique_codes, inverse = compute_unique_inverse(codes)
    simplified_codes = np.array([ord(to_simplified(chr(code))) for code in unique_codes.tolist()], "<u4")
    words = get_segmenter(user_words)(simplified_codes.take(inverse).tobytes().decode("utf-32-le"))
    boundaries = np.fromiter(map(len, words), np.intp, len(words)).cumsum()[:-1]
    is_han = is_han_code(unique_codes).take(inverse)
    spaced_codes = np.insert(codes, boundaries[is_han[boundaries - 1] | is_han[boundaries]], ord(" "))
    return pl.Series(spaced_codes.tobytes().decode("utf-32-le").split(_TEXT_DELIMITER), dtype=pl.String)


def _mark_pauses(text: str) -> str:
    """Replaces spaces between Chinese characters with commas, unless `text` is already segmented."""
    is_segmented = _has_lone_character(text) and not _has_clause(text)
    return text if is_segmented else _spaces_between_han.sub("，", text)


@lru_cache(maxsize=2)
def get_segmenter(user_words: Sequence[str]) -> Callable[[str], list[str]]:
    """Returns a function that segments a string, with `user_words` (a tuple) added to its dictionary."""
    if not user_words:
        return rjieba.cut
    jieba = rjieba.Jieba()  # a separate instance, so that other corpora are unaffected
    # Add shorter words first, so that each longer word gets a frequency that outranks its parts.
    for word in sorted(user_words, key=len):
        for variant in dict.fromkeys([word, word.lower(), word.upper()]):
            jieba.add_word(variant, None, None)
    return jieba.cut
