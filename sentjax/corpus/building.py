"""Builds the words, labels and language of a corpus from its `Pieces`."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sentjax.corpus.options import CorpusOptions
from sentjax.corpus.pieces import Pieces
from sentjax.corpus.token_ids import EncodedTokens, count_tokens, encode_tokens
from sentjax.text import legacy_tokenizer
from sentjax.text.io.labels import InvalidLabelError, Labels, parse_labels
from sentjax.text.language import LANGUAGES, OTHER, detect_language
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)


def build_corpus_fields(pieces: Pieces, options: CorpusOptions, source: str) -> dict[str, Any]:
    """The keyword arguments of the `Corpus` of `pieces`. Error messages name `source`."""
    lengths, counts = count_tokens(pieces, options.min_tokens)
    is_kept = lengths >= options.min_tokens
    _report_skipped_texts(lengths, options.min_tokens, source)
    labels = (
        None
        if pieces.labels is None
        else _parse_kept_labels(pieces.labels, is_kept, options.label_scale, source)
    )
    encoded = encode_tokens(pieces, lengths, counts, is_kept, options.make_tokenizer().compute_word_key)
    if options.language == "auto":
        options = replace(options, language=_detect_language_code(encoded, options.tokenizer_revision))
    find_tags = partial(pieces.tag_tokens, is_kept, LANGUAGES[options.language])
    return encoded._asdict() | {"labels": labels, "options": options, "_find_tags": find_tags}


def _detect_language_code(encoded: EncodedTokens, revision: int) -> Any:
    if revision == 1:
        return legacy_tokenizer.detect_language_code(encoded.words, encoded.counts.tolist())
    language = detect_language(encoded.words, encoded.counts)
    if language is OTHER:
        log.warning(
            "The texts are %s, so no built-in lexicon or tagger is used. If that is wrong, set `language`.",
            OTHER.name,
        )
    return language.code


def _report_skipped_texts(lengths: np.ndarray, min_tokens: int, source: str) -> None:
    if not lengths.any():
        raise InputError(f"there are no words in {source}: check that it contains the texts (`text_column`)")
    if lengths.max() < min_tokens:
        raise InputError(f"`min_tokens={min_tokens}` skips all of {source}: lower it to {lengths.max()}")
    if empty_count := np.count_nonzero(lengths == 0):
        log.info("Empty texts skipped: %d of %d", empty_count, len(lengths))
    if short_count := np.count_nonzero(lengths < min_tokens) - empty_count:
        log.info("Texts of under %d tokens skipped: %d of %d", min_tokens, short_count, len(lengths))


def _parse_kept_labels(
    values: Iterable[object], is_kept: np.ndarray, scale: str | None, source: str
) -> Labels | None:
    # Skipped texts do not affect the scale. They become None, so that errors report the right text number.
    try:
        labels = parse_labels((v if keep else None for v, keep in zip(values, is_kept, strict=True)), scale)
    except InvalidLabelError:
        raise
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    return replace(labels, codes=labels.codes[is_kept]) if labels.classes else None
