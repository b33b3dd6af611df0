"""Texts as arrays of word ids. Training and queries both tokenize through this module."""

import re
import unicodedata
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Protocol

import numpy as np
lazy import polars as pl

from sentjax.text.normalization import HAN, join_words
from sentjax.text.token_cache import RaggedIds, TokenIdCache, write_with_growth

PAUSE, STOP, EXCLAIM, QUESTION = 1, 2, 4, 8

_PUNCTUATION_BY_MARKS = ["", ",", ".", ".", *"!!!!????????"]  # indexed by a token's mark bitmask
_MARK_BY_CHARACTER = {
    **dict.fromkeys(",;:()[]{}–—―、【】〔〕|،", PAUSE),
    **dict.fromkeys(".。\n।", STOP),
    "!": EXCLAIM,
    **dict.fromkeys("?؟", QUESTION),
}

_SAMPLE_TEXT_COUNT = 100
_is_phrase = re.compile(rf"\S \S|{HAN}{{3}}|{HAN}[，。！？]").search
_is_sentence = re.compile(rf"\S \S+ \S|\w \w+[.!?]|{HAN}{{5}}|{HAN}[，。！？]").search


@dataclass(frozen=True, eq=False)
class Tokens:
    """Tokenized texts as flat arrays. A `Corpus` has the same four attributes.

    Attributes:
      words: the vocabulary that `ids` index. It may include words that do not occur in these texts.
      ids: int32 [tokens].
      offsets: int64 [texts + 1]; text i is `ids[offsets[i]:offsets[i + 1]]`, and may be empty.
      marks: uint8 [tokens] the punctuation after each token: a bitmask of PAUSE, STOP, EXCLAIM and QUESTION.
    """

    words: Sequence[str]
    ids: np.ndarray
    offsets: np.ndarray
    marks: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def get_text_indices(self, token_indices: np.ndarray) -> np.ndarray:
        """Returns the index of the text that contains each of `token_indices`."""
        return self.offsets.searchsorted(token_indices, "right") - 1

    def drop_unused_words(self) -> Tokens:
        """Returns the same texts with `words` reduced to those that occur, and `ids` renumbered."""
        used_ids, ids = compute_unique_inverse(self.ids)
        return Tokens(list(map(self.words.__getitem__, used_ids.tolist())), ids, self.offsets, self.marks)

    def to_texts(self) -> list[str]:
        """Joins the tokens of each text into a string, with their punctuation."""
        words = map(self.words.__getitem__, self.ids.tolist())
        pieces = list(zip(words, map(_PUNCTUATION_BY_MARKS.__getitem__, self.marks.tolist()), strict=True))
        return [
            join_words(chain.from_iterable(pieces[start:end]))
            for start, end in pairwise(self.offsets.tolist())
        ]

    def to_lists(self) -> list[list[str]]:
        flat = list(map(self.words.__getitem__, self.ids.tolist()))
        return [flat[start:end] for start, end in pairwise(self.offsets.tolist())]


class TokenizerProtocol(Protocol):
    """The methods of `Tokenizer` that `TokenReader` calls."""

    def split_into_chunks(self, texts: pl.Series) -> tuple[pl.Series, bool]: ...
    def split_into_pieces(self, chunks: pl.Series) -> pl.Series: ...
    def redact_tokens(self, tokens: Sequence[str]) -> list[str]: ...
    def normalize_pieces(self, pieces: Sequence[str]) -> list[str | None]: ...
    def normalize(self, word: str) -> str: ...


class TokenReader:
    """Tokenizes successive batches, caching the result for each chunk and piece. Not thread-safe.

    Args:
      tokenizer: a `Tokenizer`.
      symbols: lower-case chunks to keep unsplit as tokens, such as a lexicon's "a+".

    Attributes:
      words: the distinct tokens seen. It is append-only, so word ids are stable.
      pieces: the distinct pieces seen, also append-only.
    """

    def __init__(self, tokenizer: TokenizerProtocol, symbols: Set[str] = frozenset()) -> None:
        self.tokenizer, self.symbols = tokenizer, symbols
        self.words: list[str] = []
        self.pieces: list[str] = []
        self._word_ids: dict[str, int] = {}
        self._piece_word_ids, self._piece_marks = np.zeros(0, np.int32), np.zeros(0, np.uint8)
        self._chunk_cache, self._unsplit_cache, self._piece_cache = (
            TokenIdCache(),
            TokenIdCache(),
            TokenIdCache(),
        )

    @property
    def piece_word_ids(self) -> np.ndarray:
        """int32 [pieces], indices into `words`; -1 for a piece that is dropped."""
        return self._piece_word_ids[: len(self.pieces)]

    def read(self, texts: pl.Series) -> Tokens:
        """Tokenizes a String series, or a List(String) series whose tokens are not split further."""
        return self.build_tokens(*self.read_pieces(join_sentences(texts)))

    def read_pieces(self, texts: pl.Series) -> RaggedIds:
        """Returns [total pieces] indices into `pieces`, and [texts + 1] the offset of each text in them."""
        is_pretokenized = isinstance(texts.dtype, pl.List)
        chunks, needs_splitting = (
            (texts, False) if is_pretokenized else self.tokenizer.split_into_chunks(texts.cast(pl.String))
        )
        flat, offsets = _flatten_lists(chunks)
        if needs_splitting:
            ids, chunk_offsets = self._chunk_cache.get_or_compute(flat, self._split_and_encode_chunks)
        else:
            ids, chunk_offsets = self._unsplit_cache.get_or_compute(flat, self._encode_unsplit_chunks)
        return ids, chunk_offsets[offsets]

    def build_tokens(self, piece_ids: np.ndarray, offsets: np.ndarray) -> Tokens:
        """Converts `piece_ids` and `offsets`, as returned by `read_pieces`, to tokens."""
        ids = self._piece_word_ids.take(piece_ids)
        is_token = ids >= 0
        ids, dropped = ids[is_token], np.flatnonzero(~is_token)
        offsets = offsets - (dropped_before := np.searchsorted(dropped, offsets))
        tokens_before = dropped - np.arange(len(dropped))
        follows_token = tokens_before > offsets[:-1].repeat(np.diff(dropped_before))  # within its text
        dropped_marks = self._piece_marks.take(piece_ids.take(dropped)) * follows_token
        marks = np.zeros(len(ids), np.uint8)
        for mark in (PAUSE, STOP, EXCLAIM, QUESTION):
            marks[tokens_before[dropped_marks & mark > 0] - 1] |= mark
        return Tokens(self.words, ids, offsets, marks)

    def _encode_unsplit_chunks(self, chunks: pl.Series) -> RaggedIds:
        redacted = pl.Series(self.tokenizer.redact_tokens(chunks.to_list()), dtype=pl.String)
        return self._piece_cache.get_or_compute(redacted, self._add_pieces)

    def _split_and_encode_chunks(self, chunks: pl.Series) -> RaggedIds:
        pieces = self.tokenizer.split_into_pieces(chunks)
        if self.symbols and (is_symbol := chunks.str.to_lowercase().is_in(list(self.symbols))).any():
            pieces = chunks.str.split(" ").zip_with(is_symbol, pieces)
        flat, offsets = _flatten_lists(pieces)
        return self._piece_cache.get_or_compute(flat, self._add_pieces)[0], offsets

    def _add_pieces(self, pieces: pl.Series) -> RaggedIds:
        new_pieces, known_count = pieces.to_list(), len(self.pieces)
        word_ids, marks = [], [0] * len(new_pieces)
        for index, (piece, token) in enumerate(
            zip(new_pieces, self.tokenizer.normalize_pieces(new_pieces), strict=True)
        ):
            if token is None and piece.lower() in self.symbols:
                token = self.tokenizer.normalize(piece)
            if token is None:
                marks[index] = _compute_marks(piece)
            elif token not in self._word_ids:
                self._word_ids[token] = len(self.words)
                self.words.append(token)
            word_ids.append(-1 if token is None else self._word_ids[token])
        self.pieces += new_pieces
        self._piece_word_ids = write_with_growth(self._piece_word_ids, known_count, word_ids)
        self._piece_marks = write_with_growth(self._piece_marks, known_count, marks)
        return np.arange(known_count, len(self.pieces)), np.arange(len(new_pieces) + 1)


def contains_sentences(lists: Sequence[Sequence[str] | None]) -> bool:
    """Whether the items of `lists` are whole texts or sentences rather than tokens."""
    sample = [
        [item for item in items if isinstance(item, str)] for items in lists[:_SAMPLE_TEXT_COUNT] if items
    ]
    items = list(chain.from_iterable(sample))
    if all(len(items) <= 1 for items in sample):
        return any(map(_is_phrase, items))
    return 2 * sum(1 for item in items if _is_sentence(item)) > len(items)


def join_sentences(texts: pl.Series) -> pl.Series:
    """Joins a List(String) series into a String series if `contains_sentences`; else returns `texts`."""
    if texts.dtype == pl.List(pl.String) and contains_sentences(texts.head(_SAMPLE_TEXT_COUNT).to_list()):
        return texts.list.join("\n")
    return texts


def compute_unique_inverse(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Computes `np.unique(values, return_inverse=True)` without sorting, for small non-negative integers."""
    is_present = np.bincount(values) > 0
    return is_present.nonzero()[0], (is_present.cumsum(dtype=np.int32) - 1).take(values)


def _compute_marks(piece: str) -> int:
    if piece.startswith("--"):
        return PAUSE
    marks = {_MARK_BY_CHARACTER.get(character, 0) for character in unicodedata.normalize("NFKC", piece)}
    return 0 if 0 in marks else sum(marks)  # the decimal point in a dropped 3.5 is not a STOP


def _flatten_lists(lists: pl.Series) -> tuple[pl.Series, np.ndarray]:
    flat = lists.explode(empty_as_null=False, keep_nulls=False)
    lengths = lists.list.len()
    flat, lengths = (
        series.fill_null(default) if series.has_nulls() else series
        for series, default in ((flat, ""), (lengths, 0))
    )
    return flat, np.concatenate([[0], lengths.to_numpy().cumsum(dtype=np.int64)])
