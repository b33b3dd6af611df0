"""Parts that project words onto an axis. An example needs only a word id, in the field `word`."""

import numpy as np

from sentjax.models.parts.part import Part
from sentjax.objectives.links import squared_error, weighted_branch_loss
from sentjax.training import LinkTerm, Lookup, Rows, Table


def make_label_part(word: Rows, axis: Table, targets: np.ndarray) -> Part:
    """The term `labels`: regresses each word's dot product with `axis` onto its target.

    Args:
      word: the read of the word vector, from `Trunk.word`.
      axis: a [1, D] table.
      targets: [vocabulary] the target of each word.
    """
    lookups = {"log_odds": Lookup(targets.astype(np.float32), "word"), "first": Lookup(np.int32(0))}
    term = LinkTerm("labels", squared_error, (word, Rows("label_axis", "first")), ("log_odds",))
    return Part([term], tables={"label_axis": axis}, lookups=lookups)


def make_seed_part(word: Rows, axis: Table, signs: np.ndarray, weights: np.ndarray) -> Part:
    """The term `seeds`: a logistic regression of each seed's sign on its dot product with `axis`.

    Args:
      word: the read of the word vector, from `Trunk.word`.
      axis: a [1, D] table.
      signs: [vocabulary] 1 or -1 for a seed, and 0 for any other word.
      weights: [vocabulary] the weight of one token of each word.
    """
    fields = {
        "if_seed": np.where(signs, 0, -1).astype(np.int32),
        "negative": (signs < 0).astype(np.int8),
        "seed_weight": weights.astype(np.float32),
    }
    lookups = {name: Lookup(values, "word") for name, values in fields.items()}
    reads = word, Rows("seed_axis", "if_seed")
    term = LinkTerm("seeds", weighted_branch_loss, reads, ("negative", "seed_weight"))
    return Part([term], tables={"seed_axis": axis}, lookups=lookups)
