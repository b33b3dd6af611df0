"""Combines one model's rare-word vectors with another's frequent-word vectors (BESWE, tasks 2.3 and 3.3)."""

import numpy as np

from sentjax.evaluation.coverage import get_word_counts
from sentjax.utils.errors import InputError
from sentjax.utils.linalg import fit_rotation
from sentjax.vectors import Provenance, Vectors, as_vectors


def integrate(base: Vectors, donor: Vectors, *, under: int = 5, align: bool = False) -> Vectors:
    """Return `base` with the vectors of rare words replaced by those of `donor`.

    Rare words that `base` lacks are added. The counts are those of `donor`, and 0 for words that it lacks.
    Out-of-vocabulary words keep the vectors that the subwords of `base` give them.

    Args:
      base: the source of the frequent words' vectors.
      donor: the source of the rare words' vectors. It needs word counts and the dimension of `base`.
      under: a word is rare if its count in `donor` is less than this.
      align: first translate, rotate and scale the space of `donor` onto that of `base`, by Procrustes
        analysis of the frequent words. If false, the vectors are copied unchanged, as in the paper.
    """
    base, donor = as_vectors(base), as_vectors(donor)
    if base.vector_size != donor.vector_size:
        raise InputError(
            f"`base` has {base.vector_size} dimensions and `donor` has {donor.vector_size}: they must match"
        )
    is_rare_in_donor = get_word_counts(donor, np.arange(len(donor))) < under
    rare_words = [word for word, is_rare in zip(donor.words, is_rare_in_donor, strict=True) if is_rare]
    words = list(dict.fromkeys([*base.words, *rare_words]))
    donor_rows = np.array([donor.key_to_index.get(word, -1) for word in words])
    is_replaced, is_anchor = (
        (donor_rows >= 0) & is_rare_in_donor[donor_rows],
        (donor_rows >= 0) & ~is_rare_in_donor[donor_rows],
    )

    matrix = np.pad(base.vectors, [(0, len(words) - len(base)), (0, 0)])
    replacements = donor.vectors[donor_rows[is_replaced]]
    matrix[is_replaced] = (
        _apply_procrustes(replacements, donor.vectors[donor_rows[is_anchor]], matrix[is_anchor])
        if align
        else replacements
    )
    return Vectors(
        words,
        matrix,
        counts=get_word_counts(donor, donor_rows),
        tokenizer=base.tokenizer,
        subwords=base.subwords,
        provenance=Provenance.merge_records(base.provenance, donor.provenance),
    )


def _apply_procrustes(points: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Apply to `points` the translation, scaling and rotation that align `source` with `target`."""
    if len(source) <= source.shape[1]:
        raise InputError(
            f"aligning {source.shape[1]} dimensions needs more than {source.shape[1]} shared frequent words, "
            f"got {len(source)}: lower `under`, or pass `align=False`"
        )
    source_mean, target_mean = source.mean(axis=0), target.mean(axis=0)
    source, target = source - source_mean, target - target_mean
    # The least-squares scale would shrink rare words towards the mean wherever the two spaces disagree.
    scale = np.linalg.norm(target) / np.linalg.norm(source)
    return (points - source_mean) @ (scale * fit_rotation(source, target)) + target_mean
