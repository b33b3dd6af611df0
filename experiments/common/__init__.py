"""Shared code of the papers' experiments: corpus loaders, a resumable sweep and its report."""

from common.report import Cell, Metrics, Table
from common.sweep import CorpusFactory, VectorsFactory, make_vectors_factory, run_experiment

__all__ = [
    "Cell",
    "CorpusFactory",
    "Metrics",
    "Table",
    "VectorsFactory",
    "make_vectors_factory",
    "run_experiment",
]
