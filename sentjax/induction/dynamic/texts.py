"""Reads texts and parses their cleaned words."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from sys import intern
from typing import Any

import polars as pl
from tqdm.auto import tqdm

from sentjax.corpus import Corpus, read_corpus
from sentjax.induction.dynamic.negation import FilteredParse
from sentjax.text.io.batches import batch_texts, check_column
from sentjax.text.io.parses import Parse, is_conllu_file, parse_pieces, read_parses
from sentjax.text.io.readers import TextBatch, read_texts, suppress_reader_logs
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import join_sentences
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import read_bundle_kind

ParsedText = list[Parse]  # its sentences


@dataclass(frozen=True, eq=False)
class ParsedCorpus:
    """Parsed texts that several labellers can reuse. Create one with `parse_corpus`.

    Attributes:
      corpus: the tokens and labels, on which vectors are trained.
      texts: the sentences of each text, without the words that the tokenizer drops.
      parser: the spaCy model, or None if the parses were read from a CoNLL-U file.
    """

    corpus: Corpus
    texts: Sequence[ParsedText] = field(repr=False)
    parser: str | None


def parse_corpus(
    data: PathLike | Iterable[Any],
    labels: Iterable[object] | None = None,
    *,
    parser: str | None = None,
    **options: Any,
) -> ParsedCorpus:
    """Read and parse texts.

    Args:
      data: a path, as for `read_corpus`, or strings or token lists.
      labels: one label per text. It must be None if `data` is a path, as the file supplies the labels.
      parser: a spaCy model. By default a CoNLL-U file keeps its parses, and other texts use the model for
        their language.
      options: the fields of `CorpusOptions`.
    """
    if isinstance(data, str | os.PathLike):
        if labels is not None:
            raise InputError(
                f"the labels of {data} come from the file: pass `labels` only with a list of texts"
            )
        if kind := read_bundle_kind(data):
            raise InputError(
                f"{data} contains sentjax {kind}, and parsing needs sentences: pass the original texts"
            )
        corpus = read_corpus(data, **options)
        read_options = corpus.options
        if parser is None and is_conllu_file(data, read_options.encoding):
            return _build_parsed_corpus(
                corpus, read_conllu_texts(data, corpus.tokenizer, read_options.encoding), None
            )
        text_batches = read_texts(
            data,
            text_column=read_options.text_column,
            label_column=read_options.label_column,
            encoding=read_options.encoding,
        )
        with suppress_reader_logs():
            batches: Iterable[TextBatch] = list(text_batches)
    else:
        check_column(data, "texts")
        texts = list(data)
        corpus, batches = Corpus.from_texts(texts, labels, **options), batch_texts(texts)
    if not (parser := parser or corpus.language.parser):
        raise InputError(f"the texts are {corpus.language.name}: pass a spaCy model for them as `parser`")
    return _build_parsed_corpus(corpus, parse_batches(batches, corpus.tokenizer, parser), parser)


def _build_parsed_corpus(corpus: Corpus, texts: Iterable[ParsedText], parser: str | None) -> ParsedCorpus:
    """Replace each text shorter than `min_tokens`, which `corpus` skips, by [], so indices are unchanged."""
    min_tokens = corpus.options.min_tokens
    filtered_texts = [text if sum(len(parse.words) for parse in text) >= min_tokens else [] for text in texts]
    return ParsedCorpus(corpus, filtered_texts, parser)


def read_conllu_texts(path: PathLike, tokenizer: Tokenizer, encoding: str | None) -> Iterator[ParsedText]:
    """Yield each sentence of the CoNLL-U file at `path` as one text, with the parse stored in the file."""
    for parse in read_parses(path, encoding):
        yield _filter_sentences([parse._replace(words=tokenizer.redact_tokens(parse.words))], tokenizer)


def parse_batches(batches: Iterable[TextBatch], tokenizer: Tokenizer, parser: str) -> Iterator[ParsedText]:
    with tqdm(desc="Parsing", unit=" texts", disable=None, delay=2) as progress_bar:
        for batch in batches:
            texts = join_sentences(batch.texts) if batch.tags is None else batch.texts
            if texts.dtype == pl.String:
                token_lists = tokenizer.extract_pieces(texts).to_list()
            else:
                token_lists = [tokenizer.redact_tokens(filter(None, text or [])) for text in texts.to_list()]
            pieces = [list(filter(None, text)) for text in token_lists]
            for sentences in parse_pieces(pieces, parser):
                yield _filter_sentences(sentences, tokenizer)
                progress_bar.update()


def _filter_sentences(sentences: Iterable[Parse], tokenizer: Tokenizer) -> ParsedText:
    """Remove punctuation and stop words, which the parser needs and the labeller does not."""
    filtered_sentences: ParsedText = []
    for parse in sentences:
        sentence = FilteredParse(*parse.filter_words(list(map(tokenizer.keeps_piece, parse.words))))
        sentence.original_words = list(map(intern, parse.words))
        filtered_sentences += [sentence] if sentence.words else []
    return filtered_sentences
