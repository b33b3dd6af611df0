"""Tokenised texts with their groups, and a mask over handles and group names."""

import logging
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from sentjax.analysis.groups import are_sentiment_labels, generate_name_variants, merge_and_sort_groups
from sentjax.analysis.phrase_matching import find_phrase_spans
from sentjax.text.normalization import fold_word, has_han
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import TokenReader, Tokens
from sentjax.utils.errors import InputError
from sentjax.utils.ranges import expand_ranges

log = logging.getLogger(__name__)

MASK_TOKEN = "@"  # token id 0, which replaces a handle or a group name
# With more groups, some have names such as "Delicious" or "Fresh", so a name is masked only in its group.
MAX_GLOBALLY_MASKED_GROUPS = 50
# A handle that occurs in at least this share and number of texts is also masked without its "@".
MIN_HANDLE_SHARE, MIN_HANDLE_COUNT = 0.02, 10

_HANDLE_PATTERN = r"(?-u:\B)[@＠](?:[A-Za-z0-9_]+|[\w-]+)"
_BATCH_BYTES, _BATCH_TOKENS = 1 << 21, 1 << 18


@dataclass(frozen=True, eq=False)
class GroupedTexts:
    """The texts that contain at least one word.

    Attributes:
      records: their rows from `read_records`, with the 1-based input `row`.
      is_name: [tokens] true for a handle or a part of a group name.
      groups: the sorted group names.
      group_codes: [texts] the index of each text's group in `groups`.
    """

    records: pl.DataFrame
    tokenizer: Tokenizer
    tokens: Tokens
    is_name: np.ndarray
    groups: list[str]
    group_codes: np.ndarray

    def __len__(self) -> int:
        return len(self.group_codes)

    @cached_property
    def masked_tokens(self) -> Tokens:
        """`tokens` with the id of `MASK_TOKEN` wherever `is_name` is true."""
        tokens = self.tokens
        return Tokens(tokens.words, tokens.ids * ~self.is_name, tokens.offsets, tokens.marks)

    def iterate_batches(self) -> Iterator[Tokens]:
        """Yields `masked_tokens` in order, in batches of whole texts."""
        tokens = self.masked_tokens
        for first, end in _split_into_batches(tokens.offsets, _BATCH_TOKENS):
            offsets = tokens.offsets[first : end + 1]
            token_slice = slice(offsets[0], offsets[-1])
            yield Tokens(
                tokens.words, tokens.ids[token_slice], offsets - offsets[0], tokens.marks[token_slice]
            )


def mask_handles(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(_HANDLE_PATTERN, f" {MASK_TOKEN} ")


def tokenize_records(records: pl.DataFrame, user_words: Sequence[str], symbols: Set[str]) -> GroupedTexts:
    """Tokenises `records`, dropping texts with no word. `user_words` and `symbols` are never split."""
    raw_groups = records["group"].unique(maintain_order=True).to_list()
    names = (
        [] if are_sentiment_labels(raw_groups) or len(raw_groups) > MAX_GLOBALLY_MASKED_GROUPS else raw_groups
    )
    unsplit_names = {
        name for group in names for name in generate_name_variants(group) if has_han(name) and name.isalpha()
    }
    tokenizer = Tokenizer(user_words=(*user_words, *sorted(name for name in unsplit_names if len(name) > 1)))
    tokens = _tokenize_texts(records["text"], TokenReader(tokenizer, {MASK_TOKEN, *symbols}))

    has_words = np.diff(tokens.offsets) > 0
    if not has_words.any():
        raise InputError("no text contains a word: check `data` and `text_column`")
    if not has_words.all():
        log.info("Skipped %d texts that contain no word", np.count_nonzero(~has_words))
    records = records.with_row_index("row", 1).filter(has_words)
    tokens = Tokens(tokens.words, tokens.ids, np.unique(tokens.offsets), tokens.marks)

    group_variants = merge_and_sort_groups(records["group"].unique(maintain_order=True))
    name_to_code = {name: code for code, names in enumerate(group_variants.values()) for name in names}
    groups, codes = list(group_variants), records["group"].replace_strict(name_to_code).to_numpy()
    is_name = _find_name_tokens(tokens, tokenizer, groups, codes, _extract_handle_names(records["text"]))
    return GroupedTexts(records, tokenizer, tokens, is_name, groups, codes)


def _extract_handle_names(texts: pl.Series) -> list[str]:
    """Returns the names in frequent handles, such as "Spirit Airlines" for "@SpiritAirlines"."""
    handles = texts.str.extract_all(_HANDLE_PATTERN).list.unique().explode().drop_nulls().rename("handle")
    min_count = max(MIN_HANDLE_COUNT, MIN_HANDLE_SHARE * len(texts))
    frequent_handles = handles.value_counts().filter(pl.col("count") >= min_count)["handle"]
    return [re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", handle[1:]) for handle in frequent_handles]


def _tokenize_texts(texts: pl.Series, reader: TokenReader) -> Tokens:
    parts = [reader.read(pl.Series([MASK_TOKEN]))]
    ends = np.r_[0, texts.str.len_bytes().to_numpy().cumsum(dtype=np.int64)]
    parts += [
        reader.read(mask_handles(texts[first:end])) for first, end in _split_into_batches(ends, _BATCH_BYTES)
    ]
    ids, lengths, marks = (
        np.concatenate(columns)[1:]
        for columns in zip(*((part.ids, np.diff(part.offsets), part.marks) for part in parts), strict=True)
    )
    return Tokens(reader.words, ids, np.r_[0, lengths.cumsum()], marks)


def _split_into_batches(offsets: np.ndarray, batch_size: int) -> Iterator[tuple[int, int]]:
    """Returns (start, end) ranges of text indices that each span about `batch_size` units of `offsets`."""
    boundaries = np.r_[offsets.searchsorted(np.arange(0, offsets[-1], batch_size)), 0, len(offsets) - 1]
    return pairwise(np.unique(boundaries).tolist())


def _find_name_tokens(
    tokens: Tokens, tokenizer: Tokenizer, groups: list[str], codes: np.ndarray, handle_names: list[str]
) -> np.ndarray:
    is_name = tokens.ids == 0
    coded_names = (
        []
        if are_sentiment_labels(groups)
        else [
            (code, name_variant)
            for code, group in enumerate(groups)
            for name_variant in generate_name_variants(group)
        ]
    )
    coded_names += [
        (-1, variant) for name in handle_names for variant in generate_name_variants(name)
    ]  # -1: no group
    if coded_names:
        name_codes, names = zip(*coded_names, strict=True)
        phrases = list(zip(name_codes, tokenizer(names), strict=True))
        spans = find_phrase_spans(tokens, lambda word: fold_word(word).removesuffix("'s"), phrases)
        if len(groups) > MAX_GLOBALLY_MASKED_GROUPS:
            span_groups = codes[tokens.get_text_indices(spans.starts)]
            spans = spans.select_spans((spans.phrase_ids == span_groups) | (spans.phrase_ids < 0))
        is_name[expand_ranges(spans.starts, spans.ends)[0]] = True
    return is_name
