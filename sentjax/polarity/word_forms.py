"""Prefix, suffix and character features, which morphologically related words share."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import count

import numpy as np
from scipy import sparse

from sentjax.text.normalization import fold_word, has_han

MAX_PREFIX_LENGTH = 9

_match_chinese_negation = re.compile(r".*?(?:不|没有|沒有|[没沒无無未非])(.+)").fullmatch
_match_english_negation = re.compile(r"(?:un|i[lmnr]|dis|mis|non)-?(.{4,})|(.{3,})less(?:ly|ness)?").fullmatch


def build_form_features(words: Sequence[str]) -> sparse.csr_array:
    """Sparse [words, features] with unit-length rows.

    A negated word, such as "unkind" or 不新鲜, also has the features of its base, with the sign inverted.
    """
    words = list(map(fold_word, words))
    vocabulary, columns = set(words), defaultdict[str, int](count().__next__)
    indices, signs, indptr = list[int](), list[int](), [0]
    for word in words:
        features = dict.fromkeys(_extract_features(word), 1)
        if base := _find_negated_base(word, vocabulary):
            features |= dict.fromkeys(_extract_features(base), -1)
        indices += map(columns.__getitem__, features)
        signs += features.values()
        indptr.append(len(indices))
    row_lengths = np.diff(indptr)
    values = (np.array(signs) / np.sqrt(row_lengths).repeat(row_lengths)).astype(np.float32)
    return sparse.csr_array((values, np.array(indices, np.int32), np.array(indptr, np.int32)))


def _extract_features(word: str) -> list[str]:
    if has_han(word):
        bigrams = [word[start : start + 2] for start in range(len(word) - 1)]
        return [*word, *bigrams, f"<{word[0]}", f"{word[-1]}>"]
    delimited = f"<{word}>"
    return [delimited[: length + 1] for length in range(2, MAX_PREFIX_LENGTH + 1)] + [
        delimited[-4:],
        delimited[-5:],
    ]


def _find_negated_base(word: str, vocabulary: Container[str]) -> str | None:
    if match := _match_chinese_negation(word):
        return match[1]
    match = _match_english_negation(word)
    base = match and (match[1] or match[2])
    return base if base and base in vocabulary else None  # "uncle" and "distant" are not negations
