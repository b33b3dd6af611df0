"""The immutable result of training."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from sentjax.scoring import Scorer
from sentjax.text.language import LANGUAGES, Language, detect_language
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.vectors import display, interop, native
from sentjax.vectors.exporting import export_vectors
from sentjax.vectors.importing import read_vector_file
from sentjax.vectors.pooling import PoolingMixin
from sentjax.vectors.provenance import Provenance
from sentjax.vectors.vocabulary import Vocabulary


class Vectors(PoolingMixin):
    """Words and their vectors. Immutable: the arguments are copied, and the arrays are read-only.

    Args:
      words: distinct strings, the most frequent first.
      matrix: [words, dimensions], stored as float32.
      counts: [words] the number of occurrences of each word.
      tokenizer: the tokeniser of the training texts, which is applied to queries too.
      polarities: [words] above zero for a positive word, below zero for a negative one.
      senses: vectors of keys such as `like/VB`. They can be queried, but are not listed in `words`.
      subwords: vectors of character n-grams, which are summed for a word that is not in `words`.
      provenance: the training texts and lexicon, which evaluations exclude.
      scorer: computes the polarity of a text. If None, that is the mean polarity of the text's words.
      metadata: any JSON-serialisable mapping.
    """

    counts: np.ndarray | None
    senses: Vectors | None
    subwords: Vectors | None
    tokenizer: Tokenizer | None
    provenance: Provenance | None
    _metadata: str

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        tokenizer: Tokenizer | None = None,
        polarities: ArrayLike | None = None,
        senses: Vectors | None = None,
        subwords: Vectors | None = None,
        provenance: Provenance | None = None,
        scorer: Scorer | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        words = tuple(words)
        if not words or not all(isinstance(word, str) and word for word in words):
            raise InputError("vectors need at least one word, and each word must be a non-empty string")
        words = tuple(map(str, words))  # converts `np.str_` to `str`
        table = _to_word_array("matrix", matrix, words, np.float32, ndim=2)
        for name, nested in {"senses": senses, "subwords": subwords}.items():
            if nested is not None and nested.vector_size != table.shape[1]:
                raise InputError(
                    f"{name} have {nested.vector_size} dimensions, but words have {table.shape[1]}"
                )
        if senses is not None:
            table = np.concatenate([table, senses.vectors])
            table.flags.writeable = False
        vars(self).update(
            words=words,
            counts=None if counts is None else _to_word_array("counts", counts, words, np.int64),
            polarities=None
            if polarities is None
            else _to_word_array("polarities", polarities, words, np.float32),
            tokenizer=tokenizer,
            senses=senses,
            subwords=subwords,
            provenance=provenance,
            scorer=scorer,
            _table=table,
            _vocabulary=Vocabulary(words, () if senses is None else senses.words, tokenizer),
            _metadata=_dump_metadata(metadata),
        )

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("Vectors are immutable")

    __delattr__ = __setattr__

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and pickles go through the constructor, so that their arrays are read-only too."""
        return partial(Vectors, **self._get_arguments()), ()

    def _get_arguments(self) -> dict[str, Any]:
        names = "words", "counts", "tokenizer", "polarities", "provenance", "scorer", "metadata"
        return {name: getattr(self, name) for name in (*names, *native.NESTED_FIELDS)} | {
            "matrix": self.vectors
        }

    def _get_nested_arguments(self) -> native.VectorsArguments:
        arguments = self._get_arguments()
        return arguments | {
            name: arguments[name]._get_nested_arguments()
            for name in native.NESTED_FIELDS
            if arguments[name] is not None
        }

    def _get_word_columns(self) -> dict[str, np.ndarray | None]:
        return {"count": self.counts, "polarity": self.polarities}

    def replace(self, **changes: Any) -> Vectors:
        """A copy in which `changes` replace the constructor arguments of the same names."""
        if not changes.keys() <= {"metadata", "scorer"}:
            return Vectors(**self._get_arguments() | changes)
        copy = object.__new__(Vectors)  # shares the arrays, which may be large
        metadata = _dump_metadata(changes.pop("metadata")) if "metadata" in changes else self._metadata
        vars(copy).update(vars(self), _metadata=metadata, **changes)
        return copy

    @cached_property
    def language(self) -> Language:
        """The language of the training texts or, if that was not recorded, the one detected in `words`."""
        tokenizer = self.tokenizer
        # In tokeniser revision 1, "en" meant any language other than Chinese.
        if tokenizer is None or (tokenizer.revision, tokenizer.language) == (1, "en"):
            return detect_language(self.words, self.counts)
        return LANGUAGES[tokenizer.language]

    @cached_property
    def fingerprint(self) -> str:
        """The SHA-256 hash of the words and their vectors."""
        digest = hashlib.sha256(json.dumps(self.words).encode())
        digest.update(self.vectors.data)
        return digest.hexdigest()

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.vector_size} dimensions>"

    def _repr_html_(self) -> str:
        return display.render_vectors_html(self.summary(), self.words, self.polarities)

    def summary(self) -> dict[str, str]:
        """The shape and, if recorded, the number of training texts, the model, the engine and the seed."""
        metadata = self.metadata
        summary = {"words": f"{len(self):,}", "dimensions": str(self.vector_size)}
        if self.provenance:
            summary["training texts"] = f"{len(self.provenance.text_hashes):,}"
        return summary | {
            name: str(metadata[name]) for name in ("model", "engine", "seed") if name in metadata
        }

    @property
    def metadata(self) -> dict[str, Any]:
        """A new copy on each access. NaN and infinity, which JSON lacks, become None."""
        return json.loads(self._metadata, parse_constant=lambda _: None)

    def save(self, directory: PathLike, overwrite: bool = False) -> None:
        """Writes the lossless native format to `directory`. Replacing a result needs `overwrite=True`."""
        native.save_vectors(self._get_nested_arguments(), directory, overwrite)

    def export(self, path: PathLike, format: str | None = None, overwrite: bool = False) -> None:
        """Writes the words and vectors in another tool's format.

        Args:
          path: the output file, which is gzipped if its name ends in .gz.
          format: "word2vec", "word2vec-binary", "glove" or "projector". The default is "word2vec-binary"
            if `path` ends in .bin or .bin.gz, and otherwise "word2vec".
          overwrite: whether to replace an existing file.
        """
        export_vectors(
            parse_local_path(path), format, self.words, self.vectors, self._get_word_columns(), overwrite
        )

    def to_gensim(self) -> Any:
        """A copy of the words and their vectors as gensim's `KeyedVectors`."""
        return interop.to_gensim(self, self._get_word_columns())

    def embedding_matrix(
        self,
        vocabulary: interop.TokenVocabulary,
        *,
        padding: str | None = None,
        unknown: str = "random",
        seed: int = 0,
    ) -> np.ndarray:
        """Returns float32 [ids, vector_size] for an embedding layer: row i is the vector of token id i.

        Args:
          vocabulary: the tokens in the order of their ids, or a mapping from token to id.
          padding: the token whose row is zeros, like that of an unused id; by default <pad>, [PAD] or "".
          unknown: the row of a token without a vector: "zeros", or "random" for a normal sample with the
            mean and standard deviation of the word vectors.
          seed: the random seed of those samples.
        """
        return interop.build_embedding_matrix(self, vocabulary, padding, unknown, seed)


def load(path: PathLike, *, encoding: str | None = None) -> Vectors:
    """Loads vectors.

    Args:
      path: a directory that `Vectors.save` wrote, or a word2vec, GloVe or fastText file.
      encoding: the encoding of a vector file. By default it is detected for text, and UTF-8 for binary.
    """
    path = parse_local_path(path)
    return native.load_vectors(Vectors, path) if path.is_dir() else Vectors(*read_vector_file(path, encoding))


def as_vectors(source: object) -> Vectors:
    """Returns the `Vectors` of `source`, which is a `Vectors`, a result of `train`, or a path."""
    if isinstance(source, str | os.PathLike):
        return load(source)
    vectors = source if isinstance(source, Vectors) else getattr(source, "vectors", None)
    if not isinstance(vectors, Vectors):
        raise InputError(f"expected Vectors, a result of train, or a path, not a {type(source).__name__}")
    return vectors


def _to_word_array(
    name: str, values: ArrayLike, words: tuple[str, ...], dtype: DTypeLike, ndim: int = 1
) -> np.ndarray:
    """A read-only copy of `values`, validated to be finite and to have one row per word."""
    with np.errstate(over="ignore"):  # an overflow gives infinity, which is rejected below
        array = np.array(values, dtype, order="C")
    if array.ndim != ndim or len(array) != len(words) or not array.size:
        raise InputError(
            f"{name} must be {ndim}-dimensional with length {len(words)}, not of shape {array.shape}"
        )
    is_finite = np.isfinite(array).reshape(len(words), -1).all(axis=1)
    if not is_finite.all():
        raise InputError(f"{name} must be finite, but is not for {words[is_finite.argmin()]!r}")
    array.flags.writeable = False
    return array


def _dump_metadata(metadata: Mapping[str, Any] | None) -> str:
    return json.dumps(dict(metadata or {}), default=_to_json_value)


def _to_json_value(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"`metadata` must be JSON-serialisable, but contains a {type(value).__name__}")
