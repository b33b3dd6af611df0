"""Embeds whole texts with a pretrained encoder, for a scorer that was fitted with `contextual`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock

import numpy as np

from sentjax.text.tokens import Tokens
from sentjax.utils.errors import InputError
lazy from sentjax.encoders.encoder import Encoder
lazy from sentjax.encoders.transformer import TransformerEncoder

_ENCODER_LOCK = Lock()  # one call to an encoder already uses every core


@dataclass(frozen=True)
class TextEncoder:
    """A lazily loaded sentence-transformers model, identified by hub name or directory, and revision."""

    name: str
    revision: str

    def embed_texts(self, tokens: Tokens) -> np.ndarray:
        """Returns unit vectors [texts, features]. It takes `tokens`, so a prepared corpus works too."""
        with _ENCODER_LOCK:
            try:
                rows = self._encoder.embed_texts(tokens.to_texts())
            except InputError as error:
                model = f"{self.name} at revision {self.revision[:12]}"
                raise InputError(f"this run's scorer needs the encoder {model}: {error}") from error
        return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)

    @cached_property
    def _encoder(self) -> Encoder:
        if not Path(self.name).is_absolute():
            return TransformerEncoder.from_hub(self.name, self.revision)
        if not Path(self.name).is_dir():
            raise InputError("the directory does not exist: restore it")
        encoder = TransformerEncoder.from_directory(Path(self.name))
        if encoder.revision != self.revision:
            raise InputError("the model in that directory has changed: restore it, or retrain")
        return encoder
