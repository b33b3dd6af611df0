"""Tokenised texts with their labels, as flat arrays."""

import hashlib
import json
import logging
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from sentjax.corpus.building import build_corpus_fields
from sentjax.corpus.options import CorpusOptions, LegacyCorpusOptions
from sentjax.corpus.pieces import NoTaggerError, read_pieces
from sentjax.text.io.labels import Labels
from sentjax.text.language import LANGUAGES, Language
from sentjax.text.normalization import simplify_words
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import Tokens
from sentjax.utils import storage
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors.provenance import hash_texts
lazy from sentjax.text.io.batches import batch_texts, check_column
lazy from sentjax.text.io.readers import suppress_reader_logs

log = logging.getLogger(__name__)

BUNDLE_KIND = "corpus"
FORMAT_VERSION = 3


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Tokenised texts, concatenated. Create one with `read_corpus` or `Corpus.from_texts`.

    Attributes:
      words: every distinct token, by descending count and then by code point, so `min_count` keeps a prefix.
      counts: int64 [words], the number of occurrences of each word.
      ids: int32 [tokens], indices into `words`; memory-mapped.
      offsets: int64 [texts + 1]; text i is `ids[offsets[i]:offsets[i + 1]]`, and is never empty.
      marks: uint8 [tokens], the punctuation after each token, as in `Tokens`.
      labels: one for each text, or None if no text has one.
      options: the options that the texts were read with; `language="auto"` is resolved.
    """

    words: tuple[str, ...]
    counts: np.ndarray
    ids: np.ndarray
    offsets: np.ndarray
    marks: np.ndarray
    labels: Labels | None
    options: CorpusOptions
    _find_tags: Callable[[], np.ndarray]
    _read_legacy: Callable[[], Corpus] | None = None

    def __post_init__(self) -> None:
        arrays = self.counts, self.ids, self.offsets, self.marks
        for array in (*arrays, self.labels.codes) if self.labels else arrays:
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"Corpus({len(self):,} texts, {len(self.ids):,} tokens, {len(self.words):,} words)"

    @classmethod
    def from_texts(
        cls, texts: Iterable[Any], labels: Iterable[object] | None = None, **options: Any
    ) -> Corpus:
        """A corpus of strings, or of token lists, which are not split further.

        Args:
          texts: a list, array, column or generator; iterated once.
          labels: one for each text; None, NaN or "" leaves a text unlabelled.
          options: the fields of `CorpusOptions`, except those that apply only to files.
        """
        corpus_options = CorpusOptions(**options)
        if corpus_options.text_column or corpus_options.label_column or corpus_options.encoding:
            raise InputError("text_column, label_column and encoding are for files: call read_corpus")
        if labels is not None:
            check_column(labels, "labels")
        return _build_from_texts(texts, None if labels is None else list(labels), corpus_options)

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.words, np.asarray(self.ids), self.offsets, np.asarray(self.marks))

    @property
    def tokenizer(self) -> Tokenizer:
        return self.options.make_tokenizer()

    @property
    def language(self) -> Language:
        return LANGUAGES[self.tokenizer.language]

    @cached_property
    def tags(self) -> np.ndarray:
        """uint8 [tokens], indices into `POS_CLASSES`. The first access runs the tagger."""
        tags = self._find_tags()
        tags.flags.writeable = False
        return tags

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the words, the texts and their labels. It is independent of the source path."""
        scale = self.labels and (self.labels.classes, self.labels.ordered)
        digest = hashlib.sha256(json.dumps([self.words, scale, len(self)]).encode())
        for array in (self.offsets, self.ids, *([self.labels.codes] if self.labels else [])):
            digest.update(array.data)
        return digest.hexdigest()

    @cached_property
    def text_hashes(self) -> np.ndarray:
        """uint64 [texts]: equal for texts with the same letters, regardless of tokenisation."""
        hashes = hash_texts(simplify_words(self.words), self.ids, self.offsets)
        hashes.flags.writeable = False
        return hashes

    @cached_property
    def legacy_corpus(self) -> Corpus:
        """These texts under the tokenizer of sentjax 0.2, for its checkpoints and provenance records.

        It is `self` if the source cannot be read a second time.
        """
        if self._read_legacy and self.options.tokenizer_revision > 1:
            with suppress(InputError), suppress_reader_logs():
                return self._read_legacy()
        return self

    def match_stored_run(self, run: Mapping[str, Any] | None) -> Corpus:
        """`legacy_corpus` if the stored `run` was trained on it, and otherwise `self`."""
        run_fingerprint = run.get("corpus") if run else None
        if run_fingerprint in (None, self.fingerprint) or run_fingerprint != self.legacy_corpus.fingerprint:
            return self
        log.info("This run was started by sentjax 0.2, so the texts are tokenised with its tokenizer.")
        return self.legacy_corpus

    def vocabulary_size(self, min_count: int) -> int:
        """The number of words that occur at least `min_count` times. They are a prefix of `words`."""
        size = int(np.count_nonzero(self.counts >= min_count))
        if len(self.words) < 2:
            raise InputError(
                f"the corpus has one distinct word, {self.words[0]!r:.60}, too few at any `min_count`"
            )
        if size < 2:
            raise InputError(
                f"`min_count={min_count}` drops {len(self.words) - size:,} of the {len(self.words):,} "
                f"distinct words and training needs two: lower it to {self.counts[1]} or less, or add texts"
            )
        return size

    def save(self, directory: PathLike, overwrite: bool = False, tags: bool = True) -> None:
        """Writes a prepared corpus, which `read_corpus` can load.

        Args:
          directory: the output directory.
          overwrite: whether to replace an existing prepared corpus.
          tags: whether to run the tagger and store the part-of-speech tags.
        """
        storage.check_destination(directory, overwrite, BUNDLE_KIND)
        options = asdict(self.options) | {"tokenizer_revision": self.options.tokenizer_revision}
        metadata: dict[str, Any] = {"words": self.words, "options": options, "labels": None}
        arrays = {"counts": self.counts, "ids": self.ids, "offsets": self.offsets, "marks": self.marks}
        if self.labels:
            metadata["labels"] = asdict(self.labels)
            arrays["labels"] = metadata["labels"].pop("codes")
        if tags:
            with suppress(NoTaggerError):
                arrays["tags"] = self.tags
        storage.save_bundle(directory, BUNDLE_KIND, FORMAT_VERSION, metadata, arrays, overwrite)


def _build_from_texts(texts: Iterable[Any], labels: list[object] | None, options: CorpusOptions) -> Corpus:
    pieces = read_pieces(batch_texts(texts), options.make_tokenizer())
    if labels is not None:
        if len(labels) != (text_count := len(pieces.offsets) - 1):
            raise InputError(
                f"{text_count:,} texts have {len(labels):,} labels: pass None for a missing label"
            )
        pieces = replace(pieces, labels=labels)
    read_legacy = partial(_build_from_texts, texts, labels, LegacyCorpusOptions(**asdict(options)))
    is_repeatable = isinstance(texts, Collection)  # unlike a generator
    return Corpus(
        **build_corpus_fields(pieces, options, "texts"), _read_legacy=read_legacy if is_repeatable else None
    )
