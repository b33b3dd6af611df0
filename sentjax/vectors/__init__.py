"""Trained word vectors: queries, pooling and file formats. This package does not import JAX."""

from sentjax.vectors.exporting import FORMATS
from sentjax.vectors.provenance import Provenance
from sentjax.vectors.vectors import Vectors, as_vectors, load
from sentjax.vectors.vocabulary import UnknownWordError

__all__ = ["FORMATS", "Provenance", "UnknownWordError", "Vectors", "as_vectors", "load"]
