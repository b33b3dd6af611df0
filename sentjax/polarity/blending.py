"""Blends trained vectors with a pretrained prior, in proportion to each word's evidence in the corpus.

As in BESWE's estimates, the corpus has the weight n / (n + λ) for a word with n occurrences.
"""

import logging

import numpy as np

from sentjax.polarity.contrast import DEFAULT_CONTRAST
from sentjax.polarity.prior import Prior
from sentjax.utils.linalg import fit_rotation
from sentjax.vectors import Provenance, Vectors
from sentjax.vectors.cosine import find_top_indices, l2_normalize

log = logging.getLogger(__name__)

PRIOR_TOKEN_COUNT = 50
# The corpus's weight relative to the prior. It is higher for polar words, whose sense is domain-specific.
CORPUS_WEIGHT, POLAR_WEIGHT = 0.45, 3.5
WHITENING_EXPONENT = 0.3
# The polarity column separates antonyms. It is smaller for frequent words, whose vectors are more reliable.
POLARITY_SCALE, FREQUENT_WORD_SCALE, HALF_SCALE_RANK = 1.05, 0.2, 6500
# The label-weight column is for classifiers, which can rescale it. It is too small to change neighbours.
LABEL_WEIGHT_SCALE = 0.03
REPORTED_WORD_COUNT = 12


def blend_with_prior(
    learnt: Vectors,
    prior: Prior,
    polarities: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    contrast: float = DEFAULT_CONTRAST,
) -> Vectors:
    """Vectors for `prior.words`, with the same dimension as `learnt`.

    Args:
      learnt: vectors trained on the corpus alone, with counts.
      prior: encodings of `learnt.words` and of additional words.
      polarities: [prior.words]; stored in a separate column.
      weights: [learnt.words] label weights; stored in another column unless all are 0.
      contrast: scales the polarity column by `contrast / DEFAULT_CONTRAST`.
    """
    assert learnt.counts is not None
    word_count, added_count = len(learnt), len(prior.words) - len(learnt)
    columns = (
        [] if polarities is None else [contrast / DEFAULT_CONTRAST * _compute_polarity_column(polarities)]
    )
    columns += (
        [LABEL_WEIGHT_SCALE * np.pad(weights, (0, added_count))]
        if weights is not None and weights.any()
        else []
    )
    columns = columns[: learnt.vector_size // 2]
    prior_vectors = project_principal_components(prior.encodings, learnt.vector_size - len(columns))

    centred = learnt.vectors - learnt.vectors.mean(axis=0)
    reliability = learnt.counts / (learnt.counts + PRIOR_TOKEN_COUNT)
    corpus_vectors = l2_normalize(centred) @ fit_rotation(
        l2_normalize(centred) * reliability[:, None], prior_vectors[:word_count]
    ).astype(np.float32)
    corpus_weights = reliability * (
        CORPUS_WEIGHT + (0 if polarities is None else POLAR_WEIGHT * abs(polarities[:word_count]))
    )
    is_known = prior_vectors[:word_count].any(axis=1)
    blended = l2_normalize(
        prior_vectors[:word_count] + np.where(is_known, corpus_weights, 1)[:, None] * corpus_vectors
    )
    distances = (1 - np.sum(blended * prior_vectors[:word_count], axis=1)) * is_known
    matrix = np.column_stack([np.r_[blended, prior_vectors[word_count:]], *columns])

    # Subwords and senses have no prior, so they get the least-squares map from old to new word vectors.
    linear_map = np.linalg.lstsq(centred, matrix[:word_count], rcond=1e-4)[0]
    subwords, senses = learnt.subwords, learnt.senses
    if subwords:
        subwords = subwords.replace(matrix=subwords.vectors @ linear_map)
    if senses:
        word_rows = [learnt.key_to_index[sense.rpartition("/")[0]] for sense in senses]
        offsets = (senses.vectors - learnt.vectors[word_rows]) @ linear_map
        senses = senses.replace(matrix=matrix[word_rows] + offsets, polarities=None)

    most_moved = [
        learnt.words[row] for row in find_top_indices(distances, REPORTED_WORD_COUNT) if distances[row] > 0
    ]
    log.info("Moved furthest from the pretrained sense: %s", ", ".join(most_moved))
    encoder = prior.encoder
    prior_metadata = {"name": encoder.name, "revision": encoder.revision, "moved": most_moved}
    provenance = learnt.provenance and Provenance(
        learnt.provenance.text_hashes, learnt.provenance.lexicon.union(prior.seeds)
    )
    return learnt.replace(
        words=prior.words,
        matrix=matrix,
        counts=np.pad(learnt.counts, (0, added_count)),
        polarities=polarities,
        subwords=subwords,
        senses=senses,
        provenance=Provenance.merge_records(provenance, encoder.provenance)
        if encoder.provenance
        else provenance,
        metadata=learnt.metadata | {"prior": prior_metadata},
    )


def _compute_polarity_column(polarities: np.ndarray) -> np.ndarray:
    ranks = np.arange(len(polarities))
    scales = FREQUENT_WORD_SCALE + (1 - FREQUENT_WORD_SCALE) * ranks / (ranks + HALF_SCALE_RANK)
    return POLARITY_SCALE * scales * np.tanh(1.5 * polarities)


def project_principal_components(encodings: np.ndarray, dim: int) -> np.ndarray:
    """[words, dim] unit vectors of the partly whitened top principal components, padded with zero columns."""
    variances, directions = np.linalg.eigh((encodings.T @ encodings).astype(float))
    top_indices = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:dim]
    components = encodings @ (
        directions[:, top_indices] / variances[top_indices] ** WHITENING_EXPONENT
    ).astype(np.float32)
    return np.pad(l2_normalize(components), [(0, 0), (0, dim - len(top_indices))])
