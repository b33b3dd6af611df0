"""Parts in which a word predicts its neighbours. `joint`'s sampler produces their fields."""

import numpy as np

from sentjax.models.parts.part import Part
from sentjax.objectives.links import branch_loss, shared_noise_loss
from sentjax.training import LinkTerm, Lookup, Rows, Table


def make_context_part(word: Rows, outputs: Table, neighbour_count: int, noise_count: int) -> Part:
    """The term `context`: skip-gram with negative sampling.

    Args:
      word: the read of the word vector, from `Trunk.word`.
      outputs: the [vocabulary, D] table of output vectors.
      neighbour_count: the number of neighbour ids at the start of the field `outputs`.
      noise_count: the number of noise word ids after them. Each is weighted by the field `share`.
    """
    codes = np.array([0] * neighbour_count + [1] * noise_count, np.int8)
    term = LinkTerm("context", shared_noise_loss, (word, Rows("outputs", "outputs")), ("codes", "share"))
    return Part([term], tables={"outputs": outputs}, lookups={"codes": Lookup(codes)})


def make_adjacent_part(word: Rows, outputs: Table, weight: float) -> Part:
    """The term `adjacent`: predicts the previous and the next word.

    Args:
      word: the read of the word vector, from `Trunk.word`.
      outputs: the table `places`, with two rows per word, one for each side. The field `places` has the rows
        of the previous word, the next word, and a noise word for each.
      weight: the weight of the term.
    """
    codes = Lookup(np.array([0, 0, 1, 1], np.int8))
    term = LinkTerm("adjacent", branch_loss, (word, Rows("places", "places")), ("place_codes",), weight)
    return Part([term], tables={"places": outputs}, lookups={"place_codes": codes})
