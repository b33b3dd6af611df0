"""The built-in lexicon of each language, and detection of a lexicon in the wrong language."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import islice

from sentjax.lexicon.lexicon import Lexicon
from sentjax.lexicon.loading import read_lexicon
from sentjax.text.language import ENGLISH, OTHER, Language

NO_SEEDS = Lexicon({})
# Tolerances: a Chinese lexicon has a few entries such as "ok", and a German one shares a few with English.
MIN_NATIVE_FRACTION, MAX_SHARED_WORDS = 0.02, 500


@cache
def load_built_in_seeds(language: Language) -> Lexicon:
    """Returns the built-in lexicon of `language`, or the empty `NO_SEEDS` if it has none."""
    return read_lexicon(language.lexicon_name) if language.lexicon_name else NO_SEEDS


def is_foreign(entries: Iterable[str], language: Language) -> bool:
    """Whether `entries` are not in the script of `language`, or are English while `language` is OTHER."""
    words = [word for word in entries if word[:1].isalpha()]
    if language is OTHER:
        english = load_built_in_seeds(ENGLISH)
        if sum(word.lower() in english for word in words) > min(MAX_SHARED_WORDS, len(words) / 2):
            return True
    min_native_count = math.ceil(MIN_NATIVE_FRACTION * len(words))
    return len(list(islice(filter(language.is_native, words), min_native_count))) < min_native_count
