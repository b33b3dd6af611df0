"""Induces a domain's sentiment lexicon from its texts, their labels and seed words."""

from sentjax.induction.pipeline import induce_lexicon
from sentjax.induction.sopmi import Candidate, sopmi_candidates

__all__ = ["Candidate", "induce_lexicon", "sopmi_candidates"]
