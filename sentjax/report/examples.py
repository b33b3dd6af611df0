"""Finds usage examples of words. Vectors store no texts, so the examples come from the user's data."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from sentjax.corpus import Corpus
from sentjax.text.io.readers import TextBatch, read_texts, suppress_reader_logs
from sentjax.text.normalization import HAN, has_han
from sentjax.text.personal_data import redact_for_display
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import read_bundle_kind

_EXAMPLES_PER_WORD, _MAX_CANDIDATES, _MAX_SEARCHED_TEXTS = 2, 10, 500
_TARGET_BYTES = 90  # one line of English, or the equivalent in Chinese
_CONTEXT_CHARS = 70  # displayed on each side of the word
_WINDOW_CHARS = 1000  # processed on each side of the word; the rest of a long text is skipped
_MAX_CORPUS_TEXTS = 10_000


class Example(NamedTuple):
    before: str
    word: str
    after: str
    label: str | None


def find_examples(
    words: Iterable[str], source: PathLike | Corpus, corpus: Corpus
) -> dict[str, list[Example]]:
    """Returns, for each word, the texts containing it whose length is closest to one line, of any label.

    Args:
      source: the origin of `corpus`. A text file gives the original texts; otherwise tokens are joined.
    """
    passages_by_word: dict[str, dict[str, str | None]] = {word: {} for word in words}
    for batch in _read_text_batches(source, corpus):
        texts = batch.texts if batch.texts.dtype == pl.String else batch.texts.list.join(" ")
        table = pl.DataFrame({"text": texts, "label": batch.labels})
        table = table.sort((pl.col("text").str.len_bytes().cast(pl.Int64) - _TARGET_BYTES).abs(), "text")
        lowercase_texts = table["text"].str.to_lowercase()
        for word, passage_labels in passages_by_word.items():
            passage_labels.update(
                _find_passages(word, table.filter(lowercase_texts.str.contains(word.lower(), literal=True)))
            )
    return {
        word: _build_examples(word, passage_labels, corpus.tokenizer)
        for word, passage_labels in passages_by_word.items()
    }


def _read_text_batches(source: PathLike | Corpus, corpus: Corpus) -> Iterator[TextBatch]:
    if not isinstance(source, Corpus) and not read_bundle_kind(source):
        options = corpus.options
        with suppress_reader_logs():
            yield from read_texts(
                source,
                text_column=options.text_column,
                label_column=options.label_column,
                encoding=options.encoding,
            )
        return
    text_indices = np.arange(0, len(corpus), 1 + len(corpus) // _MAX_CORPUS_TEXTS)
    words, offsets = np.array(corpus.words, object), corpus.offsets
    texts = pl.Series([" ".join(words[corpus.ids[offsets[i] : offsets[i + 1]]]) for i in text_indices])
    if corpus.labels is None:
        yield TextBatch(texts)
    else:
        classes = (*corpus.labels.classes, None)  # the code of an unlabelled text is -1
        yield TextBatch(
            texts, pl.Series([classes[code] for code in corpus.labels.codes[text_indices]], dtype=pl.String)
        )


def _build_word_pattern(escaped_word: str) -> str:
    """Returns a case-insensitive regex for a whole word. Chinese has no spaces, so it has no boundaries."""
    boundary = "" if has_han(escaped_word) else rf"(?:^|$|\W|{HAN})"
    return f"(?i){boundary}({escaped_word}){boundary}"


def _find_passages(word: str, rows: pl.DataFrame) -> Iterator[tuple[str, str | None]]:
    """Yields (window around `word`, label) for the first `rows` that contain `word`."""
    matches = pl.col("text").str.extract(_build_word_pattern(pl.escape_regex(word)), 0)
    rows = rows.head(_MAX_SEARCHED_TEXTS).with_columns(match=matches).drop_nulls("match")
    for text, label, match in rows.head(_MAX_CANDIDATES).rows():
        start = text.find(match)
        yield text[max(0, start - _WINDOW_CHARS) : start + _WINDOW_CHARS], label


def _build_examples(word: str, passage_labels: dict[str, str | None], tokenizer: Tokenizer) -> list[Example]:
    texts = sorted(passage_labels, key=lambda text: abs(len(text.encode()) - _TARGET_BYTES))[:_MAX_CANDIDATES]
    tokenized = tokenizer(pl.Series(texts)) if texts else []
    # The pattern also matches a substring of a token.
    token_matches = [text for text, tokens in zip(texts, tokenized, strict=True) if word in tokens]
    excerpts = []
    for passage in token_matches[:_EXAMPLES_PER_WORD]:
        text = redact_for_display(passage)
        if match := re.search(_build_word_pattern(re.escape(word)), text):
            before, after = text[: match.start(1)], text[match.end(1) :]
            if len(before) > _CONTEXT_CHARS:
                before = "…" + re.sub(r"^\S{0,15} ", " ", before[-_CONTEXT_CHARS:])
            if len(after) > _CONTEXT_CHARS:
                after = re.sub(r" \S{0,15}$", " ", after[:_CONTEXT_CHARS]) + "…"
            excerpts.append(Example(before, match[1], after, passage_labels[passage]))
    return excerpts
