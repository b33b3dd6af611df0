"""The general lexicon of a language: its built-in lexicon, extended and overridden by sentjax's lists.

The lists add review vocabulary and idioms, and correct words such as "like" and "united". They are
model-written and model-labelled. They are used only to score texts, never to train vectors or to estimate
word polarity.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files

from sentjax.lexicon.chinese import iterate_chinese_entries
from sentjax.lexicon.published_formats import VADER_FILE
from sentjax.text.language import CHINESE, Language


@cache
def load_general_scores(language: Language) -> Mapping[str, float]:
    """Returns the scores of the general lexicon by word; empty if `language` has no built-in lexicon."""
    if language.lexicon_name is None:
        return {}
    overrides = dict(_read_overrides(language))
    inflected = {
        form: score
        for word, score in overrides.items()
        if word.isascii() and word.isalpha()
        for form in generate_inflections(word)
        if form not in language.grammar.roles
    }
    return dict(_read_built_in_scores(language)) | inflected | overrides


def _read_built_in_scores(language: Language) -> Iterator[tuple[str, float]]:
    if language is CHINESE:
        return (entry[:2] for entry in iterate_chinese_entries())
    rows = (line.split("\t") for line in VADER_FILE.read_text("utf-8").splitlines())
    return ((word, float(rating) / 4) for word, rating, *_ in rows)


def _read_overrides(language: Language) -> Iterator[tuple[str, float]]:
    score = 0.0
    for line in (files(__name__) / f"{language.code}.txt").read_text("utf-8").split("\n"):
        if line.startswith("= "):
            score = float(line[2:])
        elif not line.startswith("#"):
            yield from ((entry.strip(), score) for entry in line.split(",") if entry.strip())


def generate_inflections(word: str) -> list[str]:
    """Returns the regular forms of `word` in -s, -ed, -ing and -ly. Nonexistent forms are harmless."""
    if len(word) < 4 or word.endswith(("ed", "ing", "ly", "est")):
        return []
    if word.endswith("y") and word[-2] not in "aeiou":
        return [word[:-1] + "ies", word[:-1] + "ied", word + "ing", word[:-1] + "ily"]
    stem = word.removesuffix("e")
    plural = word + ("es" if word.endswith(("s", "x", "sh", "ch")) else "s")
    adverb = stem + "y" if word.endswith("ble") else word + ("ally" if word.endswith("ic") else "ly")
    return [plural, stem + "ed", stem + "ing", adverb]
