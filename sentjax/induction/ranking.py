"""Builds the output lexicon of an induction."""

from collections.abc import Iterable

from sentjax.lexicon import Entry, Lexicon

DECIMAL_DIGITS = 4


def build_ranked_lexicon(rows: Iterable[tuple[str, float, float, int, float]]) -> Lexicon:
    """Build a lexicon from `rows` of (word, score, weight, count, uncertainty), by descending score."""

    def round_value(value: float) -> float:
        return round(float(value), DECIMAL_DIGITS)

    entries = (
        Entry(word, round_value(score), (), round_value(weight), int(count), round_value(error))
        for word, score, weight, count, error in rows
    )
    return Lexicon.from_unique_entries(sorted(entries, key=lambda entry: (-entry.score, entry.word)))
