"""Reads the word lists `user_words` and `stop_words`."""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache

from sentjax.lexicon import read_lexicon
from sentjax.text.grammar import Role
from sentjax.text.io.files import read_lines
from sentjax.text.io.label_words import GRADES
from sentjax.text.language import LANGUAGES
from sentjax.text.normalization import fold_word, has_han
from sentjax.text.units import normalize_to_units
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike

log = logging.getLogger(__name__)

WordList = str | PathLike | Iterable[str] | None

_find_fields = re.compile(r'[^\s,;"，、；]+').findall


def read_words(source: PathLike | Iterable[str]) -> tuple[str, ...]:
    """The sorted, distinct words of `source`, which is a collection or a file path."""
    if not isinstance(source, str | os.PathLike):
        return tuple(sorted(set(source) - {""}))
    lines = read_lines(source)
    words = read_words(word for line in lines if not line.startswith("# ") for word in _parse_line(line))
    if not words:
        raise InputError(f"{source} contains no words: write one word per line")
    log.info("%s: %d words", source, len(words))
    return words


def _parse_line(line: str) -> list[str]:
    """The words of `line`, without the frequency and tag columns of a jieba dictionary."""
    fields = _find_fields(line)
    return list(filter(has_han, fields)) or [field for field in fields if not field.isdigit()] or fields


def remove_sentiment_words(
    stop_words: tuple[str, ...], lexicon: PathLike | Mapping[str, float] | None
) -> tuple[str, ...]:
    """`stop_words` minus negations, rating words, and the polar words of `lexicon` and the built-in ones."""
    user_lexicon = (
        {} if lexicon is None else lexicon if isinstance(lexicon, Mapping) else read_lexicon(lexicon)
    )
    polar_words = _load_built_in_polar_words() | {
        fold_word(word) for word, score in user_lexicon.items() if score
    }
    protected_words = polar_words | {
        word
        for language in LANGUAGES.values()
        for word, role in language.grammar.roles.items()
        if role & (Role.NEGATOR | Role.CONTRAST)
    }
    exempt_words = {
        word for word in stop_words if protected_words & {fold_word(word), *normalize_to_units(word).split()}
    }
    if exempt_words:
        log.info("Stop words kept for their sentiment: %d of %d", len(exempt_words), len(stop_words))
    return tuple(word for word in stop_words if word not in exempt_words)


@cache
def _load_built_in_polar_words() -> frozenset[str]:
    lexicons: list[Mapping[str, float]] = [read_lexicon("vader"), read_lexicon("chinese"), GRADES]
    return frozenset(word for lexicon in lexicons for word, score in lexicon.items() if score)
