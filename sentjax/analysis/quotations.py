"""Selects verbatim quotations for each topic, without e-mail addresses, long numbers, links and handles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from sentjax.analysis.clauses import Clauses, signs_of
from sentjax.analysis.grouped_texts import MASK_TOKEN, GroupedTexts, mask_handles
from sentjax.analysis.phrase_matching import PhraseMatches
from sentjax.text import cleaning
from sentjax.text.normalization import has_han
from sentjax.text.personal_data import redact_for_display

MAX_QUOTATIONS, MAX_CANDIDATES = 3, 12  # per topic and sentiment
MIN_CLAUSE_WORDS, MAX_CLAUSE_WORDS = 4, 16  # the preferred range; other lengths rank lower
CONTEXT_CHARS, CHINESE_CONTEXT_CHARS = 90, 24  # before and after the clause

_SENTENCE_END = re.compile(r"[.!?]{1,3}(?![!-~])|[。！？…]|\n|(?=\\n)|(?<=\\n)")
_MASKED_HANDLES = re.compile(rf"(?:\s*{MASK_TOKEN}(?!…))+\s*")


class Quotation(NamedTuple):
    """A scored clause in its sentence.

    Attributes:
      before, after: the rest of the sentence, truncated.
      row: the 1-based input row of the text.
    """

    before: str
    clause: str
    after: str
    row: int
    group: str

    def __str__(self) -> str:
        return self.before + self.clause + self.after


def select_quotations(
    texts: GroupedTexts, clauses: Clauses, mentions: PhraseMatches, signs: np.ndarray
) -> dict[tuple[int, int], list[Quotation]]:
    """Returns the most polar clauses by (topic id, sign), preferring texts whose sign matches the clause's.

    `signs` is [texts], each -1, 0 or 1.
    """
    clause_indices, text_indices = (
        clauses.find_clause_indices(mentions.starts),
        texts.tokens.get_text_indices(mentions.starts),
    )
    polarities, lengths = clauses.local_polarities[clause_indices], np.diff(clauses.offsets)[clause_indices]
    rank_scores = abs(polarities).clip(max=0.85) + 0.5 * (
        (lengths >= MIN_CLAUSE_WORDS) & (lengths <= MAX_CLAUSE_WORDS)
    )
    rank_scores += 0.5 * (signs[text_indices] == signs_of(polarities)) + 0.1 * np.random.default_rng(
        0
    ).random(len(clause_indices))
    candidates = (
        pl.DataFrame(
            {
                "topic": mentions.phrase_ids,
                "sign": signs_of(polarities),
                "text": text_indices,
                "clause": clause_indices,
                "rank_score": rank_scores,
            }
        )
        .filter(pl.col("sign") != 0, pl.col("sign") == signs_of(clauses.polarities[clause_indices]))
        .sort("rank_score", descending=True)
        .filter(pl.int_range(pl.len()).over("topic", "sign") < MAX_CANDIDATES)
    )
    unique_indices = candidates["text"].unique()  # one long text may contain every candidate
    cleaned = mask_handles(
        cleaning.clean_texts(cleaning.strip_markup(texts.records["text"].gather(unique_indices)))
    )
    display_texts = dict(zip(unique_indices, map(redact_for_display, cleaned), strict=True))
    quotations: dict[tuple[int, int], dict[str, Quotation]] = {}
    for topic, sign, text_index, clause_index, _ in candidates.iter_rows():
        selected, row = quotations.setdefault((topic, sign), {}), texts.records["row"][text_index]
        if len(selected) < MAX_QUOTATIONS and all(row != other.row for other in selected.values()):
            ids = texts.tokens.ids[clauses.offsets[clause_index] : clauses.offsets[clause_index + 1]]
            words = [texts.tokens.words[word_id] for word_id in ids if word_id]
            for before, clause_text, after in _extract_excerpts(display_texts[text_index], words):
                group = texts.groups[texts.group_codes[text_index]]
                selected.setdefault(clause_text.casefold(), Quotation(before, clause_text, after, row, group))
    return {key: list(selected.values()) for key, selected in quotations.items()}


def _extract_excerpts(text: str, words: list[str]) -> Iterator[list[str]]:
    """Yields [before, clause, after] for the first match of `words` in `text`; nothing if there is none."""
    pattern = r"[\W_]*".join(re.escape(word).replace("'", ".") for word in words[:60])
    if not words or not (match := re.search(rf"(?<![A-Za-z]){pattern}", text, re.IGNORECASE)):
        return
    before = _SENTENCE_END.split(text[max(0, match.start() - 2 * CONTEXT_CHARS) : match.start()])[-1]
    end = _SENTENCE_END.search(text, match.end())
    after = text[match.end() : end.end() if end else None]
    context_chars = CHINESE_CONTEXT_CHARS if has_han(match[0]) else CONTEXT_CHARS
    if len(before) > context_chars:
        before = "…" + re.sub(r"^[!-~]*", "", before[-context_chars:])
    if len(after) > context_chars:
        after = re.sub(r"[!-~]*$", "", after[:context_chars]) + "…"
    parts = [
        re.sub(r"\s+", " ", _MASKED_HANDLES.sub(f" {MASK_TOKEN}… ", part))
        for part in (before, match[0], after)
    ]
    yield [parts[0].lstrip(), parts[1], parts[2].rstrip()]
