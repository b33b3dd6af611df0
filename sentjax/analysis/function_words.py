"""The categorical-dynamic index, the basis of LIWC's "analytic thinking" measure.

Pennebaker, Chung, Frazee, Lavergne and Beaver (2014), "When small words foretell academic success":

    30 + article + preposition - personal pronoun - impersonal pronoun - auxiliary verb
       - conjunction - adverb - negation,   each per 100 words

LIWC's lists of these eight classes are proprietary. Those here are model-written, from English grammar.
"""

import logging
from collections.abc import Callable
from functools import cache

from sentjax.lexicon import Lexicon

log = logging.getLogger(__name__)

INDEX_OFFSET = 30

# The sign of each class in the index, keyed by LIWC's category name.
_CLASS_SIGNS = {
    **dict.fromkeys(["article", "prep"], 1),
    **dict.fromkeys(["ppron", "ipron", "auxverb", "conj", "adverb", "negate"], -1),
}
_CLASS_WORD_LISTS = {
    "article": "a an the",
    "prep": """aboard about above across after against along alongside amid among amongst around as at atop
        before behind below beneath beside besides between beyond by despite down during except for from in
        inside into near of off on onto out outside over per since than through throughout till to toward
        towards under underneath unlike until unto up upon versus via with within without""",
    "ppron": """i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
        himself she her hers herself they them their theirs themselves oneself""",
    "ipron": """it its itself this that these those what whatever which whichever who whoever whom whose
        another other others anybody anyone anything everybody everyone everything nobody somebody someone
        something""",
    "auxverb": """am is are was were be been being have has had having do does did done doing can cannot could
        may might must ought shall should will would""",
    "conj": """and or but nor so because although though whereas while if unless whether until till as also
        however nevertheless otherwise then when whenever""",
    "adverb": """about again almost already also anyway apparently basically completely especially even
        eventually ever extremely finally generally here how however immediately indeed instead just maybe
        mostly nearly now often only perhaps probably quite rather really seriously simply so somehow
        sometimes soon still there therefore too totally truly usually very well when where why yet""",
    "negate": "no not never none nor neither nobody nothing nowhere cannot without",
}
_CLASS_WORDS = {name: frozenset(words.split()) for name, words in _CLASS_WORD_LISTS.items()}
_FUNCTION_WORDS = frozenset().union(*_CLASS_WORDS.values())

_IRREGULAR_CONTRACTIONS = {"can't": "can not", "won't": "will not", "shan't": "shall not", "ain't": "is not"}
_CONTRACTION_SUFFIXES = {
    "n't": "not",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
    "'s": "is",
}
# Informal text often omits apostrophes. "its", "were", "well" and "ill" are excluded: they are valid words.
_COMMON_CONTRACTIONS = (
    "i'm i've you're they're that's can't won't don't doesn't didn't isn't aren't wasn't weren't"
)
_APOSTROPHE_CORRECTIONS = {
    word.replace("'", ""): word
    for word in f"{_COMMON_CONTRACTIONS} haven't hasn't couldn't shouldn't wouldn't".split()
}


def make_word_weight_function(lexicon: Lexicon) -> Callable[[str], int]:
    """Returns a function from a word to its contribution to the index.

    It uses the categories of `lexicon` if they include LIWC's eight classes, and else the built-in lists.
    """
    names = {name for categories in lexicon.categories.values() for name in categories}
    if _CLASS_SIGNS.keys() - set(map(_normalize_class_name, names)):
        return cache(_get_builtin_weight)
    log.info("Analytic thinking uses the function-word categories of the lexicon")

    @cache
    def get_lexicon_weight(word: str) -> int:
        reader = lexicon.aggregator.annotator
        (index,) = reader.matcher.find_entry_indices([word])
        categories = lexicon.categories.get(reader.entries[index], ()) if index >= 0 else ()
        return sum(_CLASS_SIGNS.get(_normalize_class_name(name), 0) for name in categories)

    return get_lexicon_weight


def is_function_word(word: str) -> bool:
    return word in _FUNCTION_WORDS or word in _APOSTROPHE_CORRECTIONS or _expand_contraction(word) != [word]


def _normalize_class_name(category: str) -> str:
    return "prep" if category.lower() == "preps" else category.lower()  # LIWC2007's spelling


def _get_builtin_weight(word: str) -> int:
    """Sums the signs of all the word's classes, as in LIWC: "don't" is an auxiliary verb and a negation."""
    parts = _expand_contraction(_APOSTROPHE_CORRECTIONS.get(word, word))
    if _FUNCTION_WORDS.isdisjoint(parts):
        return 0
    return sum(sign for name, sign in _CLASS_SIGNS.items() if not _CLASS_WORDS[name].isdisjoint(parts))


def _expand_contraction(word: str) -> list[str]:
    if "'" not in word:
        return [word]
    if word in _IRREGULAR_CONTRACTIONS:
        return _IRREGULAR_CONTRACTIONS[word].split()
    for suffix, expansion in _CONTRACTION_SUFFIXES.items():
        stem = word.removesuffix(suffix)
        # After a noun, 's is usually a possessive.
        if stem != word and (suffix != "'s" or stem in _FUNCTION_WORDS):
            return [stem, expansion]
    return [word]
