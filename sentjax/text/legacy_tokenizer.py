"""The tokenizer of sentjax 0.1 and 0.2. Their stored results depend on it, so it must never change."""

import html
from collections.abc import Sequence

lazy import polars as pl

from sentjax.text.cleaning import ENTITY, TAG
from sentjax.text.normalization import APOSTROPHES, HAN, has_han
from sentjax.text.segmentation import get_segmenter

_ALPHANUMERIC_RUN = r"(?:[0-9]+(?:[.,][0-9]+)+|[\p{L}\p{N}]\p{M}*)+"
WORD = rf"{_ALPHANUMERIC_RUN}(?:[{APOSTROPHES}]{_ALPHANUMERIC_RUN})*"
EMOTICON = r"[:;]-?[()]"
PUNCTUATION = r"\.+|-+|[^\s\p{C}\p{M}]"
USER_NAME = r"(?-u:\B)@[\w-]+"  # the boundary excludes e-mail addresses


def extract_pieces(texts: pl.Series, drop_user_names: bool, user_words: Sequence[str]) -> pl.Series:
    """Splits a String series into a List(String) series of words and punctuation."""
    if entities := texts.str.extract_all(ENTITY).explode().drop_nulls().unique().to_list():
        texts = texts.str.replace_many(entities, list(map(html.unescape, entities)))
    texts = texts.str.replace_all("\xad", "").str.normalize("NFC")
    texts = texts.str.replace_all(f"{TAG}|https?://[!-;=?-~]+", " ")
    if drop_user_names:
        texts = texts.str.replace_all(USER_NAME, " ")
    piece_lists = texts.str.extract_all(f"{WORD}|{EMOTICON}|{PUNCTUATION}")
    if not texts.str.contains(HAN).any():
        return piece_lists
    segment = get_segmenter(user_words)
    segmented_texts = [
        " ".join([" ".join(segment(piece)) if has_han(piece) else piece for piece in text])
        for text in piece_lists.to_list()
    ]
    return pl.Series(segmented_texts, dtype=pl.String).str.split(" ")


def detect_language_code(words: Sequence[str], counts: Sequence[int]) -> str:
    """Returns "zh" if most tokens are Chinese, else "en". `counts` are the frequencies of `words`."""
    chinese_count = sum(count for word, count in zip(words, counts, strict=True) if has_han(word))
    return "zh" if 2 * chinese_count > sum(counts) else "en"
