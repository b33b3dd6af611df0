"""Resolves the value of `pretrained` to an encoder."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sentjax.encoders.encoder import PRETRAINED_USAGE, Encoder
from sentjax.encoders.transformer import TransformerEncoder
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.storage import read_bundle_kind
from sentjax.vectors import Provenance, Vectors, load

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

PRETRAINED_HELP = (
    "Use a pretrained prior: auto, a sentence-transformers model by name or directory, or a vector file."
)

_is_hub_name = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII).fullmatch
_is_file_name = re.compile(r"\.(txt|vec|bin|gz|bz2|xz|zip|[ct]sv)$", re.IGNORECASE).search


Pretrained = str | PathLike | Vectors | Encoder | Callable[[list[str]], ArrayLike]


def choose_encoder(source: Pretrained | None) -> Encoder | None:
    """Like `open_encoder`, but None and "none" give None, so that a sweep can disable the encoder."""
    if source is None or (isinstance(source, str) and source.lower() == "none"):
        return None
    return open_encoder(source)


def open_encoder(source: Pretrained) -> Encoder:
    """Resolves `pretrained` to an encoder. A model's weights are loaded, or downloaded, on first use.

    Args:
      source: "auto", a sentence-transformers model by hub name or directory, a vector file, a run directory,
        `Vectors`, or a function from a list of N strings to an [N, D] array.
    """
    if isinstance(source, Encoder):
        return source
    if isinstance(source, Vectors):
        return _VectorsEncoder("vectors", source)
    if callable(source):
        return _FunctionEncoder(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{PRETRAINED_USAGE}, Vectors or a function, not a {type(source).__name__}")
    if source == "auto":
        return TransformerEncoder.from_hub(DEFAULT_ENCODER)
    path = parse_local_path(source)
    if path.is_dir() and not read_bundle_kind(path):
        return TransformerEncoder.from_directory(path.resolve())
    if path.exists():
        return _VectorsEncoder(str(path.resolve()), load(path))
    if isinstance(source, str) and _is_hub_name(source) and not _is_file_name(source):
        return TransformerEncoder.from_hub(source if "/" in source else f"sentence-transformers/{source}")
    raise InputError(f"there is no {source}: {PRETRAINED_USAGE}")


@dataclass
class _VectorsEncoder(Encoder):
    name: str
    vectors: Vectors

    def __post_init__(self) -> None:
        self.revision = self.vectors.fingerprint

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self.vectors.encode(texts)

    def embed_words(self, words: Sequence[str]) -> np.ndarray:
        rows = np.zeros((len(words), self.vectors.vector_size), np.float32)
        known_rows = [row for row, word in enumerate(words) if self.vectors.has_vector(word)]
        rows[known_rows] = self.vectors[[words[row] for row in known_rows]]
        return rows

    @property
    def vocabulary(self) -> Sequence[str]:
        return self.vectors.words

    @property
    def provenance(self) -> Provenance | None:
        return self.vectors.provenance


@dataclass
class _FunctionEncoder(Encoder):
    function: Callable[[list[str]], ArrayLike]

    def __post_init__(self) -> None:
        self.name, self.revision = getattr(self.function, "__qualname__", type(self.function).__name__), ""

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        rows = np.asarray(self.function(list(texts)), np.float32)
        if rows.ndim != 2 or len(rows) != len(texts) or not rows.size or not np.isfinite(rows).all():
            raise InputError(
                f"the function given as `pretrained` must return a row of finite numbers for each string: "
                f"{len(texts):,} strings gave an array of shape {rows.shape}"
            )
        return rows
