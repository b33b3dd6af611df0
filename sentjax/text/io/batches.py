"""Converts in-memory texts to the `TextBatch` objects that the file readers also yield."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import polars as pl

from sentjax.text.io.missing import is_missing
from sentjax.text.io.readers import TextBatch
from sentjax.utils.errors import InputError

BATCH_SIZE = 2**19  # characters of strings, or tokens of token lists


def check_column(values: object, name: str) -> None:
    """Raises `InputError` unless `values` is an ordered iterable with one value per text.

    Args:
      values: the argument to check. Strings, paths, mappings, data frames and sets are rejected.
      name: the argument's name, for the error message.
    """
    if isinstance(values, str | bytes | os.PathLike):
        raise InputError(f"{name} is a single string or path: pass a list, or call read_corpus for a file")
    if isinstance(values, Mapping) or hasattr(values, "columns"):
        raise InputError(f"{name} is a whole table: pass one of its columns")
    if isinstance(values, Set) or not isinstance(values, Iterable):
        raise InputError(f"{name} is of type {type(values).__name__}, which has no order: pass a list")


def batch_texts(texts: Iterable[Any]) -> Iterator[TextBatch]:
    """Yields batches of about `BATCH_SIZE`, in a single pass over `texts`.

    Args:
      texts: either strings or token lists. None and NaN are treated as empty texts.
    """
    check_column(texts, "texts")
    batch: list[str | list[str] | None] = []
    is_string_values, batch_size = set(), 0
    for text_number, value in enumerate(texts, 1):
        text = _validate_text(value, text_number)
        batch.append(text)
        if text:
            is_string_values.add(isinstance(text, str))
            batch_size += len(text)
        if len(is_string_values) > 1:
            raise InputError(
                f"text {text_number} mixes strings with token lists: pass only one of the two types"
            )
        if batch_size >= BATCH_SIZE:
            yield _build_batch(batch)
            batch, batch_size = [], 0
    yield _build_batch(batch)


def _validate_text(value: Any, text_number: int) -> str | list[str] | None:
    if isinstance(value, str):
        return value or None
    if isinstance(value, Iterable) and not isinstance(value, bytes | Mapping | Set):
        tokens = list(value)
        if all(issubclass(token_type, str) for token_type in set(map(type, tokens))):
            return tokens or None
    elif is_missing(value):
        return None
    raise InputError(f"text {text_number} is {value!r:.60}: pass a string or a list of strings")


def _build_batch(texts: list[str | list[str] | None]) -> TextBatch:
    is_tokenized = any(isinstance(text, list) for text in texts)
    try:
        return TextBatch(pl.Series(texts, dtype=pl.List(pl.String) if is_tokenized else pl.String))
    except UnicodeEncodeError as error:
        raise InputError(
            f"the text {error.object!r:.60} contains an unpaired surrogate: decode its source again"
        ) from error
