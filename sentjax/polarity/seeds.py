"""Seed words: selects the seed lexicon of a run, and matches it against the vocabulary."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sentjax.corpus import Corpus
from sentjax.lexicon import Lexicon, read_lexicon
from sentjax.lexicon.languages import NO_SEEDS, is_foreign, load_built_in_seeds
from sentjax.polarity.counts import ClassCounts
from sentjax.text.language import Language
from sentjax.text.normalization import fold_word
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike

log = logging.getLogger(__name__)

SeedSource = str | PathLike | Iterable[str | PathLike] | Mapping[str, float]

# An induced lexicon lists every word, and the sign of a score near 0 is noise.
MIN_POLAR_SCORE = 0.1
# The labels overturn a seed if its log-odds exceed OVERTURN_LOG_ODDS * |score| in the opposite direction.
OVERTURN_LOG_ODDS = 2.0


class MatchedSeeds(NamedTuple):
    """A lexicon matched against a vocabulary.

    Attributes:
      scores: [words] the score of each word that is a seed, and 0 for the rest.
      absent: the polar seeds that are not in the vocabulary, and their scores.
    """

    scores: np.ndarray
    absent: dict[str, float]

    @property
    def signs(self) -> np.ndarray:
        """float32 [words]: +1 or -1 for the seeds with |score| > MIN_POLAR_SCORE, and 0 for the rest."""
        return (np.sign(self.scores) * (abs(self.scores) > MIN_POLAR_SCORE)).astype(np.float32)

    @property
    def has_both_signs(self) -> bool:
        return bool(self.signs.min() < 0 < self.signs.max())

    def append_words(self, words: Sequence[str]) -> MatchedSeeds:
        """The match against the vocabulary with `words` appended."""
        absent = dict(self.absent)
        return MatchedSeeds(np.r_[self.scores, [absent.pop(fold_word(word), 0.0) for word in words]], absent)

    def drop_overturned(self, class_counts: ClassCounts) -> MatchedSeeds:
        """Zeroes the scores of the seeds that `class_counts` overturn, which then count as ordinary words."""
        return self._replace(scores=np.where(are_overturned(self.scores, class_counts), 0, self.scores))


def are_overturned(scores: np.ndarray, class_counts: ClassCounts) -> np.ndarray:
    """bool [words]: whether the log-odds of `class_counts` significantly contradict `scores` [words]."""
    opposing_log_odds = -np.sign(scores) * class_counts.compute_log_odds()
    return opposing_log_odds > np.maximum(2 * class_counts.standard_errors, OVERTURN_LOG_ODDS * abs(scores))


def compute_seed_targets(scores: np.ndarray) -> np.ndarray:
    """The regression targets of seeds: the mean of each of `scores` and its sign."""
    return (np.sign(scores) + scores) / 2


def read_seeds(source: SeedSource, parameter: str = "lexicon") -> Lexicon:
    """Reads a seed lexicon.

    Args:
      source: a built-in name, a path, a list of those, a mapping from words to scores, or "none".
      parameter: the parameter name for error messages.
    """
    if isinstance(source, Mapping):
        return source if isinstance(source, Lexicon) else Lexicon(source)
    sources = [source] if isinstance(source, str) or not isinstance(source, Iterable) else list(source)
    if len(sources) == 1 and isinstance(sources[0], str) and sources[0].lower() == "none":
        return NO_SEEDS
    try:
        return read_lexicon(sources)
    except InputError as error:
        raise InputError(str(error).replace("`lexicon`", f"`{parameter}`")) from error


def choose_seeds(
    source: SeedSource | None, corpus: Corpus, parameter: str = "lexicon", *, has_encoder: bool = False
) -> Lexicon:
    """The seed lexicon for a run on `corpus`. It is empty if there is none.

    Args:
      source: as for `read_seeds`, or None for the built-in seeds. Another language raises InputError.
      corpus: the texts.
      parameter: the parameter name for error messages.
      has_encoder: if true, a lexicon in another language is used only through the encoder, and the result
        is empty.
    """
    if source is None:
        return load_built_in_seeds(corpus.language)
    seeds = read_seeds(source, parameter)
    if is_foreign(seeds, corpus.language):
        if has_encoder:
            return NO_SEEDS
        raise InputError(
            f"the corpus is {corpus.language.name}, and `{parameter}` is not in its language: "
            "pass one that is, omit it, or set `language`"
        )
    return seeds


def fold_lexicon(seeds: Lexicon) -> Lexicon:
    """`seeds` keyed by `fold(word)`, for lookups that ignore case, width and script."""
    return seeds.rekey(fold_word)


def match_seeds(seeds: Lexicon, words: Sequence[str]) -> MatchedSeeds:
    """Looks up each of `words` in `seeds`, ignoring case, width and script."""
    scores, keys = dict(fold_lexicon(seeds)), list(map(fold_word, words))
    word_scores, present = np.array([scores.get(key, 0.0) for key in keys]), set(keys)
    return MatchedSeeds(
        word_scores, {word: score for word, score in scores.items() if score and word not in present}
    )


def report_seeds(
    source: SeedSource | None, matched: MatchedSeeds, language: Language, parameter: str = "lexicon"
) -> None:
    """Logs one line about the seeds of a run.

    Args:
      source: the seeds that the user specified, or None for the built-in ones.
      matched: the seeds matched against the vocabulary.
      language: the language of the corpus.
      parameter: the parameter name for the message.
    """
    counts = [f"{np.sum(sign * matched.scores > 0):,}" for sign in (1, -1)]
    if source is None and not language.lexicon_name:
        log.info(
            "The texts are %s, so no seeds are built in: name some with `%s`",
            language.name,
            parameter,
        )
    elif source is None:
        log.info(
            "Seeds in the texts: %s positive, %s negative, of the built-in %s", *counts, language.lexicon_name
        )
    elif matched.absent or matched.scores.any():
        examples = sorted(matched.absent, key=lambda word: not word.isalpha())[:5]
        note = f"; {len(matched.absent):,} missing or too rare: {', '.join(examples)}"
        ellipsis = ", ..." * (len(matched.absent) > len(examples))
        log.info(
            "Seeds in the texts: %s positive, %s negative%s", *counts, (note + ellipsis) * bool(examples)
        )
