"""What kind of word each of the texts' words is."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sentjax.analysis.function_words import is_function_word
from sentjax.analysis.grouped_texts import GroupedTexts, mask_handles
from sentjax.analysis.phrase_matching import assign_canonical_ids
from sentjax.lexicon.annotation import LexiconAnnotator
from sentjax.lexicon.rules import POLARITY_THRESHOLD
from sentjax.text.grammar import Role
from sentjax.text.language import ENGLISH, Language
from sentjax.text.normalization import fold_word
from sentjax.text.tagging import POS_CLASSES
from sentjax.text.tokens import TokenReader
from sentjax.text.units import normalize_to_units

TAGGED = 150_000  # tokens, which tell how each frequent word is used

_LINKS = "is are was were seems seemed looks looked tastes tasted feels felt 是 也 都 还"
_PLURAL = re.compile(r"(?<=\w\w[^sui])s$|(?<=menu)s$|(?<=taxi)s$")
_BEFORE_ES = ("se", "xe", "oe", "che", "she")  # so "dishes" meets "dish", and "quiches" "quiche"


@dataclass(frozen=True, eq=False)
class Words:
    """Each array has a row for each word of the tokens.

    Attributes:
      classes: [words, POS_CLASSES] the share of its uses as each; 0 for a word too rare to tell.
      roles: the roles of its parts in the grammar: "isn't" is a filler and a negator.
      cores: what is left of it without those parts, as 软 of 太软.
      is_polar: whether its core is positive or negative by itself.
    """

    surface_forms: list[str]
    language: Language
    counts: np.ndarray
    classes: np.ndarray
    roles: np.ndarray
    cores: list[str]
    is_polar: np.ndarray

    def get_pos_share(self, *names: str) -> np.ndarray:
        return self.classes[:, list(map(POS_CLASSES.index, names))].sum(axis=1)

    def has_role(self, role: Role) -> np.ndarray:
        return self.roles & role != 0

    @cached_property
    def is_adjective(self) -> np.ndarray:
        return (self.get_pos_share("JJ") >= 0.5) & ~self.is_small

    @cached_property
    def is_small(self) -> np.ndarray:
        """Words that say nothing by themselves: "the", "very", "three"."""
        is_listed = [
            not (core and self.language.is_native(core)) or is_function_word(word)
            for word, core in zip(self.surface_forms, self.cores, strict=True)
        ]
        closed = ("IN", "CC", "PRP", "CD", "RP", "other" if self.language is ENGLISH else "RB")
        return np.array(is_listed) | ((self.get_pos_share(*closed) > 0.5) & ~self.is_polar)

    @cached_property
    def is_link(self) -> np.ndarray:
        """Words that may stand between a thing and an opinion of it: "was", "not", "very"."""
        is_listed = np.isin(list(map(fold_word, self.surface_forms)), _LINKS.split())
        return is_listed | (self.has_role(Role.DEGREE | Role.NEGATOR) & self.is_small)

    def stem_word(self, word: str) -> str:
        """What the singular and the plural have in common. But "shorts" are not "short"."""
        word = fold_word(word)
        if self.language is not ENGLISH or not word.endswith(("s", "e")):
            return word
        word = word.removesuffix("'s")
        singular = _PLURAL.sub("", word)
        word = word if singular in self._adjectives else singular
        return (
            word[:-2] + "y" if word[2:].endswith("ie") else word[:-1] if word.endswith(_BEFORE_ES) else word
        )

    @cached_property
    def _adjectives(self) -> set[str]:
        return {self.surface_forms[index] for index in self.is_adjective.nonzero()[0]}


def describe_words(texts: GroupedTexts, language: Language, reader: LexiconAnnotator) -> Words:
    """`reader` knows which words are polar."""
    surface_forms, grammar = list(texts.tokens.words), language.grammar.roles
    scores = np.append(reader.scores, 0)
    is_whole = abs(scores[reader.matcher.find_entry_indices(surface_forms)]) >= POLARITY_THRESHOLD
    roles, cores = np.zeros(len(surface_forms), int), []
    for index, word in enumerate(surface_forms):
        parts = [fold_word(word)] if fold_word(word) in grammar else normalize_to_units(word).split()
        for part in parts:
            roles[index] |= grammar.get(part, 0)
        cores.append(
            "".join(part for part in parts if part not in grammar or (is_whole[index] and len(parts) == 1))
        )
    is_polar = is_whole | (
        abs(scores[reader.matcher.find_entry_indices([core or "_" for core in cores])]) >= POLARITY_THRESHOLD
    )
    counts = np.bincount(texts.masked_tokens.ids, minlength=len(surface_forms))
    return Words(
        surface_forms, language, counts, _estimate_pos_shares(texts, language), roles, cores, is_polar
    )


def _estimate_pos_shares(texts: GroupedTexts, language: Language) -> np.ndarray:
    uses = np.zeros((len(texts.tokens.words), len(POS_CLASSES)), np.float32)
    if language.tagger is None:
        return uses
    order = np.random.default_rng(0).permutation(len(texts))
    sample = order[: np.diff(texts.tokens.offsets)[order].cumsum().searchsorted(TAGGED) + 1]
    reader = TokenReader(texts.tokenizer)
    pieces, offsets = reader.read_pieces(
        mask_handles(texts.records["text"].gather(sample).str.head(5 * TAGGED))
    )
    if not len(pieces):
        return uses
    (tags,) = language.tagger(reader.pieces, [(pieces, np.diff(offsets))])
    _, numbers = assign_canonical_ids(texts.tokens.words, str)
    words = np.array([*(numbers.get(word, 0) for word in reader.words), 0])
    np.add.at(uses, (words[reader.piece_word_ids[pieces]], tags), 1)
    uses[0] = 0
    return uses / uses.sum(axis=1, keepdims=True).clip(min=1)
