"""Language-specific settings, and language detection from word frequencies."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sentjax.text.grammar import CHINESE_GRAMMAR, ENGLISH_GRAMMAR, OTHER_GRAMMAR, Grammar
from sentjax.text.normalization import HAN, HAN_RANGES, has_han
from sentjax.text.tagging import Tagger, tag_chinese, tag_english

LanguageChoice = Literal["auto", "en", "zh", "other"]


@dataclass(frozen=True)
class Language:
    """The settings of one language.

    Attributes:
      code: its value in the `language` option and in stored results.
      name: its name in messages.
      lexicon_name: the name of its built-in lexicon.
      tagger: its part-of-speech tagger.
      parser: the name of its spaCy pipeline.
      subword_sizes: the lengths of its character n-grams.
      separator: the string between two written words.
      letter_pattern: a regular expression for one letter of its script.
      grammar: its negators, degree modifiers and other function words.
    """

    code: str
    name: str
    lexicon_name: str | None = field(repr=False)
    tagger: Tagger | None = field(repr=False)
    parser: str | None = field(repr=False)
    subword_sizes: tuple[int, ...] = field(repr=False)
    separator: str = field(repr=False)
    letter_pattern: str = field(repr=False)
    grammar: Grammar = field(repr=False, compare=False)

    def is_native(self, word: str) -> bool:
        """Whether `word` has a letter of this language's script. False for numbers and emoji."""
        return re.search(self.letter_pattern, word) is not None


ENGLISH = Language(
    "en", "English", "vader", tag_english, "en_core_web_sm", (4, 5, 6), " ", "[A-Za-z]", ENGLISH_GRAMMAR
)
CHINESE = Language(
    "zh", "Chinese", "chinese", tag_chinese, "zh_core_web_sm", (1, 2), "", HAN, CHINESE_GRAMMAR
)
OTHER = Language(
    "other", "neither English nor Chinese", None, None, None, (4, 5, 6), " ", r"[^\W\d_]", OTHER_GRAMMAR
)
LANGUAGES = {language.code: language for language in (ENGLISH, CHINESE, OTHER)}

_ENGLISH_WORDS = """
    the and of to is it this that for with you not but are have my they be at on very it's don't i'm
    would were just from had has what will your we she his been there their about good great bad love"""
# The most frequent words of other Latin-script languages, excluding those shared with English ("die", "a").
_FOREIGN_WORDS = """
    der das und ist nicht ich ein eine zu mit auf für sehr auch sich aber dem von es wir sie nur noch
    alles gute guter gutes schlecht schlechte schnelle leider kein keine nie wieder gerne danke
    le les et est une des du je que qui pas pour dans ce c'est très avec sur mais il vous au
    bon bonne bien mauvais mauvaise produit parfait trop merci
    de la un en el los las y por una muy pero del para lo se más como su está
    bueno buena buen malo mala excelente producto gracias todo nada
    não muito uma com os é um mas foi bom ruim di che è della sono molto questo ma gli più ottimo
    het een niet ik dat zijn voor maar heel goed och att det är inte som på jag og ikke er til jeg
    ei ja oli się jest na że bardzo jsem velmi bir ve bu çok için değil
    yang dan tidak ini saya dengan sangat itu bagus ang ng mga ako và của không là có rất
    și este foarte nu az és nem egy hogy kwa sana"""
_MAX_DETECTION_WORDS = 5000
_is_english = frozenset(_ENGLISH_WORDS.split()).__contains__
_is_foreign_word = frozenset(_FOREIGN_WORDS.split()).__contains__
_has_kana = re.compile("[\u3041-\u30fa]").search
_has_accent = re.compile(r"(?!\W)[\xc0-\u024f\u1e00-\u1eff]").search
_has_other_script = re.compile(rf"[^\W\d\x00-\u02ff\u1e00-\u1eff{HAN_RANGES}]").search


def detect_language(words: Sequence[str], counts: Iterable[int] | None = None) -> Language:
    """Detects the language of a vocabulary. English is the default when the evidence is weak.

    Args:
      words: distinct tokens.
      counts: the frequency of each word. If None, `words` are assumed to be in descending order of frequency,
        as in a vector file.
    """
    weights = 1 / np.arange(10, len(words) + 10) if counts is None else np.fromiter(counts, float)
    top_indices = np.argsort(-weights, kind="stable")[:_MAX_DETECTION_WORDS].tolist()
    weighted_words = [(words[index].lower(), weights[index]) for index in top_indices if weights[index]]

    def sum_weights(predicate: Callable[[str], object]) -> float:
        return sum(weight for word, weight in weighted_words if predicate(word))

    def is_foreign(word: str) -> bool:
        return bool(_is_foreign_word(word) or _has_accent(word))

    letter_weight, han_weight, other_script_weight = (
        sum_weights(OTHER.is_native),
        sum_weights(has_han),
        sum_weights(_has_other_script),
    )
    if 2 * (han_weight + other_script_weight) > letter_weight:
        return (
            OTHER if other_script_weight > han_weight or 5 * sum_weights(_has_kana) > han_weight else CHINESE
        )
    # An isolated loanword, such as café, is not enough.
    has_foreign_words = sum(is_foreign(word) for word, _ in weighted_words) >= 3
    is_foreign_frequent = sum_weights(is_foreign) > max(2 * sum_weights(_is_english), 0.08 * letter_weight)
    return OTHER if has_foreign_words and is_foreign_frequent else ENGLISH
