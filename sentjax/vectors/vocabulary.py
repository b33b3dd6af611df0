"""Maps query words and texts to rows of the vector table."""

import difflib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
lazy import polars as pl

from sentjax.text.io.missing import is_missing
from sentjax.text.normalization import fold_word, has_han
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import TokenReader, contains_sentences
from sentjax.utils.errors import InputError, SentjaxError

Text = str | Sequence[str]  # a raw string, or its tokens

_TEXTS_PER_BATCH = 4096
MAX_KEY_LENGTH = 100
_MAX_SUGGESTION_CANDIDATES = 100_000  # searching more than the most frequent words is too slow


class UnknownWordError(SentjaxError, KeyError):
    """A word has no vector."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class Vocabulary:
    """Assigns row indices to the words from 0, and to the senses (`like/VB`) after them."""

    def __init__(self, words: Sequence[str], senses: Sequence[str], tokenizer: Tokenizer | None) -> None:
        self.tokenizer, self._words_by_row = tokenizer, words
        self.word_rows = dict(zip(words, range(len(words)), strict=True))
        self.sense_rows = {sense: row for row, sense in enumerate(senses, len(words))}
        if len(self.word_rows) < len(words):
            word, count = Counter(words).most_common(1)[0]
            raise InputError(f"the word {word!r} occurs {count} times: the words must be distinct")
        # For each sense, the row of its word, or -1 if that is not in the vocabulary.
        self.sense_word_rows = [self.word_rows.get(sense.rpartition("/")[0], -1) for sense in senses]

    def find_row(self, key: object) -> int | None:
        """The row of a word or sense: by exact match, else after normalisation by the tokeniser."""
        if not isinstance(key, str):
            return None
        row = self.word_rows.get(key, self.sense_rows.get(key))
        if row is not None or (self.tokenizer is None and not has_han(key)):
            return row
        normalize = self.tokenizer.normalize if self.tokenizer else str
        word, _, tag = key.rpartition("/")
        if word and self.sense_rows:
            row = self._find_token_row(word := normalize(word))
            if (sense := f"{word if row < 0 else self._words_by_row[row]}/{tag.upper()}") in self.sense_rows:
                return self.sense_rows[sense]
        row = self._find_token_row(normalize(key))
        return None if row < 0 else row

    def _find_token_row(self, token: str) -> int:
        """The row of `token` or of its most frequent variant, such as in the other Chinese script; or -1."""
        row = self.word_rows.get(token, -1)
        if row >= 0 or (self.tokenizer and self.tokenizer.whitespace and not has_han(token)):
            return row
        key = fold_word(token)
        return self.word_rows.get(key, self._folded_rows.get(key, -1))

    @cached_property
    def _folded_rows(self) -> dict[str, int]:
        """Rows by folded word. Tokens are lower case, but another tool's file may only have a cased form."""
        rows = reversed(self.word_rows.items())
        return {fold_word(word): row for word, row in rows if not (word.isascii() and word.islower())}

    def make_unknown_word_error(self, key: str) -> UnknownWordError:
        suggestions = ", ".join(map(repr, self._find_close_matches(str(key))))
        return UnknownWordError(
            f"{key!r} has no vector" + (f"; near matches: {suggestions}" if suggestions else "")
        )

    def get_word_row(self, row: int) -> int:
        """Maps the row of a sense to the row of its word, and the row of a word to itself."""
        return row if row < len(self.word_rows) else self.sense_word_rows[row - len(self.word_rows)]

    def look_up_texts(self, texts: Iterable[Text]) -> Iterator[tuple[np.ndarray, list[str]]]:
        """Yields for each text the rows of its known words, and its out-of-vocabulary tokens."""
        remaining = map(coerce_text, texts)
        reader, word_rows = TokenReader(self.tokenizer or Tokenizer()), array("q")
        while batch := list(islice(remaining, _TEXTS_PER_BATCH)):
            if contains_sentences([text for text in batch if not isinstance(text, str)]):
                batch = [text if isinstance(text, str) else "\n".join(map(str, text)) for text in batch]
            batch = list(map(self._wrap_known_word, batch))
            strings = [text for text in batch if isinstance(text, str)]
            tokenized = self._look_up_strings(strings, reader, word_rows)
            for text in batch:
                if isinstance(text, str):
                    yield next(tokenized)
                else:
                    rows = list(map(self.find_row, text))
                    oov_tokens = [token for token, row in zip(text, rows, strict=True) if row is None]
                    yield np.array([row for row in rows if row is not None], np.intp), oov_tokens

    def _wrap_known_word(self, text: Text) -> Text:
        """Returns a known word or sense as a single token, even if the tokeniser would split it."""
        is_known = isinstance(text, str) and len(text) <= MAX_KEY_LENGTH and self.find_row(text) is not None
        return [str(text)] if is_known else text

    def _look_up_strings(
        self, texts: list[str], reader: TokenReader, word_rows: array[int]
    ) -> Iterator[tuple[np.ndarray, list[str]]]:
        """Looks up each distinct word once: `word_rows` caches the row of each of `reader.words`."""
        tokens = reader.read(pl.Series(texts, dtype=pl.String))
        word_rows.extend(map(self._find_token_row, reader.words[len(word_rows) :]))
        rows = np.array(word_rows, np.intp)[tokens.ids]
        for start, end in pairwise(tokens.offsets.tolist()):
            is_known = rows[start:end] >= 0
            oov_ids = tokens.ids[start:end][~is_known].tolist()
            yield rows[start:end][is_known], [reader.words[word] for word in oov_ids]

    def _find_close_matches(self, key: str) -> list[str]:
        key, candidates = (
            (key, self.sense_rows) if self.sense_rows and "/" in key else (key.lower(), self.word_rows)
        )
        # Two different words of two characters, the usual length in Chinese, have a ratio of at most 0.5.
        cutoff = 0.5 if len(key) <= 2 else 0.6
        return difflib.get_close_matches(key, list(islice(candidates, _MAX_SUGGESTION_CANDIDATES)), 3, cutoff)


def coerce_text(text: object) -> Text:
    if isinstance(text, str):
        return text
    if isinstance(text, Iterable) and not isinstance(text, bytes):
        return list(text)
    if is_missing(text):
        return []
    raise InputError(f"a text must be a string or a list of tokens, not {type(text).__name__}")
