"""Reads a corpus from a file of texts or from a prepared directory."""

import os
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from sentjax.corpus.building import build_corpus_fields
from sentjax.corpus.corpus import BUNDLE_KIND, FORMAT_VERSION, Corpus
from sentjax.corpus.options import CorpusOptions, LegacyCorpusOptions
from sentjax.corpus.pieces import read_pieces
from sentjax.text.io.labels import Labels
from sentjax.utils import storage
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
lazy from sentjax.text.io.readers import add_label_error_location, read_texts


def read_corpus(path: PathLike, **options: Any) -> Corpus:
    """Reads and tokenises a corpus.

    Args:
      path: a file of texts, a directory with one subdirectory per class, or a prepared corpus.
      options: the fields of `CorpusOptions`.
    """
    return read_with_options(path, CorpusOptions(**options))


def read_with_options(path: PathLike, options: CorpusOptions) -> Corpus:
    """`read_corpus` with the options in a `CorpusOptions` instance."""
    if storage.read_bundle_kind(path):
        return _load_prepared(path, options)

    read_options = {name: getattr(options, name) for name in ("text_column", "label_column", "encoding")}
    is_repeatable = parse_local_path(path).is_file() or parse_local_path(path).is_dir()  # unlike a pipe
    with add_label_error_location(path, **read_options):
        first_batch = next(batches := read_texts(path, **read_options))
        if options.label_scale and first_batch.labels is None and options.label_column is None:
            raise InputError(f"{path} has no detectable labels for `label_scale`: set `label_column`")
        pieces = read_pieces(chain([first_batch], batches), options.make_tokenizer())
        legacy_options = LegacyCorpusOptions(**asdict(options))
        read_legacy = partial(read_with_options, path, legacy_options) if is_repeatable else None
        corpus = Corpus(**build_corpus_fields(pieces, options, os.fspath(path)), _read_legacy=read_legacy)
    return replace(corpus, labels=corpus.labels and replace(corpus.labels, column=first_batch.label_source))


def _load_prepared(directory: PathLike, requested: CorpusOptions) -> Corpus:
    metadata, arrays = storage.load_bundle(directory, BUNDLE_KIND, FORMAT_VERSION, mmap=True)
    with storage.translate_bundle_errors(directory):
        label_metadata = metadata["labels"]
        labels = Labels(codes=np.array(arrays["labels"]), **label_metadata) if label_metadata else None
        is_legacy = metadata["options"].pop("tokenizer_revision", 1) == 1
        corpus = Corpus(
            words=tuple(metadata["words"]),
            counts=np.array(arrays["counts"]),
            ids=arrays["ids"],
            offsets=np.array(arrays["offsets"]),
            marks=arrays["marks"] if "marks" in arrays else np.zeros(len(arrays["ids"]), np.uint8),
            labels=labels,
            options=(LegacyCorpusOptions if is_legacy else CorpusOptions)(**metadata["options"]),
            _find_tags=partial(_require_stored_tags, directory, arrays.get("tags")),
        )
    for name, value in asdict(requested).items():
        if value not in (getattr(corpus.options, name), getattr(CorpusOptions, name)):
            raise InputError(
                f"{directory} was prepared without `{name}={value!s:.40}`: "
                "omit it, or prepare the texts again"
            )
    return corpus


def _require_stored_tags(directory: PathLike, tags: np.ndarray | None) -> np.ndarray:
    if tags is None:
        raise InputError(
            f"{directory} was prepared without part-of-speech tags: prepare it again with them, "
            "or read the original texts"
        )
    return tags
