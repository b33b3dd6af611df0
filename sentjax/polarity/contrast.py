"""The only post-processing of trained vectors: centring, and stretching the polarity axis."""

import numpy as np

from sentjax.lexicon.languages import load_built_in_seeds
from sentjax.polarity.seeds import SeedSource, match_seeds, read_seeds
from sentjax.utils.errors import InputError
from sentjax.vectors import Vectors
from sentjax.vectors.cosine import l2_normalize

DEFAULT_CONTRAST = 2.25
# Before stretching, the polarity axis is about this many times as wide as a typical direction.
USUAL_WIDTH = 1.35
TOLERANCE = 1e-4


def stretch(
    vectors: Vectors, contrast: float = DEFAULT_CONTRAST, lexicon: SeedSource | None = None
) -> Vectors:
    """Centres any vectors, and stretches their axis from negative to positive. It is idempotent.

    Args:
      vectors: from any model or tool. Their polarities are unchanged.
      contrast: the target width of the axis, as a multiple of its usual width. Above 1, an axis that is
        already wider is unchanged. 1 only centres, and less than 1 narrows the axis.
      lexicon: defines the two ends of the axis. The default is the vectors' polarities, or the built-in
        seeds if they have none.
    """
    if not 0 <= contrast < np.inf:
        raise InputError(f"`contrast` must be a number of at least 0, not {contrast!r}")
    centre = vectors.vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = vectors.vectors - centre
    axis, factor = np.zeros_like(centre), 1.0
    if contrast != 1:
        axis = _compute_axis(centred, _get_polarities(vectors, lexicon))
        factor = _compute_stretch_factor(centred, axis, contrast)
    if abs(factor - 1) < TOLERANCE and abs(centre).max() <= TOLERANCE * abs(centred).max():
        return vectors

    def stretch_rows(subvectors: Vectors | None, origin: np.ndarray | float) -> Vectors | None:
        if subvectors is None:
            return None
        rows = subvectors.vectors - origin
        return subvectors.replace(matrix=rows + np.outer(rows @ axis, (factor - 1) * axis))

    matrix = centred + np.outer(centred @ axis, (factor - 1) * axis)
    return vectors.replace(
        matrix=matrix, senses=stretch_rows(vectors.senses, centre), subwords=stretch_rows(vectors.subwords, 0)
    )


def _get_polarities(vectors: Vectors, lexicon: SeedSource | None) -> np.ndarray:
    if lexicon is None and vectors.polarities is not None:
        polarities = vectors.polarities
    else:
        seeds = load_built_in_seeds(vectors.language) if lexicon is None else read_seeds(lexicon)
        polarities = match_seeds(seeds, vectors.words).signs
    if not polarities.min() < 0 < polarities.max():
        raise InputError("the vectors lack polar words of both signs: pass a `lexicon` in their language")
    return polarities


def _compute_axis(centred: np.ndarray, polarities: np.ndarray) -> np.ndarray:
    """The unit vector from the mean negative word to the mean positive word; invariant under stretching."""
    positive, negative = polarities.clip(min=0), (-polarities).clip(min=0)
    difference = (positive / positive.sum() - negative / negative.sum()) @ centred
    return l2_normalize(difference * (abs(difference).max() > TOLERANCE * abs(centred).max()))


def _compute_stretch_factor(centred: np.ndarray, axis: np.ndarray, contrast: float) -> float:
    """The stretch factor. The typical variance excludes `axis`, so it is invariant under stretching."""
    scatter = (centred.T @ centred).astype(float)
    projector = np.eye(len(axis)) - np.outer(axis, axis)
    axis_variance, residual_scatter = axis @ scatter @ axis, projector @ scatter @ projector
    if min(axis_variance, np.trace(residual_scatter)) <= TOLERANCE**2 * np.trace(scatter):
        return 1.0
    # The expected variance along the line between two random words.
    typical_variance = np.sum(residual_scatter**2) / np.trace(residual_scatter)
    factor = contrast * USUAL_WIDTH * float(typical_variance / axis_variance) ** 0.5
    return max(1.0, factor) if contrast > 1 else min(1.0, factor)
