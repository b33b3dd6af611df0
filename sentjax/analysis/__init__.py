"""Sentiment and topic analysis of texts, with comparisons between groups."""

from sentjax.analysis.intervals import Estimate
from sentjax.analysis.options import AnalysisOptions
from sentjax.analysis.pipeline import analyze
from sentjax.analysis.quotations import Quotation
from sentjax.analysis.result import Analysis
from sentjax.analysis.word_profile import WordUse

__all__ = ["Analysis", "AnalysisOptions", "Estimate", "Quotation", "WordUse", "analyze"]
