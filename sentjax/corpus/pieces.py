"""Pieces: the raw tokens of the input, before lower-casing and cleaning. Tokens and tags derive from them.

They are stored as ids in a temporary file, so tagging needs neither the raw text nor a second pass over it.
"""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import IO

import numpy as np
lazy import polars as pl
lazy from tqdm.auto import tqdm

from sentjax.text import tagging
from sentjax.text.language import Language
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import TokenReader, Tokens, join_sentences
from sentjax.utils.errors import InputError
lazy from sentjax.text.io.readers import TextBatch

log = logging.getLogger(__name__)

BLOCK_SIZE = 2**18  # pieces
_NO_TAG = 255


class NoTaggerError(InputError):
    """The language has no tagger, and the input file has no tags."""


@dataclass(frozen=True)
class Pieces:
    """The pieces of every input text, including empty texts."""

    reader: TokenReader  # maps the ids to strings
    ids: np.ndarray  # int32 [pieces]
    offsets: np.ndarray  # int64 [texts + 1]
    labels: Iterable[object] | None  # [texts], not yet parsed
    file_tags: np.ndarray | None  # uint8 [pieces]

    def iterate_blocks(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Yields (text range, piece ids, text lengths) for blocks of whole texts, about BLOCK_SIZE pieces."""
        boundaries = np.searchsorted(self.offsets, np.arange(0, len(self.ids), BLOCK_SIZE))
        for first, last in pairwise(np.unique([*boundaries, len(self.offsets) - 1])):
            offsets = self.offsets[first : last + 1]
            yield slice(first, last), np.asarray(self.ids[offsets[0] : offsets[-1]]), np.diff(offsets)

    def iterate_tokens(self) -> Iterator[tuple[slice, Tokens]]:
        """Yields (text range, tokens) for each block."""
        for texts, ids, lengths in self.iterate_blocks():
            yield texts, self.reader.build_tokens(ids, np.cumsum(np.r_[0, lengths]))

    def _iterate_token_masks(self, is_kept: np.ndarray) -> Iterator[np.ndarray]:
        """Yields bool [pieces] for each block: true for the pieces that are tokens of a kept text."""
        for texts, ids, lengths in self.iterate_blocks():
            yield (self.reader.piece_word_ids[ids] >= 0) & np.repeat(is_kept[texts], lengths)

    def tag_tokens(self, is_kept: np.ndarray, language: Language) -> np.ndarray:
        """uint8 [tokens] POS classes: the file's tags if they are recognised, and otherwise a tagger's."""
        if self.file_tags is not None:
            tags = self.file_tags[np.concatenate(list(self._iterate_token_masks(is_kept)))]
            if np.mean(tags == _NO_TAG) <= 0.05:
                return np.minimum(tags, tagging.OTHER)
            log.info("The file's tags are missing or are neither Penn nor UPOS tags: running the tagger.")
        if language.tagger is None:
            raise NoTaggerError(
                f"the texts are {language.name}, so no tagger can find their parts of speech: "
                "pass a tagged CoNLL-U file, or choose a model that needs no tags"
            )
        block_tags = []
        with tqdm(desc="Tagging", total=len(self.ids), unit="", unit_scale=True, disable=None) as bar:
            tagged = language.tagger(self.reader.pieces, (block[1:] for block in self.iterate_blocks()))
            for classes, mask in zip(tagged, self._iterate_token_masks(is_kept), strict=True):
                block_tags.append(classes[mask])
                bar.update(len(mask))
        return np.concatenate(block_tags)


def read_pieces(batches: Iterable[TextBatch], tokenizer: Tokenizer) -> Pieces:
    """Splits the texts into pieces, in one pass over `batches` with one batch in memory at a time."""
    reader = TokenReader(tokenizer)
    lengths, tags, has_tags = [np.zeros(1, np.int64)], [], False
    labels = pl.Series(dtype=pl.String)
    with tempfile.TemporaryFile() as file:
        for batch in batches:
            ids, offsets = reader.read_pieces(
                join_sentences(batch.texts) if batch.tags is None else batch.texts
            )
            file.write(ids.data)
            lengths.append(np.diff(offsets))
            labels.append(labels.clear(len(batch.texts)) if batch.labels is None else batch.labels)
            tags.append(_encode_tags(batch.tags, len(ids)))
            has_tags |= batch.tags is not None
        return Pieces(
            reader=reader,
            ids=memory_map_ids(file),
            offsets=np.cumsum(np.concatenate(lengths)),
            labels=labels if labels.count() else None,
            file_tags=np.concatenate(tags) if has_tags else None,
        )


def memory_map_ids(file: IO[bytes], dtype: type = np.int32) -> np.ndarray:
    """A read-only memory map of the ids written to `file`. It stays valid after the file is closed."""
    file.flush()
    return np.memmap(file, dtype, "r") if file.tell() else np.zeros(0, dtype)


def _encode_tags(tags: pl.Series | None, piece_count: int) -> np.ndarray:
    if tags is None:
        return np.broadcast_to(np.uint8(_NO_TAG), piece_count)
    flat = tags.explode(empty_as_null=False, keep_nulls=False)
    return flat.replace_strict(tagging.FILE_TAGS, default=_NO_TAG).to_numpy().astype(np.uint8)
