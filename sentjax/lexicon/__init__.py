"""Sentiment lexicons: the `Lexicon` type, its file formats, and rule-based scoring of texts."""

from sentjax.lexicon.entry import Entry
from sentjax.lexicon.lexicon import Lexicon
from sentjax.lexicon.loading import read_lexicon
from sentjax.lexicon.scoring import Evidence, TextScore
from sentjax.lexicon.table_writing import write_table

__all__ = ["Entry", "Evidence", "Lexicon", "TextScore", "read_lexicon", "write_table"]
