"""Loss terms, training plans, the training loop and its two engines. No module here depends on a model."""

from sentjax.training.loop import Result, train
from sentjax.training.optimizers import scale_by_progress, sga
from sentjax.training.options import TrainingOptions
from sentjax.training.plan import Columns, Lookup, Plan, Stream, Table
from sentjax.training.terms import Concat, LinkTerm, Rows, Shared, Sum, Term

__all__ = [
    "Columns",
    "Concat",
    "LinkTerm",
    "Lookup",
    "Plan",
    "Result",
    "Rows",
    "Shared",
    "Stream",
    "Sum",
    "Table",
    "Term",
    "TrainingOptions",
    "scale_by_progress",
    "sga",
    "train",
]
