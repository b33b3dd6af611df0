"""The interface of a pretrained encoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

PRETRAINED_USAGE = (
    "`pretrained` takes auto, a sentence-transformers model by hub name or directory, or a vector file"
)


class Encoder(ABC):
    """Maps strings to vectors. An unknown string maps to zeros.

    Attributes:
      name: a hub name, an absolute path, or the name of a Python object.
      revision: the hub commit, or a hash of the content; empty for a function.
    """

    name: str
    revision: str

    @abstractmethod
    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Returns float32 [texts, features]."""

    def embed_words(self, words: Sequence[str]) -> np.ndarray:
        """Returns float32 [words, features]."""
        return self.embed_texts(words)

    @property
    def vocabulary(self) -> Sequence[str] | None:
        """The known words, the most frequent first; None if the encoder accepts any string."""
        return None

    @property
    def provenance(self) -> Any:
        """The `Provenance` of the encoder if it is a sentjax run, and otherwise None."""
        return None

    @property
    def fingerprint(self) -> str:
        """Identifies the encoder. Resuming a run requires the same fingerprint."""
        return self.revision or self.name
