"""The terms that the models minimise: the rows in each dot product, and the link function applied to it."""

from sentjax.objectives import links
from sentjax.training import Concat, LinkTerm, Rows, Sum

# A bias is a column of one table whose matching column in the other table is held at 1.
WORD, CONTEXT = Rows("words", "word"), Rows("contexts", "context")
GLOVE_TERM = LinkTerm("context", links.weighted_squared_error, (WORD, CONTEXT), ("target", "weight"))
BESWE_PAPER_TERM = LinkTerm("context", links.squared_error, (WORD, Sum("contexts", "pair")), ("target",))
BESWE_TERM = LinkTerm("context", links.squared_error, (WORD, CONTEXT), ("target",))


def make_sentiment_term(gamma: float) -> LinkTerm:
    """BESWE's γ (w·s − l)²."""
    reads = WORD, Rows("direction", "first")
    return LinkTerm("sentiment", links.squared_error, reads, ("log_odds",), gamma)


def make_prediction_term(context: Rows, weight: float = 1.0) -> LinkTerm:
    """A binary decision at each output: the nodes on a path, or a word (code 0) and its noise words."""
    return LinkTerm("context", links.branch_loss, (context, Rows("outputs", "outputs")), ("codes",), weight)


def make_text_term(weight: float = 1.0) -> LinkTerm:
    """ECBOW's −log P(h | s), where s is the scaled sum of a text's word vectors."""
    reads = Sum("words", "words", scale="scale"), Rows("direction", "first")
    return LinkTerm("sentiment", links.branch_loss, reads, ("negative",), weight)


def make_layer_term(layer: str, weight: float = 1.0) -> LinkTerm:
    """The negative log-likelihood of PSWV's path through one layer of its tree."""
    reads = Concat("words", "neighbours"), Rows(f"{layer}_nodes", f"{layer}_path")
    return LinkTerm(layer, links.branch_loss, reads, (f"{layer}_codes",), weight)
