"""Splits tokens into *units*, the normalized sub-tokens that lexicons and scorers match.

A unit has one canonical form, and a negator or degree modifier is a separate unit: "Didn't" is "did not", and
太差 is 太 差.
"""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from sentjax.text.hashing import Hashes, PhraseHasher
from sentjax.text.normalization import fold_word, has_han
from sentjax.text.tokens import Tokens

_VERBS = "is|are|was|were|do|does|did|has|have|had|could|would|should"
_REWRITE_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"\b(?:can'?t|cannot)\b": "can not",
        r"\bwon'?t\b": "will not",
        r"\bain'?t\b": "is not",
        rf"\b({_VERBS})nt\b": r"\1 not",
        r"n't\b": " not",
        r"'ve\b": " have",
        r"\b(i|you|we|they|he|she|it|that|there)'(?:m|re|s)\b": r"\1 is",
        r"\b(i|you|we|they|he|she|it)'(?:d|ll)\b": r"\1 would",
        r"(?<=\w)/(?=\w)": " ",
        r"^ca$": "can",  # as in the treebanks' "ca n't"
        # jieba does not split a word from its negator, degree modifier or particle.
        r"^(?=..)(很|太|挺|真|最|更|超|蛮|较|非常|特别|比较|有点|还|并|也|都)?(不|没有?)?"
        r"(很|太|够|怎么)?(.*?)(极了|死了|了|的|啊)?$": r"\1 \2 \3 \4 \5",
    }.items()
]
_may_match_rule = re.compile(
    rf"['/]|(?:^|\s)(?:cannot|(?:{_VERBS}|ca|wo|ai)nt)\b|^ca$|^[很太挺真最更超蛮较非特比有还并也都不没够怎]|[了的啊]$"
).search
# Takes a phrase from `normalize_to_units`.
ends_in_negation = re.compile(r"(?: not|(?:不|没有?) +(?:很|太|够|怎么)?) *$").search
# A fast prefilter that most words do not match.
_may_need_normalization = re.compile(r"[^a-z]|(.)\1\1|no?t$|^(?:ca)?$").search
_ELONGATION = re.compile(r"([^\W\d])\1{2,}")


class Units(NamedTuple):
    """Texts as flat arrays of units.

    Attributes:
      words, hashes: the distinct units, and their hashes.
      ids, offsets, marks: as in `Tokens`.
      token_indices: [units] the index of the token that each unit comes from.
    """

    words: Sequence[str]
    hashes: Hashes
    ids: np.ndarray
    offsets: np.ndarray
    marks: np.ndarray
    token_indices: np.ndarray

    def get_text_indices(self) -> np.ndarray:
        """Returns int32 [units]: the index of the text that contains each unit."""
        return np.arange(len(self.offsets) - 1, dtype=np.int32).repeat(np.diff(self.offsets))

    def compute_continuation_mask(self) -> np.ndarray:
        """Returns bool [units]: whether the next unit is in the same text, with no punctuation between."""
        is_continued = self.marks == 0
        is_continued[self.offsets[1:][self.offsets[1:] > 0] - 1] = False
        return is_continued


def normalize_to_units(word: str) -> str:
    """Returns the units of a word or an English phrase, separated by spaces."""
    if not _may_need_normalization(word):
        return word
    word = fold_word(word)
    if _may_match_rule(word):
        for pattern, replacement in _REWRITE_RULES[: -1 if word.isascii() else None]:
            word = pattern.sub(replacement, word)
    return word


class UnitReader:
    """Converts the successive batches of one `TokenReader` to units, normalizing each word only once.

    Args:
      is_known: whether a word is in the vocabulary; used to resolve elongations such as "goooood".
    """

    def __init__(self, is_known: Callable[[str], bool]) -> None:
        self._is_known = is_known
        self._id_by_unit: dict[str, int] = {}
        self._words: list[str] = []
        self._hashes = PhraseHasher([]).hash_phrases()
        # Token word i has the units `_unit_ids[_unit_offsets[i]:_unit_offsets[i + 1]]`.
        self._unit_ids, self._unit_offsets = np.zeros(0, np.int32), np.zeros(1, np.int32)

    def read(self, tokens: Tokens) -> Units:
        self._add_words(tokens.words[len(self._unit_offsets) - 1 :])
        extra_counts = (np.diff(self._unit_offsets) - 1).take(tokens.ids)
        (split_indices,) = extra_counts.nonzero()
        token_indices = np.arange(len(extra_counts), dtype=np.int32).repeat(extra_counts + 1)
        slots, marks = (
            self._unit_offsets.take(tokens.ids).take(token_indices),
            tokens.marks.take(token_indices),
        )
        added_counts = np.r_[0, extra_counts[split_indices].cumsum()]
        for rank in range(1, extra_counts.max(initial=0) + 1):
            unit_indices = (split_indices + added_counts[:-1])[extra_counts[split_indices] >= rank] + rank
            slots[unit_indices] += rank
            marks[unit_indices - 1] = 0
        offsets = tokens.offsets + added_counts[split_indices.searchsorted(tokens.offsets)]
        return Units(self._words, self._hashes, self._unit_ids.take(slots), offsets, marks, token_indices)

    def _add_words(self, words: Sequence[str]) -> None:
        id_by_unit, known_count = self._id_by_unit, len(self._words)
        unit_lists = [self._split_word(word) if _may_need_normalization(word) else [word] for word in words]
        unit_ids = [id_by_unit.setdefault(unit, len(id_by_unit)) for units in unit_lists for unit in units]
        self._words += list(islice(reversed(id_by_unit), len(id_by_unit) - known_count))[::-1]
        new_hashes = PhraseHasher(self._words[known_count:]).hash_phrases()
        self._hashes = Hashes(*map(np.concatenate, zip(self._hashes, new_hashes, strict=True)))
        self._unit_ids = np.r_[self._unit_ids, np.array(unit_ids, np.int32)]
        self._unit_offsets = np.r_[
            self._unit_offsets, self._unit_offsets[-1] + np.cumsum(list(map(len, unit_lists)), dtype=np.int32)
        ]

    def _split_word(self, word: str) -> list[str]:
        units = self._remove_elongation(normalize_to_units(word)).split() or ["_"]
        return [half for unit in units for half in self._split_compound(unit)]

    def _split_compound(self, unit: str) -> tuple[str, ...]:
        """Splits a pair of two-character words that jieba leaves joined, such as 态度恶劣."""
        is_pair = len(unit) == 4 and has_han(unit[0]) and has_han(unit[3]) and not self._is_known(unit)
        return (unit[:2], unit[2:]) if is_pair and any(map(self._is_known, (unit[:2], unit[2:]))) else (unit,)

    def _remove_elongation(self, word: str) -> str:
        if not _ELONGATION.search(word) or self._is_known(word) or (word.isascii() and len(set(word)) == 1):
            return word
        doubled, single = _ELONGATION.sub(r"\1\1", word), _ELONGATION.sub(r"\1", word)
        return single if self._is_known(single) and not self._is_known(doubled) else doubled
