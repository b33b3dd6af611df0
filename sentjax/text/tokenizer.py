"""The three steps of tokenization. `TokenReader` applies them.

A text is cleaned and split at spaces into *chunks*. A chunk is split into *pieces*, which keep their case and
include punctuation, since a tagger needs both. A piece is normalized to a token or dropped. The last two
steps are context-free, so they run once for each distinct chunk and piece.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

lazy import polars as pl

from sentjax.text import cleaning, legacy_tokenizer, personal_data
from sentjax.text.cleaning import rewrite_matching
from sentjax.text.legacy_tokenizer import PUNCTUATION, USER_NAME, WORD
from sentjax.text.normalization import (
    BASIC_HAN_RANGE,
    HAN,
    fold_word,
    has_han,
    normalize_apostrophes,
    normalize_letters,
    to_simplified,
)
from sentjax.text.segmentation import segment_chinese
from sentjax.text.tokens import TokenReader
from sentjax.utils.errors import InputError

REVISION = 2

_EMOJI = "[\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"  # excludes the skin tones
_EMOJI_VARIANT = f"{_EMOJI}(?:[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]|\u200d[^\\w\\s])*"
_EMOTICON = r"[:;]['-]?[()]|=[()]$|[:;=]-?[DPp]\b|:-?[/|*]$|^:-?[OoSs]$|</?3\b|\^[_-]?\^|-_-|>_<|^T_T$"
_PIECE = rf"{_EMOTICON}|{WORD}|{_EMOJI_VARIANT}|\n|{PUNCTUATION}"

_is_word = re.compile(rf"[^\W_]|{_EMOJI}|^(?:{_EMOTICON})$").search
_is_legacy_word = re.compile(rf"[^\W_]|{_EMOJI}|^{legacy_tokenizer.EMOTICON}$").search
_is_emoji = re.compile(_EMOJI_VARIANT).fullmatch
_is_basic_han = re.compile(f"[{BASIC_HAN_RANGE}]+").fullmatch
_is_numeral = re.compile(r"\W*\d[\d\W]*").fullmatch


@dataclass(frozen=True)
class Tokenizer:
    """The tokenization settings, shared by training texts and queries.

    Attributes:
      language: a code of `LANGUAGES`. Chinese characters are segmented in any language.
      whitespace: split on ASCII white space and change nothing else.
      drop_numerals: drop tokens such as 42 and 3.5.
      drop_user_names: drop @name.
      user_words: Chinese words to add to the segmenter's dictionary.
      stop_words: tokens to drop.
      revision: 1 for the rules of sentjax 0.1 and 0.2.
    """

    language: str = "en"
    whitespace: bool = False
    drop_numerals: bool = False
    drop_user_names: bool = False
    user_words: Sequence[str] = field(default=(), repr=False)
    stop_words: Sequence[str] = field(default=(), repr=False)
    revision: int = REVISION

    def __post_init__(self) -> None:
        for name in ("user_words", "stop_words"):  # JSON gives lists
            object.__setattr__(self, name, tuple(getattr(self, name)))

    @classmethod
    def from_stored(cls, fields: Mapping[str, Any]) -> Tokenizer:
        """The inverse of `dataclasses.asdict`. `fields` stored without a revision get revision 1."""
        return cls(**{"revision": 1, **fields})

    def __call__(self, texts: Iterable[str]) -> list[list[str]]:
        """Returns the list of tokens for each string in `texts`."""
        if isinstance(texts, str):
            raise InputError("Expected several texts but got one string: put it in a list.")
        return TokenReader(self).read(pl.Series(list(texts), dtype=pl.String)).to_lists()

    def normalize(self, word: str) -> str:
        """Returns the token for `word`: lower case, NFC, with unstyled letters and ASCII apostrophes."""
        if self.whitespace:
            return word
        if word.isascii():
            return word.lower().replace("`", "'")
        if self.revision == 1:
            return normalize_apostrophes(unicodedata.normalize("NFC", word.lower()))
        if _is_emoji(word):
            return word[0]
        return normalize_apostrophes(unicodedata.normalize("NFC", normalize_letters(word).lower()))

    def keeps_piece(self, piece: str) -> bool:
        """Whether `piece` becomes a token."""
        if self.drop_numerals and _is_numeral(piece):
            return False
        if self.drop_user_names and piece.startswith("@") and len(piece) > 1:
            return False
        if self.stop_words and self.compute_word_key(piece) in self._stop_word_keys:
            return False
        if self.whitespace:
            return bool(piece)
        return bool((_is_legacy_word if self.revision == 1 else _is_word)(self.normalize(piece)))

    def redact_tokens(self, tokens: Iterable[str]) -> list[str]:
        """Replaces personal data with "" in user-supplied `tokens`, which bypass cleaning."""
        if self.whitespace or self.revision == 1:
            return list(tokens)
        return [
            token if token.isalpha() or personal_data.redact_for_display(token) == token else ""
            for token in tokens
        ]

    def normalize_pieces(self, pieces: Iterable[str]) -> list[str | None]:
        """Returns the token for each of `pieces`, or None for one that is dropped."""
        use_fast_path = not (self.whitespace or self.stop_words)
        return [
            piece.lower()
            if use_fast_path and piece.isalpha() and (piece.isascii() or _is_basic_han(piece))
            else (self.normalize(piece) if self.keeps_piece(piece) else None)
            for piece in pieces
        ]

    def compute_word_key(self, word: str) -> str:
        """Returns the key shared by all variants of `word` that training merges into one word."""
        word = self.normalize(word)
        return word if self.whitespace or self.revision == 1 or not has_han(word) else fold_word(word)

    def split_into_chunks(self, texts: pl.Series) -> tuple[pl.Series, bool]:
        """Returns each text's chunks as List(String), and whether they still need `split_into_pieces`.

        Chunks may be empty.
        """
        texts = texts.fill_null("") if texts.has_nulls() else texts
        if self.whitespace:
            return texts.str.replace_all(r"[\t\n\v\f\r]", " ").str.split(" "), False
        if self.revision == 1:
            return legacy_tokenizer.extract_pieces(texts, self.drop_user_names, self.user_words), False
        return rewrite_matching(
            cleaning.strip_markup(texts), cleaning.PREFILTER, self._clean_and_segment
        ).str.split(" "), True

    def _clean_and_segment(self, texts: pl.Series) -> pl.Series:
        texts = cleaning.clean_texts(texts)
        if self.drop_user_names:
            texts = texts.str.replace_all(USER_NAME, " ")
        return rewrite_matching(texts, HAN, partial(segment_chinese, user_words=self._simplified_user_words))

    @staticmethod
    def split_into_pieces(chunks: pl.Series) -> pl.Series:
        """Returns each chunk's pieces as List(String). A lone hyphen is converted to a dash."""
        return chunks.str.replace("^-$", "–").str.extract_all(_PIECE)

    def extract_pieces(self, texts: pl.Series) -> pl.Series:
        """Splits a String series into a List(String) series of words and punctuation."""
        reader = TokenReader(self)
        ids, offsets = reader.read_pieces(texts)
        flat_pieces = [reader.pieces[piece] for piece in ids.tolist()]
        spans = zip(offsets.tolist(), offsets[1:].tolist(), strict=False)
        piece_lists = [[piece for piece in flat_pieces[start:end] if piece != "\n"] for start, end in spans]
        return pl.Series(piece_lists, dtype=pl.List(pl.String))

    @cached_property
    def _simplified_user_words(self) -> tuple[str, ...]:
        return tuple(to_simplified(normalize_letters(word)) for word in self.user_words)

    @cached_property
    def _stop_word_keys(self) -> frozenset[str]:
        return frozenset(map(self.compute_word_key, self.stop_words))
