"""A sentence-transformers encoder. PyTorch is imported only when a string has to be encoded."""

import hashlib
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm
lazy import torch
lazy from huggingface_hub import hf_hub_download, try_to_load_from_cache
lazy from sentence_transformers import SentenceTransformer
lazy from transformers.utils import logging as transformers_logging

from sentjax.encoders.encoder import PRETRAINED_USAGE, Encoder
from sentjax.encoders.word_cache import WordCache
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

MODULES_FILE = "modules.json"  # every sentence-transformers model has this file
WORDS_PER_BLOCK = 4096  # each block is cached, so an interrupted run keeps its progress
TOKENS_PER_BATCH = 2048


@dataclass
class TransformerEncoder(Encoder):
    name: str
    revision: str

    @classmethod
    def from_hub(cls, name: str, revision: str | None = None) -> TransformerEncoder:
        """Resolves the hub model `name` to a commit. A cached model is used without network access."""
        _check_extra_installed(name)
        with _translate_hub_errors(name, revision):
            cached = try_to_load_from_cache(name, MODULES_FILE, revision=revision)
            path = (
                cached if isinstance(cached, str) else hf_hub_download(name, MODULES_FILE, revision=revision)
            )
        return cls(name, Path(path).parent.name)

    @classmethod
    def from_directory(cls, directory: Path) -> TransformerEncoder:
        """Opens a local model. Its revision is a hash of its configuration and weight files."""
        if not (directory / MODULES_FILE).is_file():
            raise InputError(
                f"{directory} contains neither vectors nor a model's {MODULES_FILE}: {PRETRAINED_USAGE}"
            )
        _check_extra_installed(str(directory))
        digest = hashlib.sha256()
        for path in sorted(directory.rglob("*")):
            if path.suffix in (".json", ".safetensors", ".bin") and path.is_file():
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return cls(str(directory), digest.hexdigest())

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        with _make_progress_bar(len(texts), "texts") as progress_bar:
            return self._encode_in_batches(texts, progress_bar)

    def embed_words(self, words: Sequence[str]) -> np.ndarray:
        if not len(words):
            return self.embed_texts(words)
        cache = WordCache(self.revision)
        rows = cache.read(words)
        if uncached_words := [word for word in dict.fromkeys(words) if word not in rows]:
            log.info(
                "Encoding %s words with %s; they are cached for later runs",
                f"{len(uncached_words):,}",
                self.name,
            )
            _load_model(self.name, self.revision)
            with _make_progress_bar(len(uncached_words), "words") as progress_bar:
                for start in range(0, len(uncached_words), WORDS_PER_BLOCK):
                    block = uncached_words[start : start + WORDS_PER_BLOCK]
                    rows |= cache.write(block, self._encode_in_batches(block, progress_bar))
        return np.array([rows[word] for word in words], np.float32)

    def _encode_in_batches(self, texts: Sequence[str], progress_bar: tqdm) -> np.ndarray:
        """Encodes `texts` in batches of similar token length, to minimise padding."""
        model = _load_model(self.name, self.revision)
        rows = np.zeros((len(texts), len(model.encode("a", show_progress_bar=False))), np.float32)
        lengths = np.array(_count_tokens(model, texts) if len(texts) else [], int)
        pending = np.argsort(-lengths, kind="stable")
        while len(pending):
            batch, pending = np.split(pending, [max(1, TOKENS_PER_BATCH // max(1, lengths[pending[0]]))])
            rows[batch] = model.encode(
                [texts[i] for i in batch], batch_size=len(batch), show_progress_bar=False
            )
            progress_bar.update(len(batch))
        return rows


def _count_tokens(model: Any, texts: Sequence[str]) -> list[int]:
    if not callable(model.tokenizer):  # a static embedding model does not pad
        return [1] * len(texts)
    return list(map(len, model.tokenizer(list(texts), truncation=True)["input_ids"]))


def _make_progress_bar(total: int, unit: str) -> tqdm:
    return tqdm(total=total, desc="encoding", unit=f" {unit}", disable=None, delay=1, leave=False)


def _check_extra_installed(name: str) -> None:
    if not find_spec("sentence_transformers"):
        raise InputError(
            f"the encoder {name} needs PyTorch: in sentjax's repository, run pip install '.[pretrained]'"
        )


@lru_cache(1)
def _load_model(name: str, revision: str) -> Any:
    # `SentenceTransformer` selects a GPU if there is one.
    with _suppress_library_output():
        model = None
        if Path(name).is_absolute():
            try:
                model = SentenceTransformer(name, local_files_only=True)
            # Each library that loads a part of the model raises different exception types.
            except Exception as error:
                raise InputError(
                    f"cannot load the model in {name} ({_summarize_error(error)}): save it again"
                ) from error
        else:
            with suppress(Exception):  # raised if some files are not downloaded yet
                model = SentenceTransformer(name, revision=revision, local_files_only=True)
        if model is None:
            log.info("Downloading %s", name)
            with _translate_hub_errors(name, revision):
                model = SentenceTransformer(name, revision=revision)
    has_bfloat16 = any(torch.cpu.get_capabilities().get(kind) for kind in ("avx512_bf16", "amx_bf16"))
    return model.to(torch.bfloat16) if model.device.type == "cpu" and has_bfloat16 else model


@contextmanager
def _suppress_library_output() -> Iterator[None]:
    """Disables the progress bars of transformers and the log of sentence-transformers."""
    had_progress_bars, logger = (
        transformers_logging.is_progress_bar_enabled(),
        logging.getLogger("sentence_transformers"),
    )
    level = logger.level
    transformers_logging.disable_progress_bar()
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
        if had_progress_bars:
            transformers_logging.enable_progress_bar()


@contextmanager
def _translate_hub_errors(name: str, revision: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub client propagates its dependencies' exceptions
        model = f"{name} at revision {revision[:12]}" if revision else name
        statuses = {getattr(getattr(x, "response", None), "status_code", 0) for x in (error, error.__cause__)}
        if statuses & {401, 403, 404} or isinstance(error, ValueError) and not isinstance(error, OSError):
            raise InputError(
                f"{model} is neither a file nor an accessible hub model: {PRETRAINED_USAGE}"
            ) from error
        raise InputError(
            f"cannot download {model} ({_summarize_error(error.__cause__ or error)}): "
            "connect to the network, or set `pretrained` to a directory that contains the model"
        ) from error


def _summarize_error(error: BaseException) -> str:
    return re.split(r"\n|\. | for url|http", str(error))[0][:120] or type(error).__name__
