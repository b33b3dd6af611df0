"""Labelled texts as the matrices that a scorer is fitted to."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentjax.lexicon.rules import Annotations
from sentjax.models.scorer.pretrained_features import Meanings
from sentjax.scoring import features
from sentjax.text.hashing import HashIndex, PhraseHasher, mask_first_occurrences
from sentjax.text.units import Units
from sentjax.utils.threads import map_in_threads

MANY_UNITS = 500_000, 2_000_000  # beyond these, what occurs once, and then twice, is left out
MOST_WEIGHTS = 2_000_000  # for each of pairs and triples
PAIR, TRIPLE, PART = 0.7, 0.5, 1.2  # how readily each learns, beside a word
BLOCK = 1 << 17  # runs; so that the arrays in use stay in the cache


class Design(NamedTuple):
    """The features of some texts.

    Attributes:
      matrix: [texts, keys] how often a text has each feature.
      readiness: [keys] the scale of each weight before the labels are seen.
      parts: [keys, part keys] the share of each run of letters in each word.
      entries: [texts, entries] 1 where a text has an entry of the lexicon, and -1 if that is negated.
      meant, meanings: [keys, words] and [words, dimensions]: the product is each feature's pretrained vector.
      pooled: [texts, dimensions] the sum of those in each text.
      embeddings: [texts, features] of the whole texts, by an encoder; no features without one.
    """

    reading: Annotations
    keys: np.ndarray
    matrix: sparse.csr_array
    readiness: np.ndarray
    part_keys: np.ndarray
    parts: sparse.csr_array
    entries: sparse.csr_array
    meant: sparse.csr_array
    meanings: np.ndarray
    pooled: np.ndarray
    embeddings: np.ndarray


def lay_out(
    reading: Annotations, entries: int, outputs: int, meanings: Meanings, embeddings: np.ndarray
) -> Design:
    units, texts = reading.units, len(reading.units.offsets) - 1
    fewest, most = 1 + sum(len(units.ids) > many for many in MANY_UNITS), MOST_WEIGHTS // outputs
    pairs, at_pairs = _common_runs(units, 2, units.compute_continuation_mask().nonzero()[0], fewest, most)
    triples, at_triples = _common_runs(units, 3, features.find_trigram_starts(at_pairs), fewest, most)
    (present,) = np.bincount(units.ids).nonzero()
    spellings = list(dict.fromkeys([*meanings.words, *(units.words[word] for word in present.tolist())]))
    words = features.compute_word_keys(PhraseHasher(spellings).hash_phrases())
    keys = np.unique(np.r_[words, features.compute_punctuation_keys(), pairs, triples])
    index, readiness = HashIndex(keys), np.ones(len(keys), np.float32)
    of_pairs, of_triples = index.find_indices(pairs), index.find_indices(triples)
    readiness[of_pairs], readiness[of_triples] = PAIR, TRIPLE

    runs = np.append(of_pairs, np.int32(-1))[at_pairs], np.append(of_triples, np.int32(-1))[at_triples]
    rows = np.column_stack([*features.find_unigram_features(reading, index)[:2], *runs]).ravel()
    (filled,) = (rows >= 0).nonzero()
    cuts = filled.searchsorted(len(features.FeatureRows._fields) * units.offsets).astype(np.int32)
    matrix = sparse.csr_array((np.ones(cuts[-1], np.float32), rows.take(filled), cuts), (texts, len(keys)))

    owners, found, shares = features.extract_subword_features(spellings)
    part_keys = commonest(found, fewest, most)
    columns = HashIndex(part_keys).find_indices(found)
    plain, negated = index.find_indices(words).reshape(-1, 2).T

    def of_words(owners: np.ndarray, columns: np.ndarray, shares: np.ndarray, width: int) -> sparse.csr_array:
        cells = np.r_[plain[owners], negated[owners]], np.r_[columns, columns].astype(np.int32)
        return sparse.csr_array(
            (np.r_[shares, features.NEGATED_SUBWORD_WEIGHT * shares], cells), (len(keys), width)
        )

    parts = of_words(owners[columns >= 0], columns[columns >= 0], shares[columns >= 0], len(part_keys))
    known = np.arange(len(meanings.words))
    meant = of_words(known, known, np.ones(len(known), np.float32), len(known))
    pooled = (matrix @ meant if len(known) else np.zeros((texts, 0), np.float32)) @ meanings.vectors

    is_first = mask_first_occurrences(reading.entries, found := reading.get_text_indices())
    cells = found[is_first], reading.entries[is_first]
    uses = sparse.csr_array((np.sign(reading.factors[is_first]), cells), (texts, entries))
    return Design(
        reading, keys, matrix, readiness, part_keys, parts, uses, meant, meanings.vectors, pooled, embeddings
    )


def _common_runs(
    units: Units, length: int, starts: np.ndarray, fewest: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """The keys of the `commonest` runs, and for each unit the place among them of its own, or -1."""
    blocks = np.array_split(starts, 1 + len(starts) // BLOCK)
    found = list(map_in_threads(partial(features.compute_ngram_keys, units, length), blocks))
    keys = commonest(np.concatenate(found), fewest, most)
    places = np.concatenate(list(map_in_threads(HashIndex(keys).find_indices, found)))
    return keys, features.scatter_to_units(units, starts, places)


def commonest(keys: np.ndarray, fewest: int, most: int) -> np.ndarray:
    """The sorted keys that occur `fewest` times, or more often if that would leave over `most` of them."""
    distinct, counts = np.unique(keys, return_counts=True)
    while np.count_nonzero(counts >= fewest) > most:
        fewest += 1
    return distinct[counts >= fewest]
